"""The types of published.yaml: what each paper reports, and which runs repeat it."""

from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from omegaconf import OmegaConf

from dehazelab.io.config import parse


@dataclass
class Column:
    title: str
    set: str
    metric: str
    """A score or, as ``latency``, the time for one frame."""
    where: dict[str, str] = field(default_factory=dict)


@dataclass
class Entry:
    """A row. Without a ``where``, it is the baseline of that name which every run scores."""

    name: str
    where: dict[str, str] = field(default_factory=dict)
    paper: str = ""
    """The published figure for each column, between spaces, as text so that it keeps its digits."""


@dataclass
class Claim:
    """That ``winner`` has a better figure in ``column`` than ``rivals``: by default, all others."""

    text: str
    column: str
    winner: str
    rivals: list[str] = field(default_factory=list)


@dataclass
class Published:
    title: str
    note: str
    columns: list[Column]
    rows: list[Entry]
    where: dict[str, str] = field(default_factory=dict)
    claims: list[Claim] = field(default_factory=list)


@cache
def published() -> list[Published]:
    tables = OmegaConf.load(Path(__file__).with_suffix(".yaml"))
    return [parse(Published, table, "published.yaml") for table in tables]  # type: ignore[arg-type]
