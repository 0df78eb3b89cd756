"""Takes a ``DehazeModule`` through its schedule's stages within one ``Trainer.fit``."""

import math
from dataclasses import dataclass, field
from itertools import accumulate
from typing import TYPE_CHECKING, Any, ClassVar, Self

import torch
from pytorch_lightning import Callback, Trainer
from pytorch_lightning.callbacks import WeightAveraging
from pytorch_lightning.utilities import rank_zero_info
from torch import Tensor

from dehazelab.errors import UserError, require
from dehazelab.training.schedule import Schedule

if TYPE_CHECKING:
    from dehazelab.training.module import DehazeModule

FORMAT_VERSION = 2
"""Of the checkpoint. ``training.migration`` upgrades version 1."""
_NAN_CHECK_EVERY = 10
"""Batches. Reading a loss makes a GPU wait."""


@dataclass
class Progress:
    """Where a run stands in its schedule. Its fields load without pickle."""

    KEY: ClassVar[str] = "dehazelab"

    seed: int
    stage: int = 0
    records: list[dict[str, Any]] = field(default_factory=list)
    """For each stage that has begun: name, first_step, and once validated last_step, best_step."""
    dropped: int = 0
    """The steps that earlier stages left unused."""
    best: dict[str, float] = field(default_factory=dict)
    best_weights: dict[str, Tensor] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.ends: list[float] = []
        self.validation_counts = False
        """Whether a validation now is the schedule's, and not a sanity check or a stop's."""
        self.candidate: dict[str, Tensor] = {}

    def plan(self, schedule: Schedule, trainer: Trainer) -> None:
        """Share the Trainer's steps among the stages, and begin the first that has any."""
        steps = trainer.estimated_stepping_batches
        if 0 <= steps < math.inf:
            self.ends = [*accumulate(schedule.lengths(int(steps), strict=not trainer.fast_dev_run))]  # type: ignore[attr-defined]
        else:
            require(not schedule.stages[1:], "Stages share the run's steps, so set max_steps.")
            self.ends = [math.inf]
        if not self.records:
            self.begin(schedule, trainer.global_step, first=0)

    def begin(self, schedule: Schedule, step: int, first: int) -> None:
        later = range(first, len(self.ends))
        self.stage = next((n for n in later if self.ends[n] - self.dropped > step), later[-1])
        self.records.append({"name": schedule.stages[self.stage].name, "first_step": step})
        self.best, self.best_weights = {}, {}

    @property
    def stage_end(self) -> float:
        return self.ends[self.stage] - self.dropped

    @property
    def stage_length(self) -> float:
        return self.stage_end - self.records[-1]["first_step"]

    def state_dict(self) -> dict[str, Any]:
        state = {name: getattr(self, name) for name in self.__match_args__}
        return state | {"format_version": FORMAT_VERSION}

    @classmethod
    def from_state_dict(cls, state: dict[str, Any]) -> Self:
        version = state.pop("format_version")
        require(
            version <= FORMAT_VERSION, "A newer dehazelab wrote this checkpoint. Upgrade to it."
        )
        require(version > 1, "Resume this run with python -m dehazelab.train resume=RUN.")
        return cls(**state)


