"""``dehazelab compare`` and ``dehazelab workspace``."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from dehazelab.cli.options import Overwrite

app = typer.Typer()


@app.command()
def compare(
    folders: Annotated[list[Path], Argument(help="Runs, or folders of runs.")],
    output: Annotated[
        Path, Option("--output", "-o", help="The page; or the table as .csv, .md or .tex.")
    ] = Path("report.html"),
    overwrite: Overwrite = False,
) -> None:
    """Print the leaderboard of some runs, and write their dashboard."""
    from dehazelab.report.compare import compare

    compare(folders, output, overwrite)


@app.command()
def workspace(
    entity: Annotated[str, Option(help="Your W&B user or team.")],
    project: str = "dehazelab",
) -> None:
    """Save a W&B view that matches the dashboard."""
    from dehazelab.report.workspace import save_workspace

    save_workspace(entity, project)
