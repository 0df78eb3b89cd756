"""From the words on a command line to one output for each input."""

import itertools
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from dehazelab import images
from dehazelab.errors import UserError, require
from dehazelab.images import formats
from dehazelab.inference.files.inputs import Live, Pipe, Source, is_image, parse_input
from dehazelab.inference.files.options import Options
from dehazelab.inference.files.sidecars import find_sidecars
from dehazelab.inference.video import MUXERS, READABLE_VIDEO, USUAL_VIDEO
from dehazelab.io import console
from dehazelab.io.atomic import refuse_overwrite

_READABLE = (*images.SUFFIXES, *READABLE_VIDEO)


@dataclass(frozen=True)
class Job:
    """One input and where its result goes.

    Args:
        target: None for standard output.
        suffix: Says which format to write. If it is empty, the input's own is kept.
        sidecars: The files beside an image that describe it.
        copies: The sidecars that go with the result, and their new names.
    """

    source: Source
    target: Path | None
    suffix: str
    is_video: bool
    sidecars: list[Path] = field(default_factory=list)
    copies: dict[Path, Path] = field(default_factory=dict)


class Targets:
    """The jobs that a command asks for, and the files that they must leave alone."""

    def __init__(self, inputs: list[str], output: str, options: Options) -> None:
        self._options = options
        suffixes = (*formats.WRITABLE, *MUXERS)
        require(
            options.format in (None, *suffixes),
            f"Cannot write the format {options.format}. Choose from: {', '.join(suffixes)}.",
        )
        sources = list(dict.fromkeys(map(parse_input, dict.fromkeys(inputs))))
        paths = [source for source in sources if isinstance(source, Path)]
        found = {path: images.list_files(path, recursive=True) for path in paths if path.is_dir()}
        one, place = len(sources) == 1 and not found, Path(output)
        if output == "-":
            require(one, "Standard output takes one image or video. Name a folder as the output.")
            require(not sys.stdout.isatty(), "'-o -' writes to standard output. Pipe it onward.")
            self.jobs = [self._job(sources[0], None)]
        elif one and place.suffix[1:2].isalpha() and not place.is_dir():
            require(
                options.format in (None, _suffix(place)),
                f"--format {options.format} contradicts the name {place}. Leave one out.",
            )
            self.jobs = [self._job(sources[0], place)]
        else:
            require(
                len(paths) == len(sources),
                "A pipe, stream or camera must be the only input, with a file or '-' as output.",
            )
            pairs = _with_distinct_targets(self._in_folder(paths, found, place))
            self.jobs = list(itertools.starmap(self._job, pairs))
        sidecars = (job.sidecars for job in self.jobs)
        files = itertools.chain(paths, filter(None, [options.mask]), *found.values(), *sidecars)
        self._protected = {_identity(path) for path in files if path.is_file()}

    def check(self, job: Job) -> None:
        """Refuse a job that would replace what it must not."""
        for target in filter(None, (job.target, *job.copies.values())):
            if target.exists() and _identity(target) in self._protected:
                raise UserError(
                    f"{target} is an input, or lies in an input folder, so it is never "
                    "overwritten. Choose another output."
                )
            refuse_overwrite(target, self._options.overwrite)

    def _job(self, source: Source, target: Path | None) -> Job:
        suffix = _suffix(target) if target else self._options.format or ""
        is_video = _is_video(source)
        if is_video is None:
            is_video = suffix not in formats.BY_SUFFIX
        require(
            not (is_video and suffix in formats.WRITABLE and isinstance(source, Pipe)),
            f"What came on {source} is not one still image. For video, write to .mp4 or .mkv.",
        )
        choices = MUXERS if is_video else formats.WRITABLE
        require(
            not suffix or suffix in choices,
            f"Cannot write {source} as {target or suffix}. Choose from: {', '.join(choices)}.",
        )
        if is_video or not isinstance(source, Path):
            return Job(source, target, suffix, is_video)
        sidecars = find_sidecars(source, target or source)
        wanted = not (self._options.strip_metadata or self._options.side_by_side)
        copies = {old: new for old, new in sidecars.items() if wanted and not _same(old, new)}
        return Job(source, target, suffix, False, list(sidecars), copies)

    def _in_folder(
        self, paths: list[Path], found: dict[Path, list[Path]], output: Path
    ) -> list[tuple[Path, Path]]:
        if output.is_file() or (_suffix(output) in _READABLE and not output.is_dir()):
            raise UserError(f"These inputs need a folder as their output, and {output} is a file.")
        pairs = []
        for path in paths:
            if path in found:
                root = output if len(paths) == 1 else output / path.resolve().name
                sources = _choose_sources(path, found[path], output, self._options.mask)
                pairs += [(source, root / source.relative_to(path)) for source in sources]
            else:
                pairs.append((path, output / path.name))
        return [(source, self._renamed(source, target)) for source, target in pairs]

    def _renamed(self, source: Path, target: Path) -> Path:
        """With the suffix that was asked for, or its own if that can be written."""
        asked, own, is_video = self._options.format, _suffix(source), _is_video(source)
        if asked and asked in (MUXERS if is_video else formats.WRITABLE):
            return target if asked == own else target.with_suffix(asked)
        if own in (USUAL_VIDEO if is_video else formats.WRITABLE):
            return target
        return target.with_suffix(".mp4" if is_video else ".jpg" if own in _READABLE else ".png")


