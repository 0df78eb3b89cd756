"""Networks in PyTorch itself: for scoring, for most priors, and for what OpenVINO cannot run."""

from functools import partial

import numpy as np
import torch
from torch import Tensor

from dehazelab.errors import UserError
from dehazelab.images.tensors import to_batch
from dehazelab.inference.engines.device import DevicePipeline, TensorPipeline, to_device
from dehazelab.inference.engines.tiles import run_tiled
from dehazelab.inference.pipeline import AffinePipeline, ImagePipeline, Pipeline
from dehazelab.inference.pixels import Maps
from dehazelab.network import (
    MIN_TRANSMISSION,
    AffineNetwork,
    Gains,
    HazeEstimate,
    Network,
    enlarge,
    runs_whole,
)

_CPU = torch.device("cpu")
_NO_STENCIL = torch.ones(1, 1, 1, 1)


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
    return {
        "transmission": estimate.transmission[0],
        "stencil": _NO_STENCIL if estimate.stencil is None else estimate.stencil,
        "airlight": estimate.airlight[0],
        "floor": torch.tensor([MIN_TRANSMISSION]),
    }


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
def _estimate(network: AffineNetwork, rgb: np.ndarray) -> Maps:
    fields = estimate_fields(network.estimate(network.reduce(to_batch(rgb))))
    return {name: value.numpy() for name, value in fields.items()}


@torch.inference_mode()
def _predict_image(network: Network, rgb: np.ndarray) -> Maps:
    return {"image": network(to_batch(rgb)).image[0].permute(1, 2, 0).contiguous().numpy()}


def eager_pipeline(network: Network, device: torch.device = _CPU, name: str = "") -> Pipeline:
    """The network, which is moved to ``device``, ready for arrays. Errors call it ``name``."""
    name = name or type(network).__name__
    if device.type != "cpu":
        return DevicePipeline(TensorPipeline(network, device, name))
    to_device(network, device)
    if runs_whole(network):
        return AffinePipeline(partial(_estimate, network), name)
    return ImagePipeline(partial(_predict_image, network), name, network.multiple, network.context)
