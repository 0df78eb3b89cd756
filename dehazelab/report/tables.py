"""A leaderboard as cells of text, shared by the terminal, the page, Markdown and LaTeX."""

import math
import re
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Literal

from dehazelab.report import measures
from dehazelab.report.leaderboard import HAZY_INPUT, Board, Row, Score, is_sample
from dehazelab.report.measures import MISSING
from dehazelab.report.settings import heading

SAMPLE_CAUTION = (
    "Results labelled sample come from the built-in sample, not from a benchmark: "
    "they show that the pipeline works and compare with no published figure."
)
MACS = "MACs are the multiply–accumulates for a 256×256 image."
_GLOSSARY = (
    (
        HAZY_INPUT,
        f"^{HAZY_INPUT}$",
        "is the hazy image itself. A method must beat it to be of use.",
    ),
    (
        "constant",
        "^constant$",
        "is one fixed stretch of contrast, the same for every image. It shows how much can be "
        "gained with no model at all.",
    ),
    (
        "(evaluated)",
        r"\(evaluated\)",
        "marks ready-made weights, shipped or from an earlier run, that were only scored here.",
    ),
    (
        "(quoted)",
        r"\(quoted\)",
        "marks a figure from a paper. Its images or protocol may differ from those here, and it "
        "takes no part in significance tests.",
    ),
    (
        "(N parameters)",
        r"\([\d,]+ parameters\)",
        "tells apart rows with the same settings whose network was edited between the runs.",
    ),
    (
        "version",
        r", version \d+\)",
        "tells apart rows with the same settings whose code, weights or files changed between the "
        "runs. Versions are numbered in the order of their folders.",
    ),
)


@dataclass(frozen=True)
class Column:
    key: str
    """Unique in its table. That of a score is the metric's name."""
    title: str
    role: Literal["rank", "model", "score", "validation", "count", "setting", "notes"]
    best: int = -1
    """1 where higher values come first, −1 where lower ones do."""

    @property
    def numeric(self) -> bool:
        return self.role in ("rank", "score", "validation", "count")


@dataclass(frozen=True)
class Cell:
    text: str
    value: float | None = None
    """What the cell sorts by, if not by its text."""
    aside: str = ""
    best: bool = False

    def __str__(self) -> str:
        return f"{self.text} {self.aside}".rstrip()


@dataclass(frozen=True)
class Table:
    title: str
    columns: list[Column]
    rows: list[list[Cell]]
    notes: list[str]


def tabulate(board: Board) -> Table:
    """Scores come first, so that a narrow screen shows them."""
    rows, ranks = board.rows, board.ranks()
    clocks = marks(row.latency.conditions for row in rows if row.latency)
    splits = marks(row.results[0].validated_on for row in rows if row.val)
    costs = {
        "parameters": ("parameters", [_count(row.parameters) for row in rows]),
        "macs": ("MACs", [Cell(compact(row.macs), row.macs) for row in rows]),
        "latency": ("ms", [_time(row, clocks) for row in rows]),
    }
    columns = {
        Column("#", "#", "rank"): [_count(ranks.get(row)) for row in rows],
        Column("model", "model", "model"): [Cell(row.label) for row in rows],
        **dict(_scores(board, metric) for metric in board.metrics),
        **dict(_validation(board, metric, splits) for metric in board.metrics),
        Column("seeds", "seeds", "count", 1): [_count(row.seeds) for row in rows],
        **{Column(cost, costs[cost][0], "count"): costs[cost][1] for cost in board.costs},
        **{
            Column(key, heading(key), "setting"): [_setting(row, key) for row in rows]
            for key in board.keys
        },
        Column("notes", "notes", "notes"): [Cell("; ".join(remarks(row))) for row in rows],
    }
    filled = {
        column: cells
        for column, cells in columns.items()
        if column.role in ("rank", "score") or any(c.text not in ("", MISSING) for c in cells)
    }
    cells_by_row = [list(cells) for cells in zip(*filled.values(), strict=True)]
    notes = _notes(board, splits) + (timing_notes(clocks) if "latency" in board.costs else [])
    if protocol := board.facts.get("protocol"):
        notes.append(f"Protocol {protocol}.")
    return Table(f"{board.title} ({board.description})", list(filled), cells_by_row, notes)


