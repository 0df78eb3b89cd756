"""The dark channel prior on the pixels' own type, with OpenCV, so that it needs no torch.

It mirrors ``priors.dcp.DCP`` with its default settings, and is tested against it. Where pixels
tie for the last places among the haziest, the two may choose others, and so another airlight.
"""

import math

import cv2
import numpy as np

from dehazelab.inference.engines.passes.apply import apply_gains
from dehazelab.inference.engines.passes.reduce import weigh_colours
from dehazelab.inference.pixels import Maps, to_float
from dehazelab.priors.constants import (
    AIRLIGHT_ONE_IN,
    COARSEST_GRID,
    DCP_OMEGA,
    DCP_RADIUS,
    FLOOR,
    GREY,
    GUIDED_EPSILON,
    WINDOW,
)


def estimate_dark_channel(rgb: np.ndarray) -> Maps:
    """The transmission and the airlight of an H×W×3 image, as the shared pass takes them."""
    # Minima commute, so one erosion of the colours serves for the airlight and the transmission.
    darkest = cv2.erode(rgb, np.ones((WINDOW, WINDOW), np.uint8))
    airlight = _find_airlight(rgb, darkest)
    grid = np.ix_(*map(_grid, rgb.shape[:2]))
    coarse = 1 - DCP_OMEGA * np.minimum.reduce(cv2.split(to_float(darkest[grid]) / airlight))
    grey = weigh_colours(rgb, GREY)
    slope, intercept = _fit_guided_filter(grey[grid], coarse)
    return {
        "transmission": apply_gains(grey[..., None], slope[None], intercept[None])[None, ..., 0],
        "stencil": np.ones((1, 1, 1, 1), np.float32),
        "airlight": airlight.reshape(3, 1, 1),
        "floor": np.array([FLOOR], np.float32),
    }


def _find_airlight(rgb: np.ndarray, darkest: np.ndarray) -> np.ndarray:
    red, green, blue = cv2.split(darkest)
    dark = cv2.min(cv2.min(red, green, dst=red), blue, dst=red)
    wanted = math.ceil(dark.size / AIRLIGHT_ONE_IN)
    # The k-th highest of some pixels is no higher than that of all, and rules out most of them.
    some = dark[::4, ::4].ravel()
    candidates = np.flatnonzero(dark >= np.partition(some, -wanted)[-wanted])
    values = dark.ravel()[candidates]
    least = np.partition(values, -wanted)[-wanted]
    above, tied = candidates[values > least], candidates[values == least]
    haziest = np.concatenate([above, tied[:: len(tied) // (wanted - len(above))]])
    colours = to_float(rgb.reshape(-1, 3)[haziest])
    return np.maximum(colours[colours.sum(1).argmax()], 1 / 255)


def _grid(size: int) -> np.ndarray:
    """The pixels of an axis on which kornia fits its guided filter."""
    count = max(size // COARSEST_GRID, 1)
    nearest = ((2 * np.arange(count) + 1) * size + count * (1 - COARSEST_GRID)) // (2 * count)
    return nearest.clip(0, size - 1)


def _fit_guided_filter(guide: np.ndarray, plane: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    size = 2 * DCP_RADIUS // COARSEST_GRID + 1

    def mean(values: np.ndarray) -> np.ndarray:
        return cv2.blur(values, (size, size), borderType=cv2.BORDER_REPLICATE)

    mean_guide, mean_plane = mean(guide), mean(plane)
    variance = mean(guide * guide) - mean_guide * mean_guide
    slope = (mean(guide * plane) - mean_guide * mean_plane) / (variance + GUIDED_EPSILON)
    return mean(slope), mean(mean_plane - slope * mean_guide)
