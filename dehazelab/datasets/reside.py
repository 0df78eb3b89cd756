"""RESIDE's synthetic pairs (ITS, OTS, SOTS) and their repacks. File names tell the subset."""

import re
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from dehazelab.datasets.example import Example, ImagePair, Split, signature
from dehazelab.datasets.layout import (
    DataError,
    is_named,
    list_pairs,
    locate,
    not_found,
    unique_names,
)
from dehazelab.datasets.source import Contents, Source, split_by_scene
from dehazelab.images import read_rgb

# scene_A_β with β ≤ 0.2, which tells it from ITS's "1_1_0.90179".
_OUTDOOR = re.compile(r"\d+_(?P<airlight>1|[01]\.\d+)_0\.([01]\d*|20*)")
_ITS = re.compile(r"\d+_\d+_[\d.]+")
_SOTS_INDOOR = re.compile(r"14[0-4]\d_\d+")
_SAME_SCENE = 0.98
"""Two pictures with one number are the same scene if their thumbnails correlate above this."""

type Labelled = list[tuple[str | None, Example]]


@dataclass(frozen=True, kw_only=True)
class Reside(Source):
    def scan(self, location: Path) -> Contents:
        folders = locate(location, self.pattern)
        top = location
        while is_named(top, self.pattern) or is_named(top.parent, self.pattern):
            top = top.parent  # "SOTS" marks the test split even when it is the root
        listing = list_pairs(folders, top)
        names = unique_names([entry.image for entry in listing.entries])
        labelled: Labelled = [
            (entry.split, _example(name, entry.image, entry.reference))
            for name, entry in zip(names, listing.entries, strict=True)
            if entry.reference
        ]
        if not labelled:
            raise not_found("hazy and clear pairs", folders, location / self.folder)
        kept = _without_tested_scenes(labelled)
        splits = split_by_scene(kept, folders[0])
        if len(kept) < len(labelled) and isinstance(train := splits["train"], Split):
            note = f", less {len(labelled) - len(kept)} images of test scenes"
            splits["train"] = replace(train, description=train.description + note)
        tested = [example for split, example in labelled if split == "test"]
        halves = {half: _sots(half, tested, top, folders[0]) for half in ("indoor", "outdoor")}
        return Contents(splits, listing.unpaired, halves)


def _example(name: str, hazy: Path, clear: Path) -> ImagePair:
    scene, files = hazy.stem.partition("_")[0], (hazy, clear)
    if outdoor := _OUTDOOR.fullmatch(hazy.stem):
        return ImagePair(name, f"reside/{scene}", files, airlight=float(outdoor["airlight"]))
    if _SOTS_INDOOR.fullmatch(hazy.stem):  # NYU's last frames, counted from one
        return ImagePair(name, f"nyu/{int(scene) - 1}", files, bordered=True)
    subset = "its-" if _ITS.fullmatch(hazy.stem) else ""
    return ImagePair(name, f"reside/{subset}{scene}", files)


def _without_tested_scenes(labelled: Labelled) -> Labelled:
    """OTS holds scenes of SOTS-outdoor, but repacks also number other scenes alike."""
    tested = {example.origin: example.files[1] for split, example in labelled if split == "test"}
    kept: Labelled = []
    for split, example in labelled:
        if split == "test" or example.origin not in tested:
            kept.append((split, example))
            continue
        files = example.files[1], tested[example.origin]
        if not _same_scene(files, tuple(file.stat().st_mtime_ns for file in files)):
            scene = example.origin.partition("/")[2]
            kept.append((split, replace(example, origin=f"reside/{split or 'train'}-{scene}")))
    return kept


@cache
def _same_scene(files: tuple[Path, Path], _modified: tuple[int, ...]) -> bool:
    first, second = (signature(read_rgb(file)) for file in files)
    return bool(first @ second > _SAME_SCENE)


def _sots(half: str, tested: list[Example], top: Path, folder: Path) -> Split | DataError:
    """The indoor or the outdoor test images, by their folders or else by their names."""

    def place(example: Example) -> str:
        path = example.files[0].parent.relative_to(top).as_posix().casefold()
        by_name = "indoor" if example.origin.startswith("nyu/") else "outdoor"
        return [by_name, *re.findall("indoor|outdoor", path)][-1]

    if examples := [example for example in tested if place(example) == half]:
        return Split(examples, f"SOTS-{half}")
    return DataError(f"{folder} has no SOTS/{half} folder of hazy and clear pairs.")
