"""How each metric is headed, rounded and ordered."""

import math

from dehazelab.metrics import METRICS, Facts

MISSING = "–"


def _facts(metric: str) -> Facts:
    """Beside the metrics, a run records errors: its loss, and that of its transmission."""
    return METRICS.get(metric, Facts("", metric, False, 3))


def title(metric: str) -> str:
    return _facts(metric).title


def decimals(metric: str) -> int:
    return _facts(metric).decimals


def direction(metric: str) -> int:
    """1 where higher is better, −1 where lower is."""
    return 1 if _facts(metric).higher_is_better else -1


def best_first(metric: str, value: float) -> tuple[bool, float]:
    """A sort key that puts undefined scores last."""
    return (True, 0.0) if math.isnan(value) else (False, -direction(metric) * value)


def rounded(metric: str, value: float) -> str:
    return MISSING if math.isnan(value) else f"{value:.{decimals(metric)}f}"
