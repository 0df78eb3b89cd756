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

_CIRCUMSTANCE = re.compile(
    r"(output_dir|resume|save_images|compile|logger|data\.(root|workers)|trainer)(\..*)?"
)
_SHAPES_TRAINING = re.compile(
    r"trainer\.(precision|accumulate_grad_batches|gradient_clip_\w+|limit_(train|val)_batches"
    r"|overfit_batches|val_check_interval|min_steps|sync_batchnorm|fast_dev_run)"
)
_FINGERPRINTS = (NETWORK, "data.fingerprint")

type Record = tuple[Mapping[str, Any], Summary]
"""A run's config and its summary."""


def is_circumstance(key: str) -> bool:
    """Whether a key says where and how a run happens, and not what it computes."""
    return bool(_CIRCUMSTANCE.fullmatch(key) and not _SHAPES_TRAINING.fullmatch(key))


def is_part_of_experiment(key: str) -> bool:
    """The seed tells repeats apart, and ``name`` counts as the summary's label."""
    return key not in ("seed", "name") and not is_circumstance(key)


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
        if value is not None and is_part_of_experiment(key)
    }


def differences(stored: Record, current: Record) -> list[str]:
    """The keys in which a stored run differs from the one that is asked for now, seed included."""
    old, new = (
        experiment_settings(config, summary) | {"seed": str(summary.seed)}
        for config, summary in (stored, current)
    )
    if NETWORK not in old:
        # Summaries before version 3 record no label, and less or nothing of each fingerprint.
        for key in (LABEL, *_FINGERPRINTS):
            if new.get(key, "").startswith(old.get(key, "")):
                old[key] = new.get(key, "")
                new.setdefault(key, "")
    keys = sorted(old | new, key=_FINGERPRINTS.__contains__)
    return [key for key in keys if old.get(key) != new.get(key)]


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
