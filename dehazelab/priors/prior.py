"""A classical method as a network without parameters."""

from torch import Tensor, nn

from dehazelab.network import AffineNetwork, HazeEstimate
from dehazelab.priors.constants import FLOOR


class Prior(AffineNetwork):
    """Maps N×3×H×W images in [0, 1] to a ``Prediction``, by a rule and without weights.

    Args:
        shrink: How many times smaller than usual its images are, so that its windows shrink too.
        white: Whether the dark-channel priors take the airlight for 1, and do not search for it.
    """

    outputs = ("image", "transmission", "airlight")
    floor = FLOOR

    def __init__(self, shrink: int = 1, white: bool = False) -> None:
        super().__init__()
        self.shrink, self.white = shrink, white
        self.reduce = nn.Identity()

    def read_haze(self, hazy: Tensor) -> HazeEstimate:
        """The method's reading of the haze, which also guides training."""
        raise NotImplementedError

    def estimate(self, reduced: Tensor) -> HazeEstimate:
        transmission, airlight, _ = self.read_haze(reduced)
        return HazeEstimate(transmission.clamp(self.floor, 1), airlight)

    def radius(self, full_size: int) -> int:
        return max(round(full_size / self.shrink), 1)

    def window(self, full_size: int) -> int:
        return 2 * self.radius(full_size // 2) + 1
