"""Image quality metrics, one file each: ``create("psnr")``, or import ``PSNR`` from here.

Each is imported on first use, so that reading ``HIGHER_IS_BETTER`` does not load torch.
"""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dehazelab.errors import choose

if TYPE_CHECKING:
    from dehazelab.metrics.base import ImageMetric

HIGHER_IS_BETTER = {
    "psnr": True,
    "ssim": True,
    "ssim_pooled": True,
    "ciede2000": False,
    "hue_shift": False,
    "clipped": False,
    "average_gradient": True,
    "entropy": True,
    "variance": True,
    "fade": False,
    "biqme": True,
    "paq2piq": True,
    "transmission_mae": False,  # scores a transmission map, not an image, so it has no class here
}

# A metric's name is also its module's.
CLASSES = {
    "psnr": "PSNR",
    "ssim": "SSIM",
    "ssim_pooled": "PooledSSIM",
    "ciede2000": "CIEDE2000",
    "hue_shift": "HueShift",
    "clipped": "Clipped",
    "average_gradient": "AverageGradient",
    "entropy": "Entropy",
    "variance": "Variance",
    "fade": "FADE",
    "biqme": "BIQME",
    "paq2piq": "PaQ2PiQ",
}


def create(name: str, root: Path | None = None) -> "ImageMetric":
    """The metric of that name. Model files are looked for under the data root, ``root``."""
    metric = __getattr__(choose(CLASSES, name, "metric"))
    return metric(root) if metric.needs_model else metric()


def __getattr__(name: str) -> Any:
    for module, class_name in CLASSES.items():
        if name == class_name:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
