"""Decoding image files. The content decides the format, whatever the suffix says."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError
from PIL.ExifTags import Base as Tag

from dehazelab.errors import UserError
from dehazelab.images.picture import Picture, from_pillow, to_rgb, to_uint8

MAX_PIXELS = 250_000_000

# Pillow refuses, from the header, an image of over twice this setting, and warns below that.
Image.MAX_IMAGE_PIXELS = MAX_PIXELS // 2
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)

_FORMATS = ("JPEG", "PNG", "BMP", "TIFF", "WEBP")


def read_rgb(path: Path) -> np.ndarray:
    """Any image file as upright H×W×3 uint8, without its alpha."""
    return np.require(to_rgb(to_uint8(read_picture(path).pixels)), requirements="W")


def read_size(path: Path) -> tuple[int, int]:
    """The upright height and width, from the header alone."""
    with _open(path) as image:
        turned = image.format != "TIFF" and Image.Image.getexif(image).get(Tag.Orientation, 1) > 4
        return image.size if turned else (image.height, image.width)


def read_picture(path: Path) -> Picture:
    with _open(path) as image:
        ImageOps.exif_transpose(image, in_place=True)
        return Picture(from_pillow(image))


@contextmanager
def _open(path: Path) -> Iterator[Image.Image]:
    try:
        with Image.open(path, formats=_FORMATS) as image:
            yield image
    except Image.DecompressionBombError:
        raise UserError(f"{path} has over {MAX_PIXELS // 10**6} megapixels.") from None
    except UnidentifiedImageError:
        raise UserError(f"{path} is not a JPEG, PNG, TIFF, WebP or BMP image.") from None
    except (OSError, SyntaxError, ValueError) as error:
        raise UserError(f"Cannot read {path}: {error}") from None
