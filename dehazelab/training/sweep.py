"""One job of a multirun: its own folder, skipped if finished, resumed if broken."""

import gc
import hashlib
import traceback
from pathlib import Path
from typing import Any

from dehazelab.console import err, fail
from dehazelab.errors import UserError
from dehazelab.evaluation.record import recording, refuse_used
from dehazelab.runs import Run, Summary, folder_name
from dehazelab.training.config import experiment_settings
from dehazelab.training.job import Job, new_summary
from dehazelab.training.trainer import is_parallel

_LONGEST_NAME = 120


def job_run(sweep: Path, label: str) -> Run:
    name = folder_name(label)
    if len(name) > _LONGEST_NAME:
        name = f"{name[:_LONGEST_NAME]}-{hashlib.sha256(label.encode()).hexdigest()[:8]}"
    return Run(sweep / name)


def run_job(config: dict[str, Any], label: str) -> tuple[Path, Summary | None]:
    """The job's folder and, unless it failed, its summary.

    ``label`` says how it differs from the other jobs. A failure is reported here and not raised,
    since Hydra would keep it until the sweep's end, and Optuna would stop.
    """
    sweep = Path(config["output_dir"])
    run = job_run(sweep, label)
    name = f"{config['name']} {label}" if config["name"] else label
    logger = config["logger"] | {"group": config["logger"]["group"] or sweep.resolve().name}
    config = config | {"output_dir": str(run.folder), "name": name, "logger": logger}
    try:
        with run.hold():
            summary = _earlier_summary(run, config) or new_summary(config)
            if summary.status == "finished":
                err.print(f"Skipping {label}, which is finished.")
            else:
                with recording(run, config, summary):
                    if is_parallel(config["trainer"]):
                        raise UserError(
                            "A multirun's jobs use one device each. For several, leave out -m "
                            "and run each: python -m dehazelab.train trainer.devices=N ..."
                        )
                    Job(config, run).lead(summary, sweep)
        return run.folder, summary
    except Exception as error:
        if not isinstance(error, UserError | OSError):
            traceback.print_exc()
        fail(f"Job {label} failed: {error}")
        return run.folder, None
    finally:
        gc.collect()


def _earlier_summary(run: Run, config: dict[str, Any]) -> Summary | None:
    """That of the same job in an earlier sweep into this folder."""
    if not run.config_file.exists():
        refuse_used(run)
        return None
    if experiment_settings(run.read_config()) == experiment_settings(config):
        return run.read_summary() if run.summary_file.exists() else None
    if run.checkpoint_file.exists() or run.weights_file.exists():
        raise UserError(f"{run.folder} holds a run with other settings. Choose another output_dir.")
    return None  # it failed before it had anything to keep
