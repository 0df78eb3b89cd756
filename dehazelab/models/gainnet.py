"""GainNet: local gains and offsets, estimated on a thumbnail and applied at full size.

It sees every image at one size, so its cost and its look do not depend on resolution, and it
can only stretch detail that is there.
"""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from dehazelab.errors import UserError
from dehazelab.models.reducers import Thumbnail
from dehazelab.models.registry import register
from dehazelab.network import AffineNetwork, Gains, enlarge

CELL = 4


def describe_cells(image: Tensor) -> tuple[Tensor, Tensor]:
    """Each cell's mean colour, and twelve features of it that haze changes, centred near zero."""
    mean = F.avg_pool2d(image, CELL)
    deviation = (F.avg_pool2d(image * image, CELL) - mean * mean).clamp(min=0).add(1e-5).sqrt()
    darkest = -F.max_pool2d(-image, CELL)
    dark, bright = darkest.amin(1, keepdim=True), mean.amax(1, keepdim=True)
    height = torch.linspace(-1, 1, int(mean.shape[2]), device=mean.device)[:, None].expand_as(dark)
    # Haze scales contrast by t, so its logarithm moves with depth.
    contrast = deviation.log() + 3.8
    features = [4 * mean - 2, contrast, 4 * darkest - 2, 4 * dark - 2, 8 * (bright - dark) - 1]
    return mean, torch.cat([*features, height], 1).contiguous(memory_format=torch.channels_last)


def blur(cells: Tensor, block: int) -> Tensor:
    """The mean of the 3×3 blocks around each cell."""
    blocks = F.pad(F.avg_pool2d(cells, block, ceil_mode=True), (1, 1, 1, 1), "replicate")
    return enlarge(F.avg_pool2d(blocks, 3, 1), cells)


def describe_bands(mean: Tensor) -> Tensor:
    """The colours' detail at three scales, compressed so that a single grey level shows."""
    levels = [mean, *(blur(mean, block) for block in (1, 2, 8))]
    bands = 300 * torch.cat([fine - coarse for fine, coarse in pairwise(levels)], 1)
    compressed = bands.sign() * torch.log1p(bands.abs() * 1.6) / 1.5
    return compressed.contiguous(memory_format=torch.channels_last)


def _gain(logarithm: Tensor) -> Tensor:
    return torch.exp(3 * torch.tanh(logarithm / 3))


class Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.conv1 = nn.Conv2d(width, width, 3, padding=1)
        self.conv2 = nn.Conv2d(width, width, 3, padding=1)

    def forward(self, x: Tensor) -> Tensor:
        return x + self.conv2(F.relu(self.conv1(x), inplace=True))


class Ascent(nn.Module):
    """One step up the U: join the skip, and rescale each channel by what the whole scene shows."""

    def __init__(self, lower: int, width: int, scene: int) -> None:
        super().__init__()
        self.narrow = nn.Conv2d(lower, width, 1)
        self.modulate = nn.Conv2d(scene, 2 * width, 1)
        self.block = Residual(width)

    def forward(self, x: Tensor, skip: Tensor, scene: Tensor) -> Tensor:
        scale, shift = self.modulate(scene).chunk(2, 1)
        x = F.interpolate(self.narrow(x), scale_factor=2, mode="bilinear")
        return self.block(x + shift + skip * (1 + scale))


@register("gainnet")
class GainNet(AffineNetwork):
    """With ``detail``, it also reads faint detail, and gives that a gain of its own. In dense or
    uneven haze, only the detail is the scene's: the broad shapes are the haze's."""

    outputs = ("image", "transmission")

    def __init__(
        self, side: int = 256, widths: Sequence[int] = (16, 32, 48, 64, 96), detail: bool = False
    ) -> None:
        super().__init__()
        grid = CELL * 2 ** (len(widths) - 1)
        if side < grid or side % grid:
            raise UserError(f"With {len(widths)} widths, model.side must be a multiple of {grid}.")
        self.reduce = Thumbnail(side)
        self.detail = detail
        features, self.maps = (21, [1, 3, 3, 1, 1]) if detail else (12, [1, 3, 3, 1])
        self.stem = nn.Sequential(nn.Conv2d(features, widths[0], 1), Residual(widths[0]))
        self.descents = nn.ModuleList(
            nn.Sequential(nn.Conv2d(upper, lower, 2, 2), Residual(lower))
            for upper, lower in pairwise(widths)
        )
        bottom = widths[-1]
        self.scene = nn.Sequential(nn.Conv2d(2 * bottom, bottom, 1), nn.ReLU())
        self.ascents = nn.ModuleList(
            Ascent(lower, upper, bottom) for lower, upper in pairwise(reversed(widths))
        )
        self.head = nn.Conv2d(widths[0], sum(self.maps), 1)
        self.tint = nn.Conv2d(bottom, 3, 1)
        # Training starts from the identity.
        for parameter in (*self.head.parameters(), *self.tint.parameters()):
            nn.init.zeros_(parameter)

    def estimate(self, reduced: Tensor) -> Gains:
        mean, features = describe_cells(reduced)
        if self.detail:
            features = torch.cat([features, describe_bands(mean)], 1)
        skips = [self.stem(features)]
        for descent in self.descents:
            skips.append(descent(skips[-1]))
        x = skips.pop()
        scene = self.scene(torch.cat([x.mean((2, 3), True), x.amax((2, 3), True)], 1))
        for ascent in self.ascents:
            x = ascent(x, skips.pop(), scene)
        density, balance, shift, vote, *boost = self.head(x).float().split(self.maps, 1)
        gain = _gain(stretch := density + 0.25 * balance)
        # The airlight is a mean of the cells' colours, weighted by their votes.
        votes = (4 * vote).flatten(2).softmax(2).view_as(vote)
        airlight = (votes * mean).sum((2, 3), keepdim=True) + 0.25 * self.tint(scene).float()
        # Stretching about the airlight leaves the sky as it is whatever the gain, so a gain that
        # spills over a skyline draws no halo. The shift mends what that model cannot.
        offset = (1 - gain) * airlight
        if not self.detail:
            return Gains(gain, offset + 0.1 * shift)
        fine = _gain(stretch + boost[0])
        return Gains(fine, offset + 0.25 * shift + (gain - fine) * blur(mean, 2))