class Stages(Callback):
    """Validates at each stage's end, and starts the next from its best weights.

    A stage changes before a batch and never after one, so that a checkpoint that is written
    after a stage's last validation resumes to the same weights.
    """

    def on_train_start(self, trainer: Trainer, module: DehazeModule) -> None:  # type: ignore[override]
        self.trainers_interval, self.stop_pending = trainer.val_check_batch, False
        self.step, self.batch_in_step = -1, 0
        module.freeze_all_but(module.stage.parts)
        trainer.should_stop |= self._ran_out_of_patience(module) and self._is_last(module)

    def on_train_batch_start(self, trainer: Trainer, module: DehazeModule, *_: Any) -> None:  # type: ignore[override]
        progress, step = module.progress, trainer.global_step
        self.batch_in_step = self.batch_in_step + 1 if step == self.step else 0
        self.step = step
        is_over = step >= progress.stage_end or self._ran_out_of_patience(module)
        if is_over and not self._is_last(module):
            self._next_stage(trainer, module)
        # Dropout and the like repeat after a resume only if they too depend on the step alone.
        batch, device = step * trainer.accumulate_grad_batches + self.batch_in_step, module.device
        on_cuda = device.type == "cuda"
        generator = (
            torch.cuda.default_generators[device.index] if on_cuda else torch.default_generator
        )
        generator.manual_seed(hash((progress.seed, batch, trainer.global_rank)))

    def _next_stage(self, trainer: Trainer, module: DehazeModule) -> None:
        progress = module.progress
        if progress.records[-1].get("last_step") == trainer.global_step:
            module.network.load_state_dict(progress.best_weights)
        progress.dropped += max(int(progress.stage_end) - trainer.global_step, 0)
        progress.begin(module.schedule, trainer.global_step, first=progress.stage + 1)
        module.network.zero_grad()
        module.freeze_all_but(module.stage.parts)
        trainer.strategy.setup_optimizers(trainer)

    def on_train_batch_end(  # type: ignore[override]
        self, trainer: Trainer, module: DehazeModule, outputs: Any, batch: Any, batch_idx: int
    ) -> None:
        if batch_idx % _NAN_CHECK_EVERY == 0:
            _refuse_nan(float(outputs["loss"]), trainer, module)
        progress, stepped = module.progress, trainer.global_step > self.step
        # A stop between the batches of one step would lose their gradients.
        self.stop_pending |= trainer.should_stop
        trainer.should_stop = self.stop_pending and stepped
        every = module.val_every and self._interval(module)
        done = trainer.global_step - progress.records[-1]["first_step"]
        is_due = stepped and (done == progress.stage_length or bool(every and not done % every))
        trainer.val_check_batch = 1 if is_due else self.trainers_interval
        # Lightning also validates when max_time stops it, which an unbroken run would not.
        is_trainers = not (batch_idx + 1) % (self.trainers_interval or math.inf)
        progress.validation_counts = is_due or is_trainers or not trainer.should_stop

    def on_validation_end(self, trainer: Trainer, module: DehazeModule) -> None:  # type: ignore[override]
        progress, logged = module.progress, trainer.callback_metrics
        if not progress.validation_counts:
            return
        figures = {
            name.removeprefix("val/"): float(value)
            for name, value in logged.items()
            if name.startswith("val/") and name.count("/") == 1
        }
        _refuse_nan(figures["loss"], trainer, module)
        progress.records[-1]["last_step"] = trainer.global_step
        if not progress.best or module.stage.merit(figures) > module.stage.merit(progress.best):
            progress.records[-1]["best_step"] = trainer.global_step
            progress.best, progress.best_weights = figures, progress.candidate
        if self._ran_out_of_patience(module):
            rank_zero_info(f"Stage '{module.stage.name}' ends early: validation has not improved.")
        trainer.should_stop |= self._ran_out_of_patience(module) and self._is_last(module)

    def on_train_end(self, trainer: Trainer, module: DehazeModule) -> None:  # type: ignore[override]
        module.progress.validation_counts, trainer.val_check_batch = False, self.trainers_interval
        module.freeze_all_but(None)

    def _ran_out_of_patience(self, module: DehazeModule) -> bool:
        """Patience is in the schedule's own intervals, however often the Trainer validates."""
        record = module.progress.records[-1]
        waited = record.get("last_step", 0) - record.get("best_step", 0)
        return waited >= (module.stage.patience or math.inf) * self._interval(module)

    def _interval(self, module: DehazeModule) -> int:
        if isinstance(module.val_every, int):
            return module.val_every
        return math.ceil(min(module.progress.stage_length / 10, 1000))

    def _is_last(self, module: DehazeModule) -> bool:
        return module.stage is module.schedule.stages[-1]


def _refuse_nan(loss: float, trainer: Trainer, module: DehazeModule) -> None:
    if not math.isfinite(loss):
        raise UserError(
            f"The loss became {loss} by step {trainer.global_step}, in stage "
            f"'{module.stage.name}'. Lower optimizer.lr, or set optimizer.clip."
        )


class MovingAverage(WeightAveraging):
    """Lightning's weight averaging, with ``optimizer.average`` as its decay, anew in each stage."""

    def __init__(self) -> None:
        super().__init__(multi_avg_fn=self._update)
        self.decay = 0.0

    def _update(self, averages: list[Tensor], currents: list[Tensor], _: Any) -> None:
        for average, current in zip(averages, currents, strict=True):
            if average.is_floating_point() and average.data_ptr() not in self.masks:
                average.lerp_(current, 1 - self.decay)
            else:
                average.copy_(current)

    def setup(self, trainer: Trainer, module: Any, stage: str) -> None:
        self._average_model, self._latest_update_step = None, 0
        super().setup(trainer, module, stage)
        buffers: list[Tensor] = [*self._average_model.buffers()] if self._average_model else []
        self.masks = {x.data_ptr() for x in buffers if x.isinf().any()}  # they would average to NaN

    def on_train_batch_end(self, trainer: Trainer, module: Any, *batch: Any) -> None:
        # Without this warm-up, a short stage's average would stay near its first weights.
        steps = trainer.global_step - 1 - module.progress.records[-1]["first_step"]
        self.decay = min(module.stage_optimizer.average or 0, max(steps, 0) / (steps + 10))
        super().on_train_batch_end(trainer, module, *batch)

    def on_load_checkpoint(self, trainer: Trainer, module: Any, checkpoint: dict[str, Any]) -> None:
        # Outside of fit, Lightning's would put the raw weights in place of the averaged ones.
        if self._average_model is not None:
            super().on_load_checkpoint(trainer, module, checkpoint)
