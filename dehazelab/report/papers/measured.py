"""Finds the runs behind each cell of a published table."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from fnmatch import fnmatchcase

from dehazelab.report.experiments import gather
from dehazelab.report.leaderboard import Board, Row, leaderboards
from dehazelab.report.papers.published import Column, Entry, Published, published
from dehazelab.report.papers.record import Cell, Figures, Record
from dehazelab.report.results import Result

_DECIMALS = 8


def measure(results: Sequence[Result]) -> Record:
    """Every cell that these runs fill."""
    record, by_command = Record(), defaultdict(list)
    for table in published():
        for column in table.columns:
            if not (found := _column(table, column, results)):
                continue
            board, rows = found
            cells = {name: _cell(row, column.metric) for name, row in rows.items()}
            test_set = f"{board.test_set} ({board.description})"
            figures = Figures(test_set, board.facts.get("fingerprint"), cells)
            record.tables.setdefault(table.title, {})[column.title] = figures
            for name, cell in cells.items():
                if cell.command:
                    by_command[cell.command].append(rows[name])
    record.methods = {command: _method(rows) for command, rows in by_command.items()}
    return record


def _column(
    table: Published, column: Column, results: Sequence[Result]
) -> tuple[Board, dict[str, Row]] | None:
    """The rows that scored the same pixels, on whichever pixels most of them did."""
    fitting = [
        result
        for result in results
        if column.set in result.summary.test
        and any(_fits(result, table.where | column.where | e.where) for e in table.rows if e.where)
    ]
    candidates = [
        (board, {e.name: row for e in table.rows if (row := _row(board, e, column))})
        for board in leaderboards(gather(fitting))
        if board.test_set == column.set
    ]
    return max(candidates, key=lambda candidate: len(candidate[1]), default=None)


def _row(board: Board, entry: Entry, column: Column) -> Row | None:
    if entry.where:
        rows = [row for row in board.rows if row.results and _fits(row.results[0], entry.where)]
    else:
        rows = [row for row in board.rows if not row.results and row.label == entry.name]
    timed = column.metric == "latency"
    rows = [row for row in rows if (row.latency if timed else column.metric in row.scores)]
    return max(rows, key=lambda row: _cell(row, column.metric).effort, default=None)


def _cell(row: Row, metric: str) -> Cell:
    score, command = row.score(metric), None
    mean = row.latency.ms if metric == "latency" and row.latency else score.mean
    if row.results:
        first = row.results[0]
        typed = first.summary.command or f"# not recorded; see {first.run.config_file}"
        command = " ".join(typed.split())
    spread = None if math.isnan(score.spread) else round(score.spread, _DECIMALS)
    return Cell(
        round(mean, _DECIMALS), spread, row.seeds or 1, _length(row), bool(row.seen), command
    )


def _length(row: Row) -> tuple[int, str, str] | None:
    if not row.seeds:
        return None
    settings = row.settings
    crop = settings.get("data.crop", "").strip("[]").replace(",", "×")
    return int(settings.get("steps", 0)), settings.get("batch_size", ""), crop


def _method(rows: list[Row]) -> dict[str, str]:
    """What the runs of one command had in common, or each of the ways in which they differed."""
    summaries = [result.summary for row in rows for result in row.results]
    minutes = sorted(s.train_seconds / 60 for s in summaries if s.train_seconds)
    machines = [s.hardware for s in summaries]
    facts = {
        "data": [" + ".join(s.trained_on) for s in summaries if s.trained_on],
        "length": ["{:,} × {} × {}".format(*length) for row in rows if (length := _length(row))],
        "seeds": [str(row.seeds) for row in rows if row.seeds],
        "hardware": [m.get("accelerator") or f"{m['cpu']} × {m['threads']}" for m in machines],
    }
    ends = dict.fromkeys(f"{x:.1f}" for x in minutes[:1] + minutes[-1:])
    joined = {name: "; ".join(dict.fromkeys(values)) for name, values in facts.items()}
    return joined | {"minutes": "–".join(ends)}


def _fits(result: Result, where: dict[str, str]) -> bool:
    experiment = re.search(r"experiment=(\w+)( |$)", result.summary.command or "")
    facts = result.settings | {"experiment": experiment and experiment[1], "haze": result.haze}
    return all(fnmatchcase(facts.get(key) or "", pattern) for key, pattern in where.items())
