"""What every model and prior looks like once it is ready to run on pixels."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import cv2
import numpy as np

from dehazelab.errors import UserError
from dehazelab.inference.engines.tiles import PATCH_CONTEXT, run_in_patches, run_tiled
from dehazelab.inference.pixels import Maps, from_float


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


class NotFinite(UserError):
    """A model, whose name is the argument, has computed NaN or infinity."""

    def __str__(self) -> str:
        return (
            f"The output of {self.args[0]} is not finite: it holds NaN or infinity. "
            "Its training may have diverged, so use other weights."
        )


def require_finite(name: str, *outputs: np.ndarray) -> None:
    """Clipping and rounding would turn such an output into a black picture."""
    if not all(np.isfinite(output).all() for output in outputs):
        raise NotFinite(name)


@dataclass
class AffinePipeline:
    """A model that describes the haze, which one pass then removes at full size.

    Args:
        describe: From an H×W×3 image to the maps that ``apply_estimate`` takes.
        name: What errors call the model.
    """

    describe: Callable[[np.ndarray], Maps]
    name: str
    affine = True

    def estimate(self, rgb: np.ndarray) -> Maps:
        maps = self.describe(rgb)
        require_finite(self.name, *maps.values())
        return maps

    def apply(self, rgb: np.ndarray, estimate: Maps, strength: float) -> np.ndarray:
        from dehazelab.inference.engines.passes.apply import apply_estimate  # imports numba

        return apply_estimate(rgb, estimate, strength)


@dataclass
class ImagePipeline:
    """A model that gives the finished image.

    Args:
        predict: From H×W×3 pixels to their dehazed ``image``, in float32 with white at 1.
        name: What errors call the model.
        multiple: That of the ``Network``.
        context: That of the ``Network``.
    """

    predict: Callable[[np.ndarray], Maps]
    name: str
    multiple: int
    context: int | None
    affine = False

    def estimate(self, rgb: np.ndarray) -> Maps:
        if self.multiple == 1 and self.context is not None and self.context <= PATCH_CONTEXT:
            return {"image": run_in_patches(self._finish, rgb, self.context)}
        return {"image": self._finish(rgb)}

    def _finish(self, rgb: np.ndarray) -> np.ndarray:
        image = run_tiled(self.predict, rgb, self.multiple, self.context)["image"]
        require_finite(self.name, image)
        return from_float(image, rgb.dtype)

    def apply(self, rgb: np.ndarray, estimate: Maps, strength: float) -> np.ndarray:
        image = estimate["image"]
        return image if strength == 1 else cv2.addWeighted(image, strength, rgb, 1 - strength, 0)
