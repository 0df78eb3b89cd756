"""An ONNX file from any exporter, run by ONNX Runtime on the CPU."""

import hashlib
import math
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from dehazelab.errors import UserError, require, suggest
from dehazelab.evaluation.methods import MACS_SIDE, NetworkMethod
from dehazelab.inference.onnx_graph import onnx, onnxruntime, open_session
from dehazelab.models.custom import CustomNetwork
from dehazelab.models.registry import ADAPTER_KEYS
from dehazelab.models.weights import Weights

_FLOATS = {"tensor(float)": np.float32, "tensor(float16)": np.float16, "tensor(double)": np.float64}


class OnnxMethod(NetworkMethod):
    """A graph with one float input, N×3×H×W or N×H×W×3.

    Args:
        path: The file. Tensors that it keeps in files beside it are read too.
        options: Those of ``CustomNetwork``, which pads the input and finds the result.
    """

    engine = "onnxruntime"

    def __init__(self, path: Path, options: dict[str, Any]) -> None:
        for key in options.keys() - ADAPTER_KEYS:
            near = suggest(f"model.{key}", (f"model.{known}" for known in ADAPTER_KEYS))
            raise UserError(f"An ONNX file takes no argument model.{key}.{near}")
        try:
            self.graph = onnx.load(path, format="protobuf")
            self.module = _Session(self.graph, path)
        except UserError:
            raise
        except Exception as error:  # protobuf's, ONNX's and the runtime's share no base class
            reason = str(error).partition("\n")[0][:200]
            raise UserError(
                f"{path} is not an ONNX file that can be run here ({reason})."
            ) from error
        weights = Weights(CustomNetwork(self.module, **options), "onnx")
        super().__init__(weights, torch.device("cpu"), path.stem)

    def fingerprint(self) -> str:
        return hashlib.sha256(self.graph.graph.SerializeToString()).hexdigest()[:16]

    def _parameters(self) -> int:
        """Fewer than in PyTorch where the exporter has folded normalisation into convolutions."""
        return sum(
            math.prod(tensor.dims)
            for tensor in self.graph.graph.initializer
            if tensor.dims and "FLOAT" in onnx.TensorProto.DataType.Name(tensor.data_type)
        )

    def _macs(self) -> int:
        """Shapes come from a run, since inference on a graph with free sizes often loses them."""
        nodes = [node for node in self.graph.graph.node if node.op_type in _PRODUCTS]
        probe = onnx.ModelProto()
        probe.CopyFrom(self.graph)
        del probe.graph.output[:]
        tensors = {name for node in nodes for name in (*node.input[:2], node.output[0])}
        for name in tensors:
            probe.graph.node.append(onnx.helper.make_node("Shape", [name], [f"{name} shape"]))
            probe.graph.output.add(name=f"{name} shape")
        if not tensors:
            return 0
        found = _Session(probe, self.module.path).run(torch.full((1, 3, MACS_SIDE, MACS_SIDE), 0.5))
        return sum(
            _PRODUCTS[node.op_type](
                *(found[f"{name} shape"].tolist() for name in (*node.input[:2], node.output[0]))
            )
            for node in nodes
        )


# Multiply–accumulates, from the shapes of a node's two inputs and of its output.
_PRODUCTS = {
    "Conv": lambda _, kernel, out: math.prod(out) * math.prod(kernel[1:]),
    "ConvTranspose": lambda image, kernel, _: math.prod(image) * math.prod(kernel[1:]),
    "MatMul": lambda left, _, out: math.prod(out) * left[-1],
    "Gemm": lambda left, _, out: math.prod(left) * out[1],
}


class _Session(nn.Module):
    """Maps an N×3×H×W image to the graph's outputs by name."""

    def __init__(self, graph: onnx.ModelProto, path: Path) -> None:
        super().__init__()
        self.path, self.session = path, open_session(graph.SerializeToString())
        inputs = self.session.get_inputs()
        self.input, shape = inputs[0], inputs[0].shape
        require(
            len(inputs) == 1 and len(shape) == 4 and self.input.type in _FLOATS,
            f"{path} takes {', '.join(f'{x.type} {x.shape}' for x in inputs)}, not one float image."
            "\nRun it with its own script, and score the images with results=FOLDER.",
        )
        self.channels_last = shape[3] == 3 and shape[1] != 3
        self.size = shape[1:3] if self.channels_last else shape[2:]

    def forward(self, image: Tensor) -> dict[str, Tensor]:
        outputs = {name: torch.from_numpy(x).float() for name, x in self.run(image).items()}
        return {
            name: x.permute(0, 3, 1, 2) if x.ndim == 4 and x.shape[3] == 3 != x.shape[1] else x
            for name, x in outputs.items()
        }

    def run(self, image: Tensor) -> dict[str, np.ndarray]:
        height, width = image.shape[2:]
        # Tiles or resizing would give the method a lower score than its authors get.
        require(
            all(
                not isinstance(x, int) or x == y
                for x, y in zip(self.size, (height, width), strict=True)
            ),
            f"{self.path} takes only {self.size[1]}×{self.size[0]} images, not {width}×{height}.\n"
            "Export it with free height and width, or score its images with results=FOLDER.",
        )
        array = (image.permute(0, 2, 3, 1) if self.channels_last else image).numpy()
        feed = {self.input.name: np.ascontiguousarray(array, _FLOATS[self.input.type])}
        quiet = onnxruntime.RunOptions()
        quiet.log_severity_level = 4  # it would print what it also raises
        try:
            values = self.session.run(None, feed, quiet)
        except Exception as error:  # the runtime's own classes derive from Exception alone
            raise RuntimeError(str(error).rpartition("Status Message: ")[2]) from error
        return {x.name: value for x, value in zip(self.session.get_outputs(), values, strict=True)}
