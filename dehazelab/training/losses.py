"""The losses that a schedule can name, and a stage's weighted sum of them."""

import inspect
from collections.abc import Callable
from typing import Any

import torch
from kornia.color import rgb_to_yuv
from kornia.losses import SSIMLoss
from torch import Tensor, nn
from torch.nn import functional as F

from dehazelab.datamodules.batches import Batch
from dehazelab.errors import choose, require
from dehazelab.io.config import build
from dehazelab.models.imagenet import load_published, normalise
from dehazelab.network import Prediction
from dehazelab.training.schedule import Term


class Vgg16(nn.Module):
    """The outputs of the layers ``taps`` of ImageNet's VGG-16, in torchvision's numbering."""

    def __init__(self, taps: tuple[int, ...], otherwise: str) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        inputs = 3
        for width, count in ((64, 2), (128, 2), (256, 3), (512, 3), (512, 3)):
            for _ in range(count):
                layers += [nn.Conv2d(inputs, width, 3, padding=1), nn.ReLU()]
                inputs = width
            layers.append(nn.MaxPool2d(2))
        self.taps, self.features = taps, nn.Sequential(*layers[: max(taps) + 1])
        load_published(self, "timm/vgg16.tv_in1k", otherwise)
        self.requires_grad_(False)

    def forward(self, image: Tensor) -> list[Tensor]:
        x, tapped = normalise(image), []
        for index, layer in enumerate(self.features):
            x = layer(x)
            if index in self.taps:
                tapped.append(x)
        return tapped


class ContentLoss(nn.Module):
    """The squared error of VGG-16's relu2_2 features (Johnson, Alahi and Fei-Fei 2016)."""

    def __init__(self) -> None:
        super().__init__()
        self.vgg = Vgg16((8,), "choose a schedule without the content loss")

    def forward(self, output: Tensor, target: Tensor) -> Tensor:
        return F.mse_loss(self.vgg(output)[0], self.vgg(target)[0])


class ContrastiveLoss(nn.Module):
    """Contrastive regularisation (Wu et al., CVPR 2021), on VGG-16 where the paper has VGG-19.

    At the first ReLU of each block, the output's distance from the clear image is divided by its
    distance from the hazy one.
    """

    weights = (1 / 32, 1 / 16, 1 / 8, 1 / 4, 1)

    def __init__(self) -> None:
        super().__init__()
        self.vgg = Vgg16((1, 6, 11, 18, 25), "choose a schedule without the contrastive loss")

    def forward(self, output: Tensor, target: Tensor, hazy: Tensor) -> Tensor:
        layers = zip(self.weights, *map(self.vgg, (output, target, hazy)), strict=True)
        ratios = [
            w * F.l1_loss(x, clear) / (F.l1_loss(x, bad) + 1e-7) for w, x, clear, bad in layers
        ]
        return torch.stack(ratios).sum()


class CharbonnierLoss(nn.Module):
    """The mean of √(error² + ε²), a smooth L1. kornia's has ε = 1, which is L2 on these images."""

    def __init__(self, epsilon: float = 1e-3) -> None:
        super().__init__()
        self.epsilon = epsilon

    def forward(self, output: Tensor, target: Tensor) -> Tensor:
        return ((output - target).square() + self.epsilon**2).sqrt().mean()


class FftLoss(nn.Module):
    """L1 on the real and imaginary parts of the unnormalised spectrum (Cho et al., ICCV 2021)."""

    def forward(self, output: Tensor, target: Tensor) -> Tensor:
        return torch.view_as_real(torch.fft.fft2(output - target)).abs().mean()


class PsnrLoss(nn.Module):
    """Minus the mean of each image's PSNR in bels, which is the figure that tests report."""

    def forward(self, output: Tensor, target: Tensor) -> Tensor:
        errors = F.mse_loss(output, target, reduction="none").flatten(1).mean(1)
        return torch.log10(errors + 1e-5).mean()


class ChromaLoss(nn.Module):
    """The absolute error of the colour alone, in blocks of 4×4 pixels.

    L1 is blind to a cast wherever the error in brightness is the larger: its gradient then has one
    sign in all three channels.
    """

    def forward(self, output: Tensor, target: Tensor) -> Tensor:
        return rgb_to_yuv(F.avg_pool2d(output - target, 4, ceil_mode=True))[:, 1:].abs().mean()


LOSSES: dict[str, Callable[[], nn.Module]] = {
    "mse": nn.MSELoss,
    "l1": nn.L1Loss,
    "ssim": lambda: SSIMLoss(window_size=11),
    "psnr": PsnrLoss,
    "chroma": ChromaLoss,
    "charbonnier": CharbonnierLoss,
    "fft": FftLoss,
    "content": ContentLoss,
    "contrastive": ContrastiveLoss,
}


class StageLoss(nn.Module):
    """A stage's terms. Each loss is called with the output and its target, and also with ``hazy``
    if it has an argument of that name."""

    def __init__(self, terms: list[Term]) -> None:
        super().__init__()
        self.terms = terms
        self.losses = nn.ModuleList(_create(term.loss) for term in terms)
        self.take_hazy = ["hazy" in inspect.signature(x.forward).parameters for x in self.losses]

    def forward(self, prediction: Prediction, batch: Batch) -> dict[str, Tensor]:
        """Each term's value, and their weighted sum as ``loss``."""
        values = {"loss": prediction.image.new_zeros((), dtype=torch.float32)}
        for index, term in enumerate(self.terms):
            outputs = [getattr(prediction, term.output), *prediction.scales * term.multiscale]
            value = torch.stack([self._compare(index, x.float(), batch) for x in outputs]).sum()
            values[f"{term.name}_{index}" if term.name in values else term.name] = value
            values["loss"] = values["loss"] + term.weight * value
        return values

    def _compare(self, index: int, output: Tensor, batch: Batch) -> Tensor:
        term = self.terms[index]
        needed = {term.target, term.where or "hazy"} - batch.keys()
        require(not needed, f"The loss {term.name} needs {needed}, which the batches do not hold.")
        output, target = _align(output, batch[term.target])
        for key in filter(None, [term.where, None if term.target == "guide" else "paired"]):
            if not batch[key].all():
                # A sample that does not count is its own target, which costs nothing.
                output = torch.where(batch[key].view(-1, 1, 1, 1), output, target)
        extra = {"hazy": _align(output, batch["hazy"])[1]} if self.take_hazy[index] else {}
        return self.losses[index](output, target, **extra).mean()


def _create(loss: str | dict[str, Any]) -> nn.Module:
    made = choose(LOSSES, loss, "loss")() if isinstance(loss, str) else build(loss, "loss")
    require(isinstance(made, nn.Module), f"The loss {loss} must make a torch.nn.Module.")
    return made


def _align(output: Tensor, target: Tensor) -> tuple[Tensor, ...]:
    """One shape for both: a map is averaged down to the output's size, and the rest broadcast."""
    if target.shape[-1] > output.shape[-1] or 1 < target.shape[-1] < output.shape[-1]:
        target = F.adaptive_avg_pool2d(target, output.shape[-2:])  # type: ignore[arg-type]
    return torch.broadcast_tensors(output, target)
