"""Configs that an earlier release stored, in today's shape."""

from typing import Any


def upgrade_config(config: dict[str, Any]) -> dict[str, Any]:
    return config
