"""Keeping the haze estimate steady from one frame to the next."""

import cv2
import numpy as np

from dehazelab.errors import UserError
from dehazelab.inference.pipeline import Maps, Pipeline
from dehazelab.inference.pixels import to_float

SMOOTHING = 0.9

_SIDE = 96  # motion, cuts and the averages are all worked out on a square of this size
_MISMATCH = 0.015  # a place that differs this much after motion is allowed for has really changed
_CUT_CONTRAST = 0.5  # unrelated scenes differ by about their standard deviation
_CUT_FLOOR = 0.02  # lets a featureless frame change a little
_GRID = np.dstack(np.meshgrid(*2 * [np.arange(_SIDE, dtype=np.float32)]))


class Stream:
    """Dehazes the consecutive RGB frames of one source, averaging the estimate over time.

    A map is C×h×w and spans the frame. Only its coarse part is averaged, along the optical flow,
    so edges come from the current frame and moving things leave no trail.
    """

    def __init__(self, pipeline: Pipeline, strength: float, smoothing: float = SMOOTHING) -> None:
        if not 0 <= smoothing < 1:
            raise UserError(f"Smoothing must be at least 0 and below 1, not {smoothing}.")
        self._pipeline = pipeline
        self._strength = strength
        self._smoothing = smoothing
        self._flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
        self._flow.setFinestScale(1)
        self._shape: tuple[int, ...] = ()
        self._thumbnail = np.empty(0)
        self._past: Maps = {}

    def __call__(self, rgb: np.ndarray) -> np.ndarray:
        estimate = self._pipeline.estimate(rgb)
        if self._pipeline.affine and self._smoothing:
            estimate = self._steady(rgb, estimate)
        return self._pipeline.apply(rgb, estimate, self._strength)

    def _steady(self, rgb: np.ndarray, estimate: Maps) -> Maps:
        before, after = self._thumbnail, _thumbnail(rgb)
        coarse = {name: _resize(maps, (_SIDE, _SIDE)) for name, maps in estimate.items()}
        steady = dict(estimate)
        if rgb.shape == self._shape and not _is_cut(before, after):
            origins, trust = self._track(before, after)
            # Each transmission is worked out for its own airlight. Where much of the map must
            # follow the scene, an airlight that lagged behind would add flicker.
            weight = self._smoothing * float(trust.mean())
            trust = cv2.erode(trust, np.ones((3, 3)))  # resizing spreads a changed edge
            for name, maps in estimate.items():
                past = self._past[name]
                if _is_spatial(maps):
                    moved = np.stack([_warp(plane, origins) for plane in past])
                    lag = weight * trust * (moved - coarse[name])
                else:
                    lag = weight * (past - maps)
                coarse[name] = coarse[name] + lag
                steady[name] = maps + _resize(lag, maps.shape)
        self._shape, self._thumbnail, self._past = rgb.shape, after, coarse
        return steady

    def _track(self, before: np.ndarray, after: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where each place was a frame ago, and from 0 to 1 how far it still looks the same."""
        now, then = (cv2.convertScaleAbs(frame[..., 1], alpha=255) for frame in (after, before))
        origins = _GRID + self._flow.calc(now, then, None)  # type: ignore[call-overload]
        mismatch = np.max(cv2.split(cv2.absdiff(_warp(before, origins), after)), axis=0)
        return origins, np.maximum(1 - np.square(mismatch / _MISMATCH), 0)


def _is_spatial(maps: np.ndarray) -> bool:
    """An airlight or a floor is not: it has one value for the whole frame."""
    return maps.ndim == 3 and maps[0].size > 1


def _resize(maps: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    if not _is_spatial(maps):
        return maps
    height, width = shape[-2:]
    return np.stack([cv2.resize(plane, (width, height)) for plane in maps])


def _warp(image: np.ndarray, origins: np.ndarray) -> np.ndarray:
    return cv2.remap(image, origins, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def _thumbnail(rgb: np.ndarray) -> np.ndarray:
    """Sixteen samples a place average out noise, at the same cost for a frame of any size."""
    samples = cv2.resize(rgb, (4 * _SIDE, 4 * _SIDE), interpolation=cv2.INTER_NEAREST)
    return cv2.resize(to_float(samples), (_SIDE, _SIDE), interpolation=cv2.INTER_AREA)


def _is_cut(before: np.ndarray, after: np.ndarray) -> bool:
    """Haze flattens every scene, so the difference is judged against the scene's own contrast."""
    contrast = np.mean(cv2.meanStdDev(after)[1])
    return bool(np.abs(after - before).mean() > max(_CUT_CONTRAST * contrast, _CUT_FLOOR))
