"""An image in memory, and conversions between its channel layouts and depths."""

from dataclasses import dataclass, field

import cv2
import numpy as np
from PIL import Image

from dehazelab.errors import UserError


@dataclass(frozen=True)
class Picture:
    """Upright pixels, and what their file said about them."""

    pixels: np.ndarray
    """H×W×C, uint8 or uint16. C is 1 (grey), 2 (grey, alpha), 3 (RGB) or 4 (RGB, alpha)."""
    exif: Image.Exif = field(default_factory=Image.Exif)
    icc_profile: bytes | None = None
    dpi: tuple[float, float] | None = None


def to_rgb(pixels: np.ndarray) -> np.ndarray:
    """The colour of H×W×C pixels as contiguous RGB, copied only if it is not that already."""
    if pixels.shape[2] == 3:
        return np.ascontiguousarray(pixels)
    if pixels.shape[2] == 4:
        return cv2.cvtColor(pixels, cv2.COLOR_RGBA2RGB)
    return cv2.cvtColor(pixels[..., 0], cv2.COLOR_GRAY2RGB)


def to_uint8(pixels: np.ndarray) -> np.ndarray:
    if pixels.dtype == np.uint8:
        return pixels
    return cv2.convertScaleAbs(pixels, alpha=255 / 65535).reshape(pixels.shape)


def from_pillow(image: Image.Image) -> np.ndarray:
    """The H×W×C pixels of a Pillow image of any mode, as uint8 or uint16."""
    if image.mode.startswith("I"):
        grey = np.asarray(image)
        if not 0 <= grey.min() <= grey.max() <= 65535:
            raise UserError("Its values do not fit in 16 bits. Convert it to 8 or 16 bits.")
        return grey.astype(np.uint16)[..., None]
    mode = "L" if Image.getmodebase(image.mode) == "L" else "RGB"
    if image.has_transparency_data:
        mode += "A"
    return np.atleast_3d(np.asarray(image if image.mode == mode else image.convert(mode)))
