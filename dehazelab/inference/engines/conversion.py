"""A torch network to an OpenVINO graph that takes any size."""

import logging
import sys
import tempfile
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr
from pathlib import Path
from typing import Any

import numpy as np
import openvino as ov
import torch
from openvino import opset15 as ops
from openvino.frontend import NodeContext
from openvino.frontend.pytorch import ConversionExtension
from torch import Tensor, nn
from torch.export import Dim

from dehazelab.inference.engines.compiled import Graph, run_fast_pass
from dehazelab.inference.engines.eager import estimate_fields
from dehazelab.network import AffineNetwork, Network, runs_whole

TRACED_SIZE = (203, 271)
"""Large enough that no level of a deep network is one pixel wide, which would fix its size."""


class _Finished(nn.Module):
    """An image in, 1×H×W×3, and the dehazed image out, H×W×3."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, image: Tensor) -> dict[str, Tensor]:
        return {"image": self.network(image.permute(0, 3, 1, 2)).image.permute(0, 2, 3, 1)[0]}


class _Estimated(nn.Module):
    """The reduced image in, 1×h×w×3, and what the shared pass needs out."""

    def __init__(self, network: AffineNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, reduced: Tensor) -> dict[str, Tensor]:
        return estimate_fields(self.network.estimate(reduced.permute(0, 3, 1, 2)))


class _OtherThreadsOnly:
    """Standard error, but for this thread. Others may be reporting on a user's files meanwhile."""

    def __init__(self) -> None:
        self._stream, self._muted = sys.stderr, threading.get_ident()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        return len(text) if threading.get_ident() == self._muted else self._stream.write(text)


@contextmanager
def quietly() -> Iterator[None]:
    """Tracing warns, logs and prints whole graphs about what its exception says as well."""
    before = logging.root.manager.disable
    logging.disable(logging.CRITICAL)
    try:
        with warnings.catch_warnings(action="ignore"), redirect_stderr(_OtherThreadsOnly()):
            yield
    finally:
        logging.disable(before)


def to_openvino(module: nn.Module, example: Tensor, shape: list[int]) -> ov.Model:
    """``shape`` is the input's, with −1 where it is free."""
    free = {axis: Dim.DYNAMIC for axis, size in enumerate(shape) if size < 0}
    extensions = [
        # kornia's guided filter guards against NaN, which images never hold.
        ConversionExtension("aten.nan_to_num.default", lambda node: [node.get_input(0)]),
        ConversionExtension(str(torch.sym_max), _larger_size),
    ]
    with torch.no_grad(), quietly():
        program = torch.export.export(module.eval(), (example,), dynamic_shapes=(free,))
        # OpenVINO would drop this condition, and run the traced branch on large images too.
        if any(sizes.upper < sys.maxsize for sizes in program.range_constraints.values()):
            raise ValueError("The network treats large images differently.")
        return ov.convert_model(program.run_decompositions({}), [shape], extension=extensions)


def _larger_size(node: NodeContext) -> list[ov.Output]:
    first, second = (ops.convert(node.get_input(n), np.int64) for n in range(2))
    return ops.maximum(first, second).outputs()


def convert(network: Network) -> Graph:
    """The network's graph, unchecked. A user's own network can make this fail in any way."""
    module: nn.Module = _Finished(network)
    size, shape, fast_pass = TRACED_SIZE, [1, -1, -1, 3], None
    if runs_whole(network) and (fast_pass := getattr(network.reduce, "fast_pass", None)):
        module = _Estimated(network)
        small, large = (run_fast_pass(fast_pass, np.zeros((n, n, 3), np.uint8)) for n in (9, 99))
        if small.shape == large.shape:  # a graph of fixed size runs faster
            size, shape = small.shape[:2], [1, *small.shape]
    example = torch.zeros(1, *size, 3)
    with torch.no_grad():
        outputs = list(module.eval()(example))
    model = to_openvino(module, example, shape)
    with tempfile.TemporaryDirectory() as scratch:
        ov.save_model(model, file := Path(scratch, "graph.xml"), compress_to_fp16=False)
        stored = file.read_text(encoding="utf-8"), file.with_suffix(".bin").read_bytes()
    traits = network.multiple, network.context, network.tolerates_half
    return Graph(*traits, outputs, fast_pass, *stored)
