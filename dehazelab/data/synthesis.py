"""Haze made from a clear image and its depth. Images are 3×H×W in [0, 1], maps 1×H×W."""

import zlib
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from dehazelab.haze import add_haze, transmission_through
from dehazelab.network import enlarge
from dehazelab.settings import require


class Hazed(NamedTuple):
    hazy: Tensor
    clear: Tensor
    transmission: Tensor
    airlight: Tensor


@dataclass
class Haze:
    """The papers' haze: t = exp(−β·d) and a grey airlight, each drawn evenly from its range."""

    name: str
    beta: list[float]
    airlight: list[float]
    draws: int = 1
    """How many hazy images each test scene gives."""

    def __post_init__(self) -> None:
        require(
            len(self.beta) == len(self.airlight) == 2 and self.draws > 0,
            "data.haze: beta and airlight are ranges such as [0.5,1], and draws is 1 or more.",
        )

    def draw(self, clear: Tensor, depth: Tensor, rng: np.random.Generator) -> Hazed:
        transmission = transmission_through(depth, rng.uniform(*self.beta))
        airlight = torch.full((3, 1, 1), rng.uniform(*self.airlight))
        return Hazed(add_haze(clear, transmission, airlight), clear, transmission, airlight)


@dataclass
class Weather:
    """Haze as it is outdoors: from none to dense, dim or bright, tinted and uneven."""

    density: list[float]
    """The range of optical depth, −ln t, at the far end of the scene."""
    airlight: list[float]
    tint: float
    """The spread of the airlight's log colour, mostly between blue and yellow."""
    uneven: float
    """The spread of the log density across the image."""
    clear_share: float
    """How often there is no haze, which teaches a model to leave clear photographs alone."""
    remain: float
    """The share of the optical depth that stays in the target. What dense haze hides cannot be
    recovered, and a model that is asked for it paints the average of all skies: mud."""

    def draw(self, clear: Tensor, depth: Tensor, rng: np.random.Generator) -> Hazed:
        def normal(*shape: int) -> Tensor:
            return torch.from_numpy(rng.standard_normal(shape, np.float32))

        if rng.random() < self.clear_share:
            return Hazed(clear, clear, torch.ones_like(depth), torch.ones(3, 1, 1))
        nearest = 0.6 * rng.random() ** 2
        patches = torch.exp(self.uneven * enlarge(normal(1, 1, 4, 4), depth)[0])
        optical = (nearest + (1 - nearest) * depth ** rng.uniform(0.7, 1.8)) * patches
        optical *= rng.uniform(*self.density)

        yellow = torch.tensor([0.6, 0.2, -1.0]).view(3, 1, 1)
        colour = torch.exp(self.tint * rng.random() ** 2 * (normal(1) * yellow + normal(3, 1, 1) / 5))
        airlight = rng.uniform(*self.airlight) * colour / colour.max()
        # Under haze the scene is lit by the haze, so it takes on its colour and is no brighter.
        # That light stays in the target: dehazing should not change a photograph's hue.
        lit = clear * torch.lerp(torch.ones(1), airlight, min(float(optical.mean()), 1) * 0.6)
        transmission = transmission_through(optical, 1)
        kept = self.remain * optical * (1 + optical / 2)
        target = add_haze(lit, transmission_through(kept.minimum(optical), 1), airlight)
        return Hazed(add_haze(lit, transmission, airlight), target, transmission, airlight)


def fixed_rng(name: str, draw: int = 0) -> np.random.Generator:
    """The same haze for this image in every run, whatever its seed."""
    return np.random.default_rng([zlib.crc32(name.encode()), draw])
