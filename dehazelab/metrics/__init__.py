"""Image quality metrics: ``create("psnr")``, or import ``PSNR`` from here.

Each is imported on first use, so that reading ``METRICS`` does not load torch.
"""

from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from dehazelab.metrics.base import ImageMetric


class Facts(NamedTuple):
    location: str
    """``MODULE:CLASS``, below this package."""
    title: str
    higher_is_better: bool
    decimals: int

    @property
    def class_name(self) -> str:
        return self.location.partition(":")[2]


METRICS = {
    "psnr": Facts("fidelity:PSNR", "PSNR", True, 2),
    "ssim": Facts("fidelity:SSIM", "SSIM", True, 3),
    "psnr_y": Facts("fidelity:LumaPSNR", "PSNR-Y", True, 2),
    "ssim_y": Facts("fidelity:LumaSSIM", "SSIM-Y", True, 3),
    "ssim_pooled": Facts("fidelity:PooledSSIM", "pooled SSIM", True, 3),
    "lpips": Facts("learned.lpips:LPIPS", "LPIPS", False, 3),
    "lpips_vgg": Facts("learned.lpips:VggLPIPS", "LPIPS-VGG", False, 3),
    "ciede2000": Facts("colour:CIEDE2000", "CIEDE2000", False, 2),
    "hue_shift": Facts("colour:HueShift", "hue shift", False, 1),
    "clipped": Facts("colour:Clipped", "clipped", False, 2),
    "average_gradient": Facts("contrast:AverageGradient", "average gradient", True, 2),
    "entropy": Facts("contrast:Entropy", "entropy", True, 3),
    "variance": Facts("contrast:Variance", "variance", True, 2),
    "fade": Facts("learned.fade:FADE", "FADE", False, 3),
    "niqe": Facts("learned.niqe:NIQE", "NIQE", False, 3),
    "biqme": Facts("learned.biqme:BIQME", "BIQME", True, 3),
    "paq2piq": Facts("learned.paq2piq:PaQ2PiQ", "PaQ-2-PiQ", True, 2),
}


def create(name: str, root: Path | None = None) -> ImageMetric:
    """Build a metric by name.

    Args:
        name: A key of ``METRICS`` or, if pyiqa is installed, one of its metrics. Where both have
            a name, ``"pyiqa:niqe"`` chooses pyiqa's.
        root: The data root, under which model files are looked for.
    """
    if name not in METRICS:
        return import_module(f"{__name__}.external").PyiqaMetric(name)
    metric = __getattr__(METRICS[name].class_name)
    return metric(root) if metric.needs_model else metric()


def __getattr__(name: str) -> Any:
    for facts in METRICS.values():
        if name == facts.class_name:
            return resolve_name(f"{__name__}.{facts.location}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
