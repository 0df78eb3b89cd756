"""Running a converted network on OpenVINO. Nothing here needs torch."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any

import cv2
import numpy as np
import openvino as ov

from dehazelab.inference.pipeline import Maps, Pipeline
from dehazelab.inference.pipelines import AffinePipeline, ImagePipeline
from dehazelab.inference.pixels import to_float
from dehazelab.inference.tiles import run_tiled


@dataclass
class Plan:
    """What running a graph needs to know of the network that it came from."""

    multiple: int
    context: int | None
    tolerates_half: bool
    sources: dict[str, int]
    """The files that define the network, with the times when they last changed."""
    outputs: list[str] = field(default_factory=list)
    conv_pool: tuple[list[Any], int] | None = None
    """Weights and cell of the reducer, if it is a ``ConvPool``."""
    thumbnail: int | None = None
    """Its side, if it is a ``Thumbnail``."""


@cache
def core() -> ov.Core:
    return ov.Core()


class Graph:
    """One compilation serves every size, and each thread has its own request."""

    def __init__(self, model: ov.Model, plan: Plan) -> None:
        # Pinned, the engine's threads would fight the passes and the codecs for their cores.
        options: dict[str, Any] = {"PERFORMANCE_HINT": "LATENCY", "ENABLE_CPU_PINNING": False}
        if not plan.tolerates_half:
            options["INFERENCE_PRECISION_HINT"] = "f32"
        self.compiled = core().compile_model(model, "CPU", options)
        self.outputs = plan.outputs
        self.local = threading.local()

    def __call__(self, image: np.ndarray) -> Maps:
        if not hasattr(self.local, "request"):
            self.local.request = self.compiled.create_infer_request()
        results = self.local.request.infer([image[None]], share_inputs=True)
        return dict(zip(self.outputs, results.to_tuple(), strict=True))


def _reducer(plan: Plan) -> Callable[[np.ndarray], np.ndarray] | None:
    if side := plan.thumbnail:
        return lambda rgb: to_float(cv2.resize(rgb, (side, side)))
    if plan.conv_pool:
        from dehazelab.inference.passes import conv_pool  # numba is slow to import

        weight, cell = plan.conv_pool
        return partial(conv_pool, weight=np.array(weight, np.float32), cell=cell)
    return None


def compiled_pipeline(model: ov.Model, plan: Plan) -> Pipeline:
    graph = Graph(model, plan)
    if reduce := _reducer(plan):
        return AffinePipeline(lambda rgb: graph(reduce(rgb)))

    def predict(rgb: np.ndarray) -> np.ndarray:
        maps = run_tiled(lambda tile: graph(to_float(tile)), rgb, plan.multiple, plan.context)
        return maps["image"]

    return ImagePipeline(predict)
