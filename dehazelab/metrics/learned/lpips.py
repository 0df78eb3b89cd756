"""LPIPS, the learned perceptual image patch similarity (Zhang et al. 2018), version 0.1.

torchmetrics ships the authors' linear weights, but builds the backbones with torchvision, which
breaks Lightning's import unless it matches the installed torch. So the backbones are built here.
"""

import math
from collections.abc import Iterator
from importlib.resources import files
from itertools import pairwise, product
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from dehazelab.images.tensors import to_batch
from dehazelab.metrics.base import ImageMetric
from dehazelab.metrics.learned.model_files import ModelFiles, reading
from dehazelab.models.imagenet import load_published, normalise
from dehazelab.models.torch_files import read_torch_file

TILE = 1024
"""In pixels. Whole, a 12-megapixel pair would take VGG-16 over 12 GB."""
CONTEXT = 112
"""Covers what either backbone sees to each side. Both are multiples of the largest stride."""

_TERMS = "It is torchvision's ImageNet model."
_ALEXNET = ModelFiles(
    "LPIPS",
    {"alexnet-owt-7be5be79.pth": "7be5be79"},
    "https://download.pytorch.org/models/alexnet-owt-7be5be79.pth",
    _TERMS,
)
_VGG = ModelFiles(
    "LPIPS",
    {"vgg16-397923af.pth": "397923af"},
    "https://download.pytorch.org/models/vgg16-397923af.pth",
    _TERMS,
)


class LPIPS(ImageMetric):
    """The distance from the reference in AlexNet's features, which is the authors' default.

    It runs from 0 for identical images to about 1.

    Args:
        root: The data root, whose ``metric-models`` folder may hold the backbone's file.
        **options: Those of any torchmetrics ``Metric``.
    """

    needs_reference = True
    needs_model = True
    smallest_side = 31

    backbone: ClassVar[str] = "alex"
    strides: ClassVar[dict[int, int]] = {1: 4, 4: 8, 7: 16, 9: 16, 11: 16}
    """The layers whose outputs are compared, with their strides."""

    def __init__(self, root: Path | None = None, **options: Any) -> None:
        super().__init__(**options)
        with torch.random.fork_rng(devices=[]):  # initial weights must not use the caller's seed
            network = nn.ModuleDict({"features": nn.Sequential(*self._layers())})
        self._load(network, root)
        # Not submodules, so that an owner's half() or optimiser cannot change them.
        self.layers = list(network["features"].children())
        linear = files("torchmetrics.functional.image") / "lpips_models" / f"{self.backbone}.pth"
        weights = read_torch_file(Path(str(linear)))
        self.weights = {
            layer: weights[f"lin{n}.model.1.weight"].flatten()
            for n, layer in enumerate(self.strides)
        }

    def _layers(self) -> list[nn.Module]:
        return [
            *(nn.Conv2d(3, 64, 11, stride=4, padding=2), nn.ReLU(True), nn.MaxPool2d(3, 2)),
            *(nn.Conv2d(64, 192, 5, padding=2), nn.ReLU(True), nn.MaxPool2d(3, 2)),
            *_convolutions(192, 384, 256, 256),
        ]

    def _load(self, network: nn.Module, root: Path | None) -> None:
        with _ALEXNET.found(root) as (path,):
            _fill(network, path)

    def measure(self, image: np.ndarray, reference: np.ndarray) -> float:
        """Tiles overlap enough to equal one pass over the image."""
        maps: dict[int, list[Tensor]] = {layer: [] for layer in self.strides}
        for top, left in product(*(range(0, side, TILE) for side in image.shape[:2])):
            window = tuple(slice(max(x - CONTEXT, 0), x + TILE + CONTEXT) for x in (top, left))
            pair = torch.cat([to_batch(each[window]) for each in (image, reference)])
            with torch.inference_mode(), torch.autocast("cpu", enabled=False):
                for layer, distances in self._distances(pair):
                    stride = self.strides[layer]
                    y, x = (min(start, CONTEXT) // stride for start in (top, left))
                    maps[layer].append(
                        distances[y:, x:][: TILE // stride, : TILE // stride].ravel()
                    )
        return math.fsum(torch.cat(tiles).double().mean().item() for tiles in maps.values())

    def _distances(self, pair: Tensor) -> Iterator[tuple[int, Tensor]]:
        features = normalise(pair)  # what the authors' scaling of [−1, 1] comes to
        for number, layer in enumerate(self.layers):
            features = layer(features)
            if number in self.weights:
                first, second = (x / (x.norm(dim=0) + 1e-10) for x in features)
                yield number, torch.tensordot(self.weights[number], (first - second) ** 2, dims=1)


class VggLPIPS(LPIPS):
    """LPIPS in VGG-16's features. Its values are not comparable with AlexNet's."""

    smallest_side = 16

    backbone = "vgg"
    strides: ClassVar[dict[int, int]] = {3: 1, 8: 2, 15: 4, 22: 8, 29: 16}

    def _layers(self) -> list[nn.Module]:
        layers = _convolutions(3, 64, 64)
        for widths in ((64, 128, 128), (128, 256, 256, 256), (256, 512, 512, 512), (512,) * 4):
            layers += [nn.MaxPool2d(2), *_convolutions(*widths)]
        return layers

    def _load(self, network: nn.Module, root: Path | None) -> None:
        if given := _VGG.given(root):
            _fill(network, *given)
        else:  # the same weights, in the download that the content loss uses
            load_published(network, "timm/vgg16.tv_in1k", f"put {_VGG.whereabouts(root)}")


def _convolutions(*widths: int) -> list[nn.Module]:
    return [x for pair in pairwise(widths) for x in (nn.Conv2d(*pair, 3, padding=1), nn.ReLU(True))]


def _fill(network: nn.Module, path: Path) -> None:
    with reading(path):
        state = read_torch_file(path)
        network.load_state_dict({name: state[name] for name in network.state_dict()})
