"""AOD-Net (Li et al., ICCV 2017): t and A folded into one map K."""

import torch
from torch import Tensor, nn

from dehazelab.models.registry import register
from dehazelab.network import Network, Prediction


def _layer(inputs: int, size: int) -> nn.Sequential:
    conv = nn.Conv2d(inputs, 3, size, padding=size // 2)
    # With three channels, ReLUs that start dead leave nothing to train. K starts near 1.
    nn.init.normal_(conv.weight, std=0.02)
    nn.init.ones_(conv.get_parameter("bias"))
    return nn.Sequential(conv, nn.ReLU(inplace=True))


@register("aodnet")
class AODNet(Network):
    """Five small convolutions estimate K, and J = K·I − K + 1. It takes no arguments."""

    context = 7

    def __init__(self) -> None:
        super().__init__()
        self.conv1 = _layer(3, 1)
        self.conv2 = _layer(3, 3)
        self.conv3 = _layer(6, 5)
        self.conv4 = _layer(6, 7)
        self.conv5 = _layer(12, 3)

    def forward(self, hazy: Tensor) -> Prediction:
        x1 = self.conv1(hazy)
        x2 = self.conv2(x1)
        x3 = self.conv3(torch.cat([x1, x2], 1))
        x4 = self.conv4(torch.cat([x2, x3], 1))
        k = self.conv5(torch.cat([x1, x2, x3, x4], 1))
        return Prediction(torch.relu(k * (hazy - 1) + 1))
