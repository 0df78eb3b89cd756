"""Networks in PyTorch itself: for priors, for scoring, and on a GPU."""

from functools import partial
from typing import TypeGuard

import numpy as np
import torch
from torch import Tensor, nn

from dehazelab.errors import UserError
from dehazelab.images.tensors import to_batch, to_bytes
from dehazelab.inference.engines.tiles import run_tiled
from dehazelab.inference.pipeline import AffinePipeline, ImagePipeline, Maps, Pipeline
from dehazelab.network import MIN_TRANSMISSION, AffineNetwork, Gains, HazeEstimate, Network, enlarge

_CPU = torch.device("cpu")
_NO_STENCIL = torch.tensor([[[[0.0, 0, 0], [0, 1, 0], [0, 0, 0]]]])


class ImageOnly(nn.Module):
    """The plain graph: N×3×H×W in [0, 1], in and out."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, hazy: Tensor) -> Tensor:
        return self.network(hazy).image.clamp(0, 1)


def choose_device(name: str) -> torch.device:
    try:
        probe = torch.zeros(1, device=name)
        probe.cpu()
    except Exception as error:  # each missing backend fails in its own way
        raise UserError(f"PyTorch cannot use the device '{name}' here. Use cpu.") from error
    return probe.device


def estimate_fields(estimate: HazeEstimate | Gains) -> dict[str, Tensor]:
    """What the shared pass needs of an estimate for one image."""
    if isinstance(estimate, Gains):
        return {"gain": estimate.gain[0], "offset": estimate.offset[0]}
    if estimate.stencil is not None and estimate.stencil.shape[2:] != (3, 3):
        raise UserError("The shared pass takes a 3×3 stencil. Set runs_whole = False.")
    return {
        "transmission": estimate.transmission[0],
        "stencil": _NO_STENCIL if estimate.stencil is None else estimate.stencil,
        "airlight": estimate.airlight[0],
        "floor": torch.tensor([MIN_TRANSMISSION]),
    }


def runs_whole(network: Network) -> TypeGuard[AffineNetwork]:
    return isinstance(network, AffineNetwork) and network.runs_whole


def predict(network: Network, rgb: np.ndarray, device: torch.device) -> Maps:
    """The float32 reference: ``image`` and, if the network has one, ``transmission``, as H×W×C."""

    @torch.inference_mode()
    def run(tile: np.ndarray) -> Maps:
        with torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
            prediction = network(to_batch(tile, device))
        maps = {"image": prediction.image}
        if prediction.transmission is not None:
            maps["transmission"] = enlarge(prediction.transmission.mean(1, True), prediction.image)
        return {name: x[0].permute(1, 2, 0).cpu().numpy() for name, x in maps.items()}

    if runs_whole(network):
        return run(rgb)
    return run_tiled(run, rgb, network.multiple, network.context)


@torch.inference_mode()
def _estimate(network: AffineNetwork, device: torch.device, rgb: np.ndarray) -> Maps:
    fields = estimate_fields(network.estimate(network.reduce(to_batch(rgb, device))))
    return {name: value.cpu().numpy() for name, value in fields.items()}


def _finish(network: Network, device: torch.device, rgb: np.ndarray) -> np.ndarray:
    """On a GPU this is in half precision, and 8-bit frames come back as they went."""
    half = device.type == "cuda" and network.tolerates_half

    @torch.inference_mode()
    def run(tile: np.ndarray) -> Maps:
        with torch.autocast(device.type, torch.float16, enabled=half):
            image = network(to_batch(tile, device)).image[0].float().clamp_(0, 1)
        if tile.dtype == np.uint8 and tile is rgb:
            image = to_bytes(image)
        return {"image": image.permute(1, 2, 0).contiguous().cpu().numpy()}

    return run_tiled(run, rgb, network.multiple, network.context)["image"]


def eager_pipeline(network: Network, device: torch.device = _CPU) -> Pipeline:
    network.eval().to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    if runs_whole(network):
        return AffinePipeline(partial(_estimate, network, device))
    return ImagePipeline(partial(_finish, network, device))
