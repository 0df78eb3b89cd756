"""Keeping the pixels that are not part of a picture away from whatever looks at the rest."""

from collections.abc import Callable

import cv2
import numpy as np

type Effect = Callable[[np.ndarray], np.ndarray]
"""From H×W×C pixels to new ones of the same shape and type."""


class Cutout:
    """Applies an effect so that some pixels are neither changed nor seen.

    The effect gets the smallest box around the other pixels. Holes in the box are filled by
    mirroring the picture at their edge, since a flat or a blurred fill would look like haze.

    Args:
        excluded: H×W booleans, true for the pixels to leave out.
    """

    def __init__(self, excluded: np.ndarray) -> None:
        left, top, width, height = cv2.boundingRect(np.logical_not(excluded).view(np.uint8))
        self._box = np.s_[top : top + height, left : left + width]
        self._holes = np.ascontiguousarray(excluded[self._box])
        self._mirror = _mirror(self._holes) if self._holes.any() else None

    def apply(self, effect: Effect, pixels: np.ndarray) -> np.ndarray:
        result = pixels.copy()
        if self._holes.size:
            seen = pixels[self._box].copy()
            if self._mirror:
                holes, sources = self._mirror
                listed = seen.reshape(-1, seen.shape[2])
                listed[holes] = listed.take(sources, axis=0)
            np.copyto(result[self._box], effect(seen), where=~self._holes[..., None])
        return result


def apply_outside(excluded: np.ndarray | None, effect: Effect, pixels: np.ndarray) -> np.ndarray:
    return effect(pixels) if excluded is None else Cutout(excluded).apply(effect, pixels)


def _mirror(holes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The flat index of each hole, and of the pixel that stands in for it."""
    height, width = holes.shape
    # The labels number the picture's pixels from 1, row by row.
    labels = cv2.distanceTransformWithLabels(
        holes.view(np.uint8), cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL
    )[1]
    indices = np.arange(holes.size, dtype=np.int32).reshape(holes.shape)
    own, nearest = indices[holes], indices[~holes][labels[holes] - 1]
    row = (2 * (nearest // width) - own // width).clip(0, height - 1)
    column = (2 * (nearest % width) - own % width).clip(0, width - 1)
    return own, np.where(holes[row, column], nearest, row * width + column)
