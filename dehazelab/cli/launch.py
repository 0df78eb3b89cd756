"""Runs ``train`` and ``evaluate`` under Hydra, with short errors."""

import os
import re
import shlex
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, cast

import hydra
from hydra.errors import HydraException, MissingConfigException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException
from yaml import YAMLError

from dehazelab.errors import ClassNotNamed, UserError, unknown_choice
from dehazelab.io.config import CONF, compose_config, dotted_keys, unknown_key
from dehazelab.io.console import exit_on_user_error
from dehazelab.io.formats import as_typed
from dehazelab.io.process import collect_garbage_rarely


def _explain(error: Exception, name: str) -> str:
    message = str(error).strip()
    if isinstance(error, MissingConfigException) and error.options:
        group, _, option = str(error.missing_cfg_file).rpartition("/")
        return unknown_choice(error.options, option, group)
    if plugin := re.search(r"Could not load 'hydra/\w+/(joblib|optuna|submitit)", message):
        extra = plugin[1].replace("submitit", "slurm")
        return f"This needs a plugin of Hydra's. Install it with: pip install 'dehazelab[{extra}]'"
    if unknown := re.match(r"Could not override '(.+?)'", message):
        if unknown[1].startswith("model."):
            return f"The model has no key '{unknown[1]}'. To pass an argument: +{unknown[1]}=VALUE"
        known = dotted_keys(_defaults(name))
        return f"{unknown_key(unknown[1], list(known))} To add a new one, write +{unknown[1]}=."
    if swept := re.match(r"Ambiguous value for argument '(.+)'", message):
        return f"'{swept[1]}' has several values. Add -m to sweep them, or brackets for a list."
    lines = [line.strip() for line in message.splitlines()]
    return " ".join(lines if isinstance(error, YAMLError) else lines[:2])


def _defaults(name: str) -> dict[str, Any]:
    return cast(dict[str, Any], OmegaConf.to_container(compose_config(name=name)))


def variables(config: DictConfig) -> set[str]:
    """The keys that ``${...}`` refers to, and the sections that hold them."""
    paths = re.findall(r"\$\{([\w.]+)", str(OmegaConf.to_container(config)))
    return {path.rsplit(".", depth)[0] for path in paths for depth in range(path.count(".") + 1)}


def _refuse_unused(config: DictConfig, name: str) -> None:
    """Refuse a key that conf/NAME.yaml lacks, unless it is used as a variable.

    Sections are checked by what reads them, but for an evaluation's ``data``.
    """
    declared = OmegaConf.to_container(OmegaConf.load(CONF / f"{name}.yaml"))
    groups = [folder.relative_to(CONF).as_posix().replace("/", ".") for folder in CONF.rglob("*/")]
    allowed = {*dotted_keys(cast(dict[str, Any], declared)), *groups, *variables(config)}
    keys = [*config, *(f"data.{key}" for key in (config.data if name == "evaluate" else ()))]
    for key in (str(key) for key in keys if key not in allowed):
        raise UserError(unknown_key(key, list(dotted_keys(_defaults(name)))))


@contextmanager
def short_errors(name: str = "config", command: str = "") -> Iterator[None]:
    """End with a line or two on a mistake in conf/NAME.yaml's overrides, or on any other."""
    with exit_on_user_error():
        try:
            yield
        except (HydraException, YAMLError, OmegaConfBaseException) as error:
            raise UserError(_explain(error, name)) from None
        except ClassNotNamed as error:
            named = shlex.quote(f"model.target={error.target}")
            raise UserError(f"{error.cause}\nIf you trust it, run: {command} {named}") from None
        except KeyboardInterrupt:
            raise SystemExit(130) from None


def run_hydra(name: str, task: Callable[[DictConfig], Any], arguments: list[str]) -> None:
    """Run ``task`` on conf/NAME.yaml, under the overrides and flags in ``arguments``."""
    command = as_typed("train" if name == "config" else name, sys.argv[1:])
    sys.argv[1:] = arguments
    collect_garbage_rarely()
    os.environ["HYDRA_FULL_ERROR"] = "1"  # Hydra then raises what it would print at length

    def guarded(config: DictConfig) -> Any:
        with short_errors(name, command):  # before Hydra can add lines of its own
            _refuse_unused(config, name)
            return task(config)

    with short_errors(name, command):
        hydra.main(str(CONF), name, execution_whitelist="hydra_plugins.*")(guarded)()
