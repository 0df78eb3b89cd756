"""What ``python -m dehazelab.train`` does with its arguments. Torch loads only once they parse."""

import json
import math
import secrets
from dataclasses import dataclass, field
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

from hydra.core.config_store import ConfigStore
from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override
from hydra.types import RunMode
from omegaconf import DictConfig

from dehazelab.errors import UserError
from dehazelab.launch import CONF, key_of, plain, quote_paths, run_hydra, with_output_dir
from dehazelab.models import ENTRY_POINT_GROUP
from dehazelab.runs import Run
from dehazelab.training.config import resumed, settle


def _parse(overrides: list[str]) -> list[Override]:
    return OverridesParser.create().parse_overrides(overrides)


@dataclass
class Command:
    """Launchers may pickle it and run its jobs in other processes, or on other machines."""

    arguments: list[str]
    token: str = field(default_factory=lambda: secrets.token_hex(4))

    @property
    def typed(self) -> list[Override]:
        return _parse([x for x in self.arguments if "=" in x and not x.startswith("-")])

    def ledger(self, sweep: str) -> Path:
        """Where each job of this sweep says how it ended, since Hydra keeps that to itself."""
        return Path(sweep, f".jobs-{self.token}")

    def __call__(self, composed: DictConfig) -> float | None:
        config, hydra = plain(composed), HydraConfig.get()
        if hydra.mode == RunMode.MULTIRUN:
            if config["resume"]:
                raise UserError("To resume a sweep, run it again with the same output_dir.")
            return self._job(settle(config), list(hydra.overrides.task))
        keys = [key_of(override) for override in hydra.overrides.task]
        config = resumed(config, keys) if config["resume"] else settle(config)
        from dehazelab.training.single import train

        train(config)
        return None

    def _job(self, config: dict[str, Any], overrides: list[str]) -> float:
        """Run one job, and give a searching sweeper its validation PSNR."""
        from dehazelab.training.sweep import run_job

        fixed = {x.key_or_group for x in self.typed if not x.is_sweep_override()}
        varying = [x for x in _parse(overrides) if x.key_or_group not in fixed]
        label = ",".join(sorted(f"{x.key_or_group}={x.value()}" for x in varying))
        folder, summary = run_job(config, label or config["model"]["name"])
        with self.ledger(config["output_dir"]).open("a", encoding="utf-8") as ledger:
            print(json.dumps([str(folder), summary is not None]), file=ledger)
        return summary.val.get("psnr", math.nan) if summary else math.nan

    def jobs(self) -> dict[Run, bool]:
        """Each job that ran, and whether it succeeded. A single run has none."""
        folders = [str(x.value()) for x in self.typed if x.key_or_group == "output_dir"]
        if not folders or not (ledger := self.ledger(folders[-1])).exists():
            return {}
        entries = map(json.loads, ledger.read_text(encoding="utf-8").splitlines())
        jobs = {Run(Path(folder)): succeeded for folder, succeeded in entries}
        ledger.unlink()
        return jobs


def _offer_added_models() -> None:
    """An installed package's model needs no YAML of its own to be chosen with ``model=``."""
    for entry in entry_points(group=ENTRY_POINT_GROUP):
        if not (CONF / "model" / f"{entry.name}.yaml").exists():
            ConfigStore.instance().store(entry.name, {"name": entry.name}, group="model")


def run_command(arguments: list[str]) -> dict[Run, bool]:
    """Train or sweep. Returns a sweep's jobs, each with whether it succeeded."""
    arguments = [quote_paths(argument) for argument in with_output_dir(arguments)]
    if "hydra/sweeper=optuna" in arguments:
        # The plugin minimises unless told otherwise, and a job's value is its PSNR.
        arguments.insert(
            arguments.index("hydra/sweeper=optuna"), "hydra.sweeper.direction=maximize"
        )
    _offer_added_models()
    command = Command(arguments)
    run_hydra("config", command, arguments)
    return command.jobs()
