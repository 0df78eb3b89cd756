"""Image quality metrics, one file each: ``create("psnr")``, or import ``PSNR`` from here.

Each is imported on first use, so that reading ``METRICS`` does not load torch.
"""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from dehazelab.errors import choose

if TYPE_CHECKING:
    from dehazelab.metrics.base import ImageMetric


class Facts(NamedTuple):
    class_name: str
    title: str
    higher_is_better: bool
    decimals: int


# A metric's name is also its module's.
METRICS = {
    "psnr": Facts("PSNR", "PSNR", True, 2),
    "ssim": Facts("SSIM", "SSIM", True, 3),
    "ssim_pooled": Facts("PooledSSIM", "pooled SSIM", True, 3),
    "ciede2000": Facts("CIEDE2000", "CIEDE2000", False, 2),
    "hue_shift": Facts("HueShift", "hue shift", False, 1),
    "clipped": Facts("Clipped", "clipped", False, 2),
    "average_gradient": Facts("AverageGradient", "average gradient", True, 2),
    "entropy": Facts("Entropy", "entropy", True, 3),
    "variance": Facts("Variance", "variance", True, 2),
    "fade": Facts("FADE", "FADE", False, 3),
    "biqme": Facts("BIQME", "BIQME", True, 3),
    "paq2piq": Facts("PaQ2PiQ", "PaQ-2-PiQ", True, 2),
}


def create(name: str, root: Path | None = None) -> ImageMetric:
    """The metric of that name. Model files are looked for under the data root, ``root``."""
    metric = __getattr__(choose(METRICS, name, "metric").class_name)
    return metric(root) if metric.needs_model else metric()


def __getattr__(name: str) -> Any:
    for module, facts in METRICS.items():
        if name == facts.class_name:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
