"""Configs that an earlier release stored, in today's shape."""

from typing import Any


def upgrade_config(config: dict[str, Any]) -> dict[str, Any]:
    """Add the keys that a training run with a summary before version 3 lacks."""
    added = (
        {"callbacks": {}, "compile": False, "save_images": False} if "schedule" in config else {}
    )
    return config | {key: value for key, value in added.items() if key not in config}
