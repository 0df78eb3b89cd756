"""The full-resolution first steps of affine networks. Each names inference's fast pass for it."""

from typing import Any

from torch import Tensor, nn
from torch.nn import functional as F

from dehazelab.errors import require

_LARGEST_THUMBNAIL = 4096
"""A side costs memory and no weights, so a small file could otherwise ask for any amount."""


class ConvPool(nn.Module):
    """A 3×3 convolution of the colours, then the maximum of each cell, part cells included.

    Maps N×3×H×W to N×3×⌈H/cell⌉×⌈W/cell⌉.
    """

    def __init__(self, cell: int) -> None:
        super().__init__()
        self.cell = cell
        self.conv = nn.Conv2d(3, 3, 3, padding=1, bias=False)

    def forward(self, image: Tensor) -> Tensor:
        return F.max_pool2d(self.conv(image), self.cell, ceil_mode=True)

    @property
    def fast_pass(self) -> list[Any] | None:
        return ["conv_pool", self.conv.weight.tolist()] if self.cell == 5 else None


class Thumbnail(nn.Module):
    """A square of bilinear samples of the image: N×3×H×W to N×3×side×side.

    An axis of over ``finest`` pixels is first averaged in whole blocks. Samples of single pixels
    would show a large photograph's noise as contrast, and so as less haze.
    """

    finest = 800

    def __init__(self, side: int) -> None:
        super().__init__()
        require(
            isinstance(side, int) and 0 < side <= _LARGEST_THUMBNAIL,
            f"model.side is a whole number up to {_LARGEST_THUMBNAIL}, not {side}.",
        )
        self.side = side
        self.fast_pass = ["thumbnail", side, self.finest]

    def forward(self, image: Tensor) -> Tensor:
        if self.training and image.shape[2:] == (self.side, self.side):
            return image
        for axis in (2, 3):
            block = (image.shape[axis] + self.finest - 1) // self.finest
            count = image.shape[axis] // block
            image = image.narrow(axis, 0, count * block).unflatten(axis, (count, block))
            image = image.mean(axis + 1)
        return F.interpolate(image, (self.side, self.side), mode="bilinear")
