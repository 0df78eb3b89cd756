"""One training run, from its config to its finished folder: new, resumed or a sweep's job."""

import os
import secrets
import subprocess
import sys
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from pytorch_lightning import Trainer
from pytorch_lightning.callbacks import Timer
from pytorch_lightning.loggers import Logger
from pytorch_lightning.utilities.exceptions import MisconfigurationException

from dehazelab.datamodules.cache import digest_files
from dehazelab.datamodules.datamodule import DehazeDataModule
from dehazelab.datamodules.recipe import Recipe
from dehazelab.errors import UserError, flag, require
from dehazelab.evaluation.evaluator import Evaluator
from dehazelab.evaluation.scoring import Scorer
from dehazelab.inference.sources import weights_file
from dehazelab.io.atomic import atomic_path
from dehazelab.io.config import named_targets, parse
from dehazelab.io.console import err, warn
from dehazelab.io.process import reuse_freed_memory
from dehazelab.models.custom import CustomNetwork, import_target
from dehazelab.models.fingerprint import network_fingerprint, own_sources
from dehazelab.models.registry import with_defaults
from dehazelab.runs.folder import Run, Summary
from dehazelab.runs.identity import NETWORK, differences
from dehazelab.runs.lifecycle import (
    Paused,
    exit_on_signals,
    recording,
    refuse_used,
    resume_arguments,
)
from dehazelab.training.callbacks.checkpoint import RunCheckpointIO
from dehazelab.training.callbacks.history import History
from dehazelab.training.config import initial_weights
from dehazelab.training.loggers import Logging, log_results, open_loggers
from dehazelab.training.module import DehazeModule
from dehazelab.training.preflight import check_training, half_precision_failure
from dehazelab.training.trainer import (
    DDP_WITH_UNUSED,
    create_trainer,
    is_parallel,
    quiet_lightning,
    starts_own_processes,
)


class Training:
    """The module, the data module and the Trainer that a config describes."""

    def __init__(self, config: dict[str, Any], is_resumed: bool = False) -> None:
        quiet_lightning()
        self.config = config
        self.device = create_trainer(config, None).strategy.root_device
        Logging.parse(config["logger"])
        torch.manual_seed(config["seed"])
        start = initial_weights(config, is_resumed)
        has_interval = "val_check_interval" in config["trainer"]
        self.module = DehazeModule(
            start.network,
            config["schedule"],
            config["optimizer"],
            val_every=config["val_every"] or (None if has_interval else "auto"),
            compile=flag(config["compile"], "compile"),
        )
        self.module.trained_on = start.trained_on
        self.module.schedule.lengths(config["steps"])
        self.data = DehazeDataModule(config["data"], config["batch_size"], config["seed"])
        self.adjustments: dict[str, Any] = {}
        """The Trainer's arguments that the trial step calls for."""

    @property
    def helpers(self) -> list[object]:
        """The classes, such as a loss, that shape the training and that the config names."""
        sections = [self.config[key] for key in ("schedule", "optimizer", "data")]
        return [import_target(target, "_target_") for target in named_targets(sections)]

    def fingerprint(self) -> str:
        """That of the network and the helpers, then that of the ``init`` file while it exists."""
        code = network_fingerprint(self.module.network, helpers=self.helpers)
        with suppress(UserError):
            if init := self.config["init"]:
                return f"{code}-{digest_files([weights_file(init)])}"
        return code

    def prepare(self) -> None:
        """Decode the data and try a step, so that every mistake shows before the first real one."""
        data, module = self.data, self.module
        scorer = Scorer(self.config["metrics"], data.recipe.root_folder)
        keeps_images = flag(self.config["save_images"], "save_images")
        self.evaluator = Evaluator(
            data.test_sets, data.recipe.haze, scorer, self.device, keeps_images
        )
        if _is_first_process(self.config["trainer"]):
            self.evaluator.check()
        data.prepare(module.schedule.targets, module.schedule.prior)
        batch = data.on_after_batch_transfer(data.batches[range(min(data.batch_size, 2))], 0)
        if not check_training(module, batch) and is_parallel(self.config["trainer"]):
            self.adjustments["strategy"] = DDP_WITH_UNUSED
        precision = self.config["trainer"]["precision"]
        half = {"auto": torch.bfloat16, "bf16-mixed": torch.bfloat16, "16-mixed": torch.float16}
        if isinstance(module.network, CustomNetwork) and precision in half:
            batch = {name: x.to(self.device) for name, x in batch.items()}
            if cause := half_precision_failure(module, batch, half[precision]):
                advice = f"The network fails in 16 bits ({cause}). Set trainer.precision=32-true."
                require(precision == "auto", advice)
                self.adjustments["precision"] = "32-true"

    def fit(self, run: Run | None, loggers: list[Logger]) -> Trainer:
        reuse_freed_memory()
        trainer = create_trainer(self.config, run, logger=loggers, **self.adjustments)
        checkpoint = run.checkpoint_file if run and run.checkpoint_file.exists() else None
        try:
            with exit_on_signals(requeues=trainer.is_global_zero):
                trainer.fit(
                    self.module, datamodule=self.data, ckpt_path=checkpoint, weights_only=True
                )
        except MisconfigurationException as error:
            raise UserError(str(error)) from error
        return trainer


