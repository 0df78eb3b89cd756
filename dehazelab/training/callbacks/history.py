"""A run's curves: one row for each validation, in metrics.csv and in the terminal."""

import time
from pathlib import Path
from typing import Any

from pytorch_lightning import Callback, Trainer
from pytorch_lightning.callbacks import RichProgressBar

from dehazelab.io.atomic import write_text
from dehazelab.io.console import err
from dehazelab.io.formats import to_csv
from dehazelab.training.module import DehazeModule

_SHOWN = {
    "train/loss": "loss {:.4g}",
    "val/psnr": "val PSNR {:.2f}",
    "val/ssim": "SSIM {:.3f}",
    "val/transmission_spread": "spread of t {:.3f}",
    "samples_per_second": "{:.0f} samples/s",
}


class History(Callback):
    """Writes the rows to ``file``, if there is one. Losses are means since the row before."""

    def __init__(self, file: Path | None) -> None:
        self.file = file
        self.rows: list[dict[str, Any]] = []
        self.losses: dict[str, Any] = {}
        self.batches = 0

    def _restart_clock(self) -> None:
        self.began = self.idle_since = time.perf_counter()
        self.waited, self.samples = 0.0, 0

    def on_train_start(self, trainer: Trainer, module: Any) -> None:
        self._restart_clock()

    def on_train_batch_start(self, trainer: Any, module: Any, *_: Any) -> None:
        self.waited += trainer.datamodule.arrived - self.idle_since
        self.samples += trainer.datamodule.batch_size

    def on_before_optimizer_step(self, trainer: Trainer, module: Any, optimizer: Any) -> None:
        self.rate = float(optimizer.param_groups[0]["lr"])

    def on_train_batch_end(self, trainer: Trainer, module: Any, outputs: Any, *_: Any) -> None:
        # Lightning has divided the loss among the batches of a step.
        values = outputs | {"loss": outputs["loss"] * trainer.accumulate_grad_batches}
        self.losses = {name: self.losses.get(name, 0) + value for name, value in values.items()}
        self.batches += 1
        self.idle_since = time.perf_counter()

    def on_validation_end(self, trainer: Trainer, module: DehazeModule) -> None:  # type: ignore[override]
        if not module.progress.validation_counts:
            return
        training, before = (
            self.idle_since - self.began,
            self.rows[-1]["seconds"] if self.rows else 0,
        )
        pace = {
            "seconds": before + time.perf_counter() - self.began,
            "samples_per_second": self.samples / training,
            "data_wait": self.waited / training,
            "lr": getattr(self, "rate", 0.0),
        }
        row = {"step": trainer.global_step, "stage": module.stage.name} | pace
        row |= {f"train/{name}": float(total) / self.batches for name, total in self.losses.items()}
        several = len(trainer.val_dataloaders or ()) > 1
        for name, value in trainer.callback_metrics.items():
            is_shown = name.count("/") == 1 or (several and name.endswith("/psnr"))
            if name.startswith("val/") and is_shown:
                row[name] = float(value)
        self.rows.append(row)
        self.losses, self.batches = {}, 0
        for logger in trainer.loggers:
            logger.log_metrics(pace, trainer.global_step - 1)  # Lightning counts from 0
        if trainer.is_global_zero:
            self.write()
            figures = (text.format(row[name]) for name, text in _SHOWN.items() if name in row)
            err.print("  ".join([f"step {row['step']:>5}", module.stage.name, *figures]))
        self._restart_clock()

    def write(self) -> None:
        if self.file:
            write_text(self.file, to_csv(self.rows))

    def state_dict(self) -> dict[str, Any]:
        losses = {name: float(total) for name, total in self.losses.items()}
        return {"rows": self.rows, "losses": losses, "batches": self.batches}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        vars(self).update(state_dict)


class ProgressBar(RichProgressBar):
    """Lightning's bar. The whole run is one epoch, so it shows the run's steps and time left."""

    def __init__(self) -> None:
        super().__init__(refresh_rate=2, console_kwargs={"stderr": True})

    def _get_train_description(self, current_epoch: int) -> str:
        return "Training  "

    def get_metrics(self, *arguments: Any) -> dict[str, Any]:
        return {k: v for k, v in super().get_metrics(*arguments).items() if k != "v_num"}
