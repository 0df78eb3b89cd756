"""Encoding image files. The suffix decides the format, which keeps all that it can hold."""

from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

import cv2
import numpy as np
from PIL.ExifTags import Base as Tag

from dehazelab.errors import UserError, choose
from dehazelab.images.exif import encode_tags, turn_back
from dehazelab.images.folders import SUFFIXES
from dehazelab.images.picture import (
    Picture,
    colour_space,
    has_alpha,
    profile_for,
    swap_red_and_blue,
    to_pillow,
    to_rgb,
    to_uint8,
)
from dehazelab.io.atomic import atomic_path

_OPTIONS: dict[str, dict[str, Any]] = {
    "JPEG": {"quality": 95},
    "WEBP": {"quality": 95, "exact": True},
    "PNG": {"compress_level": 1},  # on photographs, higher levels cost much and save little
    "BMP": {},
}
_LONGEST_SIDE = {"JPEG": 65500, "WEBP": 16383}
_JPEG_EXIF_BYTES = 65500  # one segment, less its header and an orientation tag


def write_rgb(path: Path, rgb: np.ndarray) -> None:
    """Write an H×W×3 array of uint8 or uint16, atomically."""
    write_picture(path, Picture(rgb))


def write_picture(path: Path, picture: Picture) -> None:
    """Write pixels and metadata, atomically."""
    kind = choose(SUFFIXES, path.suffix.lower(), "image suffix")
    if max(picture.pixels.shape) > _LONGEST_SIDE.get(kind, np.inf):
        raise UserError(
            f"Cannot write {path}: {kind} holds {_LONGEST_SIDE[kind]} pixels a side. Use PNG."
        )
    picture = _fit(picture, kind)
    with atomic_path(path) as partial, partial.open("wb") as file:
        if kind == "TIFF":
            _write_tiff(file, picture)
        elif picture.pixels.dtype == np.uint16 or (kind == "BMP" and has_alpha(picture.pixels)):
            _write_with_opencv(file, picture, kind)
        else:
            _write_with_pillow(file, picture, kind)


def _fit(picture: Picture, kind: str) -> Picture:
    """The picture as this format will store it."""
    pixels = picture.pixels if kind in ("PNG", "TIFF") else to_uint8(picture.pixels)
    if kind == "JPEG" and has_alpha(pixels):
        pixels = pixels[..., :-1]
    grey_with_alpha = kind in ("JPEG", "PNG", "TIFF") and pixels.dtype == np.uint8
    if (pixels.shape[2] == 2 and not grey_with_alpha) or (pixels.shape[2] == 1 and kind == "WEBP"):
        pixels = np.dstack([to_rgb(pixels), pixels[..., 1:]])
    # Viewers honour the tag in a JPEG, but not always elsewhere: there the pixels stay upright.
    orientation = picture.orientation if kind == "JPEG" else 1
    exif = picture.exif
    if kind == "JPEG" and len(encode_tags(exif)) > _JPEG_EXIF_BYTES:
        exif = {}
    if orientation != 1 or Tag.Orientation in exif:
        exif = exif | {Tag.Orientation: orientation}
    return replace(
        picture,
        pixels=turn_back(pixels, orientation),
        exif=exif,
        icc_profile=profile_for(picture.icc_profile, colour_space(pixels)),
    )


def _write_with_pillow(file: BinaryIO, picture: Picture, kind: str) -> None:
    metadata = {
        "exif": picture.exif and b"Exif\0\0" + encode_tags(picture.exif),
        "icc_profile": picture.icc_profile,
        "dpi": picture.dpi,
    }
    present = {name: value for name, value in metadata.items() if value}
    to_pillow(picture.pixels).save(file, kind, **present, **_OPTIONS[kind])


def _write_with_opencv(file: BinaryIO, picture: Picture, kind: str) -> None:
    """Pillow writes no 16-bit colour, and does not declare a BMP's alpha."""
    metadata = {
        cv2.IMAGE_METADATA_EXIF: encode_tags(picture.exif) if picture.exif else None,
        cv2.IMAGE_METADATA_ICCP: picture.icc_profile,
    }
    present = {name: np.frombuffer(value, np.uint8) for name, value in metadata.items() if value}
    pixels = swap_red_and_blue(picture.pixels) if picture.pixels.shape[2] > 1 else picture.pixels
    encoded, data = cv2.imencodeWithMetadata(f".{kind}", pixels, [*present], [*present.values()])
    if not encoded:
        raise UserError(f"{kind} cannot hold this image. Use TIFF.")
    file.write(data.data)


def _write_tiff(file: BinaryIO, picture: Picture) -> None:
    """Write EXIF's own directory and one raw strip: no library saves EXIF with 16-bit colour."""
    pixels = np.ascontiguousarray(picture.pixels, picture.pixels.dtype.newbyteorder("<"))
    height, width, channels = pixels.shape
    tags = picture.exif | {
        Tag.ImageWidth: width,
        Tag.ImageLength: height,
        Tag.BitsPerSample: (8 * pixels.itemsize,) * channels,
        Tag.Compression: 1,  # none
        Tag.PhotometricInterpretation: 2 if channels > 2 else 1,  # RGB, or grey from black
        Tag.SamplesPerPixel: channels,
        Tag.RowsPerStrip: height,
        Tag.StripOffsets: 0,  # Pillow counts it from the end of the directory
        Tag.StripByteCounts: pixels.nbytes,
    }
    if has_alpha(pixels):
        tags[Tag.ExtraSamples] = 2  # not premultiplied
    if picture.icc_profile:
        tags[Tag.InterColorProfile] = picture.icc_profile
    if picture.dpi:
        tags[Tag.XResolution], tags[Tag.YResolution] = picture.dpi
        tags[Tag.ResolutionUnit] = 2  # inches
    file.write(encode_tags(tags))
    file.write(pixels.data)
