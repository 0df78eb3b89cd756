"""Running a converted network on OpenVINO. Nothing here needs torch."""

import json
import math
from collections import deque
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Self

import numpy as np

from dehazelab.inference import threads
from dehazelab.inference.engines.folding import fold_columns
from dehazelab.inference.engines.runtime import compile_graph, core, ov
from dehazelab.inference.pipeline import AffinePipeline, ImagePipeline, Pipeline
from dehazelab.inference.pixels import Maps, to_float

_REPEATS = 4
_LARGEST_FIXED = 3 * 1280 * 720
"""Values in the input. Each compilation has its own memory, and a larger input gains little."""

_running = threads.fork_safe_lock()
"""One inference already fills every core, and holds the memory of a whole image."""


@dataclass
class Graph:
    """A converted network, with what running it needs to know of the ``Network`` it came from."""

    multiple: int
    context: int | None
    tolerates_half: bool
    outputs: list[str]
    fast_pass: list[Any] | None
    """The name and the arguments of the pass that stands in for its reducer."""
    xml: str = field(repr=False)
    constants: bytes = field(repr=False)

    def to_bytes(self) -> bytes:
        description = dict(vars(self))
        constants = description.pop("constants")
        return json.dumps(description).encode() + b"\n" + constants

    @classmethod
    def from_bytes(cls, contents: bytes) -> Self:
        description, _, constants = contents.partition(b"\n")
        return cls(**json.loads(description), constants=constants)

    def read(self) -> ov.Model:
        return core().read_model(self.xml.encode(), self.constants)


class CompiledGraph:
    """Maps an H×W×3 float32 image to the graph's outputs.

    One compilation serves every size. A size that keeps coming, as in a video, gets its own, in
    which the engine fuses more.
    """

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self._general: ov.InferRequest | None = None
        self._fixed: dict[tuple[int, ...], ov.InferRequest] = {}
        self._recent: deque[tuple[int, ...]] = deque(maxlen=_REPEATS)

    def __reduce__(self) -> tuple[Any, ...]:
        return CompiledGraph, (self.graph,)

    def prepare(self) -> ov.InferRequest:
        with _running:
            if self._general is None:
                self._general = compile_graph(self.graph.read(), self.graph.tolerates_half)
            return self._general

    def _request(self, shape: tuple[int, ...], general: ov.InferRequest) -> ov.InferRequest:
        self._recent.append(shape)
        repeats = self._recent.count(shape) == _REPEATS and math.prod(shape) <= _LARGEST_FIXED
        if (
            repeats
            and shape not in self._fixed
            and general.model_inputs[0].partial_shape.is_dynamic
        ):
            model = self.graph.read()
            model.reshape([1, *shape])
            fold_columns(model)
            # With the size before it, for a folder of upright and level photographs.
            self._fixed = dict([*self._fixed.items()][-1:])
            self._fixed[shape] = compile_graph(model, self.graph.tolerates_half)
        return self._fixed.get(shape, general)

    def __call__(self, image: np.ndarray) -> Maps:
        general = self.prepare()
        with _running:
            results = self._request(image.shape, general).infer([image[None]], share_inputs=True)
        return dict(zip(self.graph.outputs, results.to_tuple(), strict=True))


def run_fast_pass(fast_pass: list[Any], rgb: np.ndarray) -> np.ndarray:
    """What the reducer that names this pass makes of an H×W×3 image, as h×w×3 float32."""
    from dehazelab.inference.engines.passes.reduce import conv_pool, thumbnail  # imports numba

    name, *arguments = fast_pass
    if name == "thumbnail":
        return thumbnail(rgb, *arguments)
    return conv_pool(rgb, np.array(*arguments))


def _estimate(compiled: CompiledGraph, fast_pass: list[Any], rgb: np.ndarray) -> Maps:
    return compiled(run_fast_pass(fast_pass, rgb))


def _predict(compiled: CompiledGraph, rgb: np.ndarray) -> Maps:
    return compiled(to_float(rgb))


def compiled_pipeline(graph: Graph, name: str) -> Pipeline:
    compiled = CompiledGraph(graph)
    threads.start_early(compiled.prepare)
    if graph.fast_pass:
        return AffinePipeline(partial(_estimate, compiled, graph.fast_pass), name)
    return ImagePipeline(partial(_predict, compiled), name, graph.multiple, graph.context)
