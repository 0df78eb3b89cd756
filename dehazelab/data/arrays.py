"""Between the arrays that are stored (H×W or H×W×3) and the tensors that are computed on."""

import cv2
import numpy as np
import torch
from torch import Tensor


def to_planes(array: np.ndarray) -> Tensor:
    """C×H×W in the array's own type."""
    return torch.from_numpy(np.atleast_3d(array).transpose(2, 0, 1).copy())


def to_unit(planes: Tensor) -> Tensor:
    """Float32, with 8-bit values scaled to [0, 1]."""
    return planes.float().div_(255) if planes.dtype == torch.uint8 else planes.float()


def to_bytes(unit: Tensor) -> Tensor:
    # By way of int32, which torch vectorises.
    return unit.mul(255).clamp_(0, 255).round_().int().byte()


def to_array(unit: Tensor) -> np.ndarray:
    """H×W×C uint8."""
    return to_bytes(unit).permute(1, 2, 0).contiguous().cpu().numpy()


def shrink(array: np.ndarray, factor: float) -> np.ndarray:
    """Average down by ``factor``. An array is never enlarged."""
    if factor <= 1:
        return array
    size = [max(round(side / factor), 1) for side in array.shape[1::-1]]
    return cv2.resize(array, size, interpolation=cv2.INTER_AREA)
