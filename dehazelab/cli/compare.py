"""``dehazelab compare`` and ``dehazelab workspace``."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from dehazelab.cli.options import Overwrite
from dehazelab.errors import require

app = typer.Typer()

Rows = Annotated[
    list[str] | None,
    Option(
        help="The rows to keep, in order, with commas between: labels, or words such as "
        "'tglnet lr=0.001'. 'dcp as DCP' renames one."
    ),
]
Sets = Annotated[list[str] | None, Option(help="The test sets to keep, in order: ohaze,ihaze.")]


@app.command()
def compare(
    folders: Annotated[list[Path], Argument(help="Runs, or folders of runs.")],
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            help="The page; or the table as .tex, .md or .csv.",
            show_default="report.html",
        ),
    ] = None,
    rows: Rows = None,
    sets: Sets = None,
    columns: Annotated[
        list[str] | None,
        Option(help="The metrics and costs to keep, in order: psnr,ssim,parameters,macs,latency."),
    ] = None,
    serve: Annotated[
        bool, Option("--serve", help="Serve the page on this machine, and follow the runs.")
    ] = False,
    port: Annotated[int, Option(min=0, max=65535, help="For --serve. 0 is any free one.")] = 8650,
    overwrite: Overwrite = False,
) -> None:
    """Print the leaderboards of some runs, and write their dashboard or table."""
    if serve:
        require(
            not (output or rows or sets or columns),
            "--serve writes no file and shows all runs, so leave out -o, --rows, --sets and "
            "--columns. The page has a filter and downloads of its own.",
        )
        from dehazelab.report.dashboard import server

        server.serve(folders, port)
    else:
        from dehazelab.report.compare import compare

        compare(folders, output or Path("report.html"), overwrite, rows, sets, columns)


@app.command()
def workspace(
    entity: Annotated[str, Option(help="Your W&B user or team.")],
    project: str = "dehazelab",
) -> None:
    """Save a W&B view that matches the dashboard."""
    from dehazelab.report.workspace import save_workspace

    save_workspace(entity, project)
