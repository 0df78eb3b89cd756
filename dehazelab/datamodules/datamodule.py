"""The LightningDataModule for any recipe: one dataset, or a weighted mix of several."""

import hashlib
import time
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import cv2
import torch
from pytorch_lightning import LightningDataModule
from torch.utils.data import DataLoader

from dehazelab.datamodules.batches import Batch, Collate, TrainingBatches, ValidationImages
from dehazelab.datamodules.cache import Prepared, Pyramid
from dehazelab.datamodules.guide import Guide
from dehazelab.datamodules.recipe import Recipe
from dehazelab.datasets import catalog
from dehazelab.datasets.example import Example
from dehazelab.errors import UserError
from dehazelab.images.folders import evenly_spaced
from dehazelab.images.tensors import to_unit
from dehazelab.io.console import progress

MOST_CACHED = 5000
"""A larger set is decoded at each draw. Such sets hold small images, and would fill a disk."""
VALIDATION_SIDE = 1200
"""Validation images are at most this large, which bounds its time and memory."""


def _single_threaded(_: int) -> None:
    cv2.setNumThreads(0)


class HazeData(LightningDataModule):
    """``targets`` names what the losses need beside the clear image."""

    def __init__(
        self, recipe: Recipe, targets: Collection[str], guide: Guide, batch_size: int, seed: int
    ) -> None:
        super().__init__()
        self.recipe, self.batch_size = recipe, batch_size
        self.collate = Collate(targets, guide)
        listed = {
            split: {
                name: catalog.examples(name, split, recipe.root_folder, recipe.location(name))
                for name in names
            }
            for split, names in (("train", recipe.datasets), ("val", recipe.tested))
        }
        self.examples = listed["train"]
        paired = any(example.paired for found in self.examples.values() for example in found)
        sides = tuple(recipe.sides)
        sets = {name: self._prepare(name, found, sides) for name, found in self.examples.items()}
        self.batches = TrainingBatches(sets, recipe, self.collate, seed)
        self.validation = {
            label: images
            for name, found in listed["val"].items()
            if found and (found[0].paired or not paired)
            for label, images in self._validation_sets(name, found).items()
        }
        if not self.validation:
            raise UserError(f"data={recipe.name} has no validation images. Add a paired dataset.")
        self.arrived = 0.0
        """When the latest batch reached the device."""
        self.steps = range(0)
        """The steps of the run that the next training loader serves."""

    def _prepare(self, name: str, found: list[Example], sides: tuple[int, ...]) -> list[Prepared]:
        guide = self.collate.guide if set(self.collate.targets) - {"clear"} else None
        pyramid = Pyramid(sides, guide, self.recipe.rehaze.get(name, 0) > 0)
        if len(found) > MOST_CACHED:
            return [Prepared(example, pyramid, None) for example in found]
        with ThreadPoolExecutor(min(torch.get_num_threads(), 4)) as pool:
            entries = progress(pool.map(pyramid.store, found), f"Preparing {name}", len(found))
            return [Prepared(e, pyramid, entry) for entry, e in zip(entries, found, strict=True)]

    def _validation_sets(self, name: str, found: list[Example]) -> dict[str, ValidationImages]:
        recipe = self.recipe
        side = min(max(recipe.sides), VALIDATION_SIDE)
        chosen = self._prepare(name, evenly_spaced(found, recipe.val_images), (side,))
        haze = recipe.haze if found[0].synthetic else None
        sets = {name: ValidationImages(chosen, haze, self.collate)}
        if recipe.rehaze.get(name) and (deep := [p for p in chosen if "depth" in p.read(0)]):
            # An image without haze can score an infinite PSNR, and would drown the others.
            weather = replace(recipe.weather, clear_share=0)
            sets[f"{name}_weather"] = ValidationImages(deep, weather, self.collate)
        return sets

    def scenes(self) -> dict[str, list[str]]:
        return {name: sorted({e.origin for e in found}) for name, found in self.examples.items()}

    def fingerprint(self) -> str:
        """Equal for two runs whose training files have the same scenes, names and sizes."""
        listing = [
            (e.origin, e.name, [file.stat().st_size for file in e.files])
            for found in self.examples.values()
            for e in found
        ]
        return hashlib.sha256(repr(listing).encode()).hexdigest()[:16]

    def train_dataloader(self) -> DataLoader[Any]:
        """Each process takes its share of every batch, so their number changes no sample."""
        assert self.trainer is not None
        rank, processes, size = self.trainer.global_rank, self.trainer.world_size, self.batch_size
        if size % processes:
            raise UserError(f"batch_size={size} must be a multiple of the {processes} devices.")
        workers = self.recipe.workers
        return DataLoader(
            self.batches,
            batch_size=None,
            sampler=[
                range(step * size + rank, (step + 1) * size, processes) for step in self.steps
            ],
            num_workers=min(torch.get_num_threads() // 2, 8) if workers is None else workers,
            worker_init_fn=_single_threaded,
            pin_memory=self.trainer.strategy.root_device.type == "cuda",
        )

    def val_dataloader(self) -> list[DataLoader[Batch]]:
        return [DataLoader(images, batch_size=None) for images in self.validation.values()]

    def on_after_batch_transfer(self, batch: Batch | UserError, dataloader_idx: int) -> Batch:
        self.arrived = time.perf_counter()
        if isinstance(batch, UserError):
            raise batch
        return {name: x if name == "paired" else to_unit(x) for name, x in batch.items()}
