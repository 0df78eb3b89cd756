"""The one scoring routine, behind validation, ``evaluate`` and ``score``."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from torchmetrics import Metric

from dehazelab import metrics
from dehazelab.errors import flag, require
from dehazelab.io.config import build
from dehazelab.metrics.base import ImageMetric
from dehazelab.metrics.external import TorchMetric

# Raise the version with any change that moves a score.
PROTOCOL = (
    "v1: whole 8-bit RGB images, mean of per-image values; "
    "SSIM on 11x11 Gaussian windows (sigma 1.5) inside the image"
)
WITH_REFERENCE = ["psnr", "ssim", "ciede2000"]
WITHOUT_REFERENCE = ["average_gradient", "entropy", "variance"]
"""The metrics for files of which the user names none."""
_OTHER_COLUMNS = ("set", "image", "scene", "width", "height", "transmission_mae")


class Scorer:
    """Scores one image at a time, and remembers none of them.

    Args:
        chosen: A metric, or a list of them. Each is a name that ``metrics.create`` takes, or a
            mapping with a torchmetrics class as ``_target_``, its arguments and, optionally, a
            ``name`` for its column and ``higher_is_better``.
        root: The data root, under which model files are looked for.
    """

    def __init__(self, chosen: Any, root: Path | None = None) -> None:
        self.metrics: dict[str, ImageMetric] = {}
        for entry in [chosen] if isinstance(chosen, str | Mapping) else chosen or []:
            if isinstance(entry, Mapping):
                name, metric = _from_target(dict(entry))
                require(
                    name not in (*self.metrics, *metrics.METRICS, *_OTHER_COLUMNS)
                    and "/" not in name,
                    f"metrics: the name '{name}' is taken. Give the class another with name:NAME.",
                )
                self.metrics[name] = metric
            elif str(entry) not in self.metrics:
                self.metrics[str(entry)] = metrics.create(str(entry), root)

    @property
    def higher_is_better(self) -> dict[str, bool]:
        return {name: bool(metric.higher_is_better) for name, metric in self.metrics.items()}

    def __call__(self, image: np.ndarray, reference: np.ndarray | None) -> dict[str, float]:
        """Score an H×W×3 uint8 image. Without a reference, metrics that need one are left out."""
        return {
            name: metric.score(image, reference)
            for name, metric in self.metrics.items()
            if reference is not None or not metric.needs_reference
        }


def _from_target(section: dict[str, Any]) -> tuple[str, ImageMetric]:
    name, direction = section.pop("name", None), section.pop("higher_is_better", None)
    require("_target_" in section, "metrics: give a name, or a class as {_target_:MODULE.CLASS}.")
    target, metric = section["_target_"], build(section, "metrics")
    require(isinstance(metric, Metric), f"metrics: {target} is not a torchmetrics Metric.")
    name = str(name or type(metric).__name__)
    if direction is not None:
        flag(direction, "higher_is_better")
    if direction is not None or not isinstance(metric, ImageMetric):
        metric = TorchMetric(metric, direction)
    require(
        metric.higher_is_better is not None,
        f"metrics: {target} does not say which way is better. Add higher_is_better:true or false.",
    )
    return name, metric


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
