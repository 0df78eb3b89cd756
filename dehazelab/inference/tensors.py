"""Callers' tensors to the RGB that a pipeline takes, and back."""

from collections.abc import Callable

import torch
from torch import Tensor

from dehazelab.errors import require
from dehazelab.images.cutout import Effect
from dehazelab.images.tensors import from_unit, holds, to_unit
from dehazelab.inference.adapters import apply_effect
from dehazelab.priors.filters import grey


def _as_batch(images: Tensor) -> Tensor:
    require(
        images.ndim in (3, 4) and images.numel() > 0 and images.shape[-3] <= 4,
        f"Expected a tensor of C×H×W or N×C×H×W, with C up to 4, not {tuple(images.shape)}.",
    )
    return images.detach().reshape(-1, *images.shape[-3:])


def apply_as_arrays(effect: Effect | None, images: Tensor) -> Tensor:
    """A new tensor like ``images``, which are on the CPU, each of which has had the effect."""
    batch = _as_batch(images)
    clear = torch.empty_like(batch)
    for image, slot in zip(batch, clear, strict=True):
        readable = image.float() if image.dtype == torch.bfloat16 else image  # not in NumPy
        pixels = apply_effect(effect, readable.permute(1, 2, 0).numpy())
        slot.copy_(torch.from_numpy(pixels).permute(2, 0, 1))
    return clear.reshape(images.shape)


def _outside(hidden: Tensor, effect: Callable[[Tensor], Tensor], hazy: Tensor) -> Tensor:
    """Hidden pixels stay as they are, and the effect sees the others' mean colour there."""
    seen = (~hidden).sum((2, 3), keepdim=True).clamp(min=1)
    mean = hazy.masked_fill(hidden, 0).sum((2, 3), keepdim=True) / seen
    return hazy.where(hidden, effect(mean.where(hidden, hazy)))


def apply_as_batch(
    effect: Callable[[Tensor], Tensor] | None, images: Tensor, device: torch.device
) -> Tensor:
    """A new tensor like ``images``. The effect gets them all, as N×3×H×W float32 on ``device``."""
    batch = _as_batch(images).to(device)
    if batch.dtype not in (torch.uint8, torch.uint16):
        require(
            batch.is_floating_point(),
            f"Expected uint8, uint16 or floats in [0, 1], not {batch.dtype}.",
        )
        require(
            holds(((batch >= 0) & (batch <= 1)).all()),
            "A float tensor must lie in [0, 1], without NaN. "
            "Divide it by its white level, such as 255, or clip it.",
        )
    if effect is None:
        return images.detach().clone()
    colours = 3 if batch.shape[1] > 2 else 1
    hazy, alpha = to_unit(batch[:, :colours]).expand(-1, 3, -1, -1), batch[:, colours:]
    clear = _outside(alpha.float() == 0, effect, hazy) if alpha.numel() else effect(hazy)
    stored = from_unit(clear if colours == 3 else grey(clear).clamp_(0, 1), batch.dtype)
    if alpha.numel():
        stored = torch.cat([stored, alpha], 1)
    return stored.reshape(images.shape).to(images.device)
