"""Decoding image files. The content decides the format, whatever the suffix says."""

import struct
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import numpy as np

from dehazelab.errors import UserError, require
from dehazelab.images import formats
from dehazelab.images.exif import turn_upright
from dehazelab.images.picture import Picture, to_rgb

_DECODING_ERRORS = (
    OSError,
    EOFError,
    SyntaxError,
    TypeError,
    ValueError,
    LookupError,
    RuntimeError,
    struct.error,
)


def read_rgb(path: Path) -> np.ndarray:
    """Any image file as upright H×W×3 uint8, without its alpha."""
    return np.require(to_rgb(read_picture(path).pixels_as(np.uint8)), requirements="W")


def read_picture(path: Path) -> Picture:
    """An image file at its own depth, with its alpha and metadata."""
    try:
        with Path(path).open("rb") as file:
            return decode_picture(file, str(path))
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}") from None


def decode_picture(file: BinaryIO, name: str) -> Picture:
    """The picture in a file that can seek. ``name`` is what messages call it."""
    try:
        picture = _recognise(file, name).module.read(file)
    except UserError as error:
        raise UserError(f"Cannot read {name}: {error}") from None
    except _DECODING_ERRORS as error:
        raise UserError(f"Cannot read {name}: It is damaged ({str(error).strip()}).") from None
    hidden, orientation = picture.hidden, picture.orientation
    return replace(
        picture,
        pixels=turn_upright(picture.pixels, orientation),
        hidden=None if hidden is None else turn_upright(hidden[..., None], orientation)[..., 0],
    )


def _recognise(file: BinaryIO, name: str) -> formats.Format:
    start = file.read(formats.SIGNATURE_BYTES)
    file.seek(0)
    kind = formats.recognise(start)
    # Most raw formats are TIFF inside, with a small preview as their first image.
    named_raw = name.lower().endswith(formats.RAW_SUFFIXES) and (not kind or kind.name == "TIFF")
    require(not named_raw and not formats.RAW_SIGNATURE.match(start), formats.RAW_ADVICE)
    if kind is None:
        names = ", ".join(known.name for known in formats.FORMATS)
        raise UserError(f"It is damaged, or not an image in one of these formats: {names}.")
    return kind
