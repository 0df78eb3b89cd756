"""Smoothing on the host, along OpenCV's optical flow."""

import cv2
import numpy as np

from dehazelab.inference.pixels import Maps, to_float
from dehazelab.inference.smoothing import CUT_CONTRAST, CUT_FLOOR, MISMATCH, SIDE

_GRID = np.dstack(np.meshgrid(*2 * [np.arange(SIDE, dtype=np.float32)]))


class Smoother:
    """Averages the estimates of consecutive H×W×3 frames. A map is C×h×w and spans the frame.

    Args:
        smoothing: The weight of the past, from 0 to just under 1.
    """

    def __init__(self, smoothing: float) -> None:
        self._smoothing = smoothing
        self._flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
        self._flow.setFinestScale(1)
        self._shape: tuple[int, ...] = ()
        self._thumbnail = np.empty(0)
        self._past: Maps = {}

    def __call__(self, rgb: np.ndarray, estimate: Maps) -> Maps:
        before, after = self._thumbnail, thumbnail(rgb)
        coarse = {name: _resize(maps, (SIDE, SIDE)) for name, maps in estimate.items()}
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
        return origins, np.maximum(1 - np.square(mismatch / MISMATCH), 0)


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


def thumbnail(rgb: np.ndarray) -> np.ndarray:
    """Sixteen samples a place average out noise, at the same cost for a frame of any size."""
    samples = cv2.resize(rgb, (4 * SIDE, 4 * SIDE), interpolation=cv2.INTER_NEAREST)
    return cv2.resize(to_float(samples), (SIDE, SIDE), interpolation=cv2.INTER_AREA)


def _is_cut(before: np.ndarray, after: np.ndarray) -> bool:
    contrast = np.mean(cv2.meanStdDev(after)[1])
    return bool(np.abs(after - before).mean() > max(CUT_CONTRAST * contrast, CUT_FLOOR))
