"""RESIDE's synthetic pairs (ITS, OTS, SOTS) and their repacks. File names tell the subset."""

import re
from dataclasses import dataclass
from pathlib import Path

from dehazelab.datasets.example import ImagePair
from dehazelab.datasets.layout import is_named, list_pairs, locate, not_found, unique_names
from dehazelab.datasets.source import Contents, Source, split_by_scene

_FOLDERS = r"reside.*|(its|ots|sots)(v\d|alpha|beta|indoor|outdoor)?"
# scene_A_β with β ≤ 0.2, which tells it from ITS's "1_1_0.90179".
_OUTDOOR = re.compile(r"\d+_(?P<airlight>1|[01]\.\d+)_0\.([01]\d*|20*)")
_ITS = re.compile(r"\d+_\d+_[\d.]+")
_SOTS_INDOOR = re.compile(r"14[0-4]\d_\d+")


@dataclass(frozen=True, kw_only=True)
class Reside(Source):
    def scan(self, location: Path) -> Contents:
        folders = locate(location, _FOLDERS)
        top = location
        while is_named(top, _FOLDERS) or is_named(top.parent, _FOLDERS):
            top = top.parent  # "SOTS" marks the test split even when it is the root
        listing = list_pairs(folders, top)
        names = unique_names([entry.image for entry in listing.entries])
        labelled = [
            (entry.split, _example(name, entry.image, entry.reference))
            for name, entry in zip(names, listing.entries, strict=True)
            if entry.reference
        ]
        if not labelled:
            raise not_found("hazy and clear pairs", folders, location / self.folder)
        # OTS and some repacks hold scenes of SOTS-outdoor.
        tested = {example.origin for split, example in labelled if split == "test"}
        kept = [(split, e) for split, e in labelled if split == "test" or e.origin not in tested]
        return Contents(split_by_scene(kept, folders[0]), listing.unpaired)


def _example(name: str, hazy: Path, clear: Path) -> ImagePair:
    scene, files = hazy.stem.partition("_")[0], (hazy, clear)
    if outdoor := _OUTDOOR.fullmatch(hazy.stem):
        return ImagePair(name, f"reside/{scene}", files, airlight=float(outdoor["airlight"]))
    if _SOTS_INDOOR.fullmatch(hazy.stem):  # NYU's last frames, counted from one
        return ImagePair(name, f"nyu/{int(scene) - 1}", files, bordered=True)
    subset = "its-" if _ITS.fullmatch(hazy.stem) else ""
    return ImagePair(name, f"reside/{subset}{scene}", files)
