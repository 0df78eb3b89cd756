"""``dehazelab benchmark``: model × size × batch × engine × precision."""

import copy
import importlib.util
import multiprocessing
import re
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from pathlib import Path
from typing import Any

import openvino as ov
import torch
from torch.utils.flop_counter import FlopCounterMode

from dehazelab.benchmark.as_published import graphs
from dehazelab.benchmark.contenders import ENGINES, Contender, measure
from dehazelab.benchmark.table import print_rows
from dehazelab.errors import UserError, choose
from dehazelab.inference.engines.conversion import to_openvino
from dehazelab.inference.engines.eager import choose_device
from dehazelab.inference.engines.runtime import core
from dehazelab.inference.loading import load
from dehazelab.inference.module import DehazerModule
from dehazelab.inference.sources import SHIPPED, load_weights
from dehazelab.io.console import progress, warn
from dehazelab.models.registry import create_model, factories
from dehazelab.models.weights import Weights
from dehazelab.network import Network, count_parameters


def _numbers(text: str, pattern: str, example: str) -> list[int]:
    if not (match := re.fullmatch(pattern.replace("N", r"([1-9]\d*)"), text)):
        raise UserError(f"Cannot read '{text}'. Write it like {example}.")
    return list(map(int, match.groups()))


def _count_gmacs(network: Network, width: int, height: int) -> float:
    """Multiply–accumulates of the convolutions for one frame, counted without running them."""
    with torch.no_grad(), FlopCounterMode(display=False) as counter:
        copy.deepcopy(network).to("meta")(torch.empty(1, 3, height, width, device="meta"))
    return counter.get_total_flops() / 2e9


def _variants(weights: Weights, device: torch.device) -> Iterator[tuple[str, str]]:
    """Each engine and precision that can run this model here."""
    native = core().get_property("CPU", "INFERENCE_PRECISION_HINT").get_type_name()
    half = "fp16" if device.type != "cpu" else {"f32": "fp32", "f16": "fp16"}.get(native, native)
    yield "dehazelab", half if weights.network.tolerates_half else "fp32"
    precisions = dict.fromkeys(["fp32", half])
    if weights.model == "dcp" and device.type == "cpu":
        yield "opencv", "fp32"
    if not count_parameters(weights.network):
        yield "torch", "fp32"
        return
    yield from product(["torch", "openvino"] if device.type == "cpu" else ["torch"], precisions)
    if device.type == "cpu":
        yield "onnxruntime", "fp32"


def _write_graphs(network: Network, stem: Path, engines: set[str]) -> None:
    if "openvino" in engines:
        graph = to_openvino(DehazerModule(network), torch.zeros(2, 3, 203, 271), [-1, 3, -1, -1])
        ov.save_model(graph, stem.with_suffix(".xml"), compress_to_fp16=False)
    if "onnxruntime" in engines:
        from dehazelab.inference.onnx_graph import to_onnx  # an extra

        stem.with_suffix(".onnx").write_bytes(to_onnx(network).SerializeToString())


def _time_model(
    name: str,
    shapes: list[tuple[list[int], int]],
    engines: list[str],
    device: torch.device,
    seconds: float,
    scratch: Path,
) -> Iterator[dict[str, Any]]:
    source = name
    if name in factories() and name not in SHIPPED and not Path(name).exists():
        source = str(scratch / "random.safetensors")
        torch.manual_seed(0)  # the same file each time, and so one cached graph
        Weights(create_model(name), name).save(Path(source))
    weights = load_weights(source)
    parameters = count_parameters(weights.network)
    variants = []
    for graph, network in graphs(weights.network).items():
        own = [variant for variant in _variants(weights, device) if variant[0] in engines]
        variants += [(graph, *v) for v in own if graph == "plain" or v[0] != "dehazelab"]
        _write_graphs(network, scratch / graph, {engine for engine, _ in own})
    load(source, device=str(device))  # converts here, outside the memory that is measured
    # A fresh process for each row has its own peak memory, and no other engine's idle threads.
    context = multiprocessing.get_context("forkserver")
    for (width, height), batch in progress(shapes, f"Timing {name}"):
        gmacs = _count_gmacs(weights.network, width, height) if parameters else None
        ours = None
        for graph, engine, precision in variants:
            stem = scratch / graph
            row = Contender(source, stem, engine, precision, str(device), width, height, batch)
            try:
                with ProcessPoolExecutor(1, context) as pool:
                    figures = pool.submit(measure, row, seconds).result()
            except (RuntimeError, MemoryError) as error:  # out of memory, or killed for it
                warn(f"{engine} failed on {name} at {batch}×{width}×{height}: {error!s:.100}")
                continue
            ours = figures["median_ms"] if engine == "dehazelab" else ours
            yield {
                "model": name,
                "size": f"{width}x{height}",
                "batch": batch,
                "engine": engine,
                "graph": None if engine in ("dehazelab", "opencv") else graph,
                "precision": precision,
                **figures,
                "times_ours": ours and figures["median_ms"] / ours,
                "parameters": parameters,
                "gmacs": gmacs,
            }


def benchmark_inference(
    names: list[str],
    sizes: list[str],
    batches: list[str],
    engines: list[str],
    device: str,
    seconds: float,
    as_json: bool,
) -> None:
    for engine in engines:
        choose(ENGINES, engine, "engine")
    if not engines:
        engines = list(ENGINES)
        if not importlib.util.find_spec("onnxruntime"):
            warn("ONNX Runtime is left out, since the 'export' extra is not installed.")
            engines.remove("onnxruntime")
    shapes = [
        (_numbers(size, "N[x×]N", "1920x1080"), _numbers(batch, "N", "1,4")[0])
        for size, batch in product(sizes, batches)
    ]
    chosen = choose_device(device)
    rows: list[dict[str, Any]] = []
    for name in names:
        with tempfile.TemporaryDirectory() as scratch:
            rows += _time_model(name, shapes, engines, chosen, seconds, Path(scratch))
    if not rows:
        raise UserError(f"None of {', '.join(engines)} runs {', '.join(names)} on {device}.")
    print_rows(rows, chosen, as_json)
