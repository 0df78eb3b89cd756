"""What ``python -m dehazelab.train`` does with its arguments. Torch loads only once they parse."""

import gc
import json
import math
import secrets
import traceback
from dataclasses import dataclass
from importlib.metadata import entry_points
from itertools import pairwise
from pathlib import Path
from typing import Any

from hydra.core.config_store import ConfigStore
from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override
from hydra.types import RunMode
from omegaconf import DictConfig, ListConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from dehazelab.cli.launch import run_hydra, short_errors, variables
from dehazelab.cli.overrides import key_of, prepare
from dehazelab.errors import ClassNotNamed, UserError, require
from dehazelab.io.config import CONF, compose_config, plain, unknown_key
from dehazelab.io.console import err, fail, out
from dehazelab.io.formats import as_typed
from dehazelab.io.process import let_idle_threads_sleep
from dehazelab.models import ENTRY_POINT_GROUP
from dehazelab.runs.folder import Run, folder_name
from dehazelab.runs.identity import is_circumstance
from dehazelab.runs.lifecycle import Paused, resume_arguments

_SECTIONS = ("optimizer", "data", "model", "schedule", "trainer", "callbacks", "logger")
_SCHEDULE_KEYS = ("name", "stages", "guide", "guide_shrink", "guide_white")


@dataclass
class Task:
    """Launchers may pickle it and run its jobs in other processes, or on other machines."""

    command: str
    arguments: list[str]
    ledger: Path
    """Where each job of a sweep says how it ended, since Hydra keeps that to itself."""

    def __call__(self, composed: DictConfig) -> float | None:
        for key in _SECTIONS:
            is_section = isinstance(composed[key], DictConfig)
            require(is_section, f"{key} is a section. Set one of its keys: {key}.KEY=...")
        # Other keys index it, and would fail first.
        require(isinstance(composed.data.crop, ListConfig), "data.crop is [height,width].")
        hydra = HydraConfig.get()
        keys = [key for key in map(key_of, hydra.overrides.task) if key != "output_dir"]
        _refuse_unused_in_schedule(composed, keys)
        if hydra.mode == RunMode.MULTIRUN:
            return self._job(composed, list(hydra.overrides.task))
        self._single(plain(composed), keys)
        return None

    def _single(self, config: dict[str, Any], keys: list[str]) -> None:
        stored = _resumed(config, keys) if config["resume"] else None
        from dehazelab.evaluation.evaluator import print_scores
        from dehazelab.training.config import settle
        from dehazelab.training.fit import fit

        config = stored or settle(config)
        run = Run(Path(config["output_dir"]))
        try:
            summary = fit(config, self.command)
        except (KeyboardInterrupt, SystemExit, Paused) as stop:
            if run.config_file.exists():
                reason = stop if isinstance(stop, Paused) else "Interrupted."
                err.print(f"{reason} To continue: {as_typed('train', resume_arguments(run))}")
            if not isinstance(stop, Paused):
                raise
            return
        if summary:
            print_scores([summary])
            out.print(f"Weights: {run.weights_file}")

    def _job(self, composed: DictConfig, overrides: list[str]) -> float:
        """Run one job, and give a searching sweeper its validation PSNR.

        A failure is reported here and not raised, since Hydra would keep it until the sweep's
        end, and Optuna would stop.
        """
        sweep = self.ledger.parent
        require(not composed.resume, "To resume a sweep, run it again with the same output_dir.")
        is_run = Run(sweep).config_file.exists()
        require(not is_run, f"{sweep} is a run. Choose another output_dir.")
        from dehazelab.training.config import settle
        from dehazelab.training.fit import fit

        typed = _parse([x for x in self.arguments if "=" in x and not x.startswith("-")])
        fixed = {x.key_or_group for x in typed if not x.is_sweep_override()}
        varying = [x for x in _parse(overrides) if x.key_or_group not in fixed]
        job = ",".join(sorted(f"{x.key_or_group}={x.value()}" for x in varying))
        job = job or composed.model.name
        folder, summary, succeeded = sweep / folder_name(job), None, True
        try:
            config = settle(plain(composed)) | {"output_dir": str(folder)}
            if not (summary := fit(config, self.command, sweep, job)):
                return math.nan
        except Paused as stop:
            err.print(f"Job {job}: {stop} To continue, run the sweep again with output_dir={sweep}")
        except Exception as error:
            if not isinstance(error, UserError | OSError | OmegaConfBaseException):
                traceback.print_exc()
            fail(f"Job {job} failed: {error}")
            succeeded = False
        finally:
            gc.collect()
        with self.ledger.open("a", encoding="utf-8") as ledger:
            print(json.dumps([str(folder), succeeded]), file=ledger)
        return summary.val.get("psnr", math.nan) if summary else math.nan


