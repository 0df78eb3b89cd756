"""The checkpoint: Lightning's own, with the run's progress inside, in one atomic file."""

import io
from dataclasses import dataclass, field
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

import torch
from pytorch_lightning.plugins.io import TorchCheckpointIO
from torch import Tensor

from dehazelab.errors import UserError
from dehazelab.io.atomic import atomic_path

FORMAT_VERSION = 1
KEY = "dehazelab"

Row = dict[str, Any]


@dataclass
class Progress:
    """Where a run stands at the end of a validation. It holds only what loads without pickle."""

    step: int = 0
    seconds: float = 0.0
    rows: list[Row] = field(default_factory=list)
    """The curves: one row a validation."""
    stages: list[Row] = field(default_factory=list)
    """The stages that have begun, as the summary lists them."""
    stage_ended: bool = True
    best_weights: dict[str, Tensor] = field(default_factory=dict)
    """Those of the latest stage."""
    trained_on: dict[str, list[str]] = field(default_factory=dict)
    """Kept here, so that a resume does not need the run that ``init=`` named."""
    format_version: int = FORMAT_VERSION

    @property
    def best_row(self) -> Row:
        return next(row for row in self.rows if row["step"] == self.stages[-1]["best_step"])

    @classmethod
    def load(cls, checkpoint: Path) -> Progress:
        """A run that has no checkpoint yet starts from the beginning."""
        if not checkpoint.exists():
            return cls()
        try:
            fields = torch.load(checkpoint, map_location="cpu", weights_only=True)[KEY]
        except (RuntimeError, UnpicklingError, EOFError, KeyError, OSError) as error:
            raise UserError(f"{checkpoint} is damaged. Delete it to train from step 0.") from error
        if fields["format_version"] > FORMAT_VERSION:
            raise UserError(f"{checkpoint} was written by a newer dehazelab. Upgrade to it.")
        return cls(**fields)


class AtomicCheckpointIO(TorchCheckpointIO):
    """Lightning's own save is atomic only where TMPDIR is on the checkpoint's file system."""

    def save_checkpoint(
        self, checkpoint: dict[str, Any], path: str | Path, storage_options: Any = None
    ) -> None:
        # Each resume starts new loops at ``Progress.step``; Lightning's would replay samples.
        del checkpoint["loops"]
        # Through memory, a full disk is an OSError and not an internal error of torch.
        contents = io.BytesIO()
        torch.save(checkpoint, contents)
        with atomic_path(Path(path)) as partial:
            partial.write_bytes(contents.getbuffer())
