"""Leaderboards as CSV and Markdown. Whatever a name holds, it stays text."""

import math
import re
from collections.abc import Sequence
from typing import Any

from dehazelab.io.formats import to_csv
from dehazelab.report.leaderboard import Board, Row, Score
from dehazelab.report.settings import heading
from dehazelab.report.tables import Cell, remarks, tabulate


def as_csv(boards: Sequence[Board]) -> str:
    """One table for all boards, with unrounded numbers."""
    return to_csv([record for board in boards for record in records(board)])


def records(board: Board) -> list[dict[str, Any]]:
    """A line of the CSV file for each row."""
    ranks = board.ranks()
    validated = [m for m in board.metrics if any(m in row.val for row in board.rows)]
    facts = {fact: board.facts.get(fact) for fact in ("split", "images", "fingerprint", "protocol")}
    return [
        {"set": board.title, "rank": ranks.get(row), "label": row.label, "model": row.model}
        | {k: v for m in board.metrics for k, v in _figures(m, row.score(m))}
        | {k: v for m in validated for k, v in _figures(f"val_{m}", row.val.get(m, Score()))}
        | {"seeds": row.seeds}
        | _costs(row, board.costs)
        | {heading(key): row.settings.get(key) for key in board.keys}
        | {"notes": "; ".join(remarks(row))}
        | {"runs": "; ".join(result.summary.name for result in row.results)}
        | (dict.fromkeys(facts) if row.quoted else facts)
        for row in board.rows
    ]


def as_markdown(boards: Sequence[Board]) -> str:
    blocks = []
    for table in map(tabulate, boards):
        lines = [
            [escape_markdown(column.title) for column in table.columns],
            ["--:" if column.numeric else ":--" for column in table.columns],
            *(map(_markdown_cell, cells) for cells in table.rows),
        ]
        blocks += [
            f"## {escape_markdown(table.title)}",
            "\n".join(f"| {' | '.join(line)} |" for line in lines),
            escape_markdown(" ".join(table.notes)),
        ]
    return "\n\n".join(blocks) + "\n"


def escape_markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", " ".join(text.split()))


def _figures(column: str, score: Score) -> list[tuple[str, float | None]]:
    named = ((column, score.mean), (f"{column}_std", score.spread))
    return [(name, None if math.isnan(value) else value) for name, value in named]


def _costs(row: Row, chosen: Sequence[str]) -> dict[str, Any]:
    costs: dict[str, dict[str, Any]] = {
        "parameters": {"parameters": row.parameters},
        "macs": {"macs": row.macs},
        "latency": {
            "latency_ms": row.latency and row.latency.ms,
            "latency_conditions": row.latency and row.latency.conditions,
        },
    }
    return {column: value for cost in chosen for column, value in costs[cost].items()}


def _markdown_cell(cell: Cell) -> str:
    text = f"**{escape_markdown(cell.text)}**" if cell.best else escape_markdown(cell.text)
    return f"{text} {escape_markdown(cell.aside)}".rstrip()
