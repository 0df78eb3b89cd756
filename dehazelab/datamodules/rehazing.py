"""What a pair needs to be hazed anew: a depth map or, if it is smoggy, a clearer image.

Many a dataset's "clear" photographs are smoggy. Taken for clear, they teach a model to leave real
haze alone; with a prior's result as their target, they teach the opposite. Tensors are 1×3×H×W.
"""

import numpy as np
import torch
from kornia.filters import box_blur
from torch import Tensor
from torch.nn import functional as F

from dehazelab.haze import remove_haze
from dehazelab.images.tensors import to_array, to_batch
from dehazelab.network import enlarge
from dehazelab.priors.dcp import find_airlight, relative_darkness
from dehazelab.priors.filters import erode, grey, guided_filter

_SKY_ROWS = 20


def for_rehazing(pair: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    if is_smoggy(clear := to_batch(pair["clear"])):
        return {"unsmogged": to_array(remove_smog(clear)[0])}
    known = to_batch(pair["airlight"][None, None]) if "airlight" in pair else None
    return {"depth": recover_depth(to_batch(pair["hazy"]), clear, known)[0, 0].numpy()}


def _thumbnail(image: Tensor) -> Tensor:
    return F.adaptive_avg_pool2d(image, 160)


def recover_depth(hazy: Tensor, clear: Tensor, airlight: Tensor | None) -> Tensor:
    """Relative depth, from the t that best fits I − A = t·(J − A) around each pixel."""
    if airlight is None:
        airlight = find_airlight(_thumbnail(hazy), 5)
    before, after = clear - airlight, hazy - airlight
    moments = torch.stack([(before * after).sum(1), (before * before).sum(1)], 1)
    # Where the scene has the airlight's colour any t fits. That is mostly sky, so lean to far.
    transmission = torch.tensor(0.2)
    for window, trust in ((min(hazy.shape[-2:]) // 16 * 2 + 1, 3e-4), (5, 3e-3)):
        product, square = box_blur(moments, window, "replicate", separable=True).split(1, 1)
        transmission = (product + trust * transmission) / (square + trust)
    optical = -transmission.clamp(0.02, 1).log()
    return (optical / _thumbnail(optical).quantile(0.97).clamp(min=1e-3)).clamp(max=1)


def _airlight(small: Tensor) -> Tensor:
    """The mean of the haziest pixels. Stretching about the brightest one would darken the sky."""
    dark = erode(small.amin(1, keepdim=True), 5)
    haziest = dark >= dark.quantile(0.92)
    return ((small * haziest).sum((2, 3), keepdim=True) / haziest.sum()).clamp(min=1 / 255)


def is_smoggy(photograph: Tensor) -> bool:
    """Whether it has a flat, pale sky over ground of which a tenth has no shadows."""
    small = _thumbnail(photograph)
    brightness, sky = grey(small), small[:, :, :_SKY_ROWS]
    contrast = -erode(-brightness, 3) - erode(brightness, 3)
    flat = contrast[:, :, :_SKY_ROWS].quantile(0.6) < 0.011
    pale = (sky.amax(1) - sky.amin(1)).median() < 0.16
    ground = (contrast > 0.02) & (brightness < 0.8 * grey(sky).mean())
    veil = erode(relative_darkness(small, _airlight(small)), 15)[ground]
    return bool(flat and pale and ground.float().mean() > 0.1 and veil.quantile(0.9) > 0.24)


def remove_smog(photograph: Tensor) -> Tensor:
    """The dark channel prior, held back so that it neither bands a sky nor crushes shadows."""
    small = _thumbnail(photograph)
    airlight = _airlight(small)
    veil = (erode(relative_darkness(small, airlight), 5) - 0.08).clamp(0, 1)
    transmission = guided_filter(grey(small), 1 - 0.85 * veil, 10).clamp(0.33, 1)
    clear = remove_haze(photograph, enlarge(transmission, photograph), airlight).clamp(0, 1)
    # Give the midtones back some of the light that the haze held. The sky stays as it is.
    return clear * 1.25 / (1 + 0.25 * clear / airlight)
