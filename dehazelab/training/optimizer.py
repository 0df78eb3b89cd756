"""The ``optimizer`` section of the config. Each stage builds its own from it."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import nn
from torch.optim.lr_scheduler import LambdaLR

from dehazelab.errors import choose, require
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

    def __post_init__(self) -> None:
        choose(OPTIMIZERS, self.name, "optimizer")
        choose(DECAYS, self.decay, "learning-rate decay")
        require(min(self.lr, self.weight_decay) >= 0, "optimizer.lr and weight_decay must be ≥ 0.")
        betas = len(self.betas) == 2 and all(0 <= beta < 1 for beta in self.betas)
        require(betas, "optimizer.betas is two numbers below 1, like [0.9,0.999].")
        require(0 <= (self.average or 0) < 1, "optimizer.average is a decay below 1, like 0.999.")

    def build(self, parameters: list[nn.Parameter], steps: int) -> LambdaLR:
        """The learning-rate schedule of a stage, which holds its optimiser."""
        optimizer = OPTIMIZERS[self.name](
            parameters,
            self.lr,
            tuple(self.betas),
            weight_decay=self.weight_decay,
            fused=not self.clip,  # Lightning cannot clip for a fused one under mixed precision
        )

        def factor(step: int) -> float:
            return min((step + 1) / (self.warmup * steps + 1), 1) * DECAYS[self.decay](step / steps)

        return LambdaLR(optimizer, factor)
