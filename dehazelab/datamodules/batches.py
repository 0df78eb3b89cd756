"""Training batches and validation images, each a pure function of the seed and its position."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.utils.data import Dataset

from dehazelab.datamodules.augmentation import Augmentation
from dehazelab.datamodules.cache import Layers, Prepared
from dehazelab.datamodules.guide import Guide
from dehazelab.datamodules.recipe import Recipe
from dehazelab.datamodules.synthesis import Haze, Scene, fixed_rng
from dehazelab.datamodules.weather import Weather
from dehazelab.errors import UserError
from dehazelab.images.tensors import to_array, to_bytes, to_planes, to_unit

Batch = dict[str, Tensor]
"""``hazy``, ``clear``, the flags ``paired`` and ``synthetic``, and the targets that were asked for.
Images and the guide are N×C×H×W uint8, the other targets float. ``clear`` means nothing where
``paired`` is false."""

_PHOTOGRAPHED = ("hazy", "clear", "transmission", "guide")


def _sample(layers: Layers, haze: Haze | Weather | None, rng: np.random.Generator) -> Batch:
    """One sample's tensors, with ``haze`` in place of any that was photographed."""
    flags = {"paired": torch.tensor("clear" in layers), "synthetic": torch.tensor(bool(haze))}
    if haze:
        hazed = haze.draw(
            Scene.from_arrays(layers["clear"], layers.get("depth"), layers.get("sky")), rng
        )
        images = {"hazy": to_bytes(hazed.hazy), "clear": to_bytes(hazed.clear)}
        return flags | hazed._asdict() | images
    sample = {name: to_planes(layers[name]) for name in _PHOTOGRAPHED if name in layers}
    sample.setdefault("clear", sample["hazy"])
    if "guide" in sample:
        sample.setdefault("transmission", sample["guide"])
    if "airlight" in layers:
        sample["airlight"] = torch.tensor(layers["airlight"]).view(3, 1, 1)
    return flags | sample


@dataclass
class Collate:
    targets: Collection[str]
    guide: Guide

    def __call__(self, samples: list[Batch]) -> Batch:
        unguided = [s for s in samples if "guide" in self.targets and "guide" not in s]
        if unguided:
            veil = self.guide(to_unit(torch.stack([sample["hazy"] for sample in unguided])))
            for sample, guide in zip(unguided, to_bytes(veil.transmission), strict=True):
                sample["guide"] = guide
        for sample in samples if "transmission" in self.targets else []:
            sample["transmission"] = to_unit(sample["transmission"])
        names = {"hazy", "clear", "paired", "synthetic", *self.targets}
        return {name: torch.stack([sample[name] for sample in samples]) for name in names}


def _cover(layers: Layers, crop: Sequence[int]) -> Layers:
    """Enlarge an image that is smaller than the crop."""
    height, width = next(iter(layers.values())).shape[:2]
    factor = max(crop[0] / height, crop[1] / width)
    if factor <= 1:
        return layers
    size = int(np.ceil(width * factor)), int(np.ceil(height * factor))
    return {name: cv2.resize(x, size) if x.ndim > 1 else x for name, x in layers.items()}


class TrainingBatches(Dataset[Batch | UserError]):
    """Indexed by a range of positions in the run."""

    def __init__(
        self, sets: dict[str, list[Prepared]], recipe: Recipe, collate: Collate, seed: int
    ) -> None:
        self.sets, self.recipe, self.collate, self.seed = sets, recipe, collate, seed
        weights = np.array([recipe.weights[name] for name in sets])
        self.shares = weights / weights.sum()
        self.augment = Augmentation(recipe.augment, "data.augment")
        self.degrade = Augmentation(recipe.degrade, "data.degrade")

    def __getitem__(self, positions: range) -> Batch | UserError:
        try:
            return self.collate([self.sample(position) for position in positions])
        except UserError as error:
            return error  # raised in a worker, it would arrive wrapped in a traceback

    def sample(self, position: int) -> Batch:
        recipe, rng = self.recipe, np.random.default_rng([self.seed, position])
        name = list(self.sets)[rng.choice(len(self.sets), p=self.shares)]
        rehaze = rng.random() < recipe.rehaze.get(name, 0)
        prepared = self.sets[name][rng.integers(len(self.sets[name]))]
        layers = prepared.read(int(rng.integers(len(recipe.sides))))
        haze: Haze | Weather | None = None if "hazy" in layers else recipe.haze
        if prepared.example.weathered or (rehaze and "clear" in layers):
            haze = recipe.weather
        used = Scene._fields if haze else (*_PHOTOGRAPHED, "airlight")
        layers = {name: x for name, x in layers.items() if name in used}
        layers = self.augment(_cover(layers, recipe.crop), rng)
        sample = _sample(layers, haze, rng)
        if list(sample["hazy"].shape[1:]) != recipe.crop:
            raise UserError(f"data.augment must end at the size of data.crop, {recipe.crop}.")
        if recipe.degrade:
            degraded = self.degrade({"hazy": to_array(to_unit(sample["hazy"]))}, rng)
            sample["hazy"] = to_planes(degraded["hazy"])
        return sample


@dataclass
class ValidationImages(Dataset[Batch]):
    """Whole images, as batches of one, under ``haze`` that is the same in every run."""

    examples: list[Prepared]
    haze: Haze | Weather | None
    collate: Collate

    def __len__(self) -> int:
        return len(self.examples)

    def __getitem__(self, index: int) -> Batch:
        prepared = self.examples[index]
        rng = fixed_rng(prepared.example.name)
        return self.collate([_sample(prepared.read(0), self.haze, rng)])
