"""gUNet-T (Song, Zhou, Qian and Du 2022): a U-Net of gated convolutions."""

import torch
from torch import Tensor, nn

from dehazelab.models.registry import register
from dehazelab.network import Network, Prediction, crop_like, pad_to_multiple


def _mirrored(inputs: int, outputs: int, size: int, groups: int = 1) -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, size, 1, size // 2, groups=groups, padding_mode="reflect")


class GatedBlock(nn.Module):
    """A residual, gated, depthwise convolution of N×width×H×W features."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.BatchNorm2d(width)
        self.value = nn.Sequential(nn.Conv2d(width, width, 1), _mirrored(width, width, 5, width))
        self.gate = nn.Conv2d(width, width, 1)
        self.mix = nn.Conv2d(width, width, 1)

    def forward(self, x: Tensor) -> Tensor:
        normed = self.norm(x)
        return x + self.mix(self.value(normed) * torch.sigmoid(self.gate(normed)))


class Fusion(nn.Module):
    """Weighs each channel of the two branches by their spatial mean, which makes gUNet global."""

    def __init__(self, width: int) -> None:
        super().__init__()
        hidden = max(width // 8, 4)
        self.logits = nn.Sequential(
            nn.Conv2d(width, hidden, 1, bias=False),
            nn.ReLU(),
            nn.Conv2d(hidden, 2 * width, 1, bias=False),
        )

    def forward(self, main: Tensor, skip: Tensor) -> Tensor:
        for_main, for_skip = self.logits((main + skip).mean((2, 3), keepdim=True)).chunk(2, 1)
        # A softmax over two logits is the sigmoid of their difference.
        return skip + (main - skip) * torch.sigmoid(for_main - for_skip)


def _stage(width: int, blocks: int) -> nn.Sequential:
    return nn.Sequential(*(GatedBlock(width) for _ in range(blocks)))


class Level(nn.Module):
    """One resolution of the U, with all the lower ones inside it."""

    def __init__(self, width: int, inner: nn.Module) -> None:
        super().__init__()
        self.encode = _stage(width, 2)
        self.skip = nn.Conv2d(width, width, 1)
        self.lower = nn.Sequential(
            nn.Conv2d(width, 2 * width, 2, 2),
            inner,
            nn.Conv2d(2 * width, 4 * width, 1),
            nn.PixelShuffle(2),
        )
        self.fuse = Fusion(width)
        self.decode = _stage(width, 2)

    def forward(self, x: Tensor) -> Tensor:
        x = self.encode(x)
        return self.decode(self.fuse(self.lower(x), self.skip(x)))


@register("gunet_t")
class GUNet(Network):
    """The smallest gUNet, which predicts what to add to the image. It takes no arguments."""

    multiple = 8
    tolerates_half = True

    def __init__(self) -> None:
        super().__init__()
        self.stem = _mirrored(3, 24, 3)
        self.body = Level(24, Level(48, Level(96, _stage(192, 4))))
        self.head = _mirrored(24, 3, 3)

    def forward(self, hazy: Tensor) -> Prediction:
        # Mirroring two pixels at the lowest level takes three.
        centred = 2 * pad_to_multiple(hazy, self.multiple, at_least_three=True) - 1
        return Prediction(hazy + crop_like(self.head(self.body(self.stem(centred))), hazy) / 2)
