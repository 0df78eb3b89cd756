"""An image in memory, and conversions between its channel layouts and depths."""

from dataclasses import dataclass, field
from io import BytesIO

import cv2
import numpy as np
from PIL import Image, ImageCms

from dehazelab.errors import UserError
from dehazelab.images.exif import Tags


@dataclass(frozen=True)
class Picture:
    """Upright pixels, and what their file said about them."""

    pixels: np.ndarray
    """H×W×C, uint8 or uint16. C is 1 (grey), 2 (grey, alpha), 3 (RGB) or 4 (RGB, alpha)."""
    orientation: int = 1
    """The EXIF turn that made the stored pixels upright."""
    exif: Tags = field(default_factory=dict)
    icc_profile: bytes | None = None
    dpi: tuple[float, float] | None = None


def has_alpha(pixels: np.ndarray) -> bool:
    return pixels.shape[2] in (2, 4)


def to_rgb(pixels: np.ndarray) -> np.ndarray:
    """The colour of H×W×C pixels as contiguous RGB, copied only if it is not that already."""
    if pixels.shape[2] == 3:
        return np.ascontiguousarray(pixels)
    if pixels.shape[2] == 4:
        return cv2.cvtColor(pixels, cv2.COLOR_RGBA2RGB)
    return cv2.cvtColor(pixels[..., 0], cv2.COLOR_GRAY2RGB)


def from_rgb(rgb: np.ndarray, like: np.ndarray) -> np.ndarray:
    """Undo ``to_rgb``: these colours with the channels, dtype and alpha of ``like``."""
    colour = rgb if like.shape[2] > 2 else cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)[..., None]
    if has_alpha(like):
        colour = np.concatenate([colour, like[..., -1:]], axis=2)
    return colour.astype(like.dtype, copy=False)


def to_uint8(pixels: np.ndarray) -> np.ndarray:
    if pixels.dtype == np.uint8:
        return pixels
    return cv2.convertScaleAbs(pixels, alpha=255 / 65535).reshape(pixels.shape)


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
        srgb = ImageCms.createProfile("sRGB")
        image = ImageCms.buildTransform(BytesIO(profile), srgb, "CMYK", "RGB").apply(image)
    mode = "L" if Image.getmodebase(image.mode) == "L" else "RGB"
    if image.has_transparency_data:
        mode += "A"
    return _as_array(image if image.mode == mode else image.convert(mode))


def _as_array(image: Image.Image) -> np.ndarray:
    return np.atleast_3d(np.asarray(image))


def to_pillow(pixels: np.ndarray) -> Image.Image:
    return Image.fromarray(pixels[..., 0] if pixels.shape[2] == 1 else pixels)


def profile_for(profile: bytes | None, space: str) -> bytes | None:
    """The ICC profile if it describes this colour space: "GRAY", "RGB" or "CMYK"."""
    return profile if profile and profile[16:20].strip() == space.encode() else None


def colour_space(pixels: np.ndarray) -> str:
    return "RGB" if pixels.shape[2] > 2 else "GRAY"


def swap_red_and_blue(pixels: np.ndarray) -> np.ndarray:
    """Go between our channel order and that of OpenCV's codecs."""
    return cv2.cvtColor(pixels, cv2.COLOR_RGBA2BGRA if has_alpha(pixels) else cv2.COLOR_RGB2BGR)
