"""The one scoring routine, behind validation, ``evaluate`` and ``score``."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np

from dehazelab import metrics

# Raise the version with any change that moves a score.
PROTOCOL = (
    "v1: whole 8-bit RGB images, mean of per-image values; "
    "SSIM on 11x11 Gaussian windows (sigma 1.5) inside the image"
)
WITH_REFERENCE = ["psnr", "ssim", "ciede2000"]
WITHOUT_REFERENCE = ["average_gradient", "entropy", "variance"]
"""The metrics for files of which the user names none."""


class Scorer:
    """Scores one image at a time with the named metrics, and remembers none of them."""

    def __init__(self, names: Sequence[str], root: Path | None = None) -> None:
        self.metrics = {name: metrics.create(name, root) for name in names}

    def __call__(self, image: np.ndarray, reference: np.ndarray | None) -> dict[str, float]:
        """Score an H×W×3 uint8 image. Without a reference, metrics that need one are left out."""
        return {
            name: metric.score(image, reference)
            for name, metric in self.metrics.items()
            if reference is not None or not metric.needs_reference
        }


def mean_scores(rows: Iterable[Mapping[str, float]]) -> dict[str, float]:
    """Each metric's mean. One image that has NaN, or lacks the metric, makes that mean NaN."""
    totals: dict[str, float] = defaultdict(float)
    counts: Counter[str] = Counter()
    images = 0
    for row in rows:
        images += 1
        counts.update(row.keys())
        for name, value in row.items():
            totals[name] += value
    return {
        name: total / images if counts[name] == images else np.nan for name, total in totals.items()
    }


def format_score(value: float | None) -> str:
    return "" if value is None else "undefined" if np.isnan(value) else f"{value:.4f}"
