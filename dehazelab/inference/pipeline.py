"""What every model and prior looks like once it is ready to run on pixels."""

from typing import Protocol

import numpy as np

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
