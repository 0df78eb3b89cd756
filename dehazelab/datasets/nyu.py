"""NYU Depth V2: the official MAT files, rgb and depth folders, and Zhang and Patel's hazed set."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import h5py
import numpy as np
from scipy.io import loadmat
from scipy.io.matlab import MatReadError

from dehazelab.datasets.example import Example, Frames, Split, crop_border
from dehazelab.datasets.layout import (
    DataError,
    is_named,
    locate,
    not_found,
    pair_within_splits,
    subfolders,
)
from dehazelab.datasets.maps import list_maps, read_map
from dehazelab.datasets.source import Contents, Source, hold_out_last
from dehazelab.errors import UserError
from dehazelab.images import list_files, list_images, read_rgb
from dehazelab.images.sizes import require_same_size

FRAMES_FILE = "nyu_depth_v2_labeled.mat"
SPLITS_FILE = "splits.mat"

NYU_FOLDERS = r"nyu(d|depth)?(v?2)?(labeled)?"
_SOTS_INDOOR = frozenset(f"nyu/{frame}" for frame in range(1399, 1449))


@dataclass(frozen=True)
class MatFrame(Example):
    """One frame of the official file, which stores channels first and width before height."""

    index: int
    synthetic: ClassVar[bool] = True

    def read(self) -> Frames:
        with _hdf5(self.files[0]) as file:
            clear, depth = file["images"][self.index].T, file["depths"][self.index].T
        return _frames(clear, depth, self.files)


@dataclass(frozen=True)
class FileFrame(Example):
    """A colour image and its depth map, in any unit."""

    synthetic: ClassVar[bool] = True

    def read(self) -> Frames:
        return _frames(read_rgb(self.files[0]), read_map(self.files[1]), self.files)


@dataclass(frozen=True)
class PreparedFrame(Example):
    """One sample whose arrays are all H×W×3 floats in [0, 1]."""

    def read(self) -> Frames:
        with _hdf5(self.files[0]) as file:
            keys = ("haze", "gt", "trans", "atom" if "atom" in file else "ato")
            hazy, clear, transmission, airlight = arrays = [file[key][()] for key in keys]
        if any(a.shape != (*hazy.shape[:2], 3) or not np.isfinite(a).all() for a in arrays):
            raise UserError(f"{self.files[0]} must hold finite H×W×3 arrays of one size.")
        hazy, clear = (np.rint(a.clip(0, 1) * 255).astype(np.uint8) for a in (hazy, clear))
        return Frames(
            hazy=hazy,
            clear=clear,
            transmission=transmission[..., 0].astype(np.float32),
            airlight=airlight[0, 0].astype(np.float32),
        )


@dataclass(frozen=True, kw_only=True)
class Nyu(Source):
    def scan(self, location: Path) -> Contents:
        named = locate(location, self.pattern)
        folder = named[0] if named else location
        for home in (*named, location):
            if frames := _find(home, FRAMES_FILE):
                return Contents(_splits(_mat_frames(frames), home))
        # An unnamed folder may be a whole data root, so only its train and test folders are read.
        homes = [home for home in subfolders(folder) if named or is_named(home, "train|val|test")]
        inner = [child for home in (folder, *homes) for child in subfolders(home)]
        colour = [f for d in inner if is_named(d, "rgbs?|images?") for f in list_images(d)]
        depth = [f for d in inner if is_named(d, "depths?") for f in list_maps(d)]
        if not depth:
            what = f"{FRAMES_FILE}, and no rgb and depth folders"
            raise not_found(what, named, location / self.folder)

        listing = pair_within_splits(colour, depth, top=folder)
        official = _official_splits(path) if (path := _find(folder, SPLITS_FILE)) else {}
        entries = sorted(listing.entries, key=lambda entry: _numbers(entry.image))
        # Files that are numbered afresh in each folder do not say which frames they are.
        numbered = len({_numbers(e.image) for e in entries} - {()}) == len(entries)
        labelled: list[tuple[str | None, Example]] = []
        for entry in entries:
            assert entry.reference
            frame = _numbers(entry.image)[-1] if numbered else None
            scene = f"{entry.split}-{entry.image.stem}" if frame is None else frame
            example = FileFrame(f"nyu_{scene:0>4}", f"nyu/{scene}", (entry.image, entry.reference))
            labelled.append((entry.split or official.get(frame), example))
        return Contents(_splits(labelled, folder), listing.unpaired)


@dataclass(frozen=True, kw_only=True)
class PreparedNyu(Source):
    def scan(self, location: Path) -> Contents:
        named = locate(location, self.pattern)
        homes = [*named, *locate(location, NYU_FOLDERS)] or [location]
        labelled: list[tuple[str | None, Example]] = [
            (split, PreparedFrame(f"{split}_{file.stem}", f"nyu_h5/{split}-{file.stem}", (file,)))
            for home in homes
            for folder in subfolders(home)
            for split in ("train", "val", "test")
            if is_named(folder, f"{split}512")
            for file in sorted(_files(folder, ".h5"), key=_numbers)
        ]
        if not labelled:
            raise not_found(
                "train512 or test512 folder of .h5 files", named, location / self.folder
            )
        return Contents(_splits(labelled, labelled[0][1].files[0].parents[1]))


def _splits(
    labelled: list[tuple[str | None, Example]], where: Path
) -> dict[str, Split | DataError]:
    train, val, test, loose = (
        [example for split, example in labelled if split == name]
        for name in ("train", "val", "test", None)
    )
    tested, validated = "its test frames", "its validation frames"
    if not train and not test:
        train, test = hold_out_last(loose)
        tested = f"the last {len(test)} frames, not the official split"
    kept = [example for example in train if example.origin not in _SOTS_INDOOR]
    trained = "its training frames" + (", less SOTS-indoor's" if len(kept) < len(train) else "")
    if not val:
        kept, val = hold_out_last(kept)
        validated = f"the last {len(val)} training frames"
    splits = {
        "train": Split(kept, trained),
        "val": Split(val, validated),
        "test": Split(test, tested),
    }
    return {
        name: split if split.examples else DataError(f"{where} has no frames for the {name} split.")
        for name, split in splits.items()
    }


def _mat_frames(frames: Path) -> list[tuple[str | None, Example]]:
    if not (splits := _find(frames.parent, SPLITS_FILE)):
        raise DataError(f"{frames.parent / SPLITS_FILE} is missing.")
    with _hdf5(frames) as file:
        count = len(file["images"])
    official = _official_splits(splits)
    return [
        (official.get(index), MatFrame(f"nyu_{index:04}", f"nyu/{index}", (frames,), index))
        for index in range(count)
    ]


def _official_splits(path: Path) -> dict[int | None, str]:
    """Each frame's split. The file counts frames from one."""
    try:
        lists = loadmat(path)
        return {int(n) - 1: name for name in ("train", "test") for n in lists[f"{name}Ndxs"].flat}
    except (MatReadError, OSError, ValueError, KeyError, IndexError) as error:
        raise DataError(f"{path} is damaged, or is not NYU's split file. Delete it.") from error


@contextmanager
def _hdf5(path: Path) -> Iterator[h5py.File]:
    """Open for one read: a handle does not survive a fork, and a read-only disk has no locks."""
    try:
        with h5py.File(path, "r", locking=False) as file:
            yield file
    except (OSError, KeyError) as error:
        raise DataError(f"{path} is damaged or incomplete ({error}). Replace it.") from error


def _frames(clear: np.ndarray, depth: np.ndarray, files: tuple[Path, ...]) -> Frames:
    require_same_size(clear, depth, files)
    depth = crop_border(depth).astype(np.float32)
    if not (depth.any() and np.isfinite(depth).all() and depth.min() >= 0):
        raise UserError(f"{files[-1]} has empty, negative or undefined depth. Fill its holes.")
    return Frames(clear=crop_border(clear), depth=depth / depth.max())


def _find(folder: Path, name: str) -> Path | None:
    return next((file for file in _files(folder, ".mat") if file.name.lower() == name), None)


def _files(folder: Path, suffix: str) -> list[Path]:
    return [file for file in list_files(folder) if file.suffix.lower() == suffix]


def _numbers(file: Path) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", file.stem)))
