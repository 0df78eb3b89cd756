"""Dehazing on a GPU, where pixels, estimates and results all stay on the device."""

from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from dehazelab.images.tensors import from_unit, holds, to_batch
from dehazelab.inference.engines.tiles import fits_whole, tiles
from dehazelab.inference.module import blend
from dehazelab.inference.pipeline import NotFinite
from dehazelab.network import Gains, HazeEstimate, Network, runs_whole

type TensorMaps = dict[str, Tensor]
"""The fields of a batch's ``HazeEstimate`` or ``Gains``, or else its finished ``image``."""


def to_device(network: Network, device: torch.device) -> Network:
    """Move the network, with its filters in the layout in which convolutions are fastest."""
    for layer in network.eval().to(device).modules():
        if isinstance(layer, torch.nn.Conv2d | torch.nn.ConvTranspose2d):
            layer.to(memory_format=torch.channels_last)
    return network


class TensorPipeline:
    """The two steps of a ``Pipeline``, on a batch of N×3×H×W float32 in [0, 1].

    Args:
        network: The model or prior, which is moved to the device.
        device: Where the batches are.
        name: What errors call the model.
    """

    def __init__(self, network: Network, device: torch.device, name: str) -> None:
        self.network, self.device, self.name = to_device(network, device), device, name
        self.affine = runs_whole(network)

    @torch.no_grad()
    def estimate(self, hazy: Tensor) -> TensorMaps:
        if runs_whole(network := self.network):
            fields = network.estimate(network.reduce(hazy))._asdict()
            maps = {name: value for name, value in fields.items() if value is not None}
        else:
            maps = {"image": self._finish(hazy)}
        if not holds(torch.stack([value.isfinite().all() for value in maps.values()]).all()):
            raise NotFinite(self.name)
        return maps

    def apply(self, hazy: Tensor, estimate: TensorMaps, strength: float) -> Tensor:
        if self.affine:
            clear = (Gains if "gain" in estimate else HazeEstimate)(**estimate).apply(hazy).image
        else:
            clear = estimate["image"]
        return blend(hazy, clear, strength, clips_first=not self.affine)

    def _finish(self, hazy: Tensor) -> Tensor:
        height, width = hazy.shape[2:]
        if fits_whole(height, width):
            return self._run(hazy)
        joined, network = torch.zeros_like(hazy), self.network
        for rows, columns, weights in tiles(height, width, network.multiple, network.context):
            part = self._run(hazy[..., rows, columns])
            joined[..., rows, columns] += part * torch.tensor(weights, device=hazy.device)
        return joined

    def _run(self, hazy: Tensor) -> Tensor:
        half = hazy.is_cuda and self.network.tolerates_half
        with torch.autocast("cuda", torch.float16) if half else nullcontext():
            return self.network(hazy).image.float()


@dataclass
class DevicePipeline:
    """A ``Pipeline`` for arrays, which cross to the device and back in their own type.

    Its estimates are tensors on the device.
    """

    tensors: TensorPipeline

    def __post_init__(self) -> None:
        self.affine = self.tensors.affine

    def estimate(self, rgb: np.ndarray) -> dict[str, Any]:
        return self.tensors.estimate(to_batch(rgb, self.tensors.device))

    def apply(self, rgb: np.ndarray, estimate: dict[str, Any], strength: float) -> np.ndarray:
        clear = self.tensors.apply(to_batch(rgb, self.tensors.device), estimate, strength)
        stored = from_unit(clear[0], getattr(torch, rgb.dtype.name))
        return stored.permute(1, 2, 0).contiguous().cpu().numpy()
