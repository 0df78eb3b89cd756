"""``dehazelab compare``: print the leaderboards, and write them as a page or a table."""

from pathlib import Path

from dehazelab.errors import UserError
from dehazelab.io import console
from dehazelab.io.atomic import refuse_overwrite, write_text
from dehazelab.report.dashboard.page import is_page, standalone_page
from dehazelab.report.experiments import gather
from dehazelab.report.exports import as_csv, as_markdown
from dehazelab.report.latex import as_latex
from dehazelab.report.leaderboard import Board, leaderboards
from dehazelab.report.ranking import print_problems
from dehazelab.report.results import Problem, Result, read_results
from dehazelab.report.selection import Typed, choose_columns, choose_rows, choose_sets
from dehazelab.report.significance import contest
from dehazelab.report.tables import tabulate
from dehazelab.runs.folder import find_runs

_PAGE_SUFFIXES = (".html", ".htm")
_MOST_PRINTED = 50
_TABLES = {".csv": as_csv, ".md": as_markdown, ".tex": as_latex}


def read_boards(folders: list[Path]) -> tuple[list[Board], list[Result], list[Problem]]:
    """The leaderboards of every run at or below ``folders``, the runs, and those not ranked."""
    runs = find_runs(folders)
    if not runs:
        raise UserError(
            f"No runs in {', '.join(map(str, folders))}. "
            "Name a folder that dehazelab.train or dehazelab.evaluate wrote, such as outputs/."
        )
    results, problems = read_results(runs)
    return leaderboards(gather(results)), results, problems


def compare(
    folders: list[Path],
    output: Path,
    overwrite: bool,
    rows: Typed = None,
    sets: Typed = None,
    columns: Typed = None,
) -> None:
    """Compare every run at or below ``folders``. The suffix of ``output`` sets its format."""
    suffix = output.suffix.lower()
    if output.is_dir() or suffix not in (*_PAGE_SUFFIXES, *_TABLES):
        raise UserError(f"Cannot write {output}. Name a .html, .csv, .md or .tex file.")
    refuse_overwrite(output, overwrite or (suffix in _PAGE_SUFFIXES and is_page(output)))
    boards, results, problems = read_boards(folders)
    if not boards and suffix in _TABLES:
        print_problems(problems)
        raise UserError("No run has test scores yet. Write a .html page to see the curves so far.")
    boards = choose_columns(choose_rows(choose_sets(boards, sets), rows), columns)

    # The file comes first: printing ends the program if it is piped to a reader that has left.
    if suffix in _TABLES:
        write_text(output, _TABLES[suffix](boards))
    else:
        write_text(output, standalone_page(boards, results, problems))
    for board in boards:
        _print_board(board)
    print_problems(problems)
    console.err.print(f"Wrote {output}")


def _print_board(board: Board) -> None:
    table = tabulate(board)
    header = [column.title for column in table.columns]
    printed = table.rows[:_MOST_PRINTED]
    console.print_table(header, ([str(cell) for cell in row] for row in printed), table.title)
    if rest := len(table.rows) - len(printed):
        console.out.print(f"The file has {rest} more rows.")
    if outcome := contest(board, board.metrics[0]):
        console.out.print(outcome.verdict)
    console.out.print(*table.notes, sep="\n", end="\n\n", style="dim")
