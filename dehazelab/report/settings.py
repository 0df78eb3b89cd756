"""Which settings make up an experiment, and which of them tell experiments apart."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from dehazelab.runs import Summary

Settings = dict[str, str]
"""Dotted key to value, as one would type it on the command line."""

KIND, MODEL, DATA = "kind", "model.name", "data.name"

_NO_PART_OF_THE_EXPERIMENT = re.compile(
    r"(seed|output_dir|name|resume|save_images|logger|data\.(root|workers)"
    r"|trainer\.(accelerator|devices|strategy))(\..*)?"
)
# List items and the fingerprint mostly echo a setting that the user changed.
_ECHO = re.compile(r"\.\d+\.|^data\.fingerprint$")


def experiment_settings(config: Mapping[str, Any], summary: Summary) -> Settings:
    """Two runs with equal settings are repeats of one experiment, whatever their seeds."""
    if summary.kind == "evaluate":
        # An evaluation's ``data`` is its test set, and that decides its leaderboard, not its row.
        rest = {key: value for key, value in config.items() if key not in ("weights", "data")}
        config = {**rest, "model": {"weights": config.get("weights")}}
        data = "+".join(summary.trained_on) or None
    else:
        data = summary.data
    flat = dict(_flatten(config)) | {KIND: summary.kind, MODEL: summary.model, DATA: data}
    if summary.kind == "train":
        flat["data.fingerprint"] = summary.data_fingerprint
    return {
        key: _typed(value)
        for key, value in flat.items()
        if value is not None and not _NO_PART_OF_THE_EXPERIMENT.fullmatch(key)
    }


def differing(experiments: Sequence[Settings]) -> list[str]:
    """The keys, other than the model's name, that differ in their own right.

    A key that differs only because its group's ``name`` does is left out.
    """
    keys = dict.fromkeys(key for settings in experiments for key in settings)
    shown = [DATA] if len({each[DATA] for each in experiments if DATA in each}) > 1 else []
    for key in sorted(keys, key=lambda key: (bool(_ECHO.search(key)), not key.endswith(".name"))):
        if key in (KIND, MODEL, DATA):
            continue
        parts = key.split(".")
        names = (".".join([*parts[:depth], "name"]) for depth in range(1, len(parts)))
        causes = [KIND, *(name for name in names if name != key)]
        if _ECHO.search(key):
            causes += [other for other in shown if other.startswith(f"{parts[0]}.")]
        if not _follows_from(key, causes, experiments):
            shown.append(key)
    return shown


def heading(key: str) -> str:
    """A group's name is chosen by ``data=nyu``, so it is headed ``data``."""
    return key.removesuffix(".name")


def _follows_from(key: str, causes: Sequence[str], experiments: Sequence[Settings]) -> bool:
    outcomes = {(tuple(map(each.get, causes)), each.get(key)) for each in experiments}
    return len(outcomes) == len(dict(outcomes))


def _flatten(value: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[str, Any]]:
    if isinstance(value, list) and all(isinstance(item, Mapping) for item in value):
        value = dict(enumerate(value))
    if isinstance(value, Mapping):
        for key, child in value.items():
            yield from _flatten(child, (*path, str(key)))
    else:
        yield ".".join(path), value


def _typed(value: Any) -> str:
    if isinstance(value, list):
        return f"[{','.join(map(_typed, value))}]"
    if isinstance(value, str):
        return value
    return json.dumps(value, default=str).removesuffix(".0")
