"""Converted graphs, kept on disk so that only a model's first use imports torch and traces it."""

import hashlib
import json
import os
import tempfile
import threading
from dataclasses import asdict
from pathlib import Path

import openvino as ov

from dehazelab.inference.engines.compiled import GraphSpec, core
from dehazelab.inference.sources import load_weights
from dehazelab.io.atomic import write_text
from dehazelab.io.locations import cache_folder

_PACKAGE = Path(__file__).parents[2]
_converting = threading.Lock()  # tracing is not safe in several threads
_MOST_KEPT = 16


def _key(weights: Path) -> str:
    """Changes with the weights, with the engine, and with the code that builds the graph."""
    with weights.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256")
    patterns = ("network.py", "haze.py", "models/*.py", "priors/*.py", "inference/**/*.py")
    for source in sorted(file for pattern in patterns for file in _PACKAGE.glob(pattern)):
        digest.update(source.read_bytes())
    digest.update(ov.__version__.encode())
    return digest.hexdigest()[:24]


def cached_graph(weights: Path) -> tuple[ov.Model, GraphSpec]:
    with _converting:
        return _read_or_convert(weights)


def _read_or_convert(weights: Path) -> tuple[ov.Model, GraphSpec]:
    stem = cache_folder("graphs") / _key(weights)
    stem.parent.mkdir(parents=True, exist_ok=True)
    graph_file, spec_file = stem.with_suffix(".xml"), stem.with_suffix(".json")
    try:
        spec = GraphSpec(**json.loads(spec_file.read_text(encoding="utf-8")))
        if all(Path(file).stat().st_mtime_ns == time for file, time in spec.sources.items()):
            return core().read_model(graph_file), spec
    except OSError, ValueError, RuntimeError:
        pass  # absent or damaged, so it is made again

    from dehazelab.inference.engines.conversion import convert  # imports torch

    graph, spec = convert(load_weights(weights).network)
    with tempfile.TemporaryDirectory(dir=stem.parent) as scratch:
        ov.save_model(graph, Path(scratch, graph_file.name), compress_to_fp16=False)
        for file in Path(scratch).iterdir():
            file.replace(stem.parent / file.name)
    # Last, since it vouches for the graph's two files.
    write_text(spec_file, json.dumps(asdict(spec)))
    for old in sorted(stem.parent.glob("[!.]*.json"), key=os.path.getmtime)[:-_MOST_KEPT]:
        for suffix in (".json", ".xml", ".bin"):
            old.with_suffix(suffix).unlink(missing_ok=True)
    return graph, spec
