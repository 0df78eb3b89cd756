"""The ``optimizer`` section of the config. Each stage builds its own from it."""

import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import Any, Self

import torch
from torch import nn
from torch.optim.lr_scheduler import LambdaLR

from dehazelab.errors import UserError, choose, require
from dehazelab.io.config import build, parse
from dehazelab.training.muon import Muon

OPTIMIZERS: dict[str, Callable[..., torch.optim.Optimizer]] = {
    "adam": torch.optim.Adam,
    "adamw": torch.optim.AdamW,
    "muon": Muon,
}
DECAYS: dict[str, Callable[[float], float]] = {
    "none": lambda done: 1.0,
    "cosine": lambda done: (1 + math.cos(math.pi * done)) / 2,
    "linear": lambda done: 1 - done,
}


@dataclass
class Optimizer:
    name: str
    lr: float
    betas: list[float]
    weight_decay: float
    decay: str
    warmup: float
    """The share of a stage over which the learning rate rises from zero."""
    clip: float | None
    """The largest gradient norm."""
    average: float | None
    """The decay of a moving average of the weights, which is then what is validated and saved."""
    custom: dict[str, Any] = field(default_factory=dict)
    """A ``_target_`` that takes the place of ``name``, and its further arguments."""

    @classmethod
    def parse(cls, section: dict[str, Any]) -> Self:
        known = {each.name for each in fields(cls)} if "_target_" in section else section.keys()
        own = {key: value for key, value in section.items() if key in known}
        custom = {key: value for key, value in section.items() if key not in known}
        return parse(cls, own | {"custom": custom}, "optimizer")

    def __post_init__(self) -> None:
        choose(OPTIMIZERS, self.name, "optimizer")
        choose(DECAYS, self.decay, "learning-rate decay")
        require(min(self.lr, self.weight_decay) >= 0, "optimizer.lr and weight_decay must be ≥ 0.")
        betas = len(self.betas) == 2 and all(0 <= beta < 1 for beta in self.betas)
        require(betas, "optimizer.betas is two numbers below 1, like [0.9,0.999].")
        require(0 <= (self.average or 0) < 1, "optimizer.average is a decay below 1, like 0.999.")

    def build(
        self, parameters: list[nn.Parameter], steps: float, lr_factor: float, clipped: bool
    ) -> LambdaLR:
        """The learning-rate schedule of a stage of ``steps``, which holds its optimiser."""
        shared = {"betas": tuple(self.betas), "weight_decay": self.weight_decay}
        lr = self.lr * lr_factor
        if self.custom:
            make = build(self.custom, "optimizer", _partial_=True)
            taken = inspect.signature(make.func).parameters
            try:
                optimizer = make(
                    parameters, lr=lr, **{k: v for k, v in shared.items() if k in taken}
                )
            except (TypeError, ValueError) as error:
                raise UserError(f"optimizer: {error}") from error
        else:
            # Lightning cannot clip for a fused optimiser under mixed precision.
            optimizer = OPTIMIZERS[self.name](parameters, lr, **shared, fused=not clipped)

        def factor(step: int) -> float:
            if steps == math.inf:
                return 1
            return min((step + 1) / (self.warmup * steps + 1), 1) * DECAYS[self.decay](step / steps)

        return LambdaLR(optimizer, factor)
