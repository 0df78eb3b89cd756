"""A reconstruction of F-DCP, the filter-refined dark channel prior that guides TGL-Net.

No definition of it is available. The TGL-Net paper says that Sobel and mean filters refine DCP's
transmission and that a piecewise function protects colour; the constants here are our own.
"""

import torch
from kornia.filters import box_blur, sobel
from torch import Tensor

from dehazelab.network import HazeEstimate
from dehazelab.priors.constants import WINDOW
from dehazelab.priors.dcp import DCP, relative_darkness
from dehazelab.priors.filters import erode, grey

EDGE = 0.05
"""The gradient per pixel from which a pixel's own transmission replaces its window's."""
TOLERANCE = 0.2
"""Colours this close to the airlight are taken for sky or white paint, and changed less."""


class FDCP(DCP):
    """DCP with edge-aware mean filtering for its guided filter, and protection for the sky."""

    omega = 0.7  # the best of 0.6, 0.7, 0.8 and DCP's 0.95 on NTIRE 2018's validation pairs

    def read_haze(self, hazy: Tensor) -> HazeEstimate:
        airlight = self.airlight(hazy)
        darkness = relative_darkness(hazy, airlight)
        # At exactly zero, the square root in the magnitude has no gradient.
        edges = sobel(grey(hazy), eps=1e-30).div(EDGE).clamp_(max=1)
        dark = erode(darkness, self.window(WINDOW)).lerp_(darkness, edges)
        smooth = box_blur(dark, self.window(WINDOW), "replicate", separable=True)
        return HazeEstimate(self.transmission(smooth).clamp_(0, 1), airlight)

    def estimate(self, reduced: Tensor) -> HazeEstimate:
        transmission, airlight, _ = self.read_haze(reduced)
        distance = torch.full_like(transmission, 1 / 255)
        for colour, light in zip(reduced.split(1, 1), airlight.split(1, 1), strict=True):
            distance.clamp_(min=(colour - light).abs_())
        transmission.mul_(TOLERANCE).div_(distance.clamp_(max=TOLERANCE))
        return HazeEstimate(transmission.clamp_(self.floor, 1), airlight)
