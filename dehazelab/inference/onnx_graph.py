"""A network as an ONNX graph, in any of three precisions."""

import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import torch

from dehazelab.errors import UserError
from dehazelab.inference.engines.conversion import TRACED_SIZE, quietly
from dehazelab.inference.module import DehazerModule
from dehazelab.network import Network

try:
    import onnx
    import onnxruntime
    import onnxscript  # noqa: F401  (torch's exporter needs it)
except ImportError as error:
    raise UserError(
        "ONNX needs an extra. Install it with: pip install 'dehazelab[export]'"
    ) from error

INPUT, OUTPUT = "hazy", "clear"


def to_onnx(network: Network) -> onnx.ModelProto:
    """Float32, with free batch, height and width."""
    with quietly():
        program = torch.onnx.export(
            DehazerModule(network).eval(),
            (torch.rand(2, 3, *TRACED_SIZE),),
            input_names=[INPUT],
            output_names=[OUTPUT],
            dynamic_shapes=({0: "batch", 2: "height", 3: "width"},),
            opset_version=18,
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    for node in model.graph.node:
        del node.metadata_props[:]  # stack traces, with the paths of this machine
    return model


def to_fp16(model: onnx.ModelProto) -> onnx.ModelProto:
    """Convolutions in half precision. Statistics, and the input and output, stay float32."""
    from onnxruntime.transformers.float16 import convert_float_to_float16
    from onnxruntime.transformers.onnx_model import OnnxModel

    halved = {"Conv", "ConvTranspose", "Relu", "LeakyRelu", "Elu", "BatchNormalization", "MaxPool"}
    kept = list({node.op_type for node in model.graph.node} - halved)
    with quietly():
        graph = OnnxModel(convert_float_to_float16(model, keep_io_types=True, op_block_list=kept))
    # The converter passes through half precision even between two nodes that it keeps.
    graph.remove_cascaded_cast_nodes()
    graph.topological_sort()
    return graph.model


def to_int8(model: onnx.ModelProto, batches: Iterable[np.ndarray]) -> onnx.ModelProto:
    """Convolutions quantised in the QDQ form that ONNX Runtime and OpenVINO read."""
    from onnxruntime import quantization

    feeds = ({INPUT: batch} for batch in batches)

    class Reader(quantization.CalibrationDataReader):
        def get_next(self) -> Any:
            return next(feeds, None)

    # Its advice to simplify the graph first does not apply: the exporter has done so.
    with tempfile.TemporaryDirectory() as scratch, quietly():
        file = Path(scratch, "int8.onnx")
        quantization.quantize_static(
            model,
            file,
            Reader(),
            op_types_to_quantize=["Conv"],
            per_channel=True,
            reduce_range=True,  # full-range weights overflow on CPUs without VNNI
            activation_type=quantization.QuantType.QUInt8,
        )
        return onnx.load(file)


def open_session(model: bytes) -> Any:
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4  # an error is raised too
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
