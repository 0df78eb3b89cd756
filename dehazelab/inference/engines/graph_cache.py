"""Converted graphs, kept so that only a model's first use imports torch and traces it.

Those of the shipped weights are in the package, so not even their first use does. After a change
to those weights or their code, run: python -m dehazelab.inference.engines.graph_cache
"""

import threading
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import xxhash

from dehazelab.inference.engines.compiled import Graph, compiled_pipeline
from dehazelab.inference.engines.runtime import ov
from dehazelab.inference.pipeline import NotFinite, Pipeline
from dehazelab.inference.sources import SHIPPED, ModelSource, digest
from dehazelab.io.cache import entry_path, read_entry, trim, write_entry

if TYPE_CHECKING:
    from dehazelab.network import Network

_PACKAGE = Path(__file__).parents[2]
_CONVERTER = ["network.py", "inference/engines/conversion.py"]
_CHECKED_SIZES = ((97, 70), (64, 128))
"""Neither was traced. A network may pad the first and not the second."""
_TOLERANCE, _HALF_TOLERANCE = 1e-4, 0.02
"""The mean difference from the torch module, which rounding stays far below."""
_UNCONVERTIBLE = b"unconvertible"
_converting = threading.Lock()  # tracing is not safe in several threads


def _code(patterns: Iterable[str]) -> str:
    files = sorted(file for pattern in patterns for file in _PACKAGE.glob(pattern))
    return xxhash.xxh3_64_hexdigest("".join(file.read_text("utf-8") for file in files).encode())


def shipped_graph_file(name: str) -> Path:
    """Named for all that it is made from, so one that is out of date is not found."""
    code = _code([*_CONVERTER, f"models/{name}.py", "models/reducers.py"])
    made_from = xxhash.xxh3_64_hexdigest(f"{digest(SHIPPED[name])}{code}".encode())
    return Path(__file__).with_name("graphs") / f"{name}-{made_from}.graph"


def openvino_pipeline(source: ModelSource) -> Pipeline | None:
    """The model on OpenVINO, or None if it does not convert to a graph that agrees with it."""
    for name, file in SHIPPED.items():
        if file == source.file and (contents := read_entry(shipped_graph_file(name))):
            return compiled_pipeline(Graph.from_bytes(bytes(contents)), source.name)
    ours = ["haze.py", "models/*.py", "priors/*.py", "inference/engines/**/*.py"]
    key = source.digest, _code([*_CONVERTER, *ours]), ov.__version__
    # Only a network that is wholly ours is stored under this key.
    if contents := read_entry(entry_path("graphs", *key)):
        return compiled_pipeline(Graph.from_bytes(bytes(contents)), source.name)
    return _from_network(source, key)


def _from_network(source: ModelSource, key: tuple[str, ...]) -> Pipeline | None:
    # These import torch.
    from dehazelab.inference.engines.conversion import convert
    from dehazelab.models.custom import CustomNetwork
    from dehazelab.models.fingerprint import network_fingerprint, own_sources

    network = source.network()
    is_users = isinstance(network, CustomNetwork) or own_sources(network)
    if is_users:
        key += (network_fingerprint(network), repr(network))
    entry = entry_path("graphs", *key)
    if (contents := read_entry(entry)) == _UNCONVERTIBLE:
        return None
    # No key covers all that a user's code may depend on, so its graph is checked at each use.
    if contents and (kept := _checked(Graph.from_bytes(bytes(contents)), network, source.name)):
        return kept
    try:
        with _converting:
            graph = convert(network)
        pipeline = _checked(graph, network, source.name)
    except NotFinite:
        raise
    except OSError, MemoryError:  # which may not happen again
        return None
    except Exception:
        pipeline = None
    if pipeline or is_users:
        write_entry(entry, graph.to_bytes() if pipeline else _UNCONVERTIBLE)
        trim()
    return pipeline


def _checked(graph: Graph, network: Network, name: str) -> Pipeline | None:
    from dehazelab.inference.engines.eager import eager_pipeline

    pipelines = eager_pipeline(network, name=name), compiled_pipeline(graph, name)
    for size in _CHECKED_SIZES:
        # With pure black and white, where an overflow turns to NaN that OpenVINO's ReLU would hide.
        rgb = np.random.default_rng(0).uniform(-0.1, 1.1, (*size, 3)).clip(0, 1).astype(np.float32)
        expected, found = (each.apply(rgb, each.estimate(rgb), 1) for each in pipelines)
        tolerance = _HALF_TOLERANCE if graph.tolerates_half else _TOLERANCE
        if found.shape != expected.shape or np.abs(found - expected).mean() > tolerance:
            return None
    return pipelines[1]


def write_shipped_graphs() -> None:
    from dehazelab.inference.engines.conversion import convert

    for name in SHIPPED:
        file, network = shipped_graph_file(name), ModelSource(name).network()
        if not _checked(graph := convert(network), network, name):
            raise SystemExit(f"The graph of {name} does not agree with its module.")
        for old in file.parent.glob(f"{name}-*"):
            old.unlink()
        write_entry(file, graph.to_bytes())
        print(f"Wrote {file} ({file.stat().st_size:,} bytes)")


if __name__ == "__main__":
    write_shipped_graphs()
