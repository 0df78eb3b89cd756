"""A test set as images to dehaze, with synthetic haze that is the same in every run."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import IterableDataset

from dehazelab.datamodules.synthesis import Haze, Scene, fixed_rng
from dehazelab.datamodules.weather import TEST_WEATHER
from dehazelab.datasets.catalog import TestSet
from dehazelab.datasets.example import Example
from dehazelab.images.sizes import shrink
from dehazelab.images.tensors import to_array, to_planes

_WEATHERED_SIDE = 1200
"""A clear photograph is tested at no larger a short side, which bounds the memory for its haze."""


@dataclass
class Case:
    name: str
    origin: str
    hazy: np.ndarray
    clear: np.ndarray | None
    transmission: np.ndarray | None
    """The true one, H×W."""


def count_cases(test_set: TestSet, haze: Haze) -> int:
    return sum(haze.draws if e.synthetic and not e.weathered else 1 for e in test_set.examples)


def cases(test_set: TestSet, haze: Haze) -> Iterator[Case]:
    for example in test_set.examples:
        frames = example.read()
        if frames.hazy is not None:
            yield Case(example.name, example.origin, frames.hazy, frames.clear, frames.transmission)
            continue
        assert frames.clear is not None and frames.depth is not None
        if example.weathered:
            yield _under_weather(example, frames.clear, frames.depth, frames.sky)
            continue
        scene = Scene.from_arrays(frames.clear, frames.depth)
        for draw in range(haze.draws):
            hazed = haze.draw(scene, fixed_rng(example.name, draw))
            name = f"{example.name}_{draw + 1}" if haze.draws > 1 else example.name
            transmission = hazed.transmission[0].numpy()
            yield Case(name, example.origin, to_array(hazed.hazy), frames.clear, transmission)


def _under_weather(
    example: Example, clear: np.ndarray, depth: np.ndarray, sky: np.ndarray | None
) -> Case:
    """The reference is the weather's target, which is what training asks for."""
    factor = min(depth.shape) / _WEATHERED_SIDE
    sky = None if sky is None else shrink(sky, factor)
    scene = Scene.from_arrays(shrink(clear, factor), shrink(depth, factor), sky)
    hazy, target, transmission, _ = TEST_WEATHER.draw(scene, fixed_rng(example.name))
    images = to_array(hazy), to_array(target)
    return Case(example.name, example.origin, *images, transmission[0].numpy())


@dataclass
class CaseBatches(IterableDataset[dict[str, Tensor]]):
    """A test set's images at their own size, as batches of one."""

    test_set: TestSet
    haze: Haze

    def __len__(self) -> int:
        return count_cases(self.test_set, self.haze)

    def __iter__(self) -> Iterator[dict[str, Tensor]]:
        for case in cases(self.test_set, self.haze):
            yield {
                "hazy": to_planes(case.hazy)[None],
                "clear": to_planes(case.hazy if case.clear is None else case.clear)[None],
                "paired": torch.tensor([case.clear is not None]),
            }
