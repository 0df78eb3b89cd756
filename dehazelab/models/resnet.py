"""ResNet trunks (He et al. 2016), under the tensor names that published weights use."""

from torch import Tensor, nn
from torch.nn import functional as F


class Block(nn.Module):
    """A residual block of two 3×3 convolutions or, as a bottleneck, of 1×1, 3×3 and 1×1."""

    def __init__(self, inputs: int, outputs: int, stride: int, bottleneck: bool) -> None:
        super().__init__()
        width = outputs // 4
        layers = (
            [(inputs, width, 1, 1), (width, width, 3, stride), (width, outputs, 1, 1)]
            if bottleneck
            else [(inputs, outputs, 3, stride), (outputs, outputs, 3, 1)]
        )
        self.depth = len(layers)
        for n, (i, o, size, step) in enumerate(layers, start=1):
            self.add_module(f"conv{n}", nn.Conv2d(i, o, size, step, size // 2, bias=False))
            self.add_module(f"bn{n}", nn.BatchNorm2d(o))
        self.downsample = (
            nn.Sequential(
                nn.Conv2d(inputs, outputs, 1, stride, bias=False), nn.BatchNorm2d(outputs)
            )
            if stride > 1 or inputs != outputs
            else nn.Identity()
        )

    def forward(self, x: Tensor) -> Tensor:
        y = x
        for n in range(1, self.depth + 1):
            y = self.get_submodule(f"bn{n}")(self.get_submodule(f"conv{n}")(y))
            y = F.relu(y if n < self.depth else y + self.downsample(x), inplace=True)
        return y


class ResNet(nn.Module):
    """ResNet-18 or ResNet-50 without its classifier."""

    def __init__(self, depth: int) -> None:
        super().__init__()
        bottleneck, counts = {18: (False, (2, 2, 2, 2)), 50: (True, (3, 4, 6, 3))}[depth]
        self.channels = [64, *(c * (4 if bottleneck else 1) for c in (64, 128, 256, 512))]
        self.conv1 = nn.Conv2d(3, 64, 7, 2, 3, bias=False)
        self.bn1 = nn.BatchNorm2d(64)
        for n, count in enumerate(counts, start=1):
            inputs, outputs = self.channels[n - 1 : n + 1]
            first = Block(inputs, outputs, 1 if n == 1 else 2, bottleneck)
            rest = (Block(outputs, outputs, 1, bottleneck) for _ in range(count - 1))
            self.add_module(f"layer{n}", nn.Sequential(first, *rest))

    def forward(self, x: Tensor) -> list[Tensor]:
        """The stem's output at 1/4 size, then each stage's at 1/4, 1/8, 1/16 and 1/32."""
        features = [F.max_pool2d(F.relu(self.bn1(self.conv1(x)), inplace=True), 3, 2, 1)]
        for n in range(1, 5):
            features.append(self.get_submodule(f"layer{n}")(features[-1]))
        return features
