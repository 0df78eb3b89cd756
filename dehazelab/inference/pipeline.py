"""What every model and prior looks like once it is ready to run on pixels."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import cv2
import numpy as np

from dehazelab.inference.pixels import from_float

Maps = dict[str, np.ndarray]
"""Named float32 arrays. A locally affine model's are C×h×w and span the frame, or are constants,
and may be averaged between frames."""


class Pipeline(Protocol):
    """Dehazing in two steps, on a C-contiguous H×W×3 RGB array that is never written to.

    The array is uint8, uint16, or float32 in [0, 1]. Both steps are safe in several threads.
    """

    affine: bool
    """Whether the estimate describes the haze. If not, it is the finished image itself."""

    def estimate(self, rgb: np.ndarray) -> Maps: ...

    def apply(self, rgb: np.ndarray, estimate: Maps, strength: float) -> np.ndarray:
        """A new array like ``rgb``: the input at strength 0 and the full effect at 1."""
        ...


@dataclass
class AffinePipeline:
    describe: Callable[[np.ndarray], Maps]
    affine = True

    def estimate(self, rgb: np.ndarray) -> Maps:
        return self.describe(rgb)

    def apply(self, rgb: np.ndarray, estimate: Maps, strength: float) -> np.ndarray:
        from dehazelab.inference.engines.passes import apply_estimate  # numba is slow to import

        return apply_estimate(rgb, estimate, strength)


@dataclass
class ImagePipeline:
    predict: Callable[[np.ndarray], np.ndarray]
    """Gives a new H×W×3 array: float32 in [0, 1], or already of the input's type."""
    affine = False

    def estimate(self, rgb: np.ndarray) -> Maps:
        image = self.predict(rgb)
        return {"image": from_float(image, rgb.dtype) if image.dtype.kind == "f" else image}

    def apply(self, rgb: np.ndarray, estimate: Maps, strength: float) -> np.ndarray:
        image = estimate["image"]
        return image if strength == 1 else cv2.addWeighted(image, strength, rgb, 1 - strength, 0)
