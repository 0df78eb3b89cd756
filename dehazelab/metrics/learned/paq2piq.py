"""PaQ-2-PiQ, a learned measure of perceived quality (Ying et al. 2020)."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from dehazelab.metrics.base import ImageMetric
from dehazelab.metrics.learned.model_files import ModelFiles, reading
from dehazelab.models.resnet import ResNet
from dehazelab.models.torch_files import read_torch_file

STRIDE = 32
TILE = 48  # in cells of the feature map, as is the context
CONTEXT = 7  # covers the 217 pixels that ResNet-18 sees to each side

FILES = ModelFiles(
    "PaQ-2-PiQ",
    {"RoIPoolModel-fit.10.bs.120.pth": None},
    "https://github.com/baidut/PaQ-2-PiQ/releases/download/v1.0/RoIPoolModel-fit.10.bs.120.pth",
    "Its repository allows non-commercial use only.",
)

# The authors' file numbers the parts that ResNet names.
_PARTS = {"0": "conv1", "1": "bn1", "4": "layer1", "5": "layer2", "6": "layer3", "7": "layer4"}


class PaQ2PiQ(ImageMetric):
    """The authors' RoIPool model's raw score of the whole image, nominally from 0 to 100.

    Args:
        root: The data root, whose ``metric-models`` folder may hold the authors' file.
        **options: Those of any torchmetrics ``Metric``.
    """

    needs_model = True

    def __init__(self, root: Path | None = None, **options: Any) -> None:
        super().__init__(**options)
        with torch.device("meta"):  # drawing initial weights would disturb the caller's seed
            network = RoIPoolNetwork()
        with FILES.found(root) as (path,), reading(path):
            state = read_torch_file(path)["model"]
            network.load_state_dict({_renamed(key): state[key] for key in state}, assign=True)
        # Not a submodule, so that an owner's train(), half() or optimiser cannot change it.
        self.predict = network.float().eval().forward

    def measure(self, image: np.ndarray) -> float:
        with torch.inference_mode(), torch.autocast("cpu", enabled=False):
            return self.predict(torch.tensor(image).permute(2, 0, 1)).item()


class RoIPoolNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.body = ResNet(18)
        # Under the authors' numbers; the missing ones are pooling and dropout.
        self.head = nn.Sequential()
        self.head.add_module("2", nn.BatchNorm1d(1024))
        self.head.add_module("4", nn.Linear(1024, 512))
        self.head.add_module("5", nn.ReLU())
        self.head.add_module("6", nn.BatchNorm1d(512))
        self.head.add_module("8", nn.Linear(512, 1))

    def forward(self, image: Tensor) -> Tensor:
        """The score of one 3×H×W uint8 image, which is neither resized nor standardised."""
        # RoI pooling's bins can pass the map's end, where it gives 0. No feature is below 0.
        features = nn.functional.pad(self._features(image), (0, 1, 0, 1))
        rows, columns = map(_halves, image.shape[1:])
        cells = torch.stack([features[:, y, x].amax((1, 2)) for y in rows for x in columns])
        return self.head(torch.cat([cells.amax(0), cells.mean(0)])[None])

    def _features(self, image: Tensor) -> Tensor:
        """The last stage's map, in tiles that overlap enough to equal one pass over the image."""
        rows, columns = map(_tiles, image.shape[1:])
        bands = [
            [self.body(image[None, :, y, x] / 255)[-1][0, :, v, u] for x, u in columns]
            for y, v in rows
        ]
        return torch.cat([torch.cat(band, dim=2) for band in bands], dim=1)


def _tiles(length: int) -> list[tuple[slice, slice]]:
    """Along one axis: the pixels that each tile reads, and the cells of its output to keep."""
    tiles = []
    for start in range(0, -(-length // STRIDE), TILE):
        before = min(start, CONTEXT)
        pixels = slice((start - before) * STRIDE, (start + TILE + CONTEXT) * STRIDE)
        tiles.append((pixels, slice(before, before + TILE)))
    return tiles


def _halves(length: int) -> tuple[slice, slice]:
    """RoI pooling's two bins along one axis. It counts the box's last coordinate as inside."""
    cells = (length + STRIDE // 2) // STRIDE + 1
    return slice(0, (cells + 1) // 2), slice(cells // 2, cells)


def _renamed(key: str) -> str:
    part, number, rest = key.split(".", 2)
    return f"body.{_PARTS[number]}.{rest}" if part == "body" else key
