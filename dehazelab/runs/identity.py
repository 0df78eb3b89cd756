"""The one definition of "the same experiment", for sweeps and leaderboards alike."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from dehazelab.runs.folder import Summary

Settings = dict[str, str]
"""Dotted key to value, as one would type it on the command line."""

KIND, MODEL, DATA = "kind", "model.name", "data.name"
LABEL, NETWORK = "label", "model.fingerprint"

_NO_PART_OF_THE_EXPERIMENT = re.compile(
    r"(seed|output_dir|name|resume|save_images|logger|data\.(root|workers)"
    r"|trainer\.(accelerator|devices|strategy))(\..*)?"
)


def experiment_settings(config: Mapping[str, Any], summary: Summary) -> Settings:
    """Two runs with equal settings are repeats of one experiment, whatever their seeds."""
    if summary.kind != "train":
        # An evaluation's ``data`` is its test set, and that decides its leaderboard, not its row.
        rest = {key: value for key, value in config.items() if key not in ("weights", "data")}
        config = rest | {"model": (config.get("model") or {}) | {"weights": config.get("weights")}}
        data = "+".join(summary.trained_on) or None
    else:
        data = summary.data
    flat = dict(_flatten(config)) | {KIND: summary.kind, MODEL: summary.model, DATA: data}
    flat |= {LABEL: summary.label, NETWORK: summary.network_fingerprint}
    if summary.kind == "train":
        flat["data.fingerprint"] = summary.data_fingerprint
    return {
        key: _typed(value)
        for key, value in flat.items()
        if value is not None and not _NO_PART_OF_THE_EXPERIMENT.fullmatch(key)
    }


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
