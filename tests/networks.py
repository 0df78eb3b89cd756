"""Networks whose output depends on every layer, as that of trained ones does."""

import cv2
import numpy as np
import torch
from omegaconf import OmegaConf
from skimage import data

from dehazelab.io.config import CONF
from dehazelab.models.registry import create_model, factories
from dehazelab.models.weights import Weights

MODELS = list(factories())


def configured(name):
    """The arguments that ``model=NAME`` gives."""
    section = OmegaConf.to_container(OmegaConf.load(CONF / "model" / f"{name}.yaml").model)
    return {key: value for key, value in section.items() if key not in ("name", "pretrained")}


def lively(name, **arguments):
    torch.manual_seed(0)
    network = create_model(name, **configured(name) | arguments).eval()
    noise = {"tglnet": 0.08, "gainnet": 0.03, "dehazenet": 0.003}.get(name, 0.002)
    with torch.no_grad():
        for parameter in network.parameters():
            parameter += (
                noise * torch.randn_like(parameter) / (8 if parameter.shape == (5, 5) else 1)
            )
    return network


def saved(folder, name, **arguments):
    network, file = lively(name, **arguments), folder / f"{name}.safetensors"
    Weights(network, name, configured(name) | arguments).save(file)
    return network, file


def hazy_photo(height, width):
    clear = cv2.resize(data.coffee(), (width, height), interpolation=cv2.INTER_AREA)
    transmission = np.linspace(0.3, 0.9, height)[:, None, None]
    return np.rint(clear * transmission + 225 * (1 - transmission)).astype(np.uint8)


def decibels(image, reference, white=255):
    error = np.mean((image.astype(float) - reference) ** 2)
    return 10 * np.log10(white**2 / max(error, 1e-20))
