"""Hydra's command line for ``train`` and ``evaluate``: paths as typed, and short errors."""

import os
import re
import secrets
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any, cast

import hydra
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.errors import HydraException, MissingConfigException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from dehazelab.console import exit_on_user_error
from dehazelab.errors import UserError

# A wheel carries conf/ inside the package; a checkout has it beside the package.
_PACKAGE = Path(__file__).resolve().parent
CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parent / "conf"

_PATH_KEYS = {"output_dir", "resume", "init", "weights", "name"}
_PATH_KEYS |= {"data.root", "data.path", "data.unpaired_path"}

OmegaConf.register_new_resolver("one_minus", lambda share: 1 - share, replace=True)


def key_of(override: str) -> str:
    return override.partition("=")[0].lstrip("+~")


def _quoted(text: str) -> str:
    return QuotedString(text.replace("${", r"\${"), Quote.single).with_quotes()


def quote_paths(argument: str, lists: tuple[str, ...] = ()) -> str:
    """Hydra's grammar refuses ``#``, ``~``, brackets and accents, and reads ``2018`` as a number.

    Commas still separate the values of a sweep, or those of a list for the keys in ``lists``.
    """
    key, _, value = argument.partition("=")
    if key_of(key) not in {*_PATH_KEYS, *lists} or value[:1] in ("", "'", '"') or value == "null":
        return argument
    if value.startswith("${"):
        return argument
    is_sweep = {"-m", "--multirun"} & set(sys.argv) and key != "output_dir"
    if Path(value).expanduser().exists() or not (is_sweep or key in lists):
        return f"{key}={_quoted(value)}"
    items = re.sub(r"^\[(.*)\]$", r"\1", value).split(",")
    joined = ",".join(_quoted(item.strip().strip("'\"")) for item in items)
    return f"{key}=[{joined}]" if key in lists else f"{key}={joined}"


def with_output_dir(arguments: list[str]) -> list[str]:
    """Name the folder on the command line, where DDP's other processes find it too."""
    if {"output_dir", "resume"} & set(map(key_of, arguments)):
        return arguments
    if {"hydra.run.dir", "hydra.sweep.dir"} & set(map(key_of, arguments)):
        return [re.sub(r"^hydra\.(run|sweep)\.dir=", "output_dir=", x) for x in arguments]
    name = f"{datetime.now():%Y-%m-%d_%H-%M-%S}_{secrets.token_hex(2)}"
    # Beside the other overrides, since Hydra's parser wants them in one run.
    at = next((n for n, x in enumerate(arguments) if "=" in x and x[0] != "-"), len(arguments))
    return [*arguments[:at], f"output_dir=outputs/{name}", *arguments[at:]]


def plain(config: DictConfig) -> dict[str, Any]:
    """Plain containers, which W&B can filter on and which load without pickle."""
    return cast(dict[str, Any], OmegaConf.to_container(config, resolve=True, throw_on_missing=True))


def _explain(error: Exception) -> str:
    message = str(error).strip()
    if isinstance(error, MissingConfigException) and error.options:
        group, _, name = str(error.missing_cfg_file).rpartition("/")
        return f"Unknown {group} '{name}'. Choose from: {', '.join(error.options)}."
    if unknown := re.match(r"Could not override '(.+?)'", message):
        return f"Unknown key '{unknown[1]}'. To list the keys, add --help."
    if swept := re.match(r"Ambiguous value for argument '(.+)'", message):
        return f"'{swept[1]}' has several values. Add -m to sweep them, or brackets for a list."
    return " ".join(message.splitlines()[:2])


@contextmanager
def _short_errors() -> Iterator[None]:
    with exit_on_user_error():
        try:
            yield
        except (HydraException, OmegaConfBaseException) as error:
            raise UserError(_explain(error)) from None
        except KeyboardInterrupt:
            raise SystemExit(130) from None


def run_hydra(name: str, task: Callable[[DictConfig], Any], arguments: list[str]) -> None:
    """Run ``task`` on conf/NAME.yaml, under the overrides and flags in ``arguments``."""
    sys.argv[1:] = arguments
    os.environ["HYDRA_FULL_ERROR"] = "1"  # Hydra then raises what it would print at length

    def guarded(config: DictConfig) -> Any:
        with _short_errors():  # before Hydra can add lines of its own
            return task(config)

    with _short_errors():
        hydra.main(str(CONF), name, version_base="1.3")(guarded)()
