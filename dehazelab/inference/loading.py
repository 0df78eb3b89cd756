"""``dehazelab.load`` and ``dehazelab.dehaze``."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from dehazelab.errors import choose
from dehazelab.inference import DEFAULT_MODEL, ENGINES
from dehazelab.inference.dehazer import Dehazer
from dehazelab.inference.pipeline import AffinePipeline, Pipeline
from dehazelab.inference.sources import ModelSource
from dehazelab.inference.threads import use as use_threads

if TYPE_CHECKING:
    from dehazelab.models.custom import ModelClass


def load(
    model: str | Path = DEFAULT_MODEL,
    *,
    engine: str = ENGINES[0],
    device: str = "cpu",
    threads: int | None = None,
    model_class: ModelClass | None = None,
) -> Dehazer:
    """Make a model ready to dehaze.

    Args:
        model: Shipped weights, a prior, a run folder or a weights file.
        engine: ``"openvino"`` takes the fastest path on a CPU, and leaves to PyTorch a network
            that OpenVINO cannot convert. ``"torch"`` always runs the torch module.
        device: Where arrays and images are dehazed. Every device but the CPU uses PyTorch.
        threads: The most threads to use, in the whole process. By default, ``OMP_NUM_THREADS``
            or the number of cores.
        model_class: For a network of your own, its class or the dotted path to it.
    """
    choose(dict.fromkeys(ENGINES), engine, "engine")
    use_threads(threads)
    source = ModelSource(model, model_class)
    if engine != "torch" and str(device) == "cpu" and (pipeline := _without_torch(source)):
        return Dehazer(pipeline, source.name, source, "openvino" if source.file else "opencv")
    from dehazelab.inference.engines.eager import choose_device, eager_pipeline

    use_threads()  # for torch, which has only now been imported
    pipeline = eager_pipeline(source.network(), choose_device(device), source.name)
    return Dehazer(pipeline, source.name, source, "torch")


def _without_torch(source: ModelSource) -> Pipeline | None:
    """Each branch imports only its own libraries, which are most of a photograph's time."""
    if source.file:
        from dehazelab.inference.engines.graph_cache import openvino_pipeline

        return openvino_pipeline(source)
    if source.name == "dcp":
        from dehazelab.inference.engines.passes.dark_channel import estimate_dark_channel

        return AffinePipeline(estimate_dark_channel, source.name)
    return None


_load_once = cache(load)


def dehaze[ImageT](image: ImageT, strength: float = 1.0) -> ImageT:
    """Dehaze an array, a PIL image or a tensor with the shipped GainNet. See ``Dehazer``."""
    return _load_once()(image, strength)
