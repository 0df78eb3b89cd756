"""Callers' arrays and PIL images to the RGB that a pipeline takes, and back."""

from collections.abc import Callable
from typing import Any

import numpy as np
from PIL import Image

from dehazelab.errors import UserError
from dehazelab.images.exif import read_orientation, turn_back, turn_upright
from dehazelab.images.picture import (
    colour_space,
    from_pillow,
    from_rgb,
    profile_for,
    to_pillow,
    to_rgb,
)

Effect = Callable[[np.ndarray], np.ndarray]
"""From the kind of RGB array that a ``Pipeline`` takes to a new one like it."""


def apply_effect(effect: Effect | None, image: Any) -> Any:
    """A new image of the same kind with the effect on its colours. None makes an exact copy."""
    if isinstance(image, np.ndarray):
        return _apply_to_array(effect, image)
    if isinstance(image, Image.Image):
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
    clear = effect(to_rgb(pixels.astype(working_type, copy=False)))
    return from_rgb(clear, like=pixels).reshape(image.shape)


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
    stored, orientation = from_pillow(image), read_orientation(image)
    pixels = turn_back(_apply_to_array(effect, turn_upright(stored, orientation)), orientation)
    clear = to_pillow(pixels)
    clear.info = image.info.copy()
    clear.info.pop("transparency", None)  # now an alpha channel
    if not profile_for(clear.info.get("icc_profile"), colour_space(pixels)):
        clear.info.pop("icc_profile", None)
    return clear
