"""Dehazing consecutive frames."""

from typing import TYPE_CHECKING, Any

import numpy as np

from dehazelab.errors import UserError
from dehazelab.inference.pipeline import Pipeline
from dehazelab.inference.smoothing.arrays import Smoother

if TYPE_CHECKING:
    from dehazelab.inference.engines.device import TensorPipeline

SMOOTHING = 0.9


class Stream:
    """Dehazes the consecutive frames of one source, averaging the haze estimate over time.

    Args:
        pipeline: What takes the frames: H×W×3 arrays, or N×3×H×W tensors of N frames each.
        strength: From 0, the input, to 1, the full effect.
        smoothing: The weight of the past, from 0 to just under 1.
    """

    def __init__(
        self, pipeline: Pipeline | TensorPipeline, strength: float, smoothing: float = SMOOTHING
    ) -> None:
        check_smoothing(smoothing)
        self._pipeline, self._strength, self._smoothing = pipeline, strength, smoothing
        self._smoother: Any = None

    def __call__(self, frame: Any) -> Any:
        estimate: Any = self._pipeline.estimate(frame)
        if self._pipeline.affine and self._smoothing:
            self._smoother = self._smoother or self._create_smoother(estimate)
            estimate = self._smoother(frame, estimate)
        return self._pipeline.apply(frame, estimate, self._strength)

    def _create_smoother(self, estimate: dict[str, Any]) -> Any:
        if all(isinstance(maps, np.ndarray) for maps in estimate.values()):
            return Smoother(self._smoothing)
        from dehazelab.inference.smoothing.tensors import TensorSmoother  # imports torch

        return TensorSmoother(self._smoothing)


def check_smoothing(smoothing: float) -> None:
    if not 0 <= smoothing < 1:
        raise UserError(f"Smoothing must be at least 0 and below 1, not {smoothing}.")
