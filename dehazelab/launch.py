"""Runs ``train`` and ``evaluate`` under Hydra, with short errors."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

import hydra
from hydra.errors import HydraException, MissingConfigException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException
from yaml import YAMLError

from dehazelab.console import exit_on_user_error
from dehazelab.errors import UserError

# A wheel carries conf/ inside the package; a checkout has it beside the package.
_PACKAGE = Path(__file__).resolve().parent
CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parent / "conf"

OmegaConf.register_new_resolver("one_minus", lambda share: 1 - share, replace=True)


def plain(config: DictConfig) -> dict[str, Any]:
    """Plain containers, which W&B can filter on and which load without pickle."""
    return cast(dict[str, Any], OmegaConf.to_container(config, resolve=True, throw_on_missing=True))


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

    hydra.main(str(CONF), name, version_base="1.3")(guarded)()
