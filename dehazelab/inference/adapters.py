"""Callers' arrays and PIL images to the RGB that a pipeline takes, and back."""

import sys
from typing import TYPE_CHECKING, Any

import numpy as np

from dehazelab.errors import UserError
from dehazelab.images.cutout import Effect, apply_outside
from dehazelab.images.exif import turn_back, turn_upright
from dehazelab.images.picture import colour_space, from_rgb, profile_for, to_rgb, transparent

if TYPE_CHECKING:
    from PIL import Image


def apply_effect(effect: Effect | None, image: Any) -> Any:
    """A new image of the same kind with the effect on its colours. None makes an exact copy."""
    if isinstance(image, np.ndarray):
        return _apply_to_array(effect, image)
    if "PIL.Image" in sys.modules and isinstance(image, sys.modules["PIL.Image"].Image):
        return _apply_to_pillow(effect, image) if effect else image.copy()
    raise UserError(
        f"Expected an array, a PIL image or a tensor, not {type(image).__name__}. "
        "For a file, pass PIL.Image.open(path)."
    )


def _apply_to_array(effect: Effect | None, image: np.ndarray) -> np.ndarray:
    if image.ndim not in (2, 3) or image.size == 0 or np.atleast_3d(image).shape[2] > 4:
        raise UserError(f"Expected an array of H×W or H×W×C, with C up to 4, not {image.shape}.")
    working_type = _check_values(image)
    if effect is None:
        return image.copy()
    pixels = np.atleast_3d(image)

    def recolour(seen: np.ndarray) -> np.ndarray:
        return from_rgb(effect(to_rgb(seen.astype(working_type, copy=False))), like=seen)

    clear = apply_outside(transparent(pixels), recolour, pixels)
    return clear.reshape(image.shape)


def _check_values(image: np.ndarray) -> type[np.generic]:
    """Refuse values of unknown scale, and give the type in which a pipeline takes the rest."""
    if image.dtype.type in (np.uint8, np.uint16):
        return image.dtype.type
    if image.dtype.kind != "f":
        raise UserError(f"Expected uint8, uint16 or floats in [0, 1], not {image.dtype}.")
    low, high = image.min(), image.max()
    if np.isnan(low):
        raise UserError("The image holds NaN. Replace it, for example with nan_to_num.")
    if low < 0 or high > 1:
        raise UserError(
            f"A float image must lie in [0, 1], and this one spans [{low}, {high}]. "
            "Divide it by its white level, such as 255, or clip it."
        )
    return np.float32


def _apply_to_pillow(effect: Effect, image: Image.Image) -> Image.Image:
    from dehazelab.images.pillow import from_pillow, pending_turn, to_pillow

    stored, orientation = from_pillow(image), pending_turn(image)
    pixels = turn_back(_apply_to_array(effect, turn_upright(stored, orientation)), orientation)
    clear = to_pillow(pixels)
    clear.info = image.info.copy()
    clear.info.pop("transparency", None)  # now an alpha channel
    if not profile_for(clear.info.get("icc_profile"), colour_space(pixels)):
        clear.info.pop("icc_profile", None)
    return clear
