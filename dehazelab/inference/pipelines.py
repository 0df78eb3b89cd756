"""The two kinds of ``Pipeline``, whatever engine does the estimating."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from dehazelab.inference.pipeline import Maps
from dehazelab.inference.pixels import from_float


@dataclass
class AffinePipeline:
    describe: Callable[[np.ndarray], Maps]
    affine = True

    def estimate(self, rgb: np.ndarray) -> Maps:
        return self.describe(rgb)

    def apply(self, rgb: np.ndarray, estimate: Maps, strength: float) -> np.ndarray:
        from dehazelab.inference.passes import apply_estimate  # numba is slow to import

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
