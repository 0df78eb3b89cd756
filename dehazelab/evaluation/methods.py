"""What an ``Evaluator`` scores: anything that has a result for each test image."""

import statistics
import time
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import torch
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils.flop_counter import FlopCounterMode

from dehazelab.datamodules.cases import Case
from dehazelab.errors import UserError
from dehazelab.inference.engines.eager import predict
from dehazelab.inference.pixels import from_float
from dehazelab.io.console import warn
from dehazelab.models.custom import CustomNetwork
from dehazelab.models.fingerprint import network_fingerprint
from dehazelab.models.weights import Weights
from dehazelab.network import Network, count_parameters
from dehazelab.runs.folder import Summary

MACS_SIDE = 256
_LATENCY_SIZE = (480, 640)


class Output(NamedTuple):
    image: np.ndarray
    """H×W×3 uint8."""
    transmission: np.ndarray | None = None
    """H×W, from a method that estimates one."""


class Method(ABC):
    """A network, a prior or a folder of results."""

    model: str
    trained_on: Mapping[str, list[str]] = {}
    """For each dataset that it is known to have seen, the scenes."""
    label: str | None = None
    """What its row is called unless the user says otherwise."""

    @abstractmethod
    def dehaze(self, test_set: str, case: Case) -> Output: ...

    @abstractmethod
    def fingerprint(self) -> str:
        """A digest of all that decides its results."""

    def record_cost(self, summary: Summary) -> None:  # noqa: B027  (result files have none)
        """Set what it knows of the summary's parameters, MACs and latency."""


class NetworkMethod(Method):
    """A network or a prior, run in float32."""

    engine = "torch"

    def __init__(self, weights: Weights, device: torch.device, label: str | None = None) -> None:
        self.network, self.device = weights.network.eval().to(device), device
        self.model, self.trained_on, self.label = weights.model, weights.trained_on, label

    def dehaze(self, test_set: str, case: Case) -> Output:
        try:
            maps = predict(self.network, case.hazy, self.device)
        except RuntimeError as error:
            if not isinstance(self.network, CustomNetwork):
                raise
            height, width = case.hazy.shape[:2]
            raise UserError(
                f"The network fails on {case.name}, which is {width}×{height}: "
                f"{str(error).partition('\n')[0]}\n"
                "If it needs sides that are a multiple of something, set model.pad_multiple."
            ) from error
        if not np.isfinite(maps["image"]).all():
            raise UserError(f"The model's output for {case.name} is not finite.")
        transmission = maps["transmission"][..., 0] if "transmission" in maps else None
        return Output(from_float(maps["image"], case.hazy.dtype), transmission)

    def fingerprint(self) -> str:
        return network_fingerprint(self.network, with_weights=True)

    def record_cost(self, summary: Summary) -> None:
        summary.parameters = self._parameters()
        # A network that takes only some sizes keeps its scores, which may have taken days.
        for field, measure in (("macs", self._macs), ("latency", self._latency)):
            try:
                setattr(summary, field, measure())
            except (RuntimeError, AssertionError, ValueError, UserError) as error:
                reason = str(error).partition("\n")[0]
                warn(f"The run records no {field}: the network refuses that size. {reason}")

    def _parameters(self) -> int:
        return count_parameters(self.network)

    def _macs(self) -> int | None:
        return count_macs(self.network, self.device) if self._parameters() else None

    def _latency(self) -> dict[str, Any]:
        """On the engine that scored it. ``dehazelab benchmark`` times the tuned path."""
        frame = np.random.default_rng(0).integers(256, size=(*_LATENCY_SIZE, 3), dtype=np.uint8)
        times: list[float] = []
        while len(times) < 3 or (len(times) < 8 and sum(times) < 1):
            start = time.perf_counter()
            predict(self.network, frame, self.device)
            times.append(time.perf_counter() - start)
        size = "{1}x{0}".format(*_LATENCY_SIZE)
        return {"ms": 1000 * statistics.median(times[1:]), "size": size, "engine": self.engine}


def count_macs(network: Network, device: torch.device) -> int:
    """The multiply–accumulates of the convolutions and matrix products for one 256×256 image."""
    image = torch.full((1, 3, MACS_SIDE, MACS_SIDE), 0.5, device=device)
    # The counter cannot see into fused attention.
    fused = torch.backends.mha.get_fastpath_enabled()
    torch.backends.mha.set_fastpath_enabled(False)
    try:
        with torch.no_grad(), sdpa_kernel(SDPBackend.MATH), FlopCounterMode(display=False) as count:
            network(image)
    finally:
        torch.backends.mha.set_fastpath_enabled(fused)
    return count.get_total_flops() // 2
