"""A schedule is data: stages, each with its losses, its learning parts and its stopping rule."""

from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import Any

from dehazelab.errors import choose, require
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
    loss: str
    output: str = "image"
    target: str = ""
    weight: float = 1.0

    def __post_init__(self) -> None:
        targets = choose(TARGETS, self.output, "output")
        self.target = self.target or targets[0]
        choose(dict.fromkeys(targets), self.target, f"target for the {self.output}")
        require(self.weight >= 0, f"The weight of the loss {self.name} is below 0.")

    @property
    def name(self) -> str:
        return f"{'guide' if self.target == 'guide' else self.output}_{self.loss}"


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
    """End the stage after this many validations without a new best."""

    def __post_init__(self) -> None:
        choose(WATCHED, self.watch, "figure to watch")
        self.losses = [term for term in self.losses if term.weight > 0]
        require(bool(self.losses), f"Stage '{self.name}' has no loss with a weight above 0.")
        require(self.share > 0, f"Stage '{self.name}' needs a share above 0.")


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

    @property
    def targets(self) -> set[str]:
        return {term.target for stage in self.stages for term in stage.losses}

    def lengths(self, steps: int) -> list[int]:
        """Share ``steps`` among the stages."""
        shares = list(accumulate((stage.share for stage in self.stages), initial=0.0))
        ends = [round(steps * share / shares[-1]) for share in shares]
        lengths = [end - start for start, end in pairwise(ends)]
        require(min(lengths) > 0, f"steps={steps} leaves a stage of '{self.name}' with none.")
        return lengths
