"""One row of the speed table, timed in a process of its own.

The stock engines get every advantage: a graph of fixed size, and float tensors that are ready.
Our path, and OpenCV's, go from 8-bit frames to 8-bit frames; on a GPU, from and to its memory.
"""

import resource
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from skimage import data

Work = Callable[[], object]
_WARM_UP, _LEAST_RUNS = 5, 5


def hazy_photograph(width: int, height: int) -> np.ndarray:
    """Not noise, since the time of the priors and the codecs depends on what they see."""
    return cv2.resize(cv2.convertScaleAbs(data.coffee(), alpha=0.6, beta=90), (width, height))


@dataclass(frozen=True)
class Contender:
    """A model on one engine, at one size. It is pickled to the process that times it."""

    model: str
    """What ``dehazelab.load`` opens."""
    model_class: str | None
    graph: Path
    """The stock engines' graph, without its suffix. Its name says which graph it is."""
    engine: str
    precision: str
    device: str
    width: int
    height: int
    batch: int

    def frames(self) -> np.ndarray:
        return np.stack([hazy_photograph(self.width, self.height)] * self.batch)

    def tensor(self) -> np.ndarray:
        return np.ascontiguousarray(self.frames().transpose(0, 3, 1, 2), np.float32) / 255


def _ours(row: Contender) -> Work:
    from dehazelab.inference.loading import load

    dehazer, frames = load(row.model, device=row.device, model_class=row.model_class), row.frames()
    if row.device == "cpu":
        return lambda: [dehazer(frame) for frame in frames]
    import torch

    batch = torch.from_numpy(frames).permute(0, 3, 1, 2).to(row.device)
    return lambda: dehazer(batch)[0, 0, 0, 0].item()  # which waits for the device


def _torch(row: Contender) -> Work:
    import torch

    from dehazelab.benchmark.as_published import graphs
    from dehazelab.inference.module import DehazerModule
    from dehazelab.inference.sources import load_weights

    network = graphs(load_weights(row.model, row.model_class).network)[row.graph.name]
    module = DehazerModule(network).eval().to(row.device)
    if row.engine == "torch.compile":
        module.compile()
    batch = torch.from_numpy(row.tensor()).to(row.device)
    half = {"fp16": torch.float16, "bf16": torch.bfloat16}.get(row.precision)

    @torch.inference_mode()
    def work() -> None:
        with torch.autocast(batch.device.type, half, enabled=half is not None):
            module(batch)[0, 0, 0, 0].item()

    return work


def _openvino(row: Contender) -> Work:
    import openvino as ov

    core, batch = ov.Core(), row.tensor()
    graph = core.read_model(row.graph.with_suffix(".xml"))
    graph.reshape(list(batch.shape))
    hint = {"INFERENCE_PRECISION_HINT": row.precision.replace("fp", "f")}
    request = core.compile_model(graph, "CPU", hint).create_infer_request()
    return lambda: request.infer([batch], share_inputs=True, share_outputs=True)


def _onnxruntime(row: Contender) -> Work:
    import onnxruntime

    options, batch = onnxruntime.SessionOptions(), row.tensor()
    options.log_severity_level = 3
    for name, size in {"batch": row.batch, "height": row.height, "width": row.width}.items():
        options.add_free_dimension_override_by_name(name, size)
    session = onnxruntime.InferenceSession(row.graph.with_suffix(".onnx"), options)
    return lambda: session.run(None, {session.get_inputs()[0].name: batch})


def _opencv(row: Contender) -> Work:
    from dehazelab.benchmark.opencv_dcp import dehaze_with_opencv

    frames = row.frames()
    return lambda: [dehaze_with_opencv(frame) for frame in frames]


ENGINES: dict[str, Callable[[Contender], Work]] = {
    "dehazelab": _ours,
    "torch": _torch,
    "torch.compile": _torch,
    "openvino": _openvino,
    "onnxruntime": _onnxruntime,
    "opencv": _opencv,
}


def measure(row: Contender, seconds: float) -> dict[str, Any]:
    work = ENGINES[row.engine](row)
    for _ in range(_WARM_UP):
        work()
    times: list[float] = []
    end = time.perf_counter() + seconds
    while len(times) < _LEAST_RUNS or time.perf_counter() < end:
        start = time.perf_counter()
        work()
        times.append(1000 * (time.perf_counter() - start))
    median, slow = np.percentile(times, [50, 95]).tolist()
    speeds = {"median_ms": median, "p95_ms": slow, "fps": 1000 * row.batch / median}
    return speeds | {"peak_mb": _peak_bytes(row.device) / 2**20}


def _peak_bytes(device: str) -> int:
    if device.startswith("cuda"):
        return sys.modules["torch"].cuda.max_memory_allocated(device)
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit
