"""Between the arrays that are stored (H×W or H×W×3) and the tensors that are computed on."""

import numpy as np
import torch
from torch import Tensor
from torch._subclasses.fake_tensor import is_fake

_WHITE = {torch.uint8: 255, torch.uint16: 65535}


def to_planes(array: np.ndarray) -> Tensor:
    """C×H×W in the array's own type."""
    return torch.from_numpy(np.atleast_3d(array).transpose(2, 0, 1).copy())


def to_unit(planes: Tensor) -> Tensor:
    """Float32, with whole numbers scaled to [0, 1]."""
    unit = planes.to(torch.float32, memory_format=torch.contiguous_format)
    return unit.div_(_WHITE[planes.dtype]) if planes.dtype in _WHITE else unit


def to_batch(rgb: np.ndarray, device: torch.device | None = None) -> Tensor:
    """1×3×H×W in [0, 1]. The pixels cross to the device in their own type."""
    return to_unit(torch.tensor(rgb, device=device).permute(2, 0, 1)[None]).contiguous()


def to_bytes(unit: Tensor) -> Tensor:
    # By way of int32, which torch vectorises.
    return unit.mul(255).clamp_(0, 255).round_().int().byte()


def to_array(unit: Tensor) -> np.ndarray:
    """H×W×C uint8."""
    return to_bytes(unit).permute(1, 2, 0).contiguous().cpu().numpy()


def from_unit(unit: Tensor, dtype: torch.dtype) -> Tensor:
    """The inverse of ``to_unit``, for values in [0, 1]."""
    return unit.mul(_WHITE[dtype]).round_().int().to(dtype) if dtype in _WHITE else unit.to(dtype)


def holds(condition: Tensor) -> bool:
    """Read one flag back from a device. Meta and fake tensors have no values, and pass."""
    return condition.is_meta or is_fake(condition) or bool(condition)
