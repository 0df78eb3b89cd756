"""``dehazelab score`` and ``dehazelab results``."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from dehazelab.cli.options import Json, Overwrite, exit_with, listed
from dehazelab.metrics import METRICS

app = typer.Typer()


@app.command()
def score(
    images: Annotated[Path, Argument(help="An image, or a folder of any tool's results.")],
    reference: Annotated[Path | None, Option(help="The clear images.")] = None,
    metrics: Annotated[
        str, Option(help=f"Any of {', '.join(METRICS)} or pyiqa's, with commas.")
    ] = "",
    as_json: Json = False,
) -> None:
    """Score images, with or without references."""
    from dehazelab.evaluation.folders import score_folder

    exit_with(score_folder(images, reference, listed(metrics) or None, as_json))


@app.command()
def results(
    folders: Annotated[list[Path] | None, Argument(help="Runs, or folders of runs.")] = None,
    output: Annotated[Path, Option("--output", "-o", help="The page.")] = Path("results.md"),
    record: Annotated[
        Path | None, Option(help="A YAML file of earlier figures, to which these are added.")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Write the papers' tables with your runs' figures beside theirs, and judge their claims."""
    from dehazelab.report.papers.page import write_results

    write_results(folders or [], output, overwrite, record)
