"""EXIF, and the orientation that it describes.

EXIF is carried as its own bytes and edited in place, because many cameras' maker notes hold
offsets that any rearrangement would break.
"""

import re
from contextlib import suppress
from io import BytesIO
from itertools import islice

import cv2
import numpy as np

from dehazelab.images.directories import (
    SHORT,
    Dialect,
    Directory,
    DirectoryReader,
    Tag,
    encode_chain,
    entry,
)

PREFIX = b"Exif\0\0"
LONGEST = 65533 - len(PREFIX)
"""What a JPEG segment holds."""

_FLIPS = {2: 1, 3: -1, 4: 0, 7: -1}  # by orientation: OpenCV's flip code
_QUARTER_TURNS = {6: cv2.ROTATE_90_CLOCKWISE, 8: cv2.ROTATE_90_COUNTERCLOCKWISE}
_XMP_ORIENTATION = re.compile(rb"""(tiff:Orientation(?:=["']|>))\d""")


def turn_upright(pixels: np.ndarray, orientation: int) -> np.ndarray:
    """H×W×C pixels as a viewer shows them, given EXIF's orientation from 1 to 8."""
    if orientation == 1:
        return pixels
    # As bytes, since OpenCV lacks some sample types.
    stored: np.ndarray = np.ascontiguousarray(pixels).view(np.uint8)
    if orientation in _QUARTER_TURNS:
        stored = cv2.rotate(stored, _QUARTER_TURNS[orientation])
    else:
        stored = cv2.transpose(stored) if orientation > 4 else stored
        stored = cv2.flip(stored, _FLIPS[orientation]) if orientation in _FLIPS else stored
    return np.atleast_3d(stored).view(pixels.dtype)


def turn_back(pixels: np.ndarray, orientation: int) -> np.ndarray:
    """Undo ``turn_upright``. Only the quarter turns are not their own inverses."""
    return turn_upright(pixels, {6: 8, 8: 6}.get(orientation, orientation))


def parse(exif: bytes | None) -> tuple[Directory, Directory, Dialect]:
    """The picture's directory and its thumbnail's. One that is absent or damaged is empty."""
    found, dialect = [Directory(), Directory()], Dialect()
    with suppress(ValueError):
        reader = DirectoryReader(BytesIO(exif or b""))
        dialect = reader.dialect
        for index, directory in enumerate(islice(reader, 2)):
            found[index] = directory
    return found[0], found[1], dialect


def encode(directory: Directory, order: str = "<") -> bytes:
    """A directory as EXIF, with its maker note at the old offset if that is within reach."""
    dialect, note = Dialect(order), directory.maker_note
    if note and note.offset >= 8:
        at = note.offset + note.values.nbytes + (note.offset + note.values.nbytes) % 2
        if (
            at < LONGEST
            and at + len(rest := encode_chain([directory], dialect, at, note)) < LONGEST
        ):
            start = dialect.header(at).ljust(note.offset, b"\0") + note.values.tobytes()
            return start.ljust(at, b"\0") + rest
    return dialect.header(8) + encode_chain([directory], dialect, 8)


def valid_orientation(value: object) -> int:
    return value if isinstance(value, int) and value in range(1, 9) else 1


def read_orientation(exif: bytes | None) -> int:
    return valid_orientation(parse(exif)[0].number(Tag.ORIENTATION))


def with_orientation(exif: bytes | None, orientation: int) -> bytes | None:
    directory, _, dialect = parse(exif)
    if exif and (old := directory.entries.get(Tag.ORIENTATION)):
        return _patched(exif, old.offset, np.full_like(old.values, orientation).tobytes())
    if orientation == 1:
        return exif
    directory.entries[Tag.ORIENTATION] = entry(SHORT, orientation)
    return encode(directory, dialect.order)


def xmp_with_orientation(xmp: bytes | None, orientation: int) -> bytes | None:
    return xmp and _XMP_ORIENTATION.sub(rb"\g<1>%d" % orientation, xmp)


def thumbnail_span(exif: bytes) -> slice | None:
    thumbnail = parse(exif)[1]
    start, size = thumbnail.number(Tag.THUMBNAIL_OFFSET, 0), thumbnail.number(Tag.THUMBNAIL_SIZE, 0)
    whole = isinstance(start + size, int) and 0 < start < start + size <= len(exif)
    return slice(start, start + size) if whole else None


def _patched(data: bytes, offset: int, patch: bytes) -> bytes:
    return data[:offset] + patch + data[offset + len(patch) :]
