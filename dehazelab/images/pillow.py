"""Between Pillow's images and H×W×C arrays."""

import struct
import warnings
from contextlib import suppress
from io import BytesIO
from typing import BinaryIO

import numpy as np
from PIL import Image, ImageCms, ImageFile

from dehazelab.errors import UserError
from dehazelab.images.directories import Tag
from dehazelab.images.exif import valid_orientation
from dehazelab.images.picture import MAX_PIXELS, TOO_LARGE, profile_for

# Pillow refuses, from the header, an image of over twice this setting, and warns below that.
Image.MAX_IMAGE_PIXELS = MAX_PIXELS // 2
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


def open_image(file: BinaryIO, format: str) -> ImageFile.ImageFile:
    """Read the header of a file in this format, by Pillow's name for it."""
    try:
        return Image.open(file, formats=[format])
    except Image.DecompressionBombError:
        raise UserError(TOO_LARGE) from None
    except Image.UnidentifiedImageError:
        raise OSError("its header cannot be read") from None


def from_pillow(image: Image.Image) -> np.ndarray:
    """The H×W×C pixels of a Pillow image of any mode: uint8, uint16, or float32 for mode F."""
    if image.mode == "F":
        return _as_array(image)
    if image.mode.startswith("I"):
        grey = _as_array(image)
        if grey.min() < 0 or grey.max() > 65535:
            raise UserError("The image's values do not fit in 16 bits. Save it with 8 or 16.")
        return grey.astype(np.uint16, copy=False)
    if image.mode == "CMYK" and (profile := profile_for(image.info.get("icc_profile"), "CMYK")):
        try:
            srgb = ImageCms.createProfile("sRGB")
            image = ImageCms.buildTransform(BytesIO(profile), srgb, "CMYK", "RGB").apply(image)
        except ImageCms.PyCMSError as error:
            raise UserError(f"Its colour profile is damaged ({error}).") from None
    mode = "L" if Image.getmodebase(image.mode) == "L" else "RGB"
    if image.has_transparency_data:
        mode += "A"
    return _as_array(image if image.mode == mode else image.convert(mode))


def pending_turn(image: Image.Image) -> int:
    """The EXIF orientation that a loaded image's pixels still need. Pillow turns a TIFF itself."""
    with suppress(SyntaxError, TypeError, ValueError, struct.error):
        return (
            1 if image.format == "TIFF" else valid_orientation(image.getexif().get(Tag.ORIENTATION))
        )
    return 1


def to_pillow(pixels: np.ndarray) -> Image.Image:
    return Image.fromarray(pixels[..., 0] if pixels.shape[2] == 1 else pixels)


def _as_array(image: Image.Image) -> np.ndarray:
    return np.atleast_3d(np.asarray(image))