def _suffix(path: Path) -> str:
    return path.suffix.lower()


def _identity(path: Path) -> tuple[int, int]:
    """The same for every name of a file: links, and other letter cases where those are equal."""
    status = path.stat()
    return status.st_dev, status.st_ino


def _same(path: Path, other: Path) -> bool:
    return path.exists() and other.exists() and path.samefile(other)


def _is_video(source: Source) -> bool | None:
    """Judged by the content, then by the suffix. None leaves it to the output's name."""
    match source:
        case Pipe():
            return source.is_video
        case Live():
            return False if str(source).lower().endswith(images.SUFFIXES) else None
    try:
        with source.open("rb") as file:
            start = file.read(formats.SIGNATURE_BYTES)
    except OSError:
        start = b""  # the job itself will say why
    if is_image(start) and _suffix(source) != ".mjpeg":
        return False
    if _suffix(source) in READABLE_VIDEO or start[4:8] == b"ftyp":
        return True
    return False if _suffix(source) in (*images.SUFFIXES, *formats.RAW_SUFFIXES) else None


def _choose_sources(folder: Path, files: list[Path], output: Path, mask: Path | None) -> list[Path]:
    """A folder's images and videos, without the mask or those in an output folder inside it."""
    results = output.resolve()
    if results == folder.resolve():
        raise UserError(f"{output} is an input folder. Choose another output.")
    if results.is_relative_to(folder.resolve()):
        files = [path for path in files if not path.parent.resolve().is_relative_to(results)]
    files = [path for path in files if not (mask and _same(path, mask))]
    sources = [path for path in files if _suffix(path) in _READABLE]
    if raws := [path for path in files if _suffix(path) in formats.RAW_SUFFIXES]:
        console.warn(f"Skipping {len(raws)} in {folder}, such as {raws[0]}. {formats.RAW_ADVICE}")
    if not sources:
        raise UserError(f"{folder} holds no images or videos. Looked for: {', '.join(_READABLE)}.")
    if others := set(files).difference(sources, raws):
        others.difference_update(*(find_sidecars(source, source) for source in sources))
    if others:
        console.warn(f"Skipping {len(others)} of another type in {folder}, such as {min(others)}.")
    return sources


def _with_distinct_targets(pairs: list[tuple[Path, Path]]) -> Iterator[tuple[Path, Path]]:
    """Number the later claims to a name. Letter case is ignored, as many disks ignore it."""

    def key(target: Path) -> str:
        return str(target.parent.resolve() / target.name).casefold()

    claimed = {key(target) for _, target in pairs}
    last_number: dict[str, int] = {}
    for source, wanted in pairs:
        name, target = key(wanted), wanted
        if name in last_number:
            while key(target) in claimed:
                last_number[name] += 1
                target = wanted.with_stem(f"{wanted.stem}-{last_number[name]}")
            claimed.add(key(target))
            console.warn(f"Another input has the same name, so {source} becomes {target}.")
        last_number.setdefault(name, 1)
        yield source, target
