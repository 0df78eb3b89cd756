"""A loaded model, as users call it."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

import numpy as np

from dehazelab.errors import UserError
from dehazelab.inference.adapters import apply_effect
from dehazelab.inference.pipeline import Pipeline
from dehazelab.inference.stream import SMOOTHING, Stream

ImageT = TypeVar("ImageT")


class Dehazer:
    """Dehazes images in memory. One instance may be called from several threads."""

    def __init__(self, pipeline: Pipeline, name: str) -> None:
        self.pipeline = pipeline
        self.name = name

    def __repr__(self) -> str:
        return f"Dehazer({self.name!r})"

    def __call__(self, image: ImageT, strength: float = 1.0) -> ImageT:
        """A new image of the same kind, shape and dtype, with alpha untouched.

        ``image`` is an H×W or H×W×C array, a PIL image, or a C×H×W or N×C×H×W tensor: grey or
        RGB, with or without alpha, of uint8, uint16, or floats in [0, 1].
        ``strength`` runs from 0, an exact copy, to 1, the full effect.
        """
        check_strength(strength)

        def dehaze(rgb: np.ndarray) -> np.ndarray:
            return self.pipeline.apply(rgb, self.pipeline.estimate(rgb), strength)

        return apply_effect(dehaze if strength else None, image)

    def stream(
        self, frames: Iterable[ImageT], strength: float = 1.0, smoothing: float = SMOOTHING
    ) -> Iterator[ImageT]:
        """Dehaze consecutive frames without flicker, yielding each before reading the next.

        ``smoothing`` is the weight of the past in the haze estimate: 0 treats each frame alone.
        """
        check_strength(strength)
        stream = Stream(self.pipeline, strength, smoothing)
        return (apply_effect(stream if strength else None, frame) for frame in frames)


def check_strength(strength: float) -> None:
    if not 0 <= strength <= 1:
        raise UserError(f"Strength runs from 0 (no change) to 1 (the full effect), not {strength}.")