def remarks(row: Row) -> list[str]:
    if row.quoted and (source := row.results[0].summary.source):
        return [f"from {source}"]
    return ["baseline"] if row.baseline else row.flags


def glossary(rows: Iterable[Row]) -> list[tuple[str, str, list[str]]]:
    """The words in these rows' labels that need explaining: each, its meaning and those labels."""
    labels = [row.label for row in rows]
    found = (
        (word, meaning, [label for label in labels if re.search(pattern, label)])
        for word, pattern, meaning in _GLOSSARY
    )
    return [entry for entry in found if entry[2]]


def uses_sample(board: Board) -> bool:
    names = [board.test_set, *(name for row in board.rows for name in row.trained_on)]
    return any(map(is_sample, names))


def compact(number: int | None) -> str:
    """Three figures and a prefix, as papers print sizes: 3.67K, 550K, 1.20G."""
    if number is None:
        return MISSING
    rounded = float(f"{number:.3g}")
    for size, prefix in ((1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "K")):
        if rounded >= size:
            return f"{rounded / size:#.3g}".removesuffix(".") + prefix
    return str(number)


def marks[T: Hashable](conditions: Iterable[T]) -> dict[T, str]:
    """Figures compare only under equal conditions, so each gets a number if there are several."""
    distinct = dict.fromkeys(conditions)
    return {each: f"({n})" if len(distinct) > 1 else "" for n, each in enumerate(distinct, 1)}


def timing_notes(clocks: dict[str, str]) -> list[str]:
    notes = [f"{f'ms {mark}'.rstrip()}: {conditions}." for conditions, mark in clocks.items()]
    if len(clocks) > 1:
        notes.insert(0, "Times with different marks were taken differently and do not compare.")
    return notes


def score_cell(metric: str, score: Score, best: bool = False, mark: str = "") -> Cell:
    spread = "" if math.isnan(score.spread) else f"± {measures.rounded(metric, score.spread)}"
    return Cell(measures.rounded(metric, score.mean), score.mean, f"{spread} {mark}".strip(), best)


def _scores(board: Board, metric: str) -> tuple[Column, list[Cell]]:
    best, direction = board.ranked_by(metric)[0].score(metric).mean, board.directions[metric]
    scores = (row.score(metric) for row in board.rows)
    title = f"{measures.title(metric)} {'↑' if direction > 0 else '↓'}"
    cells = [score_cell(metric, score, score.mean == best) for score in scores]
    return Column(metric, title, "score", direction), cells


def _validation(board: Board, metric: str, splits: dict) -> tuple[Column, list[Cell]]:
    cells = [
        score_cell(metric, row.val[metric], mark=splits[row.results[0].validated_on])
        if metric in row.val
        else Cell(MISSING)
        for row in board.rows
    ]
    title = f"val {measures.title(metric)}"
    return Column(f"val/{metric}", title, "validation", board.directions[metric]), cells


def _count(number: int | None) -> Cell:
    return Cell(MISSING) if number is None else Cell(f"{number:,}", number)


def _setting(row: Row, key: str) -> Cell:
    return Cell(row.settings.get(key, MISSING))


def _time(row: Row, clocks: dict[str, str]) -> Cell:
    if row.latency is None:
        return Cell(MISSING)
    return Cell(f"{row.latency.ms:.1f}", row.latency.ms, clocks[row.latency.conditions])


def _notes(board: Board, splits: dict) -> list[str]:
    notes = [SAMPLE_CAUTION] if uses_sample(board) else []
    if board.title != board.test_set:
        notes.append(
            f"Other runs scored {board.test_set} on other pixels or under another protocol, "
            f"and are ranked apart. The fingerprint here is {board.facts.get('fingerprint')}."
        )
    if any(row.seen for row in board.rows):
        notes.append("Weights that saw test images in training score better than they deserve.")
    if any((row.seeds or 0) > 1 for row in board.rows):
        notes.append("± is the standard deviation over seeds.")
    if any(metric in row.val for row in board.rows for metric in board.metrics):
        notes.append("Choose settings by the val columns, which are scores on validation images.")
        if len(splits) > 1:
            notes.append("Those with different marks are on different images and do not compare.")
    if "macs" in board.costs and any(row.macs is not None for row in board.rows):
        notes.append(MACS)
    return notes
