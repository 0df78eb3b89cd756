"""A torch network to an OpenVINO graph that takes any size, with the spec for running it."""

import inspect
import logging
import warnings
from pathlib import Path

import numpy as np
import openvino as ov
import torch
from openvino import opset15 as ops
from openvino.frontend import NodeContext
from openvino.frontend.pytorch import ConversionExtension
from torch import Tensor, nn
from torch.export import Dim

from dehazelab.errors import UserError
from dehazelab.inference.engines.compiled import GraphSpec, compiled_pipeline, reducer
from dehazelab.inference.engines.eager import eager_pipeline, estimate_fields, runs_whole
from dehazelab.network import AffineNetwork, Network

_TRACED_SIZE = (203, 271)
_CHECKED_SIZE = (75, 58)
_TOLERANCE = 0.02
"""Mean difference from the torch module. Half precision stays far below it; a size that the
trace has baked in does not."""


class _Finished(nn.Module):
    """An image in, the dehazed image out, both 1×H×W×3."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, image: Tensor) -> dict[str, Tensor]:
        return {"image": self.network(image.permute(0, 3, 1, 2)).image[0].permute(1, 2, 0)}


class _Estimated(nn.Module):
    """The reduced image in, 1×h×w×3, and what the shared pass needs out."""

    def __init__(self, network: AffineNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, reduced: Tensor) -> dict[str, Tensor]:
        return estimate_fields(self.network.estimate(reduced.permute(0, 3, 1, 2)))


def to_openvino(module: nn.Module, example: Tensor, shape: list[int]) -> ov.Model:
    """``shape`` is the input's, with −1 where it is free."""
    logging.getLogger("openvino").setLevel(logging.ERROR)
    free = {axis: Dim.AUTO for axis, size in enumerate(shape) if size < 0}
    extensions = [
        # kornia's guided filter guards against NaN, which images never hold.
        ConversionExtension("aten.nan_to_num.default", lambda node: [node.get_input(0)]),
        ConversionExtension(str(torch.sym_max), _larger_size),
    ]
    with torch.no_grad(), warnings.catch_warnings(action="ignore"):
        program = torch.export.export(module.eval(), (example,), dynamic_shapes=(free,))
        return ov.convert_model(program.run_decompositions({}), [shape], extension=extensions)


def _larger_size(node: NodeContext) -> list[ov.Output]:
    first, second = (ops.convert(node.get_input(n), np.int64) for n in range(2))
    return ops.maximum(first, second).outputs()


def convert(network: Network) -> tuple[ov.Model, GraphSpec]:
    files = {inspect.getfile(type(module)) for module in network.modules()}
    spec = GraphSpec(
        multiple=network.multiple,
        context=network.context,
        tolerates_half=network.tolerates_half,
        sources={file: Path(file).stat().st_mtime_ns for file in files},
    )
    module: nn.Module = _Finished(network)
    size, shape = _TRACED_SIZE, [1, -1, -1, 3]
    if runs_whole(network) and (fast_pass := getattr(network.reduce, "fast_pass", None)):
        module, spec.fast_pass = _Estimated(network), fast_pass
        reduce = reducer(*fast_pass)
        traced, other = (reduce(np.zeros((*x, 3), np.uint8)).shape for x in (size, _CHECKED_SIZE))
        if traced == other:  # a graph of fixed size runs faster
            size, shape = (traced[0], traced[1]), [1, *traced]
    example = torch.zeros(1, *size, 3)
    with torch.no_grad():
        spec.outputs = list(module.eval()(example))
    try:
        graph = to_openvino(module, example, shape)
        _check(network, graph, spec)
    except Exception as error:  # a user's own network can fail to trace in any way
        raise UserError(
            f"{type(network).__name__} does not convert to OpenVINO "
            f"({str(error).strip().splitlines()[0][:100]}). Use the torch engine."
        ) from error
    return graph, spec


def _check(network: Network, graph: ov.Model, spec: GraphSpec) -> None:
    rgb = np.random.default_rng(0).integers(256, size=(*_CHECKED_SIZE, 3), dtype=np.uint8)
    ours, reference = (
        pipeline.apply(rgb, pipeline.estimate(rgb), 1) / 255
        for pipeline in (compiled_pipeline(graph, spec), eager_pipeline(network))
    )
    if not np.abs(ours - reference).mean() < _TOLERANCE:
        raise ValueError("its graph gives other results at other sizes")
