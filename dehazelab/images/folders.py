"""Finding images among the other things that users keep in a folder, and picking a few."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

import numpy as np

from dehazelab.errors import UserError
from dehazelab.images.formats import BY_SUFFIX

SUFFIXES = tuple(BY_SUFFIX)

_CLUTTER = (".", "__MACOSX", "@eaDir")


def list_images(folder: Path, recursive: bool = False) -> list[Path]:
    """The files with an image's suffix in any letter case, sorted, without the hidden ones."""
    return [path for path in list_files(folder, recursive) if path.suffix.lower() in SUFFIXES]


def find_images(path: Path) -> list[Path]:
    """A file, or a folder's images at any depth."""
    if not path.exists():
        raise UserError(f"{path} does not exist.")
    files = list_images(path, recursive=True) if path.is_dir() else [path]
    if not files:
        raise UserError(f"{path} holds no images.")
    return files


def list_files(folder: Path, recursive: bool = False) -> list[Path]:
    """Every visible file, sorted. Links are followed, and a broken one is listed."""
    if not folder.is_dir():
        raise UserError(f"{folder} is not a folder.")
    return list(_walk(folder, recursive, {folder.resolve()}))


def evenly_spaced[T](items: Sequence[T], count: int) -> list[T]:
    indices = np.linspace(0, len(items) - 1, min(count, len(items)))
    return [items[round(index)] for index in indices]


def _walk(folder: Path, recursive: bool, above: Collection[Path]) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path.name.startswith(_CLUTTER):
            continue
        if not path.is_dir():
            yield path
        elif recursive and path.resolve() not in above:  # a link may lead back up
            yield from _walk(path, recursive, {*above, path.resolve()})
