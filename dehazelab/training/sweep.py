"""One job of a multirun: its own folder, skipped if finished, resumed if broken."""

import gc
import traceback
from pathlib import Path
from typing import Any

from omegaconf import DictConfig
from omegaconf.errors import OmegaConfBaseException

from dehazelab.errors import UserError
from dehazelab.io.config import parse, plain
from dehazelab.io.console import err, fail
from dehazelab.models.registry import with_defaults
from dehazelab.runs.folder import Run, Summary, folder_name
from dehazelab.runs.lifecycle import recording, refuse_used
from dehazelab.training.config import settle, without_circumstances
from dehazelab.training.job import Job, new_summary
from dehazelab.training.tracking import Logging, track
from dehazelab.training.trainer import is_parallel


def run_job(
    composed: DictConfig, sweep: Path, label: str, command: str
) -> tuple[Path, Summary | None]:
    """The job's folder and, unless it failed, its summary.

    ``label`` says how it differs from the other jobs. A failure is reported here and not raised,
    since Hydra would keep it until the sweep's end, and Optuna would stop.
    """
    run = Run(sweep / folder_name(label))
    try:
        config = settle(plain(composed))
        name = f"{config['name']} {label}" if config["name"] else label
        config |= {"output_dir": str(run.folder), "name": name}
        config["logger"]["group"] = config["logger"]["group"] or sweep.resolve().name
        with run.hold():
            summary = _earlier_summary(run, config) or new_summary(config, command)
            if summary.status == "finished":
                err.print(f"Skipping {label}, which is finished.")
            else:
                logging = parse(Logging, config["logger"], "logger")
                # Before the job is checked, so that one that is refused shows as failed in W&B too.
                with recording(run, config, summary), track(logging, config, summary, sweep) as log:
                    if is_parallel(config["trainer"]):
                        raise UserError(
                            "A multirun's jobs use one device each. For several, leave out -m "
                            "and run each: python -m dehazelab.train trainer.devices=N ..."
                        )
                    Job(config, run).lead(summary, log)
        return run.folder, summary
    except Exception as error:
        if not isinstance(error, UserError | OSError | OmegaConfBaseException):
            traceback.print_exc()
        fail(f"Job {label} failed: {error}")
        return run.folder, None
    finally:
        gc.collect()


def _settings(config: dict[str, Any]) -> dict[str, Any]:
    model = with_defaults(config["model"]["name"], config["model"])
    return without_circumstances(config | {"model": model})


def _earlier_summary(run: Run, config: dict[str, Any]) -> Summary | None:
    """That of the same job in an earlier sweep into this folder."""
    if not run.config_file.exists():
        refuse_used(run)
        return None
    earlier = run.read_config()
    same_data = earlier["data"]["root"] == config["data"]["root"]
    if same_data and _settings(earlier) == _settings(config):
        return run.read_summary() if run.summary_file.exists() else None
    if run.checkpoint_file.exists() or run.weights_file.exists():
        raise UserError(f"{run.folder} holds a run with other settings. Choose another output_dir.")
    return None  # it failed before it had anything to keep
