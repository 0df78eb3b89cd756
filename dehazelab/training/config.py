"""From the config that Hydra composed to the one that a run is trained with, and stores."""

from pathlib import Path
from typing import Any

from omegaconf import OmegaConf

from dehazelab.errors import UserError, require
from dehazelab.inference.sources import SHIPPED
from dehazelab.io.console import warn
from dehazelab.io.locations import data_root
from dehazelab.runs.folder import Run

CIRCUMSTANCES = ("output_dir", "resume", "trainer", "logger", "data.root", "data.workers")
"""Where and how a run happens. A resume may change these, and nothing else."""


def _is_circumstance(key: str) -> bool:
    return any(key == name or key.startswith(f"{name}.") for name in CIRCUMSTANCES)


def without_circumstances(config: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    return {
        key: without_circumstances(value, f"{prefix}{key}.") if isinstance(value, dict) else value
        for key, value in config.items()
        if not _is_circumstance(prefix + key)
    }


def settle(config: dict[str, Any]) -> dict[str, Any]:
    """Fix all that depends on the folder and the shell in which the command was typed."""
    data = dict(config["data"])
    root = data_root(data["root"] and str(data["root"]))
    data["root"] = root and str(root)
    for key in ("path", "unpaired_path"):
        data[key] = data[key] and _absolute(data[key])
    require(isinstance(data["weights"], dict), "Give each dataset its weight: data.weights.nyu=1")
    drawn = {name for name, weight in data["weights"].items() if weight}
    if root is None and data["name"] == "mix" and drawn <= {"nyu", "ntire18"}:
        warn("There is no data root (DEHAZELAB_DATA), so this trains on the built-in sample.")
        data |= {"name": "sample", "weights": {"sample": 1}, "tests": []}
    init = config["init"]
    return config | {"data": data, "init": init if init in (None, *SHIPPED) else _absolute(init)}


def _absolute(path: object) -> str:
    return str(Path(str(path)).expanduser().absolute())


def resumed(typed: dict[str, Any], keys: list[str]) -> dict[str, Any]:
    """The stored config of the run that ``typed`` resumes, with the ``keys`` that were typed."""
    run = Run(Path(typed["resume"]).expanduser())
    if not run.config_file.is_file():
        raise UserError(
            f"{run.folder} is not a run folder. To resume a sweep, run its command again."
        )
    if fixed := [key for key in keys if not _is_circumstance(key)]:
        raise UserError(
            f"A resumed run keeps its settings, so '{fixed[0]}' cannot be set. "
            f"To train on from a finished run with new ones, use init={run.folder}."
        )
    stored, changes = run.read_config(), OmegaConf.create(typed)
    if "schedule" not in stored:
        raise UserError(f"{run.folder} is not a training run, so it cannot be resumed.")
    for key in keys:
        section, _, name = key.partition(".")
        if name:
            stored[section][name] = OmegaConf.select(changes, key)
        else:
            stored[section] = typed[section]
    return stored | {"output_dir": str(run.folder), "resume": str(run.folder)}
