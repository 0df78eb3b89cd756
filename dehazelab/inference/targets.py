"""From the paths on a command line to one output name for each input file."""

import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from dehazelab import images
from dehazelab.errors import UserError
from dehazelab.io import console
from dehazelab.io.atomic import refuse_overwrite

_VIDEO_OUT = (".mp4", ".m4v", ".mov", ".mkv", ".webm")
_VIDEO_IN = (*_VIDEO_OUT, ".avi", ".mts", ".m2ts", ".ts", ".mpg", ".mpeg", ".wmv", ".flv", ".3gp")
_READABLE = (*images.SUFFIXES, *_VIDEO_IN)
_WRITABLE = (*images.SUFFIXES, *_VIDEO_OUT)


class Job(NamedTuple):
    source: Path
    target: Path

    @property
    def is_video(self) -> bool:
        return _suffix(self.target) in _VIDEO_OUT


class Targets:
    """The jobs that a command asks for, and the files that they must leave alone."""

    def __init__(self, inputs: list[Path], output: Path) -> None:
        inputs = list(dict.fromkeys(inputs))
        found = {path: images.list_files(path, recursive=True) for path in inputs if path.is_dir()}
        files = itertools.chain(inputs, *found.values())
        self._protected = {_identity(path) for path in files if path.is_file()}
        if not found and len(inputs) == 1 and output.suffix[1:2].isalpha() and not output.is_dir():
            self.jobs = [_to_named_file(inputs[0], output)]
            return
        if output.is_file() or (_suffix(output) in _READABLE and not output.is_dir()):
            raise UserError(f"These inputs need a folder as their output, and {output} is a file.")
        jobs = []
        for path in inputs:
            if path in found:
                root = output if len(inputs) == 1 else output / path.resolve().name
                sources = _choose_sources(path, found[path], output)
                jobs += [_to_folder(source, root / source.relative_to(path)) for source in sources]
            else:
                jobs.append(_to_folder(path, output / path.name))
        self.jobs = list(_with_distinct_targets(jobs))

    def check_target(self, target: Path, overwrite: bool) -> None:
        if target.exists() and _identity(target) in self._protected:
            raise UserError(
                f"{target} is an input, or lies in an input folder, so it is never overwritten. "
                "Choose another output."
            )
        refuse_overwrite(target, overwrite)


def _suffix(path: Path) -> str:
    return path.suffix.lower()


def _identity(path: Path) -> tuple[int, int]:
    """The same for every name of a file: links, and other letter cases where those are equal."""
    status = path.stat()
    return status.st_dev, status.st_ino


def _to_named_file(source: Path, target: Path) -> Job:
    suffixes = _WRITABLE
    if _suffix(source) in _READABLE:
        suffixes = _VIDEO_OUT if _suffix(source) in _VIDEO_IN else tuple(images.SUFFIXES)
    if _suffix(target) not in suffixes:
        raise UserError(f"Cannot write {source} as {target}. Choose from: {', '.join(suffixes)}.")
    return Job(source, target)


def _to_folder(source: Path, target: Path) -> Job:
    if _suffix(source) in _WRITABLE:
        return Job(source, target)
    return Job(source, target.with_suffix(".mp4" if _suffix(source) in _VIDEO_IN else ".png"))


def _choose_sources(folder: Path, files: list[Path], output: Path) -> list[Path]:
    """A folder's images and videos, without those in an output folder inside it."""
    results = output.resolve()
    if results == folder.resolve():
        raise UserError(f"{output} is an input folder. Choose another output.")
    if results.is_relative_to(folder.resolve()):
        files = [path for path in files if not path.parent.resolve().is_relative_to(results)]
    sources = [path for path in files if _suffix(path) in _READABLE]
    if not sources:
        raise UserError(f"{folder} holds no images or videos. Looked for: {', '.join(_READABLE)}.")
    if others := [path for path in files if _suffix(path) not in _READABLE]:
        console.warn(f"Skipping {len(others)} of another type in {folder}, such as {others[0]}.")
    return sources


def _with_distinct_targets(jobs: list[Job]) -> Iterator[Job]:
    """Number the later claims to a name. Letter case is ignored, as many disks ignore it."""

    def key(target: Path) -> str:
        return str(target.parent.resolve() / target.name).casefold()

    claimed = {key(job.target) for job in jobs}
    last_number: dict[str, int] = {}
    for source, wanted in jobs:
        name, target = key(wanted), wanted
        if name in last_number:
            while key(target) in claimed:
                last_number[name] += 1
                target = wanted.with_stem(f"{wanted.stem}-{last_number[name]}")
            claimed.add(key(target))
            console.warn(f"Another input has the same name, so {source} becomes {target}.")
        last_number.setdefault(name, 1)
        yield Job(source, target)
