"""The colour attenuation prior (Zhu, Mai and Shao 2015), as its released code has it.

Its noise term is left out, and airlight candidates rank by R + G + B, as in the other priors.
"""

import math

from torch import Tensor

from dehazelab.haze import transmission_through
from dehazelab.network import HazeEstimate
from dehazelab.priors.constants import AIRLIGHT_ONE_IN, WINDOW
from dehazelab.priors.filters import brightest_colours, erode, guided_filter
from dehazelab.priors.prior import Prior


def attenuation_depth(hazy: Tensor) -> Tensor:
    """The paper's learned linear model of depth, from brightness and saturation."""
    value = hazy.amax(1, keepdim=True)
    saturation = (value - hazy.amin(1, keepdim=True)).div_(value.clamp(min=1e-6))
    return 0.121779 + 0.959710 * value - 0.780245 * saturation


class CAP(Prior):
    """t = exp(−depth), with the depth read from colour and refined by a guided filter."""

    floor = 0.05

    def read_haze(self, hazy: Tensor) -> HazeEstimate:
        depth = attenuation_depth(hazy)
        count = min(20, math.ceil(depth[0].numel() / AIRLIGHT_ONE_IN))
        colours = brightest_colours(hazy, erode(depth, self.window(WINDOW)), AIRLIGHT_ONE_IN, count)
        transmission = transmission_through(guided_filter(hazy, depth, self.radius(15)), beta=1)
        return HazeEstimate(transmission, colours.amax(2)[..., None, None])
