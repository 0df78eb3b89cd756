"""Runs ``train`` and ``evaluate`` under Hydra, with short errors."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import hydra
from hydra.errors import HydraException, MissingConfigException
from omegaconf import DictConfig
from omegaconf.errors import OmegaConfBaseException
from yaml import YAMLError

from dehazelab.errors import UserError
from dehazelab.io.config import CONF
from dehazelab.io.console import exit_on_user_error


def _explain(error: Exception) -> str:
    message = str(error).strip()
    if isinstance(error, MissingConfigException) and error.options:
        group, _, name = str(error.missing_cfg_file).rpartition("/")
        return f"Unknown {group} '{name}'. Choose from: {', '.join(error.options)}."
    if plugin := re.search(r"Could not load 'hydra/\w+/(joblib|optuna|submitit)", message):
        extra = plugin[1].replace("submitit", "slurm")
        return f"This needs a plugin of Hydra's. Install it with: pip install 'dehazelab[{extra}]'"
    if unknown := re.match(r"Could not override '(.+?)'", message):
        return f"Unknown key '{unknown[1]}'. --help lists the keys, and +KEY= adds one."
    if swept := re.match(r"Ambiguous value for argument '(.+)'", message):
        return f"'{swept[1]}' has several values. Add -m to sweep them, or brackets for a list."
    lines = [line.strip() for line in message.splitlines()]
    return " ".join(lines if isinstance(error, YAMLError) else lines[:2])


@contextmanager
def short_errors() -> Iterator[None]:
    """End with a line or two on a mistake in the config, as on any other that a user makes."""
    with exit_on_user_error():
        try:
            yield
        except (HydraException, YAMLError, OmegaConfBaseException) as error:
            raise UserError(_explain(error)) from None
        except KeyboardInterrupt:
            raise SystemExit(130) from None


def run_hydra(name: str, task: Callable[[DictConfig], Any], arguments: list[str]) -> None:
    """Run ``task`` on conf/NAME.yaml, under the overrides and flags in ``arguments``."""
    sys.argv[1:] = arguments
    os.environ["HYDRA_FULL_ERROR"] = "1"  # Hydra then raises what it would print at length

    def guarded(config: DictConfig) -> Any:
        with short_errors():  # before Hydra can add lines of its own
            return task(config)

    hydra.main(str(CONF), name)(guarded)()
