"""What ``python -m dehazelab.train`` does with its arguments. Torch loads only once they parse."""

import json
import math
import secrets
from dataclasses import dataclass
from importlib.metadata import entry_points
from pathlib import Path

from hydra.core.config_store import ConfigStore
from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override
from hydra.types import RunMode
from omegaconf import DictConfig, ListConfig

from dehazelab.cli.launch import run_hydra, short_errors
from dehazelab.cli.overrides import key_of, prepare
from dehazelab.errors import require
from dehazelab.io.config import CONF, plain
from dehazelab.io.formats import as_typed
from dehazelab.models import ENTRY_POINT_GROUP
from dehazelab.runs.folder import Run
from dehazelab.training.config import resumed, settle
from dehazelab.training.process import let_idle_threads_sleep


def _parse(overrides: list[str]) -> list[Override]:
    return OverridesParser.create().parse_overrides(overrides)


@dataclass
class Task:
    """Launchers may pickle it and run its jobs in other processes, or on other machines."""

    command: str
    arguments: list[str]
    ledger: Path
    """Where each job of a sweep says how it ended, since Hydra keeps that to itself."""

    def __call__(self, composed: DictConfig) -> float | None:
        # Other keys index it, and would fail first.
        require(isinstance(composed.data.crop, ListConfig), "data.crop is [height,width].")
        hydra = HydraConfig.get()
        if hydra.mode == RunMode.MULTIRUN:
            return self._job(composed, list(hydra.overrides.task))
        config = plain(composed)
        keys = [key for key in map(key_of, hydra.overrides.task) if key != "output_dir"]
        config = resumed(config, keys) if config["resume"] else settle(config)
        from dehazelab.training.single import train

        train(config, self.command)
        return None

    def _job(self, composed: DictConfig, overrides: list[str]) -> float:
        """Run one job, and give a searching sweeper its validation PSNR."""
        sweep = self.ledger.parent
        require(not composed.resume, "To resume a sweep, run it again with the same output_dir.")
        require(
            not Run(sweep).config_file.exists(), f"{sweep} is a run. Choose another output_dir."
        )
        from dehazelab.training.sweep import run_job

        typed = _parse([x for x in self.arguments if "=" in x and not x.startswith("-")])
        fixed = {x.key_or_group for x in typed if not x.is_sweep_override()}
        varying = [x for x in _parse(overrides) if x.key_or_group not in fixed]
        label = ",".join(sorted(f"{x.key_or_group}={x.value()}" for x in varying))
        folder, summary = run_job(composed, sweep, label or composed.model.name, self.command)
        with self.ledger.open("a", encoding="utf-8") as ledger:
            print(json.dumps([str(folder), summary is not None]), file=ledger)
        return summary.val.get("psnr", math.nan) if summary else math.nan


def offer_added_models() -> None:
    """An installed package's model needs no YAML of its own to be chosen with ``model=``."""
    for entry in entry_points(group=ENTRY_POINT_GROUP):
        if not (CONF / "model" / f"{entry.name}.yaml").exists():
            ConfigStore.instance().store(entry.name, {"name": entry.name}, group="model")


def run_command(typed: list[str]) -> dict[Run, bool]:
    """Train or sweep. Returns a sweep's jobs, each with whether it succeeded."""
    let_idle_threads_sleep()
    offer_added_models()
    with short_errors():
        arguments, folder = prepare(typed)
        if (optuna := "hydra/sweeper=optuna") in arguments:
            # The plugin minimises unless told otherwise, and a job's value is its PSNR.
            arguments.insert(arguments.index(optuna), "hydra.sweeper.direction=maximize")
        ledger = folder / f".jobs-{secrets.token_hex(4)}"
        run_hydra("config", Task(as_typed("train", typed), arguments, ledger), arguments)
    if not ledger.exists():
        return {}
    entries = ledger.read_text(encoding="utf-8").splitlines()
    ledger.unlink()
    return {Run(Path(job)): succeeded for job, succeeded in map(json.loads, entries)}
