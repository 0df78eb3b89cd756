"""Decode every file of a dataset, and say what it holds and what is wrong with it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from dehazelab.datasets.catalog import DATASETS, SOURCES, remedy, scan
from dehazelab.datasets.example import Example, Split, signature
from dehazelab.datasets.layout import AbsentData, DataError
from dehazelab.datasets.source import SPLITS, Contents
from dehazelab.errors import UserError, choose
from dehazelab.images.sizes import describe_sizes
from dehazelab.io import console

# Thumbnails of a resized, recompressed copy correlate above this; two skylines can reach 0.98.
_SAME_PICTURE = 0.995
_BLOCK = 256


@dataclass(frozen=True)
class _Scene:
    dataset: str
    split: str
    example: Example
    signature: np.ndarray

    def __str__(self) -> str:
        return f"{self.example.name} ({self.dataset} {self.split})"


@dataclass
class _Findings:
    rows: list[tuple[str, ...]] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    scenes: list[_Scene] = field(default_factory=list)


def check(names: list[str], root: Path | None, path: Path | None) -> int:
    """Check the named datasets, or else all that are there. Returns the number of problems."""
    named = [part for name in names for part in choose(DATASETS, name, "dataset")]
    findings = _Findings()
    for name in dict.fromkeys(named or _unasked(root, path)):
        try:
            _inspect(name, scan(name, root, path), findings)
        except DataError as error:
            if isinstance(error, AbsentData) and not named and not path:
                findings.rows.append((name, "", "", "", "", "not found"))
            else:
                findings.problems.append(f"{error} {remedy(name, root)}")

    notes: list[str] = []
    for held_out, other in _duplicates(findings.scenes):
        within = held_out.dataset == other.dataset
        (findings.problems if within else notes).append(f"{held_out} duplicates {other}.")

    console.print_table(("dataset", "split", "images", "scenes", "size", "holds"), findings.rows)
    for note in notes:
        console.out.print(f"Across datasets: {note}")
    for problem in findings.problems:
        console.out.print(f"Problem: {problem}")
    console.out.print(f"{len(findings.problems)} problem(s).")
    return len(findings.problems)


def _unasked(root: Path | None, path: Path | None) -> list[str]:
    if path:
        return ["folder"]
    if root is None or not root.is_dir():
        raise UserError(
            f"There is no data root {root or 'set'}. Pass --root, or set DEHAZELAB_DATA."
        )
    return [name for name, source in SOURCES.items() if source.folder]


def _inspect(name: str, contents: Contents, findings: _Findings) -> None:
    findings.problems += map(str, contents.faults())
    splits = {key: split for key, split in contents.splits.items() if isinstance(split, Split)}
    # A folder with too few scenes to split is still worth reading.
    for key in [key for key in SPLITS if key in splits] or splits:
        split, sizes, scenes = splits[key], set(), {}
        for example in console.progress(split.examples, f"Reading {name} {key}"):
            try:
                frames = example.read()
            except UserError as error:
                findings.problems.append(str(error))
                continue
            hazy, clear = frames.hazy, frames.clear
            picture = hazy if clear is None else clear
            assert picture is not None
            if hazy is not None and clear is not None and np.array_equal(hazy, clear):
                findings.problems.append(f"{example.files[0]} is identical to its clear image.")
            sizes.add(picture.shape[1::-1])
            if example.origin not in scenes:
                scenes[example.origin] = _Scene(name, key, example, signature(picture))
        findings.scenes += scenes.values()
        counts = len(split.examples), len({example.origin for example in split.examples})
        findings.rows.append(
            (name, key, *map(str, counts), describe_sizes(sizes), split.description)
        )


def _duplicates(scenes: list[_Scene]) -> Iterator[tuple[_Scene, _Scene]]:
    """Each held-out scene with its closest look-alike in an earlier split, if it has one."""
    for rank, split in enumerate(SPLITS):
        later = [scene for scene in scenes if scene.split == split]
        for dataset in dict.fromkeys(scene.dataset for scene in scenes):
            earlier = [s for s in scenes if s.dataset == dataset and s.split in SPLITS[:rank]]
            if not earlier:
                continue
            signatures = np.stack([scene.signature for scene in earlier], axis=1)
            for start in range(0, len(later), _BLOCK):
                block = later[start : start + _BLOCK]
                likeness = np.stack([scene.signature for scene in block]) @ signatures
                for scene, row in zip(block, likeness, strict=True):
                    if row.max() >= _SAME_PICTURE:
                        yield scene, earlier[row.argmax()]
