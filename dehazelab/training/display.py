"""One progress bar for the whole run, and a line for each validation."""

from typing import Any

from pytorch_lightning import Callback, LightningModule, Trainer
from rich.progress import MofNCompleteColumn
from rich.progress import Progress as Bar

from dehazelab.io.console import err
from dehazelab.training.checkpoint import Progress, Row

_SHOWN = {
    "train/loss": "loss {:.4g}",
    "val/psnr": "val PSNR {:.2f}",
    "val/ssim": "SSIM {:.3f}",
    "val/transmission_spread": "spread of t {:.3f}",
    "samples_per_second": "{:.0f} samples/s",
}


def describe(row: Row) -> str:
    figures = (text.format(row[name]) for name, text in _SHOWN.items() if name in row)
    return "  ".join([f"step {row['step']:>5}", row["stage"], *figures])


class ProgressBar(Callback):
    def __init__(self, progress: Progress, steps: int) -> None:
        self.progress = progress
        columns = (*Bar.get_default_columns(), MofNCompleteColumn())
        self.bar = Bar(*columns, console=err, transient=True, disable=not err.is_terminal)
        self.task = self.bar.add_task("Training", total=steps, completed=progress.step)

    def on_train_batch_end(self, trainer: Trainer, module: LightningModule, *_: Any) -> None:
        if trainer.is_global_zero:
            self.bar.start()
            self.bar.update(self.task, completed=self.progress.step)

    def on_train_end(self, trainer: Trainer, module: LightningModule) -> None:
        self.bar.stop()

    def on_exception(self, trainer: Trainer, module: LightningModule, _: BaseException) -> None:
        self.bar.stop()
