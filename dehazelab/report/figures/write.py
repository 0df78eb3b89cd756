"""From the command's options to a figure in a file."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from matplotlib.figure import Figure

from dehazelab.errors import UserError, require
from dehazelab.io import console
from dehazelab.io.atomic import refuse_overwrite
from dehazelab.report.compare import read_boards
from dehazelab.report.figures.charts import curves, quality_against_cost
from dehazelab.report.figures.comparison import comparison
from dehazelab.report.figures.panels import Zoom, has_pictures
from dehazelab.report.figures.style import PAGE_WIDTH, UNDATED, paper_style, save
from dehazelab.report.leaderboard import Board
from dehazelab.report.ranking import print_problems
from dehazelab.report.selection import Typed, choose_columns, choose_rows, choose_sets


@dataclass(frozen=True)
class Options:
    """Those of ``dehazelab figure``, whose help describes them."""

    kind: Literal["comparison", "curves", "cost"] = "comparison"
    rows: Typed = None
    sets: Typed = None
    metrics: Typed = None
    width: float | None = None
    images: Typed = None
    count: int = 3
    zoom: Typed = None
    magnify: float = 3
    cost: str = "macs"


def write_figure(folders: list[Path], output: Path, overwrite: bool, options: Options) -> None:
    suffix = output.suffix.lower()
    require(
        suffix in UNDATED and not output.is_dir(),
        f"Cannot write {output}. Name a .pdf, .svg or .png file.",
    )
    refuse_overwrite(output, overwrite)
    boards, _, problems = read_boards(folders)
    print_problems(problems)
    require(bool(boards), "No run has test scores yet, and a figure shows finished runs.")
    with paper_style():
        save(draw(boards, options, is_vector=suffix != ".png"), output)
    console.err.print(f"Wrote {output}")


def draw(boards: list[Board], options: Options, is_vector: bool = True) -> Figure:
    boards = choose_rows(choose_sets(boards, options.sets), options.rows)
    if options.kind == "curves":
        return curves(boards, _listed(options.metrics), options.width)
    if options.kind == "comparison":
        boards = [b for b in boards if any(has_pictures(b, row) for row in b.rows)]
        require(bool(boards), "These runs hold no pictures. Evaluate their weights again.")
    if options.metrics:
        boards = choose_columns(boards, options.metrics)
    else:
        boards = [replace(board, metrics=board.metrics[:2]) for board in boards]
    if not options.sets and boards[1:]:
        boards, others = boards[:1], ", ".join(board.title for board in boards[1:])
        console.err.print(f"Showing {boards[0].title}. --sets chooses, also from: {others}")
    if options.kind == "cost":
        return quality_against_cost(boards, options.cost, options.width)
    require(options.magnify == 0 or options.magnify > 1, "--magnify is above 1, or 0 for no inset.")
    return comparison(
        boards,
        chosen=bool(options.rows),
        images=_listed(options.images),
        count=options.count,
        zooms=[_zoom(text) for text in options.zoom or ["auto"]],
        magnification=options.magnify,
        width=options.width or PAGE_WIDTH,
        is_vector=is_vector,
    )


def _listed(typed: Typed) -> list[str]:
    return [item.strip() for text in typed or () for item in text.split(",") if item.strip()]


def _zoom(text: str) -> Zoom | None:
    if text == "auto":
        return None
    share = r"\s*(0?\.\d+|0|1(?:\.0*)?)\s*"
    if found := re.fullmatch(f"{share},{share}", text):
        return Zoom(*map(float, found.groups()))
    raise UserError(
        f"--zoom is auto, or the detail's centre as shares of the width and height from the top "
        f"left, such as 0.3,0.7. It cannot be '{text}'."
    )
