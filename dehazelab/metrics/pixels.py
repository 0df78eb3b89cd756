"""Pixel values as the metrics' authors define them, read a strip at a time to bound memory."""

from collections.abc import Iterator

import numpy as np
from numba import njit

# MATLAB's. OpenCV and Pillow round these weights, which moves the scores.
GREY_WEIGHTS = (0.298936021293775, 0.587043074451121, 0.114020904255103)
_LUMA_WEIGHTS = (65.481 / 255, 128.553 / 255, 24.966 / 255)

STRIP_PIXELS = 1 << 16


def strips(plane: np.ndarray, multiple: int = 1) -> Iterator[slice]:
    """Slices that cover the rows, each of about ``STRIP_PIXELS`` and a ``multiple`` of rows."""
    height, width = plane.shape[:2]
    step = max(1, STRIP_PIXELS // (width * multiple)) * multiple
    return (slice(top, min(top + step, height)) for top in range(0, height, step))


@njit(cache=True, nogil=True)
def mix(image: np.ndarray, weights: tuple[float, float, float]) -> np.ndarray:
    """A weighted sum of R, G and B, in float64."""
    return weights[0] * image[..., 0] + weights[1] * image[..., 1] + weights[2] * image[..., 2]


def luma(image: np.ndarray) -> np.ndarray:
    """H×W×1: BT.601's Y, from 16 to 235 and unrounded."""
    return (mix(image, _LUMA_WEIGHTS) + 16)[..., None]


def round_half_up(values: np.ndarray) -> np.ndarray:
    """To uint8 as MATLAB does it: halves go up, and 255 is the ceiling."""
    return np.minimum(values + 0.5, 255).astype(np.uint8)


def grey_levels(image: np.ndarray) -> np.ndarray:
    """The 8-bit grey image."""
    return np.concatenate([round_half_up(mix(image[rows], GREY_WEIGHTS)) for rows in strips(image)])


@njit(cache=True, nogil=True)
def entropy_bits(levels: np.ndarray) -> float:
    """The Shannon entropy of a uint8 array's histogram."""
    counts = np.zeros(256, np.int64)
    for level in levels.flat:
        counts[level] += 1
    bits = 0.0
    for count in counts:
        if count:
            bits -= count / levels.size * np.log2(count / levels.size)
    return bits
