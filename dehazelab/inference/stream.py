"""Keeping the haze estimate steady from one frame to the next."""

import cv2
import numpy as np

from dehazelab.errors import UserError
from dehazelab.inference.pipeline import Maps, Pipeline

SMOOTHING = 0.9

_MOTION = 0.05  # a local change in a map beyond this is something moving, not flicker
_CUT_CONTRAST = 0.6  # unrelated scenes differ by about √2 times their contrast
_CUT_FLOOR = 0.02  # lets a featureless frame change a little


class Stream:
    """Dehazes the consecutive RGB frames of one source, remembering the last estimate."""

    def __init__(self, pipeline: Pipeline, strength: float, smoothing: float = SMOOTHING) -> None:
        if not 0 <= smoothing < 1:
            raise UserError(f"Smoothing must be at least 0 and below 1, not {smoothing}.")
        self._pipeline = pipeline
        self._strength = strength
        self._smoothing = smoothing
        self._shape: tuple[int, ...] = ()
        self._thumbnail = np.empty(0)
        self._estimate: Maps = {}

    def __call__(self, rgb: np.ndarray) -> np.ndarray:
        estimate = self._pipeline.estimate(rgb)
        if self._pipeline.affine and self._smoothing:
            thumbnail = _thumbnail(rgb)
            if rgb.shape == self._shape and not _is_cut(self._thumbnail, thumbnail):
                estimate = {
                    name: _steady(self._estimate[name], current, self._smoothing)
                    for name, current in estimate.items()
                }
            self._shape, self._thumbnail, self._estimate = rgb.shape, thumbnail, estimate
        return self._pipeline.apply(rgb, estimate, self._strength)


def _steady(past: np.ndarray, current: np.ndarray, smoothing: float) -> np.ndarray:
    """An exponential average that leaves no trail behind moving things.

    The change that the whole map shares is always averaged. What is left at each place is
    averaged less as it grows, and is followed at once when it is large enough to be motion.
    """
    lag = past - current
    # An odd step visits every column and channel, whose counts tend to be even.
    shared = np.median(lag.ravel()[:: lag.size // 1024 | 1])
    lag -= shared
    lag *= np.maximum(1 - np.square(lag / _MOTION), 0)
    return current + smoothing * (lag + shared)


def _thumbnail(rgb: np.ndarray) -> np.ndarray:
    """16×16×3 in [0, 1]: too coarse to show noise or a shaking camera."""
    samples = cv2.resize(rgb, (128, 128), interpolation=cv2.INTER_NEAREST).astype(np.float32)
    white = 1 if rgb.dtype.kind == "f" else np.iinfo(rgb.dtype).max
    return cv2.resize(samples, (16, 16), interpolation=cv2.INTER_AREA) / white


def _is_cut(before: np.ndarray, after: np.ndarray) -> bool:
    """Haze flattens every scene, so the difference is judged against the scene's own contrast."""
    contrast = np.abs(after - after.mean(axis=(0, 1))).mean()
    return bool(np.abs(after - before).mean() > max(_CUT_CONTRAST * contrast, _CUT_FLOOR))