def fit(
    config: dict[str, Any], command: str, sweep: Path | None = None, job: str | None = None
) -> Summary | None:
    """Train and test the run in ``config["output_dir"]``, or continue it.

    Args:
        config: A config that ``settle`` has checked, or a run's stored one with ``resume`` set.
        command: What was typed, for the record.
        sweep: The folder of the sweep whose job this is.
        job: What sets this job apart in its sweep.

    Returns:
        The finished run's summary. A ``fast_dev_run`` and DDP's other processes have none.
    """
    run, summary = Run(Path(config["output_dir"])), _new_summary(config, command, job)
    try:
        return _fit(config, run, summary, sweep)
    except Exception:
        if sweep and not run.folder.exists() and _is_first_process(config["trainer"]):
            # A job that is refused is listed as failed, in its sweep and in W&B.
            with run.hold(), recording(run, config, summary), open_loggers(config, summary, sweep):
                raise
        raise


def _fit(config: dict[str, Any], run: Run, summary: Summary, sweep: Path | None) -> Summary | None:
    is_first = _is_first_process(config["trainer"])
    # A job that Slurm has requeued runs its command again, as a relaunched sweep does.
    may_continue = bool(sweep) or (_is_slurm_job() and not _is_finished_by_another_job(run))
    if config["resume"] and _is_finished(run):
        return run.read_summary() if is_first else None
    if is_first and not (config["resume"] or (may_continue and run.config_file.exists())):
        refuse_used(run, f", or continue it with resume={run.folder}")
    training = Training(config, is_resumed=run.checkpoint_file.exists())
    summary.data_fingerprint = training.data.fingerprint()
    summary.network_fingerprint = training.fingerprint()
    if config["resume"] or (may_continue and run.config_file.exists()):
        summary = _continued(run, training, summary)
    if summary.status == "finished":
        err.print(f"Skipping {summary.name}, which is finished.")
        return summary if is_first else None
    if sweep and starts_own_processes(config["trainer"]):
        return _fit_in_own_process(run, config, summary, sweep)
    training.prepare()
    if config["trainer"].get("fast_dev_run"):
        training.fit(None, [])
        err.print("The fast_dev_run passed. Nothing was saved.")
    elif not is_first:
        training.fit(run, [])
    else:
        with run.hold():
            if not (config["resume"] or may_continue):
                refuse_used(run)  # another command may have taken it while the data was prepared
            _lead(training, run, summary, sweep)
        return summary
    return None


def _lead(training: Training, run: Run, summary: Summary, sweep: Path | None) -> None:
    """Train, test and record, as the one process that writes."""
    config, module = training.config | {"resume": None}, training.module
    with recording(run, config, summary), open_loggers(config, summary, sweep) as loggers:
        verb = "Resuming" if run.checkpoint_file.exists() else "Training"
        err.print(f"{verb} {summary.label or summary.model} on {summary.data} in {run.folder}")
        _keep_source(training, run)
        trainer = training.fit(run, loggers)
        callbacks = {type(callback): callback for callback in trainer.callbacks}  # type: ignore[attr-defined]
        is_late = Timer in callbacks and callbacks[Timer].time_remaining() <= 0
        if is_late and trainer.global_step < trainer.max_steps:
            raise Paused(f"trainer.max_time stopped the run at step {trainer.global_step}.")
        history, progress = callbacks[History], module.progress
        require(bool(progress.best), "A callback stopped the run before its first validation.")
        history.write()
        summary.stages, summary.val = progress.records, progress.best
        summary.train_seconds = history.rows[-1]["seconds"]
        module.network.load_state_dict(progress.best_weights)
        module.save_weights(run.weights_file)
        training.evaluator.evaluate(module.weights(), run, summary)
        log_results(loggers, config, run, summary)


