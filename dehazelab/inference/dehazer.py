"""A loaded model, as users call it."""

import sys
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING, Any

from dehazelab.errors import UserError
from dehazelab.inference import threads
from dehazelab.inference.adapters import apply_effect
from dehazelab.inference.pipeline import Pipeline
from dehazelab.inference.sources import ModelSource
from dehazelab.inference.stream import SMOOTHING, Stream, check_smoothing

if TYPE_CHECKING:
    import torch

    from dehazelab.inference.engines.device import TensorPipeline
    from dehazelab.inference.module import DehazerModule


class Dehazer:
    """Dehazes images in memory. ``dehazelab.load`` makes one.

    It may be called from several threads, pickled, and used in a forked process.

    Args:
        pipeline: What dehazes arrays.
        name: The model, as the user named it.
        source: Where its torch network comes from, for tensors on a GPU and for ``as_module``.
        engine: What runs the model on arrays: ``"openvino"``, ``"opencv"`` or ``"torch"``.
    """

    def __init__(
        self, pipeline: Pipeline, name: str, source: ModelSource | None = None, engine: str = ""
    ) -> None:
        self.pipeline, self.name, self.engine = pipeline, name, engine
        self._source = source
        self._on_devices: dict[torch.device, TensorPipeline] = {}
        if tensors := getattr(pipeline, "tensors", None):
            self._on_devices[tensors.device] = tensors

    def __repr__(self) -> str:
        return f"Dehazer({self.name!r})"

    def __getstate__(self) -> tuple[Any, ...]:
        return threads.chosen(), self.pipeline, self.name, self._source, self.engine

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        count, *arguments = state
        threads.use(threads.chosen() or count)
        Dehazer.__init__(self, *arguments)

    def __call__[ImageT](self, image: ImageT, strength: float = 1.0) -> ImageT:
        """Dehaze one image, or a batch of tensors.

        Args:
            image: An H×W or H×W×C array, a PIL image, or a C×H×W or N×C×H×W tensor. It is grey
                or RGB, with or without alpha, and of uint8, uint16, or floats in [0, 1].
            strength: From 0, an exact copy, to 1, the full effect.

        Returns:
            A new image of the same kind, shape, dtype and device, with alpha untouched.
        """
        return self._effect(strength, smoothing=0)(image)

    def stream[ImageT](
        self, frames: Iterable[ImageT], strength: float = 1.0, smoothing: float = SMOOTHING
    ) -> Iterator[ImageT]:
        """Dehaze consecutive frames without flicker, yielding each before reading the next.

        Args:
            frames: Images of any kind that a call takes. A batch is so many consecutive frames.
            strength: From 0, an exact copy, to 1, the full effect.
            smoothing: The weight of the past in the haze estimate, from 0 to just under 1.
        """
        effect = self._effect(strength, smoothing)
        return (effect(frame) for frame in frames)

    def as_module(self, strength: float = 1.0) -> DehazerModule:
        """A new ``nn.Module`` on the CPU, with frozen weights, through which gradients pass."""
        from dehazelab.inference.module import DehazerModule  # imports torch

        check_strength(strength)
        assert self._source
        return DehazerModule(self._source.network(), strength).requires_grad_(False).eval()

    def _effect(self, strength: float, smoothing: float) -> Callable[[Any], Any]:
        """What dehazes the consecutive images of one source, whatever their kind."""
        check_strength(strength)
        check_smoothing(smoothing)

        @cache
        def stream(device: torch.device | None) -> Stream | None:
            pipeline = self.pipeline if device is None else self._on_device(device)
            return Stream(pipeline, strength, smoothing) if strength else None

        def effect(image: Any) -> Any:
            if not _is_tensor(image):
                return apply_effect(stream(None), image)
            from dehazelab.inference.tensors import apply_as_arrays, apply_as_batch

            if not image.is_cpu:
                return apply_as_batch(stream(image.device), image, image.device)
            if tensors := getattr(self.pipeline, "tensors", None):
                return apply_as_batch(stream(tensors.device), image, tensors.device)
            return apply_as_arrays(stream(None), image)

        return effect

    def _on_device(self, device: torch.device) -> TensorPipeline:
        from dehazelab.inference.engines.device import TensorPipeline

        if device not in self._on_devices:
            assert self._source
            self._on_devices[device] = TensorPipeline(self._source.network(), device, self.name)
        return self._on_devices[device]


def _is_tensor(image: object) -> bool:
    # Importing torch is slow, and whoever holds a tensor has done it already.
    return isinstance(image, getattr(sys.modules.get("torch"), "Tensor", ()))


def check_strength(strength: float) -> None:
    if not 0 <= strength <= 1:
        raise UserError(f"Strength runs from 0 (no change) to 1 (the full effect), not {strength}.")
