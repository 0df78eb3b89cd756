"""The command that reproduces a row: today's defaults, and each setting that its runs changed.

What was typed will not do. It may be a whole sweep, and the defaults may have changed since.
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any

from hydra.core.override_parser.types import Quote, QuotedString
from hydra.errors import HydraException
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from dehazelab.io.config import CONF, compose_config
from dehazelab.io.formats import as_typed
from dehazelab.report.results import Result
from dehazelab.runs.identity import is_part_of_experiment

_NAMED_GROUPS = ("model", "data", "schedule", "data/haze")
"""Their files set ``name``, so a stored config says which was chosen."""
_BARE_WORD = re.compile(r"(?!(null|true|false|inf|nan)$)[a-z_][\w.-]*", re.IGNORECASE | re.ASCII)
_ABSENT = object()


def reproducing_command(repeats: Sequence[Result]) -> str:
    """For runs of one experiment. Several seeds make it a sweep."""
    first = repeats[0]
    config, summary = first.config, first.summary
    name = [f"name={_value(summary.label)}"] if summary.label else []
    if summary.kind != "train":
        changes = _changes(_defaults("evaluate", ()), config, config)
        typed = [re.sub(r"^data\.sets=", "data=", change) for change in changes]
        return as_typed("evaluate", [*typed, *name])
    groups = _groups(first)
    changes = _changes(_defaults("config", groups), config, config)
    seeds = list(dict.fromkeys(_value(each.config.get("seed", 0)) for each in repeats))
    sweep = ["-m"] if len(seeds) > 1 else []
    return as_typed("train", [*sweep, *groups, *changes, *name, f"seed={','.join(seeds)}"])


def _groups(result: Result) -> tuple[str, ...]:
    """Choices of conf/'s groups. They only shorten the command, as the changes mend any error."""
    chosen: tuple[str, ...] = ()
    for group in _NAMED_GROUPS:
        key = f"{group.replace('/', '.')}.name"
        name = _at(result.config, key)
        implied = group not in ("model", "data") and _at(_defaults("config", chosen), key) == name
        if not implied and f"{group}={name}" in _choices():
            chosen += (f"{group}={name}",)
    for word in (result.summary.command or "").split():
        group = word.partition("=")[0]
        is_setting = is_part_of_experiment(group)
        if word in _choices() and group not in _NAMED_GROUPS and is_setting:
            chosen += (word,) if _composes((*chosen, word)) else ()
    return chosen


@cache
def _choices() -> set[str]:
    """An experiment's file may hold a whole grid, so it is no choice for one row."""
    files = (file.relative_to(CONF) for file in CONF.glob("*/**/*.yaml"))
    settings = (file for file in files if file.parts[0] not in ("experiment", "hydra"))
    return {f"{file.parent.as_posix()}={file.stem}" for file in settings}


def _composes(groups: tuple[str, ...]) -> bool:
    try:
        return bool(_defaults("config", groups))
    except HydraException:
        return False


@cache
def _defaults(name: str, groups: tuple[str, ...]) -> Any:
    """With their interpolations unresolved."""
    return OmegaConf.to_container(compose_config(groups, name))


def _changes(
    defaults: Mapping, stored: Mapping, config: Mapping, prefix: str = ""
) -> Iterator[str]:
    """The overrides that turn a section of the defaults into that of the stored ``config``."""
    for name, value in stored.items():
        key, default = f"{prefix}{name}", defaults.get(name, _ABSENT)
        if isinstance(default, dict) and isinstance(value, dict):
            yield from _changes(default, value, config, f"{key}.")
        elif is_part_of_experiment(key) and _resolved(default, config) != value:
            yield f"{'' if name in defaults else '+'}{key}={_value(value)}"
    # A key that a run lacks is newer than the run, if it is at the top or empty by default.
    for name, default in defaults.items() if prefix else ():
        key = f"{prefix}{name}"
        if name not in stored and default not in (None, {}, []) and is_part_of_experiment(key):
            yield f"~{key}"


def _resolved(default: Any, config: Mapping) -> Any:
    """What a default comes to once every setting that it refers to is as in ``config``."""
    if "${" not in str(default):
        return default
    text = json.dumps(default)
    keys = re.findall(r"\$\{([\w.]+)[\[}]", text)
    referred = json.dumps({key: _at(config, key) for key in keys})
    # Resolving a run's own text could read the environment.
    return _ABSENT if "${" in referred else _interpolate(text, referred)


@cache
def _interpolate(default: str, referred: str) -> Any:
    small = OmegaConf.create({"default": json.loads(default)})
    try:
        for key, value in json.loads(referred).items():
            OmegaConf.update(small, key, value)
        return OmegaConf.to_container(small, resolve=True)["default"]  # type: ignore[call-overload, index]
    except OmegaConfBaseException:
        return _ABSENT


def _at(config: Any, key: str) -> Any:
    for part in key.split("."):
        config = config.get(part) if isinstance(config, dict) else None
    return config


def _value(value: Any) -> str:
    """In Hydra's grammar."""
    match value:
        case dict():
            return f"{{{','.join(f'{key}:{_value(each)}' for key, each in value.items())}}}"
        case list():
            return f"[{','.join(map(_value, value))}]"
        case bool() | None:
            return json.dumps(value)
        case int() | float():
            return repr(value)
    text = str(value)
    if _BARE_WORD.fullmatch(text):
        return text
    return QuotedString(text.replace("${", r"\${"), Quote.double).with_quotes()
