"""A user's clear photographs, with the depth maps and sky masks that lie beside them."""

import zlib
from dataclasses import dataclass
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
            depth = made_up_depth(*clear.shape[:2], seed=zlib.crc32(self.origin.encode()))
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
        top, files = location, list_maps(location, recursive=True)
        beside = []
        if is_named(location, _PHOTO_FOLDERS):
            top = location.parent
            homes = [f for f in subfolders(top) if is_named(f, "|".join(_MAP_FOLDERS.values()))]
            beside = [file for home in homes for file in list_maps(home, recursive=True)]
        keys = {file: _key(file, top) for file in files + beside}
        kinds = {file: _kind(file, top) for file in keys}
        known = {keys[file] for file in files if not kinds[file]}
        maps = {
            kind: {keys[f]: f for f in keys if kinds[f] == kind and keys[f] in known}
            for kind in _MAP_FOLDERS
        }
        depths = [file for file in keys if _folder_kind(file, top) == "depth"]
        if depths and not maps["depth"]:
            raise DataError(
                f"{depths[0]} is the depth map of no photograph. Give the maps their "
                "photographs' names and subfolders."
            )
        # Where none of them fits a photograph, "sky/1.jpg" and "blue_sky.jpg" are photographs.
        photos = [f for f in files if not maps.get(kinds[f]) and f.suffix.lower() != ".npy"]
        if not photos:
            raise not_found("photographs", [location], location)

        labelled: list[tuple[str | None, Example]] = []
        for name, photo in zip(unique_names(photos), photos, strict=True):
            depth, sky = (maps[kind].get(keys[photo]) for kind in _MAP_FOLDERS)
            own = tuple(file for file in (photo, depth, sky) if file)
            example = ClearPhoto(name, file_origin(photo), own, depth, sky)
            labelled.append((split_of(photo.parent, top), example))
        everything = Split([example for _, example in labelled], "all images")
        return Contents(split_by_scene(labelled, location) | {"all": everything})


def _folder_kind(file: Path, top: Path) -> str:
    folders = [Path(name) for name in file.parent.relative_to(top).parts]
    named = (kind for kind in _MAP_FOLDERS for f in folders if is_named(f, _MAP_FOLDERS[kind]))
    return next(named, "")


def _kind(file: Path, top: Path) -> str:
    """The kind of map that a file's folders, or else the end of its name, say that it is."""
    ending = [word for word in words(file.stem) if word not in ("map", "mask")][-1:]
    return _folder_kind(file, top) or next((word for word in ending if word in _MAP_FOLDERS), "")


def _key(file: Path, top: Path) -> Words:
    """What a photograph and its maps have in common: the path, less the words for their roles."""
    roles = "|".join([_PHOTO_FOLDERS, *_MAP_FOLDERS.values()])
    folders = [
        name for name in file.parent.relative_to(top).parts if not is_named(Path(name), roles)
    ]
    name = words(file.stem)
    while name and name[-1] in (*_MAP_FOLDERS, "map", "mask"):
        name = name[:-1]
    return (*(folder.casefold() for folder in folders), *name)
