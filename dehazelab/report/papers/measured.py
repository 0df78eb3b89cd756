"""Finds the runs behind each cell of a published table."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from dehazelab.report.experiments import gather
from dehazelab.report.leaderboard import Board, Row, leaderboards
from dehazelab.report.papers.published import Column, Entry, Published
from dehazelab.report.results import Result


class Measured(NamedTuple):
    """One column. Its rows all scored the same pixels."""

    board: Board
    rows: dict[str, Row]


def budget(row: Row) -> tuple[int, str, str]:
    """Steps, batch size and crop."""
    settings = row.settings
    return (
        int(settings.get("steps", 0)),
        settings.get("batch_size", ""),
        settings.get("data.crop", ""),
    )


def measure(table: Published, column: Column, results: Sequence[Result]) -> Measured | None:
    """Of several runs that fit a cell, the longest counts, and then the one with most seeds."""
    fitting = [
        result
        for result in results
        if column.set in result.summary.test
        and any(_fits(result, table.where | column.where | e.where) for e in table.rows if e.where)
    ]
    candidates = [
        Measured(board, {e.name: row for e in table.rows if (row := _row(board, e, column))})
        for board in leaderboards(gather(fitting))
        if board.test_set == column.set
    ]
    return max(candidates, key=lambda measured: len(measured.rows), default=None)


def _row(board: Board, entry: Entry, column: Column) -> Row | None:
    if entry.where:
        rows = [row for row in board.rows if row.results and _fits(row.results[0], entry.where)]
    else:
        rows = [row for row in board.rows if not row.results and row.label == entry.name]
    rows = [row for row in rows if column.metric in (*row.scores, "latency")]
    return max(rows, key=lambda row: (budget(row)[0], row.seeds or 0), default=None)


def _fits(result: Result, where: dict[str, str]) -> bool:
    experiment = re.search(r"experiment=(\w+)( |$)", result.summary.command or "")
    facts = result.settings | {"experiment": experiment and experiment[1], "haze": result.haze}
    return all(fnmatchcase(facts.get(key) or "", pattern) for key, pattern in where.items())
