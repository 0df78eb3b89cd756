"""A stage runs in rounds: some steps, a validation, a checkpoint. Lightning calls them epochs."""

import math
import time
from collections.abc import Callable
from typing import Any

import torch
from pytorch_lightning import Callback, LightningModule, Trainer
from torch import Tensor

from dehazelab.datamodules.datamodule import HazeData
from dehazelab.errors import UserError
from dehazelab.evaluation.scoring import mean_scores
from dehazelab.runs.folder import Run
from dehazelab.training.checkpoint import KEY, Progress, Row
from dehazelab.training.schedule import WATCHED
from dehazelab.training.task import StageTask

_NAN_CHECK_EVERY = 10
"""Steps. Reading a loss makes a GPU wait."""


class Rounds(Callback):
    """Keeps the stage's best weights, decides when it ends, and saves what a resume needs."""

    def __init__(
        self,
        task: StageTask,
        data: HazeData,
        progress: Progress,
        run: Run,
        length: int,
        seed: int,
        report: Callable[[Row], None],
    ) -> None:
        self.task, self.data, self.progress, self.run = task, data, progress, run
        self.length, self.seed, self.report = length, seed, report
        self.record = progress.stages[-1]
        self.end = self.record["first_step"] + task.steps
        self._plan_round()

    def _plan_round(self) -> None:
        step = self.progress.step
        self.data.steps = range(step, min(step + self.length, self.end))
        self.totals: dict[str, Tensor] = {}
        self.began = self.idle_since = time.perf_counter()
        self.waited = 0.0

    def on_train_start(self, trainer: Trainer, module: LightningModule) -> None:
        self._plan_round()

    def on_train_batch_start(
        self, trainer: Trainer, module: LightningModule, batch: Any, index: int
    ) -> None:
        self.waited += self.data.arrived - self.idle_since
        self.rate = float(self.task.rates.get_last_lr()[0])
        # Dropout and the like repeat after a resume only if they too depend on the step alone.
        device = module.device
        generator = (
            torch.cuda.default_generators[device.index]
            if device.type == "cuda"
            else torch.default_generator
        )
        generator.manual_seed(hash((self.seed, self.progress.step, trainer.global_rank)))

    def on_train_batch_end(
        self, trainer: Trainer, module: LightningModule, outputs: Any, batch: Any, index: int
    ) -> None:
        self.progress.step += 1
        for name, value in outputs.items():
            self.totals[name] = self.totals.get(name, 0) + value
        if index % _NAN_CHECK_EVERY == 0:
            self._refuse_nan(float(self.totals["loss"]))
        self.idle_since = time.perf_counter()

    def _refuse_nan(self, loss: float) -> None:
        if not math.isfinite(loss):
            raise UserError(
                f"The loss became {loss} by step {self.progress.step}, in stage "
                f"'{self.task.stage.name}'. Lower optimizer.lr, or set optimizer.clip."
            )

    def on_train_epoch_end(self, trainer: Trainer, module: LightningModule) -> None:
        progress, stage = self.progress, self.task.stage
        # Every process validates on every image, and all of them go by the first one's figures.
        row = trainer.strategy.broadcast(self._row())
        self._refuse_nan(row["train/loss"] + row["val/loss"])
        progress.rows.append(row)
        progress.seconds = row["seconds"]
        self.record["last_step"] = progress.step
        if "best_step" not in self.record or self._merit(row) > self._merit(progress.best_row):
            self.record["best_step"] = progress.step
            weights = self.task.evaluated.state_dict()
            progress.best_weights = {name: x.to("cpu", copy=True) for name, x in weights.items()}
        stale = (progress.step - self.record["best_step"]) / self.length
        progress.stage_ended = progress.step == self.end or stale >= (stage.patience or math.inf)
        trainer.should_stop = progress.stage_ended
        trainer.save_checkpoint(self.run.checkpoint_file, weights_only=False)
        self.report(row)
        self._plan_round()

    def _row(self) -> Row:
        steps, training = len(self.data.steps), self.idle_since - self.began
        by_set = {
            name: mean_scores(self.task.validated[index])
            for index, name in enumerate(self.data.validation)
        }
        row = {
            "step": self.progress.step,
            "stage": self.task.stage.name,
            "seconds": self.progress.seconds + time.perf_counter() - self.began,
            "samples_per_second": steps * self.data.batch_size / training,
            "data_wait": self.waited / training,
            "lr": self.rate,
            **{f"train/{name}": float(total) / steps for name, total in self.totals.items()},
            **{f"val/{name}": value for name, value in mean_scores(by_set.values()).items()},
        }
        if len(by_set) > 1:
            row |= {f"val/{name}/psnr": s["psnr"] for name, s in by_set.items() if "psnr" in s}
        return row

    def _merit(self, row: Row) -> float:
        watch = self.task.stage.watch
        if math.isnan(row.get(f"val/{watch}", math.nan)):
            watch = "loss"  # hazy images alone, or tiny ones, have no other figure
        return WATCHED[watch] * row[f"val/{watch}"]

    def on_save_checkpoint(
        self, trainer: Trainer, module: LightningModule, checkpoint: dict[str, Any]
    ) -> None:
        checkpoint[KEY] = vars(self.progress)
