"""Targets that a photograph does not come with, estimated from the photograph itself."""

from dataclasses import dataclass

import torch
from kornia.filters import box_blur
from torch import Tensor
from torch.nn import functional as F

from dehazelab.network import Veil, enlarge
from dehazelab.priors import create_prior
from dehazelab.priors.dcp import find_airlight


@dataclass(frozen=True)
class Guide:
    """A prior's transmission and airlight, read from a copy that is ``shrink`` times smaller."""

    prior: str
    shrink: int
    white: bool = False
    """Whether the airlight is taken for 1."""

    def __call__(self, hazy: Tensor) -> Veil:
        small = F.avg_pool2d(hazy, self.shrink, ceil_mode=True)
        transmission, airlight, _ = create_prior(self.prior, self.shrink, self.white).read_haze(
            small
        )
        return Veil(enlarge(transmission.clamp_(0, 1), hazy), airlight)


def thumbnail(image: Tensor) -> Tensor:
    return F.adaptive_avg_pool2d(image, 160)


def recover_depth(hazy: Tensor, clear: Tensor, airlight: Tensor | None) -> Tensor:
    """Relative depth, from the t that best fits I − A = t·(J − A) around each pixel."""
    if airlight is None:
        airlight = find_airlight(thumbnail(hazy), 5)
    before, after = clear - airlight, hazy - airlight
    moments = torch.stack([(before * after).sum(1), (before * before).sum(1)], 1)
    # Where the scene has the airlight's colour any t fits. That is mostly sky, so lean to far.
    transmission = torch.tensor(0.2)
    for window, trust in ((min(hazy.shape[-2:]) // 16 * 2 + 1, 3e-4), (5, 3e-3)):
        product, square = box_blur(moments, window, "replicate", separable=True).split(1, 1)
        transmission = (product + trust * transmission) / (square + trust)
    optical = -transmission.clamp(0.02, 1).log()
    return (optical / thumbnail(optical).quantile(0.97).clamp(min=1e-3)).clamp(max=1)
