"""Finding images among the other things that users keep in a folder."""

from collections.abc import Collection, Iterator
from pathlib import Path

from dehazelab.errors import UserError

SUFFIXES = {
    ".jpg": "JPEG",
    ".jpeg": "JPEG",
    ".jpe": "JPEG",
    ".jfif": "JPEG",
    ".png": "PNG",
    ".tif": "TIFF",
    ".tiff": "TIFF",
    ".webp": "WEBP",
    ".bmp": "BMP",
}
"""The format that each suffix stands for, by Pillow's name."""

_CLUTTER = (".", "__MACOSX", "@eaDir")


def list_images(folder: Path, recursive: bool = False) -> list[Path]:
    """The files with an image's suffix in any letter case, sorted, without the hidden ones."""
    return [path for path in list_files(folder, recursive) if path.suffix.lower() in SUFFIXES]


def list_files(folder: Path, recursive: bool = False) -> list[Path]:
    """Every visible file, sorted. Links are followed, and a broken one is listed."""
    if not folder.is_dir():
        raise UserError(f"{folder} is not a folder.")
    return list(_walk(folder, recursive, {folder.resolve()}))


def _walk(folder: Path, recursive: bool, above: Collection[Path]) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path.name.startswith(_CLUTTER):
            continue
        if not path.is_dir():
            yield path
        elif recursive and path.resolve() not in above:  # a link may lead back up
            yield from _walk(path, recursive, {*above, path.resolve()})
