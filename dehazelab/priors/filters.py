"""The pieces that the classical methods share. Images are N×3×H×W in [0, 1]."""

import torch
from torch import Tensor
from torch.nn import functional as F

from dehazelab.priors.constants import COARSEST_GRID, GREY, GUIDED_EPSILON

_GROUP = 32


def grey(image: Tensor) -> Tensor:
    red, green, blue = image.split(1, dim=1)
    return (GREY[0] * red).add_(green, alpha=GREY[1]).add_(blue, alpha=GREY[2])


def reusable(spare: Tensor, *inputs: Tensor) -> Tensor | None:
    """``spare`` as an operation's ``out``, unless autograd or a compiler is recording.

    On a CPU, fresh memory for a pass over a large image costs more than the pass.
    """
    is_recorded = torch.compiler.is_compiling() or any(x.requires_grad for x in inputs)
    return None if is_recorded else spare


def erode(plane: Tensor, size: int) -> Tensor:
    """The minimum over the part of each size×size window that lies inside the image.

    Windows double in length, so this takes 2·log₂(size) passes; kornia's erosion takes size².
    """
    plane = F.pad(plane, (size // 2,) * 4, "replicate")
    spare = torch.empty_like(plane)
    for axis in (-2, -1):
        covered = 1
        while covered < size:
            shift = min(covered, size - covered)
            length = plane.shape[axis] - shift
            plane, spare, ahead = (
                x.narrow(axis, start, length)
                for x, start in ((plane, 0), (spare, 0), (plane, shift))
            )
            plane, spare = torch.minimum(plane, ahead, out=reusable(spare, plane)), plane
            covered += shift
    return plane


def guided_filter(guide: Tensor, plane: Tensor, radius: int) -> Tensor:
    """He, Sun and Tang's guided filter, with its coefficients fitted on a coarser grid."""
    from kornia.filters import guided_blur  # here, so that models that need no filter load faster

    subsample = min(max(radius // 4, 1), COARSEST_GRID)
    size = 2 * radius + 1
    return guided_blur(guide, plane, size, GUIDED_EPSILON, "replicate", subsample, separable=True)


def brightest_colours(hazy: Tensor, haziness: Tensor, one_in: int, count: int = 1) -> Tensor:
    """The ``count`` brightest colours, N×3×count, of the haziest one pixel in ``one_in``."""
    values = haziness.flatten(2)
    pixels = values.shape[2]
    wanted = (pixels + one_in - 1) // one_in
    # The k highest values lie in the k groups with the highest maxima, and a maximum is far
    # cheaper than a selection.
    groups = (pixels + _GROUP - 1) // _GROUP
    values = F.pad(values, (0, groups * _GROUP - pixels), value=-1e9)
    best = values.unflatten(2, (_GROUP, -1)).amax(2).topk(wanted, sorted=False).indices
    members = (best[..., None] + groups * torch.arange(_GROUP, device=best.device)).flatten(2)
    haziest = members.gather(2, values.gather(2, members).topk(wanted, sorted=False).indices)
    colours = hazy.flatten(2).gather(2, haziest.expand(-1, 3, -1))
    brightest = colours.sum(1, keepdim=True).topk(count).indices
    return colours.gather(2, brightest.expand(-1, 3, -1))
