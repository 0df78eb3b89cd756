"""Real haze to learn from: many a dataset's "clear" photographs are smoggy.

Taken for clear, they teach a model to leave real haze alone. With a prior's result as their target,
they teach it the opposite. Images are 1×3×H×W in [0, 1].
"""

from torch import Tensor

from dehazelab.data.guide import thumbnail
from dehazelab.haze import remove_haze
from dehazelab.network import enlarge
from dehazelab.priors.dcp import relative_darkness
from dehazelab.priors.filters import erode, grey, guided_filter

_SKY_ROWS = 20


def _airlight(small: Tensor) -> Tensor:
    """The mean of the haziest pixels. Stretching about the brightest one would darken the sky."""
    dark = erode(small.amin(1, keepdim=True), 5)
    haziest = dark >= dark.quantile(0.92)
    return ((small * haziest).sum((2, 3), keepdim=True) / haziest.sum()).clamp(min=1 / 255)


def is_smoggy(photograph: Tensor) -> bool:
    """Whether it has a flat, pale sky over ground of which a tenth has no shadows."""
    small = thumbnail(photograph)
    brightness, sky = grey(small), small[:, :, :_SKY_ROWS]
    contrast = -erode(-brightness, 3) - erode(brightness, 3)
    flat = contrast[:, :, :_SKY_ROWS].quantile(0.6) < 0.011
    pale = (sky.amax(1) - sky.amin(1)).median() < 0.16
    ground = (contrast > 0.02) & (brightness < 0.8 * grey(sky).mean())
    veil = erode(relative_darkness(small, _airlight(small)), 15)[ground]
    return bool(flat and pale and ground.float().mean() > 0.1 and veil.quantile(0.9) > 0.24)


def remove_smog(photograph: Tensor) -> Tensor:
    """The dark channel prior, held back so that it neither bands a sky nor crushes shadows."""
    small = thumbnail(photograph)
    airlight = _airlight(small)
    veil = (erode(relative_darkness(small, airlight), 5) - 0.08).clamp(0, 1)
    transmission = guided_filter(grey(small), 1 - 0.85 * veil, 10).clamp(0.33, 1)
    clear = remove_haze(photograph, enlarge(transmission, photograph), airlight).clamp(0, 1)
    # Give the midtones back some of the light that the haze held. The sky stays as it is.
    return clear * 1.25 / (1 + 0.25 * clear / airlight)
