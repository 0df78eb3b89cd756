"""What all metrics share: 8-bit whole images in, the mean of their own values out."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torchmetrics import Metric

from dehazelab.images.tensors import to_bytes
from dehazelab.metrics import METRICS


class ImageMetric(Metric):
    """The mean of per-image values, over all batches and all processes.

    ``update(images, references)`` takes N×3×H×W RGB tensors, as uint8 or as floats in [0, 1], and
    ``score(image, reference)`` takes H×W×3 uint8 arrays. Both measure 8-bit images on the CPU.
    A subclass defines ``measure(image)``, or ``measure(image, reference)`` if it needs one.

    Args:
        **options: Those of any torchmetrics ``Metric``.
    """

    is_differentiable = False
    full_state_update = False

    needs_reference = False
    needs_model = False
    smallest_side = 1
    measure: Callable[..., float]

    total: Tensor
    count: Tensor

    def __init_subclass__(cls) -> None:
        for facts in METRICS.values():
            if f"{cls.__module__}:{cls.__name__}" == f"{__package__}.{facts.location}":
                cls.higher_is_better = facts.higher_is_better

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.add_state("total", torch.tensor(0.0, dtype=torch.float64), dist_reduce_fx="sum")
        self.add_state("count", torch.tensor(0), dist_reduce_fx="sum")

    def score(self, image: np.ndarray, reference: np.ndarray | None = None) -> float:
        """One H×W×3 uint8 image's value, NaN if it has none. The mean is left alone."""
        if self.needs_reference and reference is None:
            raise ValueError(f"{type(self).__name__} needs a reference image.")
        inputs = [image, reference] if self.needs_reference and reference is not None else [image]
        if any(x.dtype != np.uint8 or x.shape != (*image.shape[:2], 3) for x in inputs):
            found = " and ".join(f"{x.dtype} {x.shape}" for x in inputs)
            raise ValueError(f"Expected H×W×3 uint8 images of one size, not {found}.")
        if min(image.shape[:2]) < self.smallest_side:
            return math.nan
        return float(self.measure(*map(np.ascontiguousarray, inputs)))

    def update(self, images: Tensor, references: Tensor | None = None) -> None:
        """Add N×3×H×W images: uint8, or floats in [0, 1], which are clipped and rounded."""
        if references is not None and references.is_floating_point() and references.max() > 2:
            # Both images would clip to white, and score as identical.
            raise ValueError("Float images lie in [0, 1]. Divide these by 255, or pass uint8.")
        batches = [images, references] if self.needs_reference else [images]
        for row in zip(*(_checked(batch) for batch in batches if batch is not None), strict=True):
            # Rounding would turn a diverged network's NaN into a black pixel with a score.
            defined = not any(image.isnan().any() for image in row)
            self.total += self.score(*map(_eight_bit, row)) if defined else math.nan
            self.count += 1

    def compute(self) -> Tensor:
        return self.total / self.count


def _checked(batch: Tensor) -> Tensor:
    if batch.ndim != 4 or batch.shape[1] != 3:
        raise ValueError(f"Expected N×3×H×W images, not {tuple(batch.shape)}.")
    return batch


def _eight_bit(image: Tensor) -> np.ndarray:
    if image.is_floating_point():
        image = to_bytes(image.detach().float())
    return image.permute(1, 2, 0).cpu().numpy()
