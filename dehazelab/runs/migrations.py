"""Configs that an earlier release stored, in today's shape."""

from typing import Any


def upgrade_config(config: dict[str, Any]) -> dict[str, Any]:
    """Add the keys that a training run with a summary before version 3 lacks."""
    if "schedule" not in config:
        return config
    added = {"callbacks": {}, "compile": False, "save_images": False}
    return config | {key: value for key, value in added.items() if key not in config}
