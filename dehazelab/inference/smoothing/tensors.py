"""Smoothing on a device. No value is read back, so a cut is a weight of zero and not a branch."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from dehazelab.images.tensors import to_batch
from dehazelab.inference.engines.device import TensorMaps
from dehazelab.inference.smoothing import CUT_CONTRAST, CUT_FLOOR, MISMATCH, SIDE
from dehazelab.inference.smoothing.arrays import thumbnail
from dehazelab.network import enlarge

_REACH, _BLOCK = 6, 9
"""Motion is sought this many places each way, by matching blocks of this side."""


class TensorSmoother:
    """Averages the estimates of consecutive frames, as ``Smoother`` does.

    Args:
        smoothing: The weight of the past, from 0 to just under 1.
    """

    def __init__(self, smoothing: float) -> None:
        self._smoothing = smoothing
        self._size: tuple[int, ...] = ()
        self._thumbnail = torch.empty(0)
        self._past: TensorMaps = {}

    def __call__(self, frames: Tensor | np.ndarray, estimate: TensorMaps) -> TensorMaps:
        """The steadied estimate of N×3×H×W consecutive frames, or of one H×W×3 array."""
        maps = {name: value for name, value in estimate.items() if name != "stencil"}
        if isinstance(frames, np.ndarray):
            size = frames.shape[:2]
            small = to_batch(thumbnail(frames), next(iter(maps.values())).device)
        else:
            size = frames.shape[2:]
            small = F.avg_pool2d(F.interpolate(frames, (4 * SIDE, 4 * SIDE)), 4)
        if size != self._size:
            self._size, self._past = size, {}
        steady = [
            self._steady(after, {name: value[n, None] for name, value in maps.items()})
            for n, after in enumerate(small.split(1))
        ]
        return estimate | {name: torch.cat([each[name] for each in steady]) for name in maps}

    def _steady(self, after: Tensor, maps: TensorMaps) -> TensorMaps:
        coarse = {name: enlarge(x, after) if _is_spatial(x) else x for name, x in maps.items()}
        steady, before = dict(maps), self._thumbnail
        if self._past:
            origins = _track(before, after)
            mismatch = (_warp(before, origins) - after).abs().amax(1, keepdim=True)
            trust = (1 - (mismatch / MISMATCH).square()).clamp(min=0)
            cut = (CUT_CONTRAST * after.std((2, 3)).mean()).clamp(min=CUT_FLOOR)
            weight = self._smoothing * trust.mean() * ((after - before).abs().mean() <= cut)
            trust = -F.max_pool2d(-trust, 3, 1, 1)
            for name, past in self._past.items():
                if _is_spatial(past):
                    lag = weight * trust * (_warp(past, origins) - coarse[name])
                else:
                    lag = weight * (past - coarse[name])
                coarse[name], steady[name] = (
                    coarse[name] + lag,
                    maps[name] + enlarge(lag, maps[name]),
                )
        self._thumbnail, self._past = after, coarse
        return steady


def _is_spatial(maps: Tensor) -> bool:
    return maps.shape[2:] != (1, 1)


def _candidates(image: Tensor) -> Tensor:
    """1×C×shifts×SIDE×SIDE: the image under every shift within reach."""
    shifted = F.unfold(F.pad(image, (_REACH,) * 4, "replicate"), 2 * _REACH + 1)
    return shifted.view(1, image.shape[1], -1, SIDE, SIDE)


def _track(before: Tensor, after: Tensor) -> Tensor:
    """For each place, the shift at which its block of green matches the frame before best."""
    errors = (_candidates(before[:, 1:2])[:, 0] - after[:, 1:2]).abs()
    errors = F.avg_pool2d(errors, _BLOCK, 1, _BLOCK // 2)
    errors[:, errors.shape[1] // 2] *= 0.8  # where all match alike, as in sky, nothing has moved
    return errors.argmin(1, keepdim=True)


def _warp(image: Tensor, origins: Tensor) -> Tensor:
    return _candidates(image).take_along_dim(origins[:, None], 2)[:, :, 0]
