"""A user's clear photographs, with the depth maps and sky masks that lie beside them."""

import re
import zlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import ClassVar

import cv2
import numpy as np

from dehazelab.datasets.example import Example, Frames, Split
from dehazelab.datasets.folder import file_origin
from dehazelab.datasets.layout import (
    DataError,
    is_named,
    not_found,
    split_of,
    subfolders,
    unique_names,
)
from dehazelab.datasets.maps import fit_to_skyline, list_maps, made_up_depth, read_map
from dehazelab.datasets.pairing import Words, words
from dehazelab.datasets.source import Contents, Source, split_by_scene
from dehazelab.errors import UserError
from dehazelab.images import read_rgb

_MAP_FOLDERS = {"depth": "depths?(maps?)?", "sky": "sky(masks?)?"}
_PHOTO_FOLDERS = "photo(graph)?s?|images?|imgs?|rgbs?|clear"
_ROLES = "|".join([_PHOTO_FOLDERS, *_MAP_FOLDERS.values()])


@dataclass(frozen=True)
class ClearPhoto(Example):
    """A photograph with no haze. Without a depth map of its own, it gets a made-up one."""

    depth: Path | None = None
    sky: Path | None = None

    synthetic: ClassVar[bool] = True
    weathered: ClassVar[bool] = True

    def read(self) -> Frames:
        clear = read_rgb(self.files[0])
        if self.depth:
            depth = self._map(self.depth, clear)
        else:
            depth = made_up_depth(len(clear), clear.shape[1], zlib.crc32(self.origin.encode()))
        if not self.sky:
            return Frames(clear=clear, depth=depth / (depth.max() or 1))
        sky = self._map(self.sky, clear)
        # A mask may be of 0 and 1, of 8 bits or of 16.
        white = next((white for white in (1, 255) if sky.max() <= white), 65535)
        depth, sky = fit_to_skyline(clear, depth, sky / white)
        mask = np.rint(255 * sky).astype(np.uint8)
        return Frames(clear=clear, depth=depth / (depth.max() or 1), sky=mask)

    def _map(self, file: Path, photo: np.ndarray) -> np.ndarray:
        """Estimators write maps at sizes of their own, but never turn them."""
        values, (height, width) = read_map(file), photo.shape[:2]
        if (values.shape[0] - values.shape[1]) * (height - width) < 0:
            raise UserError(f"{file} is turned against {self.files[0]}. Rotate or remove it.")
        return cv2.resize(values, (width, height))


@dataclass(frozen=True, kw_only=True)
class ClearPhotos(Source):
    """Photographs at any depth. A map has its photograph's name, in a depth or a sky folder."""

    def scan(self, location: Path) -> Contents:
        top = location.parent if is_named(location, _PHOTO_FOLDERS) else location
        photos, maps = _sort_files(location, top)
        if not photos:
            raise not_found("photographs", [location], location)
        labelled: list[tuple[str | None, Example]] = []
        for name, photo in zip(unique_names(photos), photos, strict=True):
            depth, sky = (maps[kind].get(_key(photo, top)) for kind in _MAP_FOLDERS)
            own = tuple(file for file in (photo, depth, sky) if file)
            example = ClearPhoto(name, file_origin(photo), own, depth, sky)
            labelled.append((split_of(photo.parent, top), example))
        everything = Split([example for _, example in labelled], "all images")
        return Contents(split_by_scene(labelled, location) | {"all": everything})


def _sort_files(location: Path, top: Path) -> tuple[list[Path], dict[str, dict[Words, Path]]]:
    """The photographs in ``location``, and each kind's maps under ``top`` by their ``_key``."""
    homes = [f for f in subfolders(top) if _folder_kind(f, top)] if top != location else []
    inside = list_maps(location, recursive=True)
    files = inside + [file for home in homes for file in list_maps(home, recursive=True)]
    kinds = {file: _folder_kind(file.parent, top) or _name_kind(file) for file in files}
    known = {_key(file, top) for file in inside if not kinds[file]}
    maps: dict[str, dict[Words, Path]] = {kind: {} for kind in _MAP_FOLDERS}
    for file, kind in kinds.items():
        if kind and (key := _key(file, top)) in known:
            maps[kind][key] = file
    depths = [file for file in files if _folder_kind(file.parent, top) == "depth"]
    if depths and not maps["depth"]:
        raise DataError(
            f"{depths[0]} is the depth map of no photograph. Give the maps their photographs' "
            "names and subfolders."
        )
    # Unless they fit a photograph, "blue_sky.jpg" and a folder called "sky" are photographs.
    used = {file for each in maps.values() for file in each.values()}
    loose = [file for file in inside if file not in used and file.suffix.lower() != ".npy"]
    return [file for file in loose if not maps.get(_folder_kind(file.parent, top))], maps


@cache
def _folder_kind(folder: Path, top: Path) -> str:
    """The kind of map that the folder is named for, if any."""
    names = [Path(name) for name in folder.relative_to(top).parts]
    return next((k for k in _MAP_FOLDERS for name in names if is_named(name, _MAP_FOLDERS[k])), "")


def _name_kind(file: Path) -> str:
    ending = [word for word in words(file.stem) if word not in ("map", "mask")][-1:]
    return next((word for word in ending if word in _MAP_FOLDERS), "")


def _key(file: Path, top: Path) -> Words:
    """What a photograph and its maps have in common: the path, less the words for their roles."""
    folders = file.parent.relative_to(top).parts
    name = words(file.stem)
    while name and re.fullmatch(f"{_ROLES}|map|mask", name[-1]):
        name = name[:-1]
    return (*(f.casefold() for f in folders if not is_named(Path(f), _ROLES)), *name)