def _new_summary(config: dict[str, Any], command: str, job: str | None) -> Summary:
    model, data = config["model"]["name"], config["data"]["name"]
    label = None if config["name"] is None else str(config["name"])
    name = " ".join(filter(None, [label, job])) or f"{model}-{data}"
    facts = {"seed": config["seed"], "wandb_id": secrets.token_hex(6), "label": label}
    return Summary("running", name, model, data, command=command, **facts)


def _continued(run: Run, training: Training, summary: Summary) -> Summary:
    """The summary of the run that is in the folder already, if it is of this same experiment."""
    if not run.summary_file.exists():
        return summary
    config, earlier = training.config, run.read_summary()
    if (earlier.network_fingerprint or "").startswith(f"{summary.network_fingerprint}-"):
        summary.network_fingerprint = earlier.network_fingerprint  # its init file is gone
    changed = differences((_in_full(run.read_config()), earlier), (_in_full(config), summary))
    if config["resume"]:
        if NETWORK in changed:
            _refuse_other_layers(run, training)
            warn("The network's code or initial weights have changed since this run began.")
            # It is now a repeat of neither.
            earlier.network_fingerprint = (
                f"{earlier.network_fingerprint}+{summary.network_fingerprint}"
            )
        if "data.fingerprint" in changed:
            warn("The data's files have changed since this run began.")
            earlier.data_fingerprint = f"{earlier.data_fingerprint}+{summary.data_fingerprint}"
    elif changed and (run.checkpoint_file.exists() or run.weights_file.exists()):
        causes = {"data.fingerprint": "the data's files", NETWORK: "the network, its code or init="}
        raise UserError(
            f"{run.folder} holds a run that differs in {causes.get(changed[0], changed[0])}. "
            "Choose another output_dir."
        )
    elif changed:
        return summary  # it failed before it had anything to keep
    return earlier


def _refuse_other_layers(run: Run, training: Training) -> None:
    if run.checkpoint_file.exists():
        stored = RunCheckpointIO(training.config).load_checkpoint(run.checkpoint_file)["state_dict"]
        shapes = [
            {k: x.shape for k, x in each.items()} for each in (stored, training.module.state_dict())
        ]
        advice = f"Restore them from {run.source_folder}, or start a new run."
        require(
            shapes[0] == shapes[1],
            f"The network's layers have changed since this run began. {advice}",
        )


def _in_full(config: dict[str, Any]) -> dict[str, Any]:
    """A config that was stored before a key existed has that key's default."""
    data = asdict(parse(Recipe, config["data"], "data"))
    return config | {"model": with_defaults(config["model"]), "data": data}


def _fit_in_own_process(run: Run, config: dict[str, Any], summary: Summary, sweep: Path) -> Summary:
    """Lightning starts DDP's processes by repeating the command, which must not be the sweep's."""
    if "group" in config["logger"]:
        config["logger"]["group"] = config["logger"]["group"] or sweep.resolve().name
    with run.hold():
        run.write_config(config)
        run.write_summary(summary)
    subprocess.run([sys.executable, "-m", "dehazelab.train", *resume_arguments(run)], check=False)
    summary = run.read_summary()
    require(summary.status == "finished", summary.error or "Its processes ended early.")
    return summary


def _keep_source(training: Training, run: Run) -> None:
    files = own_sources(training.module.network, training.helpers)
    if files and not run.source_folder.exists():
        # From the working folder if they are in it, so that the same dotted paths import them.
        top = Path(os.path.commonpath([file.parent for file in files]))
        top = here if top.is_relative_to(here := Path.cwd().resolve()) else top
        for file, text in files.items():
            with atomic_path(run.source_folder / file.relative_to(top)) as partial:
                partial.write_bytes(text)


def _is_first_process(settings: dict[str, Any]) -> bool:
    """Under DDP every process runs the command, and only the first one writes."""
    variables = ("RANK", "SLURM_PROCID", "NODE_RANK", "LOCAL_RANK")
    return not is_parallel(settings) or all(os.environ.get(name, "0") == "0" for name in variables)


def _is_slurm_job() -> bool:
    return "SLURM_JOB_ID" in os.environ


def _is_finished(run: Run) -> bool:
    return run.summary_file.exists() and run.read_summary().status == "finished"


def _is_finished_by_another_job(run: Run) -> bool:
    return _is_finished(run) and "SLURM_RESTART_COUNT" not in os.environ
