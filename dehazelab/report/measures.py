"""How each metric is headed, rounded and ordered."""

import math

from dehazelab.metrics import HIGHER_IS_BETTER

MISSING = "–"

_TITLES = {"psnr": "PSNR", "ssim": "SSIM", "ciede2000": "CIEDE2000", "fade": "FADE"}
_TWO_DECIMALS = ("psnr", "ciede2000", "average_gradient", "variance", "paq2piq")


def title(metric: str) -> str:
    return _TITLES.get(metric, metric)


def decimals(metric: str) -> int:
    return 2 if metric in _TWO_DECIMALS else 3


def direction(metric: str) -> int:
    """1 where higher is better, −1 where lower is."""
    return 1 if HIGHER_IS_BETTER.get(metric, True) else -1


def best_first(metric: str, value: float) -> tuple[bool, float]:
    """A sort key that puts undefined scores last."""
    return (True, 0.0) if math.isnan(value) else (False, -direction(metric) * value)


def rounded(metric: str, value: float) -> str:
    return MISSING if math.isnan(value) else f"{value:.{decimals(metric)}f}"
