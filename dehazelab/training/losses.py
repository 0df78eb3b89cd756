"""The losses that a schedule can name, and a stage's weighted sum of them."""

from collections.abc import Callable

import torch
from kornia.color import rgb_to_yuv
from kornia.losses import SSIMLoss
from torch import Tensor, nn
from torch.nn import functional as F

from dehazelab.datamodules.batches import Batch
from dehazelab.errors import choose
from dehazelab.models.imagenet import load_published, normalise
from dehazelab.network import Prediction
from dehazelab.training.schedule import Term


class ContentLoss(nn.Module):
    """The squared error of VGG-16's relu2_2 features (Johnson, Alahi and Fei-Fei 2016)."""

    def __init__(self) -> None:
        super().__init__()

        def conv(inputs: int, outputs: int) -> list[nn.Module]:
            return [nn.Conv2d(inputs, outputs, 3, padding=1), nn.ReLU(inplace=True)]

        self.features = nn.Sequential(
            *conv(3, 64), *conv(64, 64), nn.MaxPool2d(2), *conv(64, 128), *conv(128, 128)
        )
        load_published(self, "timm/vgg16.tv_in1k", "choose a schedule without the content loss")
        self.requires_grad_(False)

    def forward(self, output: Tensor, target: Tensor) -> Tensor:
        return F.mse_loss(self.features(normalise(output)), self.features(normalise(target)))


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
    "content": ContentLoss,
}


class StageLoss(nn.Module):
    def __init__(self, terms: list[Term]) -> None:
        super().__init__()
        self.terms = terms
        self.losses = nn.ModuleList(choose(LOSSES, term.loss, "loss")() for term in terms)

    def forward(self, prediction: Prediction, batch: Batch) -> dict[str, Tensor]:
        """Each term's value, and their weighted sum as ``loss``."""
        values = {"loss": prediction.image.new_zeros((), dtype=torch.float32)}
        paired = batch["paired"]
        for term, loss in zip(self.terms, self.losses, strict=True):
            output = getattr(prediction, term.output).float()
            output, target = _align(output, batch[term.target])
            if term.target != "guide" and not paired.all():
                # An image without ground truth is its own target, which costs nothing.
                output = torch.where(paired.view(-1, 1, 1, 1), output, target)
            values[term.name] = loss(output, target)
            values["loss"] = values["loss"] + term.weight * values[term.name]
        return values


def _align(output: Tensor, target: Tensor) -> tuple[Tensor, ...]:
    """One shape for both: a map is averaged down to the output's size, and the rest broadcast."""
    if target.shape[-1] > output.shape[-1] or 1 < target.shape[-1] < output.shape[-1]:
        target = F.adaptive_avg_pool2d(target, output.shape[-2:])  # type: ignore[arg-type]
    return torch.broadcast_tensors(output, target)
