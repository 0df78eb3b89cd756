"""Single-image dehazing: ``dehaze(image)`` for the shipped model, ``load(name)`` for any other.

To train, use ``DehazeModule`` and ``DehazeDataModule`` with a Lightning ``Trainer``.
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

__all__ = ["DehazeDataModule", "DehazeModule", "create_model", "dehaze", "load"]
__version__ = "0.2.0"

# Each library reads its switch on import. Set in the environment, they also reach child processes.
for _switch, _value in {
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_HUB_DISABLE_UPDATE_CHECK": "1",
    "NO_ALBUMENTATIONS_UPDATE": "1",
    "OPENVINO_TELEMETRY_OPTOUT": "1",
    "ORT_DISABLE_TELEMETRY": "1",
    "WANDB_ERROR_REPORTING": "false",
}.items():
    os.environ.setdefault(_switch, _value)

if TYPE_CHECKING:
    from dehazelab.datamodules.datamodule import DehazeDataModule
    from dehazelab.inference.loading import dehaze, load
    from dehazelab.models.registry import create_model
    from dehazelab.training.module import DehazeModule

_HOMES = {
    "DehazeDataModule": "datamodules.datamodule",
    "DehazeModule": "training.module",
    "create_model": "models.registry",
    "dehaze": "inference.loading",
    "load": "inference.loading",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that dehazing imports no Lightning and ``--help`` answers at once."""
    if name not in __all__:
        raise AttributeError(f"module 'dehazelab' has no attribute {name!r}")
    return getattr(import_module(f"dehazelab.{_HOMES[name]}"), name)
