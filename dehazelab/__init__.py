"""Single-image dehazing: ``dehaze(image)`` for the shipped model, ``load(name)`` for any other."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

__all__ = ["dehaze", "load"]
__version__ = "0.1.0"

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
    from dehazelab.inference.loading import dehaze, load


def __getattr__(name: str) -> Any:
    """Import on first use, so that ``--help`` and a mistyped option answer at once."""
    if name not in __all__:
        raise AttributeError(f"module 'dehazelab' has no attribute {name!r}")
    return getattr(import_module("dehazelab.inference.loading"), name)
