"""The targets that a prior gives a photograph: its transmission and its airlight."""

from dataclasses import dataclass

from torch import Tensor
from torch.nn import functional as F

from dehazelab.network import HazeEstimate, enlarge
from dehazelab.priors import create_prior


@dataclass(frozen=True)
class Guide:
    """A prior's transmission and airlight, read from a copy that is ``shrink`` times smaller."""

    prior: str = "fdcp"
    shrink: int = 4
    white: bool = False
    """Whether the airlight is taken for 1."""

    def __call__(self, hazy: Tensor) -> HazeEstimate:
        small = F.avg_pool2d(hazy, self.shrink, ceil_mode=True)
        transmission, airlight, _ = create_prior(self.prior, self.shrink, self.white).read_haze(
            small
        )
        return HazeEstimate(enlarge(transmission.clamp_(0, 1), hazy), airlight)
