"""A schedule is data: stages, each with its losses, its learning parts and its stopping rule."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from itertools import accumulate, pairwise
from typing import Any, Self

from dehazelab.datamodules.guide import Guide
from dehazelab.errors import UserError, choose, require
from dehazelab.io.config import parse
from dehazelab.network import Network
from dehazelab.priors import PRIORS

TARGETS = {
    "image": ("clear",),
    "coarse": ("clear",),
    "transmission": ("transmission", "guide"),
    "airlight": ("airlight",),
}
"""What each output may be compared with. The first is its default."""
WATCHED = {"loss": -1, "psnr": 1, "ssim": 1}
"""The validation figures that a stage may watch, each with the sign of an improvement."""


@dataclass
class Term:
    """One weighted loss between an output of the network and a target."""

    loss: Any
    """A name in ``LOSSES``, or a mapping with the ``_target_`` of a module."""
    output: str = "image"
    target: str = ""
    weight: float = 1.0
    multiscale: bool = False
    """Add the same loss on each smaller image that the network returns."""
    where: str | None = None
    """A boolean in the batch that picks the samples that count."""

    def __post_init__(self) -> None:
        is_named = isinstance(self.loss, str) or "_target_" in (self.loss or {})
        require(is_named, "A loss is a name, such as l1, or {_target_: my_losses.MyLoss}.")
        targets = choose(TARGETS, self.output, "output")
        self.target = self.target or targets[0]
        choose(dict.fromkeys(targets), self.target, f"target for the {self.output}")
        require(self.weight >= 0, f"The weight of the loss {self.name} is below 0.")

    @property
    def name(self) -> str:
        loss = self.loss if isinstance(self.loss, str) else self.loss["_target_"].rpartition(".")[2]
        return f"{'guide' if self.target == 'guide' else self.output}_{loss}"


@dataclass
class Stage:
    name: str
    losses: list[Term]
    share: float = 1.0
    """Its part of the run's steps, relative to the other stages'."""
    parts: list[str] | None = None
    """The network's parts that learn; all of them by default."""
    optimizer: dict[str, Any] = field(default_factory=dict)
    """What differs from the run's ``optimizer`` section."""
    lr_factor: float = 1.0
    """Scales the run's learning rate, so that a sweep over that reaches this stage too."""
    watch: str = "ssim"
    patience: int | None = None
    """End the stage after this many times ``val_every`` steps without a new best."""

    def __post_init__(self) -> None:
        choose(WATCHED, self.watch, "figure to watch")
        self.losses = [term for term in self.losses if term.weight > 0]
        require(bool(self.losses), f"Stage '{self.name}' has no loss with a weight above 0.")
        require(self.share > 0, f"Stage '{self.name}' needs a share above 0.")

    def check(self, network: Network) -> None:
        """Refuse a network that lacks an output or a part that the stage names."""
        children = [name for name, _ in network.named_modules() if name]
        for kind, asked, offered, shown in (
            ("output", [term.output for term in self.losses], network.outputs, network.outputs),
            ("part", self.parts or [], children, network.parts or children[:8]),
        ):
            if missing := [name for name in asked if name not in offered]:
                raise UserError(
                    f"Stage '{self.name}' needs the {kind} '{missing[0]}', and this model has "
                    f"{', '.join(shown) or 'none'}. Choose another schedule."
                )

    def merit(self, figures: Mapping[str, float]) -> float:
        """Higher for better validation figures."""
        # Hazy images alone, or tiny ones, have no figure but the loss.
        watch = "loss" if math.isnan(figures.get(self.watch, math.nan)) else self.watch
        return WATCHED[watch] * figures[watch]


@dataclass
class Schedule:
    name: str
    stages: list[Stage]
    guide: str = "fdcp"
    """The prior behind the ``guide`` target, and behind t and A where no true ones exist."""
    guide_shrink: int = 4
    guide_white: bool = False
    """Read t for an airlight of 1, for a network that assumes that airlight."""

    def __post_init__(self) -> None:
        choose(PRIORS, self.guide, "guide")
        require(bool(self.stages), f"Schedule '{self.name}' has no stages.")
        require(self.guide_shrink > 0, "schedule.guide_shrink must be 1 or more.")

    @classmethod
    def parse(cls, section: Mapping[str, Any]) -> Self:
        """A schedule's file may hold variables of its own, such as alpha, which this drops."""
        known = {field.name for field in fields(cls)} & section.keys()
        return parse(cls, {"name": "custom"} | {key: section[key] for key in known}, "schedule")

    @property
    def prior(self) -> Guide:
        return Guide(self.guide, self.guide_shrink, self.guide_white)

    @property
    def targets(self) -> set[str]:
        return {term.target for stage in self.stages for term in stage.losses}

    def lengths(self, steps: int, strict: bool = True) -> list[int]:
        """Share ``steps`` among the stages."""
        shares = list(accumulate((stage.share for stage in self.stages), initial=0.0))
        ends = [round(steps * share / shares[-1]) for share in shares]
        lengths = [end - start for start, end in pairwise(ends)]
        is_enough = min(lengths) > 0 or not strict
        require(is_enough, f"steps={steps} leaves a stage of '{self.name}' with none.")
        return lengths
