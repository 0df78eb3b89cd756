"""``dehazelab figure``."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from dehazelab.cli.compare import Rows, Sets
from dehazelab.cli.options import Overwrite

app = typer.Typer()


@app.command()
def figure(
    folders: Annotated[list[Path], Argument(help="Runs, or folders of runs.")],
    output: Annotated[Path, Option("--output", "-o", help="A .pdf, .svg or .png file.")] = Path(
        "figure.pdf"
    ),
    kind: Annotated[
        Literal["comparison", "curves", "cost"],
        Option(help="Pictures side by side, training curves, or quality against cost."),
    ] = "comparison",
    rows: Rows = None,
    sets: Sets = None,
    metrics: Annotated[
        list[str] | None, Option(help="The scores to show: psnr,ssim. Curves also take train/loss.")
    ] = None,
    width: Annotated[float | None, Option(min=2, max=40, help="In inches.")] = None,
    images: Annotated[
        list[str] | None, Option(help="The test images to compare, in order: 41,44.")
    ] = None,
    count: Annotated[int, Option(min=1, help="Without --images, how many of each set.")] = 3,
    zoom: Annotated[
        list[str] | None,
        Option(help="The inset's centre, such as 0.3,0.7, or auto. Give one, or one an image."),
    ] = None,
    magnify: Annotated[float, Option(max=50, help="The inset's magnification; 0 for none.")] = 3,
    cost: Annotated[
        Literal["macs", "parameters", "latency"], Option(help="The x axis of --kind cost.")
    ] = "macs",
    overwrite: Overwrite = False,
) -> None:
    """Draw a figure for a paper from some runs."""
    from dehazelab.report.figures.write import Options, write_figure

    options = Options(kind, rows, sets, metrics, width, images, count, zoom, magnify, cost)
    write_figure(folders, output, overwrite, options)