def _parse(overrides: list[str]) -> list[Override]:
    return OverridesParser.create().parse_overrides(overrides)


def _refuse_unused_in_schedule(composed: DictConfig, typed: list[str]) -> None:
    """A schedule may hold variables of its own, such as alpha, if something refers to them."""
    keys = [f"schedule.{key}" for key in composed.schedule]
    used = {*(f"schedule.{key}" for key in _SCHEDULE_KEYS), *variables(composed)}
    for key in keys:
        # Stages that are typed may well leave the variables of the file's own stages unused.
        if key not in used and (key in typed or "schedule.stages" not in typed):
            raise UserError(unknown_key(key, [each for each in used if "schedule." in each]))


def _resumed(typed: dict[str, Any], keys: list[str]) -> dict[str, Any]:
    """The stored config of the run that ``typed`` resumes, with the ``keys`` that were typed."""
    run = Run(Path(typed["resume"]).expanduser())
    require(
        run.config_file.is_file(),
        f"{run.folder} is not a run folder. To resume a sweep, run its command again.",
    )
    for key in keys:
        require(
            is_circumstance(key) or key in ("trainer.precision", "model.target"),
            f"A resumed run keeps its settings, so '{key}' cannot be set. "
            f"To train on from a finished run with new ones, use init={run.folder}.",
        )
    stored, changes = run.read_config(), OmegaConf.create(typed)
    require("schedule" in stored, f"{run.folder} is not a training run, so it cannot be resumed.")
    is_custom = stored["model"]["name"] == "custom"
    if is_custom and "model.target" not in keys:
        raise ClassNotNamed(run.folder, str(stored["model"]["target"]))
    require(is_custom or "model.target" not in keys, f"{run.folder} needs no model.target.")
    config = OmegaConf.create(stored)
    for key in keys:
        if key == "trainer":  # the group's choice replaces circumstances alone
            kept = {k: v for k, v in stored[key].items() if not is_circumstance(f"trainer.{k}")}
            changes.trainer.update(
                kept | {k: typed[key][k] for k in kept if f"trainer.{k}" in keys}
            )
        OmegaConf.update(config, key, OmegaConf.select(changes, key), merge=False, force_add=True)
    resumed: Any = OmegaConf.to_container(config, resolve=False)
    return resumed | {"output_dir": str(run.folder), "resume": str(run.folder)}


def _offer_added_models() -> None:
    """An installed package's model needs no YAML of its own to be chosen with ``model=``."""
    for entry in entry_points(group=ENTRY_POINT_GROUP):
        if not (CONF / "model" / f"{entry.name}.yaml").exists():
            ConfigStore.instance().store(entry.name, {"name": entry.name}, group="model")


def _is_grid(typed: list[str]) -> bool:
    """Whether an experiment lists values to sweep. Hydra lets only a flag start a multirun."""
    if not (chosen := [x for x in typed if key_of(x) == "experiment" and "," not in x]):
        return False
    flags = ("--config-dir", "-cd")
    folders = [folder for flag, folder in pairwise(typed) if flag in flags]
    folders += [x.partition("=")[2] for x in typed if x.startswith("--config-dir=")]
    search = json.dumps(
        [f"file://{Path(folder).absolute()}" for folder in folders], ensure_ascii=False
    )
    return bool(
        compose_config(
            [*chosen, f"hydra.searchpath={search}"], with_hydra=True
        ).hydra.sweeper.params
    )


def run_command(typed: list[str]) -> dict[Run, bool]:
    """Train or sweep. Returns a sweep's jobs, each with whether it succeeded."""
    let_idle_threads_sleep()
    _offer_added_models()
    command = as_typed("train", typed)
    with short_errors():
        shows = {"--cfg", "-c", "--help", "-h", "--info", "-i", "-m", "--multirun"} & set(typed)
        arguments, folder = prepare([*typed, "-m"] if not shows and _is_grid(typed) else typed)
    # A resumed run may have these keys where the default config does not. They are checked later.
    arguments = [f"++{x}" if x.startswith(("model.target=", "trainer.")) else x for x in arguments]
    if (optuna := "hydra/sweeper=optuna") in arguments:
        # The plugin minimises unless told otherwise, and a job's value is its PSNR.
        arguments.insert(arguments.index(optuna), "hydra.sweeper.direction=maximize")
    ledger = folder / f".jobs-{secrets.token_hex(4)}"
    run_hydra("config", Task(command, arguments, ledger), arguments)
    if not ledger.exists():
        return {}
    entries = ledger.read_text(encoding="utf-8").splitlines()
    ledger.unlink()
    return {Run(Path(job)): succeeded for job, succeeded in map(json.loads, entries)}
