"""A leaderboard as cells of text, shared by the terminal, the page, Markdown and LaTeX."""

import math
from dataclasses import dataclass
from typing import Literal

from dehazelab.report import measures
from dehazelab.report.leaderboard import Board, Row, is_sample
from dehazelab.report.measures import MISSING
from dehazelab.report.settings import heading

SAMPLE_CAUTION = (
    "Results labelled sample come from the built-in sample, not from a benchmark: "
    "they show that the pipeline works and compare with no published figure."
)


@dataclass(frozen=True)
class Column:
    title: str
    role: Literal["rank", "model", "setting", "score", "count", "notes"]
    best: int = -1
    """1 where higher values come first, −1 where lower ones do."""

    @property
    def numeric(self) -> bool:
        return self.role in ("rank", "score", "count")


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
    rows = board.rows
    conditions = list(dict.fromkeys(row.latency.conditions for row in rows if row.latency))
    marks = {each: f"({n})" if len(conditions) > 1 else "" for n, each in enumerate(conditions, 1)}
    columns = {
        Column("#", "rank"): [_count(row.rank) for row in rows],
        Column("model", "model"): [Cell(row.model) for row in rows],
        **{
            Column(heading(key), "setting"): [Cell(row.settings.get(key, MISSING)) for row in rows]
            for key in board.keys
        },
        **dict(_scores(board, metric) for metric in board.metrics),
        Column("seeds", "count", 1): [_count(row.seeds) for row in rows],
        Column("parameters", "count"): [_count(row.parameters) for row in rows],
        Column("ms", "count"): [_time(row, marks) for row in rows],
        Column("notes", "notes"): [Cell("; ".join(remarks(row))) for row in rows],
    }
    filled = {
        column: cells
        for column, cells in columns.items()
        if any(cell.text not in ("", MISSING) for cell in cells)
    }
    cells_by_row = [list(cells) for cells in zip(*filled.values(), strict=True)]
    title = f"{board.title} ({board.description})"
    return Table(title, list(filled), cells_by_row, _notes(board, marks))


def remarks(row: Row) -> list[str]:
    if not row.results:
        return ["baseline"]
    # Its weights may also have a row from the run that trained them.
    return row.flags + (["evaluated"] if row.seeds is None and row.trained_on else [])


def uses_sample(board: Board) -> bool:
    names = [board.test_set, *(name for row in board.rows for name in row.trained_on)]
    return any(map(is_sample, names))


def _scores(board: Board, metric: str) -> tuple[Column, list[Cell]]:
    best = board.ranked_by(metric)[0].score(metric).mean
    cells = [
        Cell(
            measures.rounded(metric, score.mean),
            score.mean,
            "" if math.isnan(score.spread) else f"± {measures.rounded(metric, score.spread)}",
            score.mean == best,
        )
        for score in (row.score(metric) for row in board.rows)
    ]
    direction = measures.direction(metric)
    arrow = "↑" if direction > 0 else "↓"
    return Column(f"{measures.title(metric)} {arrow}", "score", direction), cells


def _count(number: int | None) -> Cell:
    return Cell(MISSING) if number is None else Cell(f"{number:,}", number)


def _time(row: Row, marks: dict[str, str]) -> Cell:
    if row.latency is None:
        return Cell(MISSING)
    return Cell(f"{row.latency.ms:.1f}", row.latency.ms, marks[row.latency.conditions])


def _notes(board: Board, marks: dict[str, str]) -> list[str]:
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
    if len(marks) > 1:
        notes.append("Times with different marks were taken differently and do not compare.")
    notes += [f"{f'ms {mark}'.rstrip()}: {conditions}." for conditions, mark in marks.items()]
    return [*notes, f"Protocol {board.facts.get('protocol')}."]
