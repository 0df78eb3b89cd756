"""Small FastNet, Big FastNet and DualFastNet (Morales, Klinghoffer and Lee, CVPRW 2019)."""

from functools import partial
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from dehazelab.haze import remove_haze
from dehazelab.models.imagenet import load_published, normalise
from dehazelab.models.registry import register
from dehazelab.models.resnet import ResNet
from dehazelab.network import Network, Prediction, crop_like, pad_to_multiple

leaky_relu = partial(F.leaky_relu, negative_slope=0.2, inplace=True)

_SPREAD = 4
_BOTH_SIGNS = torch.cat([torch.eye(3), -torch.eye(3)])
"""Colours as six channels, of which a leaky ReLU loses nothing."""


def _centre(image: Tensor) -> Tensor:
    return _SPREAD * (image - 0.5)


@torch.no_grad()
def _route(conv: nn.Conv2d, matrix: Tensor, first: int = 0, bias: float = 0) -> None:
    """Start a 3×3 convolution's first outputs as ``matrix`` times its inputs from ``first``."""
    outputs, inputs = matrix.shape
    conv.weight[:outputs] = 0
    conv.weight[:outputs, first : first + inputs, 1, 1] = matrix
    conv.get_parameter("bias")[:outputs] = bias


def _normed(conv: nn.Conv2d | nn.ConvTranspose2d) -> list[nn.Module]:
    return [conv, nn.BatchNorm2d(conv.out_channels), nn.ReLU(inplace=True)]


def _decoder_block(inputs: int, outputs: int, stride: int) -> nn.Sequential:
    width = inputs // 4
    return nn.Sequential(
        *_normed(nn.Conv2d(inputs, width, 1, bias=False)),
        *_normed(nn.ConvTranspose2d(width, width, 3, stride, 1, stride - 1, bias=False)),
        *_normed(nn.Conv2d(width, outputs, 1, bias=False)),
    )


class LinkNet(nn.Module):
    """Chaurasia and Culurciello's encoder–decoder, for sides that are multiples of 32.

    Args:
        depth: The ResNet encoder's, 18 or 50.
        outputs: It maps N×3×H×W in [0, 1] to N×outputs×H×W.
    """

    def __init__(self, depth: int, outputs: int) -> None:
        super().__init__()
        self.depth = depth
        self.encoder = ResNet(depth)
        self.decoder = nn.ModuleList(
            _decoder_block(wide, narrow, 2 if stage else 1)
            for stage, (narrow, wide) in enumerate(pairwise(self.encoder.channels))
        )
        self.head = nn.Sequential(
            *_normed(nn.ConvTranspose2d(64, 32, 3, 2, 1, 1)),
            *_normed(nn.Conv2d(32, 32, 3, padding=1)),
            nn.ConvTranspose2d(32, outputs, 2, 2),
        )

    def forward(self, image: Tensor) -> Tensor:
        *skips, x = self.encoder(normalise(image))
        for block, skip in reversed(list(zip(self.decoder, skips, strict=True))):
            x = skip + block(x)
        return self.head(x)


class Refiner(nn.Module):
    """Pyramid pooling over windows of 4, 8, 16 and 32 pixels, then the output colours."""

    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.conv1 = nn.Conv2d(inputs, 20, 3, padding=1)
        self.conv2 = nn.Conv2d(20, 20, 3, padding=1)
        self.levels = nn.ModuleList(nn.Conv2d(20, 1, 1) for _ in range(4))
        self.colours = nn.Conv2d(24, 3, 3, padding=1)
        # From random weights, a short run is spent on learning to copy its input. So the image,
        # which the model routes into conv1, starts with a path to the output, where
        # tanh(0.6 + 1.4·(I − ½)) is near I.
        _route(self.conv2, torch.eye(6))
        _route(self.colours, 1.4 / _SPREAD * _BOTH_SIGNS.T, first=4, bias=0.6)

    def forward(self, first: Tensor, second: Tensor) -> Tensor:
        features = leaky_relu(self.conv2(leaky_relu(_convolve_joined(self.conv1, first, second))))
        # Each level pools the one before, and all four meet at 1/4 size: the same values as
        # pooling and enlarging each at full size, in two full-size passes and not eight.
        pooled, maps = features, []
        for level, conv in enumerate(self.levels):
            pooled = F.avg_pool2d(pooled, 2 if level else 4)
            maps.append(F.interpolate(leaky_relu(conv(pooled)), scale_factor=2**level))
        pyramid = F.interpolate(torch.cat(maps, 1), scale_factor=4)
        return torch.tanh(_convolve_joined(self.colours, pyramid, features))


