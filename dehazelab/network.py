"""What every network and prior is to the rest of the package."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple, TypeGuard

from torch import Tensor, nn
from torch.nn import functional as F

from dehazelab.haze import remove_haze

MIN_TRANSMISSION = 0.05
"""Recovery divides by t. This floor keeps it from amplifying noise more than twentyfold."""


@dataclass
class Prediction:
    """What a network makes of a batch. Only ``image`` is always there."""

    image: Tensor
    """N×3×H×W, nominally in [0, 1] but not clipped."""
    transmission: Tensor | None = None
    """Not floored. One or three channels, at the image's size or smaller."""
    airlight: Tensor | None = None
    """N×3×1×1, or a map."""
    coarse: Tensor | None = None
    """The scattering model's solution, before a refiner."""
    scales: tuple[Tensor, ...] = ()
    """Smaller versions of the image, from a network that predicts at several scales."""


class Network(nn.Module):
    """Maps N×3×H×W images in [0, 1], of any size, to a ``Prediction``."""

    multiple: int = 1
    """Tiles start at multiples of this, so that they meet the network's grid."""
    context: int | None = None
    """How many pixels away an input still affects an output; None if the network is global."""
    tolerates_half: ClassVar[bool] = False
    """Whether inference may use 16-bit floats, where they are faster."""
    outputs: ClassVar[tuple[str, ...]] = ("image",)
    """The fields of ``Prediction`` that it fills."""
    parts: ClassVar[tuple[str, ...]] = ()
    """The child modules that a schedule may train apart."""

    def forward(self, hazy: Tensor) -> Prediction:
        raise NotImplementedError

    def load_pretrained(self) -> None:
        """Start from published weights, where the network has any."""


class HazeEstimate(NamedTuple):
    """Haze as a transmission (N×1×h×w) and one airlight (N×3×1×1).

    A transmission that is c times smaller than the image has a c×c×k×k ``stencil``: for each
    pixel of a cell, its weights on the cells around it. Edges repeat.
    """

    transmission: Tensor
    airlight: Tensor
    stencil: Tensor | None = None

    def apply(self, hazy: Tensor) -> Prediction:
        transmission = self.transmission
        if self.stencil is not None:
            cell, _, size, _ = map(int, self.stencil.shape)
            padded = F.pad(transmission, (size // 2,) * 4, "replicate")
            pixels = F.conv2d(padded, self.stencil.reshape(cell * cell, 1, size, size))
            transmission = F.pixel_shuffle(pixels, cell)
        transmission = crop_like(transmission, hazy)
        image = remove_haze(hazy, transmission.clamp(min=MIN_TRANSMISSION), self.airlight)
        return Prediction(image, transmission, self.airlight)


class Gains(NamedTuple):
    """Haze as J = gain·I + offset: two N×3×h×w maps that span the image, enlarged bilinearly."""

    gain: Tensor
    offset: Tensor

    def apply(self, hazy: Tensor) -> Prediction:
        gain, offset = (enlarge(coefficient.contiguous(), hazy) for coefficient in self)
        return Prediction(offset.addcmul(gain, hazy), self.gain.mean(1, keepdim=True).reciprocal())


class AffineNetwork(Network):
    """A network whose output is locally affine in its input.

    Inference runs ``estimate`` alone, and applies the result with one pass that all of them share.
    """

    reduce: nn.Module
    """The full-resolution first step, which gives ``estimate`` its input. Unless it names a
    ``fast_pass``, OpenVINO runs the network as a whole, like any other."""
    runs_whole: bool = True
    """Whether the shared pass takes its estimate, in so little memory that it is never tiled."""

    def estimate(self, reduced: Tensor) -> HazeEstimate | Gains:
        raise NotImplementedError

    def forward(self, hazy: Tensor) -> Prediction:
        return self.estimate(self.reduce(hazy)).apply(hazy)


def runs_whole(network: Network) -> TypeGuard[AffineNetwork]:
    """Whether inference may estimate the haze and remove it in two steps, without tiles."""
    return isinstance(network, AffineNetwork) and network.runs_whole


def enlarge(small: Tensor, like: Tensor) -> Tensor:
    return F.interpolate(small, like.shape[-2:], mode="bilinear")


def pad_to_multiple(image: Tensor, multiple: int, at_least_three: bool = False) -> Tensor:
    """Repeat the bottom and right edges until each side is a whole number of cells."""

    def missing(side: int) -> int:
        cells = (side + multiple - 1) // multiple
        # max(cells, 3) as arithmetic, which stays free in a traced graph.
        return (cells + 2 // cells if at_least_three else cells) * multiple - side

    return F.pad(image, (0, missing(image.shape[-1]), 0, missing(image.shape[-2])), "replicate")


def crop_like(padded: Tensor, image: Tensor) -> Tensor:
    return padded[..., : image.shape[-2], : image.shape[-1]]


def count_parameters(network: nn.Module) -> int:
    return sum(parameter.numel() for parameter in network.parameters())
