"""TGL-Net (Li et al., Sensors 2021): 3,671 parameters that estimate a transmission map."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from dehazelab.errors import choose
from dehazelab.models.reducers import ConvPool
from dehazelab.models.registry import register
from dehazelab.network import AffineNetwork, HazeEstimate


class Upsampler(nn.Module):
    """Bilinear enlargement by ``cell``, then a learned 5×5 filter, as a ``HazeEstimate``'s stencil.

    Both are linear, so they fold into one small convolution with an output for each pixel of a
    cell. Edges repeat: zero padding would draw a dark frame round every photograph.
    """

    taps: Tensor

    def __init__(self, cell: int) -> None:
        super().__init__()
        self.kernel = nn.Parameter(torch.full((5, 5), 1 / 25))
        reach = 1 if cell == 5 else 2
        cells = torch.eye(2 * reach + 1)[None]
        enlarged = F.interpolate(cells, scale_factor=cell, mode="linear")[0].T
        # taps[p, i, a]: the weight of cell a in what tap i reads for pixel p of the middle cell.
        pixels = reach * cell + torch.arange(cell)[:, None] + torch.arange(-2, 3)
        self.register_buffer("taps", enlarged[pixels], persistent=False)

    def forward(self) -> Tensor:
        return torch.einsum("pia,ij,qjb->pqab", self.taps, self.kernel, self.taps)


@register("tglnet")
class TGLNet(AffineNetwork):
    """Estimates a transmission on cells of 5×5 pixels, and takes the airlight for white.

    Args:
        activation: ``"elu"`` or ``"relu"``.
        resample: If false, it is the paper's TGL-ResFix, which stays at full resolution.
    """

    outputs = ("image", "transmission")

    def __init__(self, activation: str = "elu", resample: bool = True) -> None:
        super().__init__()
        self.multiple = 5 if resample else 1
        self.runs_whole = resample
        self.context = 14 * self.multiple
        self.act = choose({"elu": nn.ELU, "relu": nn.ReLU}, activation, "activation")()
        self.reduce = ConvPool(self.multiple)
        self.conv1 = nn.Conv2d(3, 5, 3, padding=1)
        self.conv2 = nn.Conv2d(5, 5, 5, padding=2)
        self.conv3 = nn.Conv2d(5, 8, 5, padding=2)
        # At stride 1 a transposed convolution is a convolution, which every engine runs faster.
        self.deconv1 = nn.Conv2d(8, 5, 5, padding=2, bias=False)
        self.deconv2 = nn.Conv2d(5, 5, 5, padding=2, bias=False)
        self.deconv3 = nn.Conv2d(5, 3, 3, padding=1, bias=False)
        self.combine = nn.Conv2d(3, 1, 3, padding=1, bias=False)
        self.upsample = Upsampler(self.multiple)
        with torch.no_grad():
            # Pooled, these are a cell's darkest level, brightest level and contrast. From random
            # filters the contrast, which is what haze lowers, is too faint to be learned from.
            first = self.reduce.conv.weight.mul_(0.1)
            first[0, :, 1, 1], first[1, :, 1, 1] = -0.5, 0.5
            first[2] = -0.5
            first[2, :, 1, 1] = 4

    def estimate(self, reduced: Tensor) -> HazeEstimate:
        z1 = self.conv1(reduced)
        z2 = self.conv2(self.act(z1))
        z3 = self.conv3(self.act(z2))
        d1 = self.act(self.deconv1(self.act(z3) + z3))
        d2 = self.act(self.deconv2(d1 + z2))
        d3 = self.act(self.deconv3(d2 + z1))
        transmission = torch.sigmoid(self.combine(d3))
        # The paper takes the image for white-balanced, so that A = 1.
        return HazeEstimate(transmission, torch.ones_like(reduced[:, :, :1, :1]), self.upsample())
