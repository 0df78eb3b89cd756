"""Other libraries' metrics, under the same protocol: one whole 8-bit image at a time."""

import inspect
import sys
import threading
from collections.abc import Callable
from contextlib import redirect_stdout
from importlib.util import find_spec

import numpy as np
import torch
from torch import Tensor
from torchmetrics import Metric

from dehazelab.errors import UserError, require, suggest
from dehazelab.images.tensors import to_batch
from dehazelab.metrics import METRICS
from dehazelab.metrics.base import ImageMetric


class _ExternalMetric(ImageMetric):
    def __init__(self, name: str, value: Callable[..., Tensor]) -> None:
        super().__init__()
        self.name, self.value = name, value
        self._one_at_a_time = threading.Lock()  # they keep state, and `score` has two threads

    def __setattr__(self, name: str, value: object) -> None:
        # torchmetrics refuses to set higher_is_better, which here depends on the instance.
        torch.nn.Module.__setattr__(self, name, value)  # type: ignore[arg-type]

    def measure(self, *images: np.ndarray) -> float:
        try:
            with self._one_at_a_time, torch.no_grad(), torch.autocast("cpu", enabled=False):
                return float(self.value(*map(to_batch, images)))
        except Exception as error:  # another library's code fails in any way
            height, width = images[0].shape[:2]
            raise UserError(
                f"The metric {self.name} gives no single value for a {width}×{height} image "
                f"({_first_line(error)}). Change its arguments, or leave it out."
            ) from error


class TorchMetric(_ExternalMetric):
    """Any torchmetrics metric, averaged over images.

    Args:
        metric: Its ``update`` is given a 1×3×H×W float image in [0, 1] and, if it requires a
            second argument, the reference.
        higher_is_better: By default, what the metric says of itself.
    """

    def __init__(self, metric: Metric, higher_is_better: bool | None = None) -> None:
        def value(*images: Tensor) -> Tensor:
            metric.reset()
            metric.update(*images)
            return metric.compute()

        super().__init__(type(metric).__name__, value)
        metric.distributed_available_fn = lambda: False  # the other processes score other images
        parameters = inspect.signature(metric.update).parameters.values()
        required = sum(each.default is each.empty for each in parameters)
        self.needs_reference = getattr(metric, "needs_reference", required > 1)
        self.higher_is_better = (
            metric.higher_is_better if higher_is_better is None else higher_is_better
        )


class PyiqaMetric(_ExternalMetric):
    """One of pyiqa's metrics, which downloads its own model files.

    Args:
        name: As ``pyiqa.create_metric`` takes it, with or without ``pyiqa:`` in front.
    """

    def __init__(self, name: str) -> None:
        unknown, known = f"Unknown metric '{name}'.", f"Choose from: {', '.join(METRICS)}"
        require(
            find_spec("pyiqa") is not None,
            f"{unknown}{suggest(name, METRICS)} {known}.\n"
            "pyiqa's metrics work by name after: pip install pyiqa (its licence is non-commercial)",
        )
        try:
            with redirect_stdout(sys.stderr), torch.random.fork_rng(devices=[]):
                import pyiqa

                theirs, names = name.removeprefix("pyiqa:"), pyiqa.list_models()
                model = pyiqa.create_metric(theirs, device="cpu") if theirs in names else None
        except Exception as error:
            raise UserError(
                f"pyiqa could not load {name} ({_first_line(error)}).\n"
                f"If it cannot download a model file, put that in {torch.hub.get_dir()}/pyiqa."
            ) from error
        if model is None:
            near = suggest(theirs, [*METRICS, *names])
            raise UserError(f"{unknown}{near} {known}, or from pyiqa.list_models().")
        super().__init__(name, model.__call__)
        self.needs_reference = model.metric_mode == "FR"
        self.higher_is_better = not model.lower_better


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
