"""EXIF tags as plain dictionaries, and the orientation that they describe."""

import struct
from contextlib import suppress
from typing import Any

import cv2
import numpy as np
from PIL import Image
from PIL.ExifTags import IFD
from PIL.ExifTags import Base as Tag
from PIL.TiffImagePlugin import ImageFileDirectory_v2

Tags = dict[int, Any]
"""Values by tag number. The Exif and GPS directories are nested dictionaries."""

# These tags say how the old file stored its pixels, and would be false of a new one.
_STORAGE = {
    *range(Tag.NewSubfileType, Tag.FillOrder + 1),
    Tag.StripOffsets,
    *range(Tag.SamplesPerPixel, Tag.MaxSampleValue + 1),
    Tag.PlanarConfiguration,
    *range(Tag.FreeOffsets, Tag.T6Options + 1),
    Tag.Predictor,
    *range(Tag.ColorMap, Tag.JPEGTables + 1),
    *range(Tag.JPEGProc, Tag.YCbCrSubSampling + 1),
    Tag.ReferenceBlackWhite,
    Tag.XMLPacket,
    Tag.ImageResources,
    Tag.InterColorProfile,
    37724,  # Photoshop's layers
}
_FLIPS = {2: 1, 3: -1, 4: 0, 6: 1, 7: -1, 8: 0}  # by orientation: OpenCV's flip code
_MALFORMED = (SyntaxError, TypeError, ValueError, AttributeError, OverflowError, struct.error)


def read_orientation(image: Image.Image) -> int:
    """The turn, 1 to 8, that Pillow's pixels still need. It turns a TIFF's itself."""
    with suppress(*_MALFORMED):
        orientation = image.getexif().get(Tag.Orientation, 1)
        if image.format != "TIFF" and orientation in range(1, 9):
            return int(orientation)
    return 1


def turn_upright(pixels: np.ndarray, orientation: int) -> np.ndarray:
    if orientation > 4:
        pixels = np.atleast_3d(cv2.transpose(pixels))
    if orientation in _FLIPS:
        pixels = np.atleast_3d(cv2.flip(pixels, _FLIPS[orientation]))
    return pixels


def turn_back(pixels: np.ndarray, orientation: int) -> np.ndarray:
    """Undo ``turn_upright``. Only the quarter turns are not their own inverses."""
    return turn_upright(pixels, {6: 8, 8: 6}.get(orientation, orientation))


def read_tags(image: Image.Image) -> Tags:
    """The tags that stay true when the pixels change. So the thumbnail is left behind."""
    with suppress(*_MALFORMED):
        exif = image.getexif()
        return _writable(exif, {tag: exif[tag] for tag in exif.keys() - _STORAGE})
    return {}


def _writable(exif: Image.Exif, tags: Tags, group: int | None = None) -> Tags:
    """Cameras write tags of the wrong type, and any one would stop Pillow from saving them all."""
    kept = {}
    for tag, value in tags.items():
        with suppress(*_MALFORMED):
            if (group, tag) in ((None, IFD.Exif), (None, IFD.GPSInfo), (IFD.Exif, IFD.Interop)):
                value = _writable(exif, exif.get_ifd(tag), tag)
            directory = ImageFileDirectory_v2(group=group)
            directory[tag] = value
            directory.tobytes()
            kept[tag] = value
    return kept


def encode_tags(tags: Tags) -> bytes:
    """The tags as a little-endian TIFF header and directory, which is what EXIF is."""
    exif = Image.Exif()
    exif.endian = "<"
    exif.update(tags)
    return exif.tobytes().removeprefix(b"Exif\0\0")
