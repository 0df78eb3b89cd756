"""Decoding image files. The content decides the format, whatever the suffix says."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageCms, ImageSequence, UnidentifiedImageError
from PIL.ExifTags import Base as Tag
from PIL.ImageFile import ImageFile

from dehazelab.errors import UserError
from dehazelab.images.exif import read_orientation, read_tags, turn_upright
from dehazelab.images.picture import Picture, from_pillow, swap_red_and_blue, to_rgb, to_uint8

MAX_PIXELS = 250_000_000

# Pillow refuses, from the header, an image of over twice this setting, and warns below that.
Image.MAX_IMAGE_PIXELS = MAX_PIXELS // 2
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)

_FORMATS = ("JPEG", "PNG", "BMP", "TIFF", "WEBP")
_DECODING_ERRORS = (
    OSError,
    SyntaxError,
    TypeError,
    ValueError,
    LookupError,
    ImageCms.PyCMSError,
    cv2.error,
)


def read_rgb(path: Path) -> np.ndarray:
    """Any image file as upright H×W×3 uint8, without its alpha."""
    return np.require(to_rgb(to_uint8(read_picture(path).pixels)), requirements="W")


def read_picture(path: Path) -> Picture:
    """An image file at its own depth, with its alpha and metadata."""
    with _open(path) as image:
        if _has_several_images(image):
            raise UserError("It has several pages or frames. Save each as a file of its own.")
        if image.mode == "F":
            raise UserError("Its values are floating-point. Save it with 8 or 16 bits.")
        pixels = _decode_deep_colour(path, image) if _is_deep_colour(image) else from_pillow(image)
        if image.mode.startswith("I;16") and _tiff_tag(image, Tag.PhotometricInterpretation) == 0:
            pixels = ~pixels  # white is zero, which Pillow undoes only at 8 bits
        orientation = read_orientation(image)
        return Picture(
            turn_upright(pixels, orientation),
            orientation,
            read_tags(image),
            image.info.get("icc_profile"),
            _read_dpi(image),
        )


@contextmanager
def _open(path: Path) -> Iterator[ImageFile]:
    """Open the header. Whatever fails then, or in decoding, is reported with the file's name."""
    try:
        with Path(path).open("rb") as file, Image.open(file, formats=_FORMATS) as image:
            yield image
        return
    except Image.DecompressionBombError:
        reason = f"It is over the limit of {MAX_PIXELS // 10**6} megapixels. Crop or shrink it."
    except UnidentifiedImageError:
        reason = "It is damaged, or not a JPEG, PNG, TIFF, WebP or BMP image."
    except UserError as error:
        reason = str(error)
    except _DECODING_ERRORS as error:
        reason = getattr(error, "strerror", None) or f"It is damaged ({error})."
    raise UserError(f"Cannot read {path}: {reason}")


def _has_several_images(image: ImageFile) -> bool:
    """Previews do not count: the extra images in a phone's JPEG, or a TIFF's reduced pages."""
    if image.format == "MPO" or not getattr(image, "is_animated", False):
        return False
    if image.format != "TIFF":
        return True
    kinds = [page.getexif().get(Tag.NewSubfileType, 0) for page in ImageSequence.Iterator(image)]
    image.seek(0)
    return not all(kind & 1 for kind in kinds[1:])


def _tiff_tag(image: ImageFile, tag: int) -> object:
    return image.getexif().get(tag) if image.format == "TIFF" else None


def _is_deep_colour(image: ImageFile) -> bool:
    """Whether this is 16-bit colour, which Pillow would cut to 8 bits."""
    if image.mode not in ("RGB", "RGBA"):
        return False
    if image.format == "TIFF":
        return 16 in np.atleast_1d(image.getexif()[Tag.BitsPerSample])
    return image.format == "PNG" and ";16" in str(image.tile[0].args)


def _decode_deep_colour(path: Path, image: ImageFile) -> np.ndarray:
    if _tiff_tag(image, Tag.PlanarConfiguration) == 2:
        # OpenCV would scramble it without a word.
        raise UserError("Its 16-bit channels are stored as separate planes. Save it interleaved.")
    if _tiff_tag(image, Tag.ExtraSamples) in (1, (1,)):
        raise UserError("Its 16-bit colour is premultiplied by alpha. Save it with straight alpha.")
    # Like Pillow, OpenCV turns a TIFF upright and leaves a PNG as it is stored.
    pixels = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_UNCHANGED)
    if pixels is None:
        raise UserError("It is damaged.")
    return swap_red_and_blue(pixels)


def _read_dpi(image: ImageFile) -> tuple[float, float] | None:
    x, y = map(float, image.info.get("dpi", (0, 0)))
    return (x, y) if all(1 < dpi < 2**16 for dpi in (x, y)) else None
