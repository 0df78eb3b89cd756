"""``dehazelab.load`` and ``dehazelab.dehaze``."""

import threading
from functools import cache
from pathlib import Path
from typing import Any

from dehazelab.errors import choose
from dehazelab.inference import DEFAULT_MODEL, ENGINES
from dehazelab.inference.dehazer import Dehazer
from dehazelab.inference.sources import load_weights, weights_file
from dehazelab.priors import PRIORS


def load(
    model: str | Path = DEFAULT_MODEL, *, engine: str = ENGINES[0], device: str = "cpu"
) -> Dehazer:
    """Shipped weights, a prior, a run folder or a weights file, ready to dehaze.

    Networks on a CPU run on ``engine``. Priors, and every other ``device``, use PyTorch.
    """
    choose(dict.fromkeys(ENGINES), engine, "engine")
    # Each branch imports one engine: both together would double the start-up time.
    if engine == "torch" or device != "cpu" or model in PRIORS:
        from dehazelab.inference.engines.eager import choose_device, eager_pipeline

        pipeline = eager_pipeline(load_weights(model).network, choose_device(device))
    else:
        file = weights_file(model)
        from dehazelab.inference.engines.compiled import compiled_pipeline
        from dehazelab.inference.engines.graph_cache import cached_graph

        pipeline = compiled_pipeline(*cached_graph(file))
    return Dehazer(pipeline, str(model))


_load_once = cache(load)
_loading = threading.Lock()


def dehaze(image: Any, strength: float = 1.0) -> Any:
    """Dehaze an array, a PIL image or a tensor with the shipped GainNet. See ``Dehazer``."""
    with _loading:
        dehazer = _load_once()
    return dehazer(image, strength)