def _convolve_joined(conv: nn.Conv2d, first: Tensor, second: Tensor) -> Tensor:
    """A convolution of two maps' channels together, without the copy that joining them takes."""
    split = int(first.shape[1])
    head, tail = conv.weight[:, :split], conv.weight[:, split:]
    return F.conv2d(first, head, conv.bias, padding=1) + F.conv2d(second, tail, padding=1)


class LinkNetFamily(Network):
    """What the FastNets share: their grid, their reach and their ImageNet encoders."""

    multiple = 32
    context = 320
    tolerates_half = True

    def load_pretrained(self) -> None:
        for linknet in self.children():
            if isinstance(linknet, LinkNet):
                load_published(
                    linknet.encoder,
                    f"timm/resnet{linknet.depth}.a1_in1k",
                    "start from random weights with model.pretrained=false",
                )


class FastNet(LinkNetFamily):
    """A LinkNet and a shallow convolution, joined by a pyramid-pooling refiner.

    Args:
        depth: The ResNet encoder's: 18 for Small FastNet, and 50 for Big FastNet.
    """

    parts = ("linknet", "shallow", "refiner")

    def __init__(self, depth: int) -> None:
        super().__init__()
        self.linknet = LinkNet(depth, 32)
        self.shallow = nn.Conv2d(3, 32, 3, padding=1)
        self.refiner = Refiner(64)
        _route(self.shallow, _BOTH_SIGNS)
        _route(self.refiner.conv1, torch.eye(6), first=32)

    def forward(self, hazy: Tensor) -> Prediction:
        padded = pad_to_multiple(hazy, self.multiple)
        deep = F.relu(self.linknet(padded), inplace=True)
        shallow = leaky_relu(self.shallow(_centre(padded)))
        return Prediction(crop_like(self.refiner(deep, shallow), hazy))


register("fastnet_small")(partial(FastNet, 18))
register("fastnet_big")(partial(FastNet, 50))


def _bounded(logits: Tensor) -> Tensor:
    """Held to [0.01, 0.99] smoothly, since a clip would stop the gradient."""
    return 0.01 + 0.98 * torch.sigmoid(logits.float())


@register("dualfastnet")
class DualFastNet(LinkNetFamily):
    """Two LinkNets estimate the transmission and the airlight, each N×3×H×W in [0.01, 0.99].

    The scattering model's solution is the ``coarse`` image, which a refiner then mends.
    """

    outputs = ("image", "transmission", "airlight", "coarse")
    parts = ("transmission", "airlight", "refiner")

    def __init__(self) -> None:
        super().__init__()
        self.transmission = LinkNet(18, 3)
        self.airlight = LinkNet(18, 3)
        self.refiner = Refiner(6)
        _route(self.refiner.conv1, _BOTH_SIGNS)

    def forward(self, hazy: Tensor) -> Prediction:
        padded = pad_to_multiple(hazy, self.multiple)
        transmission = _bounded(self.transmission(padded))
        airlight = _bounded(self.airlight(padded))
        coarse = remove_haze(padded, transmission, airlight)
        image = self.refiner(_centre(coarse), _centre(padded))
        crop = partial(crop_like, image=hazy)
        return Prediction(crop(image), crop(transmission), crop(airlight), crop(coarse))
