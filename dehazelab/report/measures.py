"""How each metric is headed, rounded and ordered."""

import math
from collections.abc import Mapping

from dehazelab.metrics import METRICS, Facts

MISSING = "–"


def _facts(metric: str) -> Facts:
    """Beside the metrics, a run records errors: its loss, and that of its transmission."""
    return METRICS.get(metric, Facts("", metric, False, 3))


def title(metric: str) -> str:
    return _facts(metric).title


def decimals(metric: str) -> int:
    return _facts(metric).decimals


def direction(metric: str, recorded: Mapping[str, bool] = {}) -> int:
    """1 where higher is better, −1 where lower is. Runs record it, for a user's own metrics."""
    return 1 if recorded.get(metric, _facts(metric).higher_is_better) else -1


def best_first(direction: int, value: float) -> tuple[bool, float]:
    """A sort key that puts undefined scores last."""
    return (True, 0.0) if math.isnan(value) else (False, -direction * value)


def rounded(metric: str, value: float) -> str:
    return MISSING if math.isnan(value) else f"{value:.{decimals(metric)}f}"
