"""A run's checkpoint: one atomic file, written at each validation and before a signal ends it."""

import io
import signal
import threading
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

import torch
from pytorch_lightning import Trainer
from pytorch_lightning.callbacks import ModelCheckpoint
from pytorch_lightning.plugins.io import TorchCheckpointIO

from dehazelab.errors import UserError
from dehazelab.io.atomic import atomic_path
from dehazelab.training.callbacks.stages import Progress
from dehazelab.training.migration import upgrade_checkpoint

_DEFERRED = [s for s in signal.Signals if s.name in ("SIGTERM", "SIGUSR1", "SIGUSR2")]
"""Schedulers warn of a time limit or a pre-emption with these."""


class LastCheckpoint(ModelCheckpoint):
    """Also holds back a signal that would end the run until the step is over and saved."""

    def __init__(self, file: Path) -> None:
        super().__init__(
            file.parent, file.stem, save_on_train_epoch_end=False, enable_version_counter=False
        )
        self.file, self.received = file, 0

    def setup(self, trainer: Trainer, pl_module: Any, stage: str) -> None:
        super().setup(trainer, pl_module, stage)
        handlers = {number: signal.getsignal(number) for number in _DEFERRED}
        can_handle = threading.current_thread() is threading.main_thread()
        self.handlers = {number: h for number, h in handlers.items() if callable(h) and can_handle}

    def on_train_start(self, trainer: Trainer, pl_module: Any) -> None:
        super().on_train_start(trainer, pl_module)
        for number in self.handlers:  # Lightning restores them when it is done
            signal.signal(number, lambda number, _: setattr(self, "received", number))
        self.step = trainer.global_step

    def on_train_batch_end(self, trainer: Trainer, *_: Any) -> None:
        stepped, self.step = trainer.global_step > self.step, trainer.global_step
        if stepped and trainer.val_check_batch != 1:  # a validation that is due comes first
            self._pass_signal_on(trainer)

    def on_validation_end(self, trainer: Trainer, pl_module: Any) -> None:
        super().on_validation_end(trainer, pl_module)
        if not trainer.sanity_checking:
            self._pass_signal_on(trainer)

    def on_exception(self, trainer: Trainer, pl_module: Any, exception: BaseException) -> None:
        # The signal may have ended a logger's process too, which is no failure of the run.
        if self.received:
            self.handlers[signal.Signals(self.received)](self.received, None)

    def _pass_signal_on(self, trainer: Trainer) -> None:
        number = self.received
        if trainer.world_size > 1:
            mine = torch.tensor(number, device=trainer.strategy.root_device)
            number = int(trainer.strategy.reduce(mine, reduce_op="max"))
        if number:
            self.received = 0
            trainer.save_checkpoint(self.file, weights_only=False)
            self.handlers[signal.Signals(number)](number, None)

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        """It keeps one file, so it needs no state, and the run's folder may have been moved."""


class RunCheckpointIO(TorchCheckpointIO):
    """Saves atomically, loads without pickle, and upgrades a checkpoint of the run's ``config``."""

    def __init__(self, config: dict[str, Any]) -> None:
        self.config = config

    def save_checkpoint(
        self, checkpoint: dict[str, Any], path: str | Path, storage_options: Any = None
    ) -> None:
        # Lightning's own save is atomic only where TMPDIR is on the checkpoint's file system.
        # Through memory, a full disk is an OSError and not an internal error of torch.
        torch.save(checkpoint, contents := io.BytesIO())
        with atomic_path(Path(path)) as partial:
            partial.write_bytes(contents.getvalue())

    def load_checkpoint(self, path: str | Path, *_: Any, **__: Any) -> dict[str, Any]:
        try:
            checkpoint = torch.load(path, map_location="cpu", weights_only=True)
            if checkpoint[Progress.KEY]["format_version"] == 1:
                checkpoint = upgrade_checkpoint(checkpoint, self.config)
        except (RuntimeError, UnpicklingError, EOFError, LookupError, OSError) as error:
            raise UserError(f"{path} is damaged. Delete it to train from step 0.") from error
        checkpoint["callbacks"].pop("Timer", None)  # each launch has the whole of max_time
        return checkpoint
