"""Checkpoints of format version 1, in which each stage had a Trainer of its own."""

from typing import Any

import torch
from pytorch_lightning import Trainer

from dehazelab.training.callbacks.stages import Progress
from dehazelab.training.schedule import Schedule


def upgrade_checkpoint(old: dict[str, Any], config: dict[str, Any]) -> dict[str, Any]:
    """Today's checkpoint for the same moment, the end of a validation, in the run of ``config``."""
    state = old[Progress.KEY]
    step, records, rows = state["step"], state["stages"], state["rows"]
    lengths = Schedule.parse(config["schedule"]).lengths(config["steps"])
    best = next(row for row in rows if row["step"] == records[-1]["best_step"])
    progress = Progress(
        seed=config["seed"],
        stage=len(records) - 1,
        records=records,
        dropped=sum(lengths[: len(records) - 1]) - records[-1]["first_step"],
        best={k.removeprefix("val/"): v for k, v in best.items() if k.startswith("val/")},
        best_weights=state["best_weights"],
    )

    def weights(prefix: str) -> dict[str, Any]:
        items = old["state_dict"].items()
        return {f"network.{k.removeprefix(prefix)}": x for k, x in items if k.startswith(prefix)}

    return old | {
        Progress.KEY: progress.state_dict() | {"trained_on": state["trained_on"]},
        "global_step": step,
        "epoch": 0,
        "loops": _loops(step),
        "state_dict": weights("average.") or weights("network."),
        "current_model_state": weights("network."),
        "averaging_state": {"n_averaged": torch.tensor(step)},
        "callbacks": {"History": {"rows": rows}, "MovingAverage": {"latest_update_step": step}},
        "DehazeDataModule": {"position": step * config["batch_size"]},
    }


def _loops(step: int) -> dict[str, Any]:
    """The state of Lightning's loops after ``step`` steps of one epoch."""
    loop = Trainer(accelerator="cpu", devices=1, barebones=True).fit_loop
    loop.epoch_progress.increment_ready()
    loop.epoch_progress.increment_started()
    loop.epoch_loop.batch_progress.increment_by(step)
    loop.epoch_loop.automatic_optimization.optim_progress.optimizer.step.increment_by(step)
    return {
        "fit_loop": loop.state_dict() | {"epoch_loop.state_dict": {"_batches_that_stepped": step}}
    }
