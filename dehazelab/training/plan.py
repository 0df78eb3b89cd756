"""A config, checked and turned into a network, data and stages; and training through them."""

import math
from collections.abc import Callable
from dataclasses import fields
from typing import Any

import torch

from dehazelab.datamodules.datamodule import HazeData
from dehazelab.datamodules.guide import Guide
from dehazelab.datamodules.recipe import Recipe
from dehazelab.datasets.catalog import path_key
from dehazelab.errors import UserError, flag, require
from dehazelab.inference.sources import weights_file
from dehazelab.io.config import parse
from dehazelab.io.console import warn
from dehazelab.models.registry import create_model, with_defaults
from dehazelab.models.weights import Weights
from dehazelab.runs.folder import Run
from dehazelab.training.checkpoint import Progress, Row
from dehazelab.training.display import ProgressBar
from dehazelab.training.optimizer import Optimizer
from dehazelab.training.process import reuse_freed_memory
from dehazelab.training.rounds import Rounds
from dehazelab.training.schedule import Schedule
from dehazelab.training.task import StageTask
from dehazelab.training.trainer import create_trainer


class Plan:
    """Whatever can be refused is refused here, before the first step."""

    def __init__(self, config: dict[str, Any], progress: Progress) -> None:
        self.config, self.progress = config, progress
        for key, least in {"seed": 0, "steps": 1, "batch_size": 1, "val_every": 1}.items():
            value = least if key == "val_every" and config[key] is None else config[key]
            holds = isinstance(value, int) and value >= least
            require(holds, f"{key}={value} must be a whole number, {least} or more.")
        # A schedule's file may hold variables of its own, such as alpha.
        known = {field.name for field in fields(Schedule)} & config["schedule"].keys()
        self.schedule = parse(Schedule, {k: config["schedule"][k] for k in known}, "schedule")
        self.recipe = parse(Recipe, config["data"], "data")
        self.device = create_trainer(config["trainer"], []).strategy.root_device
        self.weights = self._initial_weights()
        self.tasks = self._tasks()
        guide = Guide(self.schedule.guide, self.schedule.guide_shrink, self.schedule.guide_white)
        self.data = HazeData(
            self.recipe, self.schedule.targets, guide, config["batch_size"], config["seed"]
        )
        self._check_data()
        for name, scenes in self.data.scenes().items():
            inherited = self.weights.trained_on.get(name, [])
            self.weights.trained_on[name] = sorted({*inherited, *scenes})

    def _initial_weights(self) -> Weights:
        arguments = dict(self.config["model"])
        name, pretrained = (
            arguments.pop("name"),
            flag(arguments.pop("pretrained", False), "model.pretrained"),
        )
        torch.manual_seed(self.config["seed"])
        weights = Weights(create_model(name, **arguments), name, arguments)
        if self.progress.step:
            weights.trained_on = self.progress.trained_on
        elif init := self.config["init"]:
            start = Weights.load(weights_file(init))
            held, asked = ((w.model, with_defaults(w.model, w.arguments)) for w in (start, weights))
            require(
                held == asked,
                f"init={init} holds model={start.model} {held[1] or ''}, "
                f"but this run trains model={name} {asked[1] or ''}.",
            )
            weights = start
        elif pretrained:
            weights.network.load_pretrained()
        self.progress.trained_on = weights.trained_on
        weights.network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        return weights

    def _tasks(self) -> list[StageTask]:
        tasks = []
        probe = {name: torch.rand(1, 3, 32, 32) for name in ("hazy", *self.schedule.targets)}
        shared = parse(Optimizer, self.config["optimizer"], "optimizer")
        lengths = self.schedule.lengths(self.config["steps"])
        for stage, steps in zip(self.schedule.stages, lengths, strict=True):
            optimizer = parse(Optimizer, vars(shared) | stage.optimizer, "optimizer")
            optimizer.lr *= stage.lr_factor
            tasks.append(StageTask(self.weights.network, stage, optimizer, steps))
            tasks[-1].check(probe | {"paired": torch.ones(1, dtype=torch.bool)})
        return tasks

    def _check_data(self) -> None:
        used = self.recipe.datasets + self.recipe.tests
        if self.recipe.path and "path" not in map(path_key, used):
            warn(f"data.path is for data=folder, and this run trains on {self.recipe.name}.")
        for name, examples in self.data.examples.items():
            if name in self.recipe.tested and not examples[0].paired:
                warn(f"'{name}' has no clear images, so only the guide's loss can use it.")
            require(
                examples[0].paired or "guide" in self.schedule.targets,
                f"The images of '{name}' have no clear counterparts, so they need a schedule "
                "with a guide, such as double_error.",
            )
        if isinstance(error := self.data.batches[range(1)], UserError):
            raise error

    def train(self, run: Run, report: Callable[[Row], None]) -> None:
        """Run the stages that are left. The network ends with the last stage's best weights."""
        reuse_freed_memory()
        progress, network = self.progress, self.weights.network
        for index, task in enumerate(self.tasks):
            if index < len(progress.stages) - 1:
                continue
            begun = index < len(progress.stages)
            if not begun:
                progress.stages.append({"name": task.stage.name, "first_step": progress.step})
                progress.stage_ended = False
            if not progress.stage_ended:
                length = self.config["val_every"] or min(math.ceil(task.steps / 10), 1000)
                rounds = Rounds(task, self.data, progress, run, length, self.config["seed"], report)
                bar = ProgressBar(progress, self.config["steps"])
                create_trainer(self.config["trainer"], [rounds, bar]).fit(
                    task,
                    datamodule=self.data,
                    ckpt_path=run.checkpoint_file if begun else None,
                    weights_only=True,
                )
            network.load_state_dict(progress.best_weights)
        network.eval()
