"""Running a converted network on OpenVINO. Nothing here needs torch."""

import math
import threading
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any

import cv2
import numpy as np
import openvino as ov

from dehazelab.inference.engines.tiles import run_tiled
from dehazelab.inference.pipeline import AffinePipeline, ImagePipeline, Maps, Pipeline
from dehazelab.inference.pixels import to_float

_REPEATS = 4
_LARGEST_FIXED = 3 * 1280 * 720
"""Values in the input. Each compilation has its own memory, and a larger input gains little."""


@dataclass
class GraphSpec:
    """What running a graph needs to know of the network that it came from."""

    multiple: int
    context: int | None
    tolerates_half: bool
    sources: dict[str, int]
    """The files that define the network, with the times when they last changed."""
    outputs: list[str] = field(default_factory=list)
    fast_pass: list[Any] | None = None
    """The name and the arguments of the pass that stands in for its reducer."""


@cache
def core() -> ov.Core:
    return ov.Core()


class Graph:
    """One compilation serves every size. A size that keeps coming, as in a video, gets its own,
    in which the engine fuses more."""

    def __init__(self, model: ov.Model, spec: GraphSpec) -> None:
        self.model, self.outputs = model, spec.outputs
        # Pinned, the engine's threads would fight the passes and the codecs for their cores.
        self.options: dict[str, Any] = {"PERFORMANCE_HINT": "LATENCY", "ENABLE_CPU_PINNING": False}
        if not spec.tolerates_half:
            self.options["INFERENCE_PRECISION_HINT"] = "f32"
        self.general = self._compile(model)
        self.fixed: dict[tuple[int, ...], ov.InferRequest] = {}
        self.recent: deque[tuple[int, ...]] = deque(maxlen=_REPEATS)
        # One inference already fills every core, and holds the memory of a whole image.
        self.lock = threading.Lock()

    def _compile(self, model: ov.Model) -> ov.InferRequest:
        return core().compile_model(model, "CPU", self.options).create_infer_request()

    def _request(self, shape: tuple[int, ...]) -> ov.InferRequest:
        self.recent.append(shape)
        repeats = self.recent.count(shape) == _REPEATS and math.prod(shape) <= _LARGEST_FIXED
        if repeats and shape not in self.fixed and self.model.is_dynamic():
            model = self.model.clone()
            model.reshape([1, *shape])
            # With the size before it, for a folder of upright and level photographs.
            self.fixed = dict([*self.fixed.items()][-1:]) | {shape: self._compile(model)}
        return self.fixed.get(shape, self.general)

    def __call__(self, image: np.ndarray) -> Maps:
        with self.lock:
            results = self._request(image.shape).infer([image[None]], share_inputs=True)
        return dict(zip(self.outputs, results.to_tuple(), strict=True))


def _thumbnail(side: int, finest: int, rgb: np.ndarray) -> np.ndarray:
    down, across = (math.ceil(length / finest) for length in rgb.shape[:2])
    height, width = rgb.shape[0] // down, rgb.shape[1] // across
    whole_blocks = rgb[: height * down, : width * across]
    averaged = cv2.resize(whole_blocks, (width, height), interpolation=cv2.INTER_AREA)
    # On integers OpenCV rounds down, which GainNet would see as fainter haze.
    return cv2.resize(to_float(averaged), (side, side))


def _conv_pool(weight: list[Any], rgb: np.ndarray) -> np.ndarray:
    from dehazelab.inference.engines.passes import conv_pool  # numba is slow to import

    return conv_pool(rgb, np.array(weight, np.float32))


def reducer(name: str, *arguments: Any) -> Callable[[np.ndarray], np.ndarray]:
    passes: dict[str, Callable[..., np.ndarray]] = {
        "thumbnail": _thumbnail,
        "conv_pool": _conv_pool,
    }
    return partial(passes[name], *arguments)


def compiled_pipeline(model: ov.Model, spec: GraphSpec) -> Pipeline:
    graph = Graph(model, spec)
    if spec.fast_pass:
        reduce = reducer(*spec.fast_pass)
        return AffinePipeline(lambda rgb: graph(reduce(rgb)))

    def predict(rgb: np.ndarray) -> np.ndarray:
        maps = run_tiled(lambda tile: graph(to_float(tile)), rgb, spec.multiple, spec.context)
        return maps["image"]

    return ImagePipeline(predict)
