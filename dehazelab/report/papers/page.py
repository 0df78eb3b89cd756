"""``dehazelab results``: the papers' tables as Markdown, filled in from run folders."""

from itertools import zip_longest
from pathlib import Path
from typing import Any

import jinja2

from dehazelab.errors import require
from dehazelab.io import console
from dehazelab.io.atomic import refuse_overwrite, write_text
from dehazelab.report import measures
from dehazelab.report.exports import escape_markdown
from dehazelab.report.papers.claims import judge
from dehazelab.report.papers.measured import measure
from dehazelab.report.papers.published import Entry, Published, published
from dehazelab.report.papers.record import Cell, Figures, Record
from dehazelab.report.ranking import print_problems
from dehazelab.report.results import read_results
from dehazelab.runs.folder import find_runs


def write_results(
    folders: list[Path], output: Path, overwrite: bool, record_file: Path | None = None
) -> None:
    """Write the page from the runs in ``folders`` and the figures in ``record_file``.

    That file then holds the figures of both.
    """
    refuse_overwrite(output, overwrite)
    require(bool(folders or record_file), "Name a folder of runs, such as outputs/.")
    results, problems = read_results(find_runs(folders))
    print_problems(problems)
    record = Record.load(record_file) if record_file and record_file.exists() else Record()
    record.update(measure(results))
    write_text(output, render(record))
    if record_file:
        record.save(record_file)
    console.err.print(f"Wrote {output}")


def render(record: Record) -> str:
    cited: dict[str, int] = {}  # the commands, numbered in the order in which they are first met
    tables = [
        _fill(table, columns, cited)
        for table in published()
        if (columns := record.tables.get(table.title))
    ]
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
    commands = [{"command": command} | record.methods[command] for command in cited]
    return environment.get_template("page.md.jinja").render(tables=tables, commands=commands)


def _fill(table: Published, columns: dict[str, Figures], cited: dict[str, int]) -> dict[str, Any]:
    metrics = {column.title: column.metric for column in table.columns}
    names = [entry.name for entry in table.rows if entry.where]
    return {
        "table": table,
        "rows": [_line(table, entry, columns, cited) for entry in table.rows],
        "sets": list(dict.fromkeys(columns[x].test_set for x in metrics if x in columns)),
        "verdicts": [
            (claim, judge(claim, columns[claim.column].cells, metrics[claim.column], names))
            for claim in table.claims
            if claim.column in columns
        ],
    }


def _line(
    table: Published, entry: Entry, columns: dict[str, Figures], cited: dict[str, int]
) -> list[str]:
    found = (columns.get(column.title) for column in table.columns)
    cells = [figures.cells.get(entry.name) if figures else None for figures in found]
    texts = [
        _ours(cell, column.metric) + ("" if paper in (None, measures.MISSING) else f" *({paper})*")
        for cell, column, paper in zip_longest(cells, table.columns, entry.paper.split())
    ]
    commands = dict.fromkeys(cell.command for cell in cells if cell and cell.command)
    numbers = (cited.setdefault(command, len(cited) + 1) for command in commands)
    return [entry.name, *texts, ", ".join(map(str, numbers))]


def _ours(cell: Cell | None, metric: str) -> str:
    if cell is None:
        return measures.MISSING
    if metric == "latency":
        return f"{cell.mean:.0f}"
    spread = "" if cell.spread is None else f" ± {measures.rounded(metric, cell.spread)}"
    return measures.rounded(metric, cell.mean) + spread + ("†" if cell.seen else "")
