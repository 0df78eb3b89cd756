"""``dehazelab results``: the papers' tables as Markdown, filled in from run folders."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path
from typing import Any

import jinja2

from dehazelab.errors import require
from dehazelab.io import console
from dehazelab.io.atomic import refuse_overwrite, write_text
from dehazelab.report import measures
from dehazelab.report.exports import escape_markdown
from dehazelab.report.leaderboard import Row
from dehazelab.report.papers.claims import judge
from dehazelab.report.papers.measured import Measured, budget, measure
from dehazelab.report.papers.published import Entry, Published, published
from dehazelab.report.ranking import print_problems
from dehazelab.report.results import Result, read_results
from dehazelab.runs.folder import find_runs


@dataclass
class Citations:
    """The commands behind the figures, numbered in the order in which they are first met."""

    rows: dict[str, list[Row]] = field(default_factory=lambda: defaultdict(list))

    def cite(self, row: Row) -> int:
        result = row.results[0]
        command = result.summary.command or f"# not recorded; see {result.run.config_file}"
        self.rows[command := " ".join(command.split())].append(row)
        return list(self.rows).index(command) + 1

    def describe(self) -> list[dict[str, str]]:
        return [{"command": command} | _method(rows) for command, rows in self.rows.items()]


def write_results(folders: list[Path], output: Path, overwrite: bool) -> None:
    refuse_overwrite(output, overwrite)
    results, problems = read_results(find_runs(folders))
    print_problems(problems)
    write_text(output, render(results))
    console.err.print(f"Wrote {output}")


def render(results: Sequence[Result]) -> str:
    citations = Citations()
    tables = [filled for table in published() if (filled := _fill(table, results, citations))]
    require(
        bool(tables),
        "No finished run fits a paper's table. Run one as experiment=NAME, with a data root: "
        "runs on the built-in sample do not count.",
    )
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["text"] = escape_markdown
    return environment.get_template("page.md.jinja").render(
        tables=tables, commands=citations.describe()
    )


def _fill(table: Published, results: Sequence[Result], cited: Citations) -> dict[str, Any] | None:
    columns = {column.title: measure(table, column, results) for column in table.columns}
    if not any(columns.values()):
        return None
    metrics = {column.title: column.metric for column in table.columns}
    names = [entry.name for entry in table.rows if entry.where]
    verdicts = [
        (claim, judge(claim, measured.rows, metrics[claim.column], names))
        for claim in table.claims
        if (measured := columns[claim.column])
    ]
    boards = [measured.board for measured in columns.values() if measured]
    return {
        "table": table,
        "rows": [_line(table, entry, list(columns.values()), cited) for entry in table.rows],
        "sets": list(dict.fromkeys(f"{b.test_set} ({b.description})" for b in boards)),
        "verdicts": verdicts,
    }


def _line(
    table: Published, entry: Entry, columns: list[Measured | None], cited: Citations
) -> list[str]:
    rows = [measured.rows.get(entry.name) if measured else None for measured in columns]
    cells = [
        _ours(row, column.metric) + ("" if paper in (None, measures.MISSING) else f" *({paper})*")
        for row, column, paper in zip_longest(rows, table.columns, entry.paper.split())
    ]
    numbers = dict.fromkeys(cited.cite(row) for row in rows if row and row.results)
    return [entry.name, *cells, ", ".join(map(str, numbers))]


def _ours(row: Row | None, metric: str) -> str:
    if row is None:
        return measures.MISSING
    if metric == "latency":
        return f"{row.latency.ms:.0f}" if row.latency else measures.MISSING
    score = row.score(metric)
    spread = "" if math.isnan(score.spread) else f" ± {measures.rounded(metric, score.spread)}"
    return measures.rounded(metric, score.mean) + spread + ("†" if row.seen else "")


def _method(rows: list[Row]) -> dict[str, str]:
    """What the runs of one command had in common, or each of the ways in which they differed."""
    summaries = [result.summary for row in rows for result in row.results]
    budgets = [budget(row) for row in rows if row.seeds]
    minutes = sorted(s.train_seconds / 60 for s in summaries if s.train_seconds)
    machines = [s.hardware for s in summaries]
    facts = {
        "data": [" + ".join(s.trained_on) for s in summaries if s.trained_on],
        "length": [f"{n:,} × {size} × {crop[1:-1].replace(',', '×')}" for n, size, crop in budgets],
        "seeds": [str(row.seeds) for row in rows if row.seeds],
        "hardware": [m.get("accelerator") or f"{m['cpu']} × {m['threads']}" for m in machines],
    }
    ends = dict.fromkeys(f"{x:.1f}" for x in minutes[:1] + minutes[-1:])
    joined = {name: "; ".join(dict.fromkeys(values)) for name, values in facts.items()}
    return joined | {"minutes": "–".join(ends)}
