"""The dark channel prior (He, Sun and Tang 2009), refined by their guided filter."""

import torch
from torch import Tensor

from dehazelab.network import HazeEstimate
from dehazelab.priors.constants import AIRLIGHT_ONE_IN, DCP_OMEGA, DCP_RADIUS, WINDOW
from dehazelab.priors.filters import brightest_colours, erode, grey, guided_filter, reusable
from dehazelab.priors.prior import Prior


def find_airlight(hazy: Tensor, window: int) -> Tensor:
    """The brightest pixel among the 0.1% with the brightest dark channel, N×3×1×1."""
    dark = erode(hazy.amin(1, keepdim=True), window)
    return brightest_colours(hazy, dark, AIRLIGHT_ONE_IN)[..., None].clamp(min=1 / 255)


def relative_darkness(hazy: Tensor, airlight: Tensor) -> Tensor:
    """min over c of I_c/A_c, a plane at a time so that no second colour image is held."""
    darkness, plane = hazy[:, :1] / airlight[:, :1], torch.empty_like(hazy[:, :1])
    for c in (1, 2):
        ratio = torch.div(hazy[:, c, None], airlight[:, c, None], out=reusable(plane, hazy))
        darkness.clamp_(max=ratio)
    return darkness


class DCP(Prior):
    """t = 1 − ω·(the dark channel of I/A), refined by a guided filter on the grey image."""

    omega = DCP_OMEGA

    def transmission(self, dark: Tensor) -> Tensor:
        """t = 1 − ω·dark, in place."""
        return dark.mul_(-self.omega).add_(1)

    def airlight(self, hazy: Tensor) -> Tensor:
        return (
            hazy.new_ones(len(hazy), 3, 1, 1)
            if self.white
            else find_airlight(hazy, self.window(WINDOW))
        )

    def read_haze(self, hazy: Tensor) -> HazeEstimate:
        airlight = self.airlight(hazy)
        coarse = self.transmission(erode(relative_darkness(hazy, airlight), self.window(WINDOW)))
        return HazeEstimate(guided_filter(grey(hazy), coarse, self.radius(DCP_RADIUS)), airlight)
