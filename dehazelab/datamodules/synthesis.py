"""Haze made from a clear image and its depth. Images are 3×H×W in [0, 1], maps 1×H×W."""

import math
import zlib
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from dehazelab.errors import require
from dehazelab.haze import add_haze, transmission_through
from dehazelab.network import enlarge

_YELLOW = torch.tensor([0.6, 0.2, -1.0]).view(3, 1, 1)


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
        transmission = transmission_through(depth, _within(rng, self.beta))
        airlight = torch.full((3, 1, 1), _within(rng, self.airlight))
        return Hazed(add_haze(clear, transmission, airlight), clear, transmission, airlight)


@dataclass
class Weather:
    """Haze as it is outdoors: from none to dense, dim or bright, tinted and uneven."""

    density: list[float]
    """The range of optical depth, −ln t, at the far end of the scene; drawn on a log scale."""
    airlight: list[float]
    tint: float
    """The spread of the airlight's log colour, mostly between blue and yellow."""
    uneven: float
    """The spread of the log density across the image, and of the sky's glow."""
    clear_share: float
    """How often there is no haze, which teaches a model to leave clear photographs alone."""
    lift: float
    """The most optical depth that the target is rid of. What denser haze hides cannot be
    recovered, and a model that is asked for it paints the average of all scenes: mud."""

    def __post_init__(self) -> None:
        require(
            min([*self.density, *self.airlight, self.lift]) > 0
            and bool(self.density and self.airlight),
            "data.weather: density and airlight are ranges above 0, and lift is above 0.",
        )

    def draw(self, clear: Tensor, depth: Tensor, rng: np.random.Generator) -> Hazed:
        # Another camera's exposure, colours and tone curve: few scenes must stand for many.
        colours = torch.eye(3) + 0.1 * (mixing := _normal(rng, 3, 3)) - 0.08 * mixing.mean(1, True)
        clear = (math.exp(0.12 * rng.normal()) * colours @ clear.flatten(1)).view_as(clear)
        clear = torch.lerp(clear, clear * clear, rng.uniform(-0.4, 0.4)).clamp_(0, 1)
        if rng.random() < self.clear_share:
            return Hazed(clear, clear, torch.ones_like(depth), torch.ones(3, 1, 1))
        optical = self._optical_depth(depth, rng)
        cast = _normal(rng, 1) * _YELLOW + _normal(rng, 3, 1, 1) / 4
        colour = torch.exp(self.tint * rng.random() * (cast - cast.max()))
        airlight = _within(rng, self.airlight) * colour
        # Under haze the scene is lit by the haze, so it takes on its colour and is no brighter.
        # That light stays in the target: dehazing should not change a photograph's hue.
        overcast = min(2 * float(optical.mean()), 1)
        lit = clear * colour ** (0.6 * overcast)
        lit /= 1 + lit * (0.8 * overcast * (1 / airlight - 1))
        # A real sky glows unevenly. A model that has never seen that stretches it into blotches.
        glow = (
            self.uneven * rng.random() * (_normal(rng, 1, 1, 3, 3) + _normal(rng, 1, 3, 3, 3) / 5)
        )
        sky = (airlight * enlarge(torch.exp(glow / 2), depth)[0]).clamp_(max=1)
        transmission = transmission_through(optical, 1)
        lifted = optical * (1 + (optical / self.lift).square().square()).rsqrt().sqrt()
        kept = transmission_through(optical - lifted, 1)
        hazy, target = add_haze(lit, transmission, sky), add_haze(lit, kept, sky)
        # In dim weather the haze is most of the light, and a camera would expose for its loss.
        exposure = 0.5 * overcast * (1 / float(airlight.max()) - 1)
        target *= (1 + exposure) / (1 + exposure * target.amax(0))
        return Hazed(hazy, target, transmission, airlight)

    def _optical_depth(self, depth: Tensor, rng: np.random.Generator) -> Tensor:
        # Outdoors the ground recedes upwards, and the foreground is often quite clear.
        ground = torch.linspace(1, 0, depth.shape[1])[:, None]
        depth = torch.lerp(depth, ground, rng.random() ** 2)
        depth = (depth - depth.min()) / (depth.max() - depth.min() + 1e-6)
        nearest = max(rng.uniform(-0.4, 0.6), 0)
        patches = enlarge(_normal(rng, 1, 1, 4, 4).mul(self.uneven).exp(), depth)[0]
        spread = nearest + (1 - nearest) * depth ** rng.uniform(0.7, 2.5)
        return math.exp(_within(rng, [math.log(x) for x in self.density])) * spread * patches


def _within(rng: np.random.Generator, bounds: list[float]) -> float:
    return rng.uniform(min(bounds), max(bounds))


def _normal(rng: np.random.Generator, *shape: int) -> Tensor:
    return torch.from_numpy(rng.standard_normal(shape, np.float32))


def fixed_rng(name: str, draw: int = 0) -> np.random.Generator:
    """The same haze for this image in every run, whatever its seed."""
    return np.random.default_rng([zlib.crc32(name.encode()), draw])
