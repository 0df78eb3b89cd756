"""Haze made from a clear image and its depth. Images are 3×H×W in [0, 1], maps 1×H×W."""

import zlib
from dataclasses import dataclass
from typing import NamedTuple, Self

import cv2
import numpy as np
import torch
from torch import Tensor

from dehazelab.errors import require
from dehazelab.haze import add_haze, transmission_through
from dehazelab.images.tensors import to_planes, to_unit


class Scene(NamedTuple):
    """What haze is made from. Depth is in [0, 1], and ``sky`` is 1 where the sky shows."""

    clear: Tensor
    depth: Tensor
    sky: Tensor | None = None

    @classmethod
    def from_arrays(
        cls, clear: np.ndarray, depth: np.ndarray | None, sky: np.ndarray | None = None
    ) -> Self:
        """From a dataset's H×W×3 image and H×W maps. A missing depth is a plain ramp."""
        if depth is None:
            depth = np.linspace(np.ones(clear.shape[1]), 0, len(clear), dtype=np.float32)
        mask = None if sky is None else to_unit(to_planes(sky))
        return cls(to_unit(to_planes(clear)), to_planes(depth), mask)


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

    def draw(self, scene: Scene, rng: np.random.Generator) -> Hazed:
        clear, depth, _ = scene
        transmission = transmission_through(depth, within(rng, self.beta))
        airlight = torch.full((3, 1, 1), within(rng, self.airlight))
        return Hazed(add_haze(clear, transmission, airlight), clear, transmission, airlight)


def within(rng: np.random.Generator, bounds: list[float]) -> float:
    return rng.uniform(min(bounds), max(bounds))


def normal(rng: np.random.Generator, *shape: int) -> Tensor:
    return torch.from_numpy(rng.standard_normal(shape, np.float32))


def smooth_noise(rng: np.random.Generator, cells: int, like: Tensor, colour: float = 0) -> Tensor:
    """Normal noise on a grid, enlarged to an image's size: grey, or with this much ``colour``."""
    grid = rng.standard_normal((1, cells, cells), np.float32)
    if colour:
        grid = grid + colour * rng.standard_normal((3, cells, cells), np.float32)
    size, half = (like.shape[2], like.shape[1]), (max(cells, 32),) * 2
    planes = [cv2.resize(cv2.resize(x, half, interpolation=cv2.INTER_CUBIC), size) for x in grid]
    return torch.from_numpy(np.stack(planes))


def blend(start: Tensor, end: Tensor, weight: Tensor) -> Tensor:
    """``torch.lerp``, which is ten times slower when one map weighs three channels."""
    return torch.addcmul(start, end - start, weight)


def fixed_rng(name: str, draw: int = 0) -> np.random.Generator:
    """The same haze for this image in every run, whatever its seed."""
    return np.random.default_rng([zlib.crc32(name.encode()), draw])
