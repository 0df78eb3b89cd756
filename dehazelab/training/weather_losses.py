"""Losses on local contrast, for haze whose density a model can only guess.

Under such doubt, L1 is least for a timid picture. Both losses take N×3×H×W images in [0, 1].
"""

from collections.abc import Iterator

from torch import Tensor, nn
from torch.nn import functional as F


def _deviations(image: Tensor, block: int) -> Iterator[Tensor]:
    """Grey's standard deviation in square blocks, and then in blocks four times as wide."""
    grey = image.mean(1, keepdim=True)
    mean, square = grey, grey * grey
    for size in (block, 4):
        mean, square = (F.avg_pool2d(x, size, ceil_mode=True) for x in (mean, square))
        yield (square - mean * mean).clamp(min=0).add(1e-6).sqrt()


class ContrastLoss(nn.Module):
    """The error of local contrast, in blocks of 8 and of 32 pixels.

    With the small blocks alone, a model would sharpen the picture and leave the veil.

    Args:
        shortfall: How much more missing contrast costs than excess does.
    """

    def __init__(self, shortfall: float = 2.5) -> None:
        super().__init__()
        self.shortfall = shortfall

    def forward(self, output: Tensor, target: Tensor) -> Tensor:
        scales = zip(_deviations(output, 8), _deviations(target, 8), strict=True)
        fine, broad = (F.leaky_relu(ours - wanted, -self.shortfall) for ours, wanted in scales)
        return (fine.mean() + broad.mean()) / 2


class FlatnessLoss(nn.Module):
    """Contrast that the target lacks, where the target is flat: grain and blotches in a sky."""

    def forward(self, output: Tensor, target: Tensor) -> Tensor:
        scales = zip(_deviations(output, 16), _deviations(target, 16), strict=True)
        grain, blotches = (
            F.relu(ours - wanted) * (0.01 / (wanted + 0.01)).square() for ours, wanted in scales
        )
        return grain.mean() + blotches.mean() / 2
