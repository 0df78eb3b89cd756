"""Networks that we have rewritten by algebra, layer by layer as their papers give them."""

import copy
from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from dehazelab.models.dehazenet import DehazeNet
from dehazelab.models.fastnet import Refiner, leaky_relu
from dehazelab.models.tglnet import TGLNet
from dehazelab.network import Network, Prediction


class UnfoldedTGLNet(Network):
    """The same weights, with the enlargement and the last filter at full size."""

    def __init__(self, folded: TGLNet) -> None:
        super().__init__()
        self.folded = folded

    def forward(self, hazy: Tensor) -> Prediction:
        haze = self.folded.estimate(self.folded.reduce(hazy))
        large = F.interpolate(haze.transmission, scale_factor=self.folded.multiple, mode="bilinear")
        kernel = self.folded.upsample.kernel[None, None]
        transmission = F.conv2d(F.pad(large, (2,) * 4, "replicate"), kernel)
        return haze._replace(transmission=transmission, stencil=None).apply(hazy)


class UnfoldedRefiner(nn.Module):
    """The same weights, with the maps joined, and each level pooled and enlarged at full size."""

    def __init__(self, folded: Refiner) -> None:
        super().__init__()
        self.folded = folded

    def forward(self, first: Tensor, second: Tensor) -> Tensor:
        layers = self.folded
        features = leaky_relu(layers.conv2(leaky_relu(layers.conv1(torch.cat([first, second], 1)))))
        maps = [
            F.interpolate(leaky_relu(conv(F.avg_pool2d(features, window))), scale_factor=window)
            for window, conv in zip((4, 8, 16, 32), layers.levels, strict=True)
        ]
        return torch.tanh(layers.colours(torch.cat([*maps, features], 1)))


class UnfoldedDehazeNet(DehazeNet):
    """With the scales joined, and the last layer as one convolution."""

    def regress(self, hazy: Tensor) -> Tensor:
        maxout = self.maxout(hazy)
        x = torch.cat([scale(maxout) for scale in self.scales], 1)
        return self.regression(F.pad(F.max_pool2d(x, 7, 1, 3), (2, 3, 2, 3), "replicate")).float()


def graphs(network: Network) -> dict[str, Network]:
    """What stock engines are timed on: the plain graph and, if it differs, the one we export."""
    if isinstance(network, TGLNet):
        return {"plain": UnfoldedTGLNet(network), "exported": network}
    if isinstance(network, DehazeNet):
        (unfolded := UnfoldedDehazeNet().eval()).load_state_dict(network.state_dict())
        return {"plain": unfolded, "exported": network}
    if isinstance(getattr(network, "refiner", None), Refiner):
        plain = copy.deepcopy(network)
        plain.refiner = UnfoldedRefiner(cast(Refiner, plain.refiner))
        return {"plain": plain, "exported": network}
    return {"plain": network}
