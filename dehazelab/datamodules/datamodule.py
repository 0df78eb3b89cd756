"""The LightningDataModule for one dataset, or a weighted mix of several."""

import hashlib
import math
import os
import time
import warnings
from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import torch
from omegaconf import OmegaConf
from pytorch_lightning import LightningDataModule
from torch.utils.data import DataLoader

from dehazelab.datamodules.batches import Batch, Collate, TrainingBatches, ValidationImages
from dehazelab.datamodules.cache import ImageCache, Prepared, Pyramid, digest_files
from dehazelab.datamodules.cases import CaseBatches
from dehazelab.datamodules.guide import Guide
from dehazelab.datamodules.loaders import Positions, TrainingLoader, whole_images
from dehazelab.datamodules.recipe import Recipe, locate_data
from dehazelab.datasets import catalog
from dehazelab.datasets.example import Example
from dehazelab.errors import UserError, require
from dehazelab.images.folders import evenly_spaced
from dehazelab.images.tensors import to_unit
from dehazelab.io.config import default_config, parse, plain, refuse_unknown
from dehazelab.io.console import warn

VALIDATION_SIDE = 1200
"""Validation images are at most this large, which bounds its time and memory."""


class DehazeDataModule(LightningDataModule):
    """Training crops, and whole validation and test images, of any choice of the data group.

    A batch is a dict of ``hazy`` and ``clear`` (N×3×H×W floats in [0, 1]), ``paired`` (N booleans,
    false where there is no clear image), ``synthetic`` (true where the haze was made for this
    sample) and any other targets that the module's losses need.
    A sample depends only on the seed and on its position in the run. Under ``max_steps`` the
    whole run is one epoch. Otherwise an epoch has as many samples as there are training images.

    Args:
        data: A choice of the data group, such as ``"ohaze"``, or a whole ``data`` section.
        batch_size: Over all devices together. By default, the model's own.
        seed: Decides the samples. By default, that of ``seed_everything``, or else 0.
        **options: Keys of the ``data`` section, such as ``root``, ``path``, ``crop`` and
            ``workers``. The rest are as on the command line for the model that is trained.
    """

    def __init__(
        self,
        data: str | Mapping[str, Any] = "mix",
        batch_size: int | None = None,
        seed: int | None = None,
        **options: Any,
    ) -> None:
        super().__init__()
        self.seed = int(os.environ.get("PL_GLOBAL_SEED", 0)) if seed is None else seed
        self.position = 0
        """How many samples the run has trained on."""
        self.arrived = 0.0
        """When the latest batch reached the device."""
        self._asked = data, batch_size, options
        self._configure(model=None)

    def _configure(self, model: str | None) -> None:
        """Take the model's defaults, and forget whatever came of another's."""
        data, batch_size, options = self._asked
        self._model = model
        self._prepared_for: tuple[set[str], Guide] | None = None
        for name in ("recipe", "examples", "_held_out", "test_sets"):
            vars(self).pop(name, None)
        if isinstance(data, str):
            groups = {k: v for k, v in options.items() if k in ("haze", "augment")}
            groups = {f"data/{k}": v for k, v in groups.items() if isinstance(v, str)}
            defaults = default_config(model, {"data": data} | groups)
            refuse_unknown(options, list(defaults.data), "data.")
            for key, value in options.items():
                if f"data/{key}" not in groups:
                    value = os.fspath(value) if isinstance(value, os.PathLike) else value
                    OmegaConf.update(defaults, f"data.{key}", value, force_add=True)
            section, batch_size = plain(defaults.data), batch_size or defaults.batch_size
        else:
            section, batch_size = (
                dict(data) | options,
                batch_size or default_config(None).batch_size,
            )
        self._section, self.batch_size = section, batch_size

    @cached_property
    def recipe(self) -> Recipe:
        return parse(Recipe, locate_data(self._section), "data")

    @cached_property
    def examples(self) -> dict[str, list[Example]]:
        """The training examples, by dataset."""
        return self._list("train", self.recipe.datasets)

    @cached_property
    def _held_out(self) -> dict[str, list[Example]]:
        return self._list("val", self.recipe.tested)

    @cached_property
    def test_sets(self) -> list[catalog.TestSet]:
        return self.recipe.catalog.test_sets(self.recipe.test_names, self.recipe.datasets)

    def _list(self, split: str, names: list[str]) -> dict[str, list[Example]]:
        return {name: self.recipe.catalog.examples(name, split) for name in names}

    def scenes(self) -> dict[str, list[str]]:
        """The scenes that training sees, by dataset."""
        return {name: sorted({e.origin for e in found}) for name, found in self.examples.items()}

    def fingerprint(self) -> str:
        """A digest of the training set's listing, then one of the contents of every file used."""
        training = [example for found in self.examples.values() for example in found]
        listing = [(e.origin, e.name, [file.stat().st_size for file in e.files]) for e in training]
        others = [*self._held_out.values(), *(each.examples for each in self.test_sets)]
        files = {file: None for found in (training, *others) for e in found for file in e.files}
        return f"{hashlib.sha256(repr(listing).encode()).hexdigest()[:16]}-{digest_files([*files])}"

    def setup(self, stage: str) -> None:
        module = self.trainer.lightning_module if self.trainer else None
        model = getattr(module, "model_name", None)
        if isinstance(self._asked[0], str) and model != self._model:
            self._configure(model)
        if stage == "fit":
            self.position = 0  # a checkpoint is restored after this
        if stage in ("fit", "validate"):
            schedule = getattr(module, "schedule", None)
            targets = getattr(schedule, "targets", {"clear"})
            self.prepare(targets, getattr(schedule, "prior", Guide()))
        # Whole images come from the cache one at a time, faster than workers would start.
        warnings.filterwarnings("ignore", "The '(val|test|predict)_dataloader' does not have many")
        warnings.filterwarnings("ignore", "Your `IterableDataset` has `__len__` defined")

    def prepare(self, targets: Collection[str], guide: Guide) -> None:
        """Decode the images into the cache, with the ``targets`` that the losses need."""
        if self._prepared_for == (set(targets), guide):
            return
        self._check(targets)
        self.collate, cache, recipe = Collate(targets, guide), ImageCache(), self.recipe
        sets = {
            name: cache.prepare(name, found, self._pyramid(tuple(recipe.sides)))
            for name, found in self.examples.items()
        }
        self.batches = TrainingBatches(sets, recipe, self.collate, self.seed)
        paired = any(example.paired for found in self.examples.values() for example in found)
        self.validation: dict[str, ValidationImages] = {}
        for name, found in self._held_out.items():
            if found and (found[0].paired or not paired):
                pyramid = self._pyramid((min(max(recipe.sides), VALIDATION_SIDE),))
                chosen = cache.prepare(name, evenly_spaced(found, recipe.val_images), pyramid)
                self.validation |= self._validation_sets(name, chosen)
        if not self.validation:
            raise UserError(f"data={recipe.name} has no validation images. Add a paired dataset.")
        self._prepared_for = set(targets), guide

    def _check(self, targets: Collection[str]) -> None:
        recipe = self.recipe
        if recipe.path and "path" not in map(catalog.path_key, recipe.datasets + recipe.tests):
            warn(f"data.path is for data=folder or data=clear, not for {recipe.name}.")
        for name, examples in self.examples.items():
            if name in recipe.tested and not examples[0].paired:
                warn(f"'{name}' has no clear images, so only the guide's loss can use it.")
            require(
                examples[0].paired or "guide" in targets,
                f"The images of '{name}' have no clear counterparts, so they need a schedule "
                "with a guide, such as double_error.",
            )

    def _pyramid(self, sides: tuple[int, ...]) -> Pyramid:
        return Pyramid(sides, self.collate.guide if set(self.collate.targets) - {"clear"} else None)

    def _validation_sets(self, name: str, chosen: list[Prepared]) -> dict[str, ValidationImages]:
        recipe, example = self.recipe, chosen[0].example
        # An image without haze can score an infinite PSNR, and would drown the others.
        weather = ValidationImages(chosen, replace(recipe.weather, clear_share=0), self.collate)
        if example.weathered:
            return {name: weather}
        own = ValidationImages(chosen, recipe.haze if example.synthetic else None, self.collate)
        rehazed = recipe.rehaze.get(name) and example.paired
        return {name: own, f"{name}_weather": weather} if rehazed else {name: own}

    def train_dataloader(self) -> DataLoader[Any]:
        trainer, size = self.trainer, self.batch_size
        rank, processes = (trainer.global_rank, trainer.world_size) if trainer else (0, 1)
        require(
            not size % processes, f"batch_size={size} must be a multiple of {processes} devices."
        )
        if trainer and trainer.max_steps > 0 and trainer.max_epochs in (None, -1):
            batches = trainer.max_steps * trainer.accumulate_grad_batches
        else:
            batches = math.ceil(sum(map(len, self.examples.values())) / size)
        workers = self.recipe.workers
        return TrainingLoader(
            self.batches,
            Positions(self._next_position, batches, size, rank, processes),
            min(torch.get_num_threads() // 2, 8) if workers is None else workers,
            pin=bool(trainer and trainer.strategy.root_device.type == "cuda"),
        )

    def _next_position(self) -> int:
        return 0 if self.trainer and self.trainer.overfit_batches else self.position  # type: ignore[attr-defined]

    def val_dataloader(self) -> dict[str, DataLoader[Batch]]:
        return {name: whole_images(images) for name, images in self.validation.items()}

    def test_dataloader(self) -> dict[str, DataLoader[Batch]]:
        return {s.name: whole_images(CaseBatches(s, self.recipe.haze)) for s in self.test_sets}

    def predict_dataloader(self) -> dict[str, DataLoader[Batch]]:
        return self.test_dataloader()

    def on_after_batch_transfer(self, batch: Batch | UserError, dataloader_idx: int) -> Batch:
        """Pixels cross to the device as bytes, and become floats here."""
        self.arrived = time.perf_counter()
        if isinstance(batch, UserError):
            raise batch
        if self.trainer and self.trainer.training:
            self.position += self.batch_size
        return {name: x if x.dtype == torch.bool else to_unit(x) for name, x in batch.items()}

    def state_dict(self) -> dict[str, Any]:
        return {"position": self.position}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self.position = state_dict["position"]
