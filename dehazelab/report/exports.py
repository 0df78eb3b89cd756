"""Leaderboards as CSV, Markdown and LaTeX. Whatever a name holds, it stays text."""

import math
import re
from collections.abc import Callable, Sequence
from typing import Any

from dehazelab.io.formats import to_csv
from dehazelab.report.leaderboard import Board, Row
from dehazelab.report.settings import heading
from dehazelab.report.tables import Cell, remarks, tabulate

_LATEX_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "[": "{[}",  # after \\, a bare bracket opens an optional argument
        "]": "{]}",
        "±": r"$\pm$",
        "×": r"$\times$",
        "↑": r"$\uparrow$",
        "↓": r"$\downarrow$",
        "–": "--",
    }
)


def as_csv(boards: Sequence[Board]) -> str:
    """One table for all boards, with unrounded numbers."""
    keys = list(dict.fromkeys(key for board in boards for key in board.keys))
    metrics = list(dict.fromkeys(metric for board in boards for metric in board.metrics))
    return to_csv([_record(board, row, keys, metrics) for board in boards for row in board.rows])


def as_markdown(boards: Sequence[Board]) -> str:
    blocks = []
    for table in map(tabulate, boards):
        lines = [
            [escape_markdown(column.title) for column in table.columns],
            ["--:" if column.numeric else ":--" for column in table.columns],
            *([_cell(cell, escape_markdown, "**%s**") for cell in cells] for cells in table.rows),
        ]
        blocks += [
            f"## {escape_markdown(table.title)}",
            "\n".join(f"| {' | '.join(line)} |" for line in lines),
            escape_markdown(" ".join(table.notes)),
        ]
    return "\n\n".join(blocks) + "\n"


def as_latex(boards: Sequence[Board]) -> str:
    lines = [r"% Needs \usepackage{booktabs}."]
    for table in map(tabulate, boards):
        alignment = "".join("r" if column.numeric else "l" for column in table.columns)
        body = ([_cell(cell, _latex, r"\textbf{%s}") for cell in cells] for cells in table.rows)
        lines += [
            r"\begin{table}",
            r"\centering",
            rf"\caption{{{_latex(' '.join([f'{table.title}.', *table.notes]))}}}",
            rf"\begin{{tabular}}{{{alignment}}}",
            r"\toprule",
            " & ".join(_latex(column.title) for column in table.columns) + r" \\",
            r"\midrule",
            *(" & ".join(cells) + r" \\" for cells in body),
            r"\bottomrule",
            r"\end{tabular}",
            r"\end{table}",
        ]
    return "\n".join(lines) + "\n"


EXPORTS = {".csv": as_csv, ".md": as_markdown, ".tex": as_latex}


def _record(board: Board, row: Row, keys: list[str], metrics: list[str]) -> dict[str, Any]:
    record: dict[str, Any] = {"set": board.title, "rank": row.rank, "model": row.model}
    record |= {heading(key): row.settings.get(key) for key in keys}
    for metric in metrics:
        score = row.score(metric)
        for column, value in ((metric, score.mean), (f"{metric}_std", score.spread)):
            record[column] = None if math.isnan(value) else value
    facts = ("split", "images", "fingerprint", "protocol")
    return record | {
        "seeds": row.seeds,
        "parameters": row.parameters,
        "latency_ms": row.latency and row.latency.ms,
        "latency_conditions": row.latency and row.latency.conditions,
        "notes": "; ".join(remarks(row)),
        "runs": "; ".join(result.summary.name for result in row.results),
        **{fact: board.facts.get(fact) for fact in facts},
    }


def _cell(cell: Cell, escape: Callable[[str], str], bold: str) -> str:
    text = bold % escape(cell.text) if cell.best else escape(cell.text)
    return f"{text} {escape(cell.aside)}".rstrip()


def escape_markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", " ".join(text.split()))


def _latex(text: str) -> str:
    return " ".join(text.split()).translate(_LATEX_ESCAPES)
