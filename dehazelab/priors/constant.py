"""t = 0.7 and A = 1 everywhere: a plain contrast stretch, which every model should beat.

The checkpoint released with the TGL-Net paper computes just this.
"""

import torch
from torch import Tensor

from dehazelab.network import HazeEstimate
from dehazelab.priors.prior import Prior


class Constant(Prior):
    """The same haze in every image, whatever it shows."""

    context = 0

    def read_haze(self, hazy: Tensor) -> HazeEstimate:
        return HazeEstimate(torch.full_like(hazy[:, :1], 0.7), hazy.new_ones(len(hazy), 3, 1, 1))
