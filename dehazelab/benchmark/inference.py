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
from dehazelab.benchmark.commands import time_commands
from dehazelab.benchmark.contenders import ENGINES, Contender, measure
from dehazelab.benchmark.table import print_rows
from dehazelab.errors import UserError, choose
from dehazelab.inference.engines.conversion import to_openvino
from dehazelab.inference.engines.eager import choose_device
from dehazelab.inference.engines.runtime import core
from dehazelab.inference.loading import load
from dehazelab.inference.module import DehazerModule
from dehazelab.inference.sources import SHIPPED, load_weights, weights_file
from dehazelab.io.console import progress, warn
from dehazelab.models.registry import create_model, factories
from dehazelab.models.weights import Weights
from dehazelab.network import Network, count_parameters
from dehazelab.priors import PRIORS


def _numbers(text: str, pattern: str, example: str) -> list[int]:
    if not (match := re.fullmatch(pattern.replace("N", r"([1-9]\d*)"), text)):
        raise UserError(f"Cannot read '{text}'. Write it like {example}.")
    return list(map(int, match.groups()))


def _count_gmacs(network: Network, width: int, height: int) -> float | None:
    """Multiply–accumulates of the convolutions for one frame, counted without running them."""
    try:
        with torch.no_grad(), FlopCounterMode(display=False) as counter:
            copy.deepcopy(network).to("meta")(torch.empty(1, 3, height, width, device="meta"))
    except RuntimeError:  # a user's own network may need its values
        return None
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
    yield from product(["torch", "torch.compile"], precisions)
    if device.type == "cpu":
        yield from product(["openvino"], precisions)
        yield "onnxruntime", "fp32"


def _write_graph(network: Network, stem: Path, engine: str) -> bool:
    """Whether the engine can take the network, in which case it finds its file at ``stem``."""
    try:
        if engine == "openvino":
            # Traced on a small image, GainNet's thumbnail would hold only for small ones.
            example = torch.empty(2, 3, 1703, 2471)
            graph = to_openvino(DehazerModule(network), example, [-1, 3, -1, -1])
            ov.save_model(graph, stem.with_suffix(".xml"), compress_to_fp16=False)
        elif engine == "onnxruntime":
            from dehazelab.inference.onnx_graph import to_onnx  # an extra

            stem.with_suffix(".onnx").write_bytes(to_onnx(network).SerializeToString())
    except UserError:
        raise
    except Exception:  # a user's own network can fail to trace in any way
        warn(f"{engine} is left out, since the network does not convert to it.")
        return False
    return True


def _source(name: str, scratch: Path) -> str:
    """What ``load`` opens for a name: itself, or random weights for a model that ships none."""
    if name in SHIPPED or name in PRIORS:
        return name
    if name not in factories() or Path(name).exists():
        return str(weights_file(name).absolute())
    torch.manual_seed(0)  # the same file each time, and so one cached graph
    Weights(create_model(name), name).save(file := scratch / "random.safetensors")
    return str(file)


def _time_model(
    name: str,
    model_class: str | None,
    shapes: list[tuple[list[int], int]],
    engines: list[str],
    device: torch.device,
    seconds: float,
    scratch: Path,
) -> Iterator[dict[str, Any]]:
    weights = load_weights(source := _source(name, scratch), model_class)
    parameters = count_parameters(weights.network)
    variants = []
    for graph, network in graphs(weights.network).items():
        own = [variant for variant in _variants(weights, device) if variant[0] in engines]
        able = {engine for engine in dict(own) if _write_graph(network, scratch / graph, engine)}
        able -= set() if graph == "plain" else {"dehazelab"}
        variants += [(graph, engine, precision) for engine, precision in own if engine in able]
    if "dehazelab" in engines:  # converts here, outside the memory that is measured
        load(source, device=str(device), model_class=model_class)
    # A fresh process for each row has its own peak memory, and no other engine's idle threads.
    context = multiprocessing.get_context("forkserver")
    for (width, height), batch in progress(shapes, f"Timing {name}"):
        gmacs = _count_gmacs(weights.network, width, height) if parameters else None
        ours = None
        for graph, engine, precision in variants:
            stem = scratch / graph
            setting = engine, precision, str(device), width, height, batch
            row = Contender(source, model_class, stem, *setting)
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
    model_class: str | None,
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
        # On a CPU, torch.compile needs a C++ compiler and minutes.
        engines = [name for name in ENGINES if name != "torch.compile" or device != "cpu"]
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
            rows += _time_model(name, model_class, shapes, engines, chosen, seconds, Path(scratch))
    if not rows:
        raise UserError(f"None of {', '.join(engines)} runs {', '.join(names)} on {device}.")
    print_rows(rows, chosen, as_json)


def benchmark_commands(
    names: list[str], model_class: str | None, device: str, seconds: float, as_json: bool
) -> None:
    chosen, rows = choose_device(device), []
    for name in names:
        with tempfile.TemporaryDirectory() as scratch:
            load_weights(source := _source(name, Path(scratch)), model_class)  # refuses it early
            options = ["--model", source, "--device", device]
            options += ["--class", model_class] if model_class else []
            rows += list(time_commands(name, options, seconds))
    print_rows(rows, chosen, as_json)
