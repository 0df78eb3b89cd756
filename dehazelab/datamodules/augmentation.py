"""albumentations pipelines, written in YAML and seeded anew for each sample."""

from typing import Any

import albumentations as A
import cv2
import numpy as np

from dehazelab.datamodules.cache import Layers
from dehazelab.errors import UserError
from dehazelab.io.config import build

_KINDS = {
    "hazy": "image",
    "clear": "image",
    "depth": "mask",
    "sky": "mask",
    "transmission": "mask",
    "guide": "mask",
}


class Augmentation:
    """Moves all layers together. A change of colour reaches the hazy and the clear image alike."""

    def __init__(self, steps: list[Any], key: str) -> None:
        transforms = [build(step, key) for step in steps]
        self.key = key
        self.compose = A.Compose(
            transforms, additional_targets=_KINDS, mask_interpolation=cv2.INTER_LINEAR
        )

    def __call__(self, layers: Layers, rng: np.random.Generator) -> Layers:
        if not self.compose.transforms:
            return layers
        self.compose.set_random_seed(int(rng.integers(2**32)))
        first, *others = (name for name in _KINDS if name in layers)
        try:
            moved = self.compose(image=layers[first], **{name: layers[name] for name in others})
        except A.CropSizeError as error:
            raise UserError(f"{self.key}: {error}") from None
        return {**layers, first: moved["image"], **{name: moved[name] for name in others}}
