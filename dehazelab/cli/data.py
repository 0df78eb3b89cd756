"""``dehazelab data``."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from dehazelab.cli.options import Overwrite, exit_with
from dehazelab.io.locations import data_root

app = typer.Typer(no_args_is_help=True, help="Fetch, check and preview datasets.")

Root = Annotated[Path | None, Option(help="The data root; else $DEHAZELAB_DATA, else ./data.")]
OwnPath = Annotated[Path | None, Option(help="A folder of your own images.")]


@app.command()
def download(
    names: Annotated[list[str], Argument(help="Datasets, such as nyu ohaze ihaze.")],
    root: Root = None,
) -> None:
    """Download and unpack datasets from their official addresses."""
    from dehazelab.datasets.download import download

    download(names, data_root(root) or Path("data"))


@app.command()
def check(
    names: Annotated[list[str] | None, Argument(help="Datasets; by default all.")] = None,
    root: Root = None,
    path: OwnPath = None,
) -> None:
    """List what each dataset holds, and name the files that are wrong."""
    from dehazelab.datasets.check import check

    exit_with(check(names or [], data_root(root), path))


@app.command()
def preview(
    settings: Annotated[
        list[str] | None,
        Argument(help="A dataset's name, or a run's settings: model=gainnet data=clear ..."),
    ] = None,
    output: Annotated[Path, Option("--output", "-o", help="The sheet.")] = Path("preview.png"),
    count: Annotated[int, Option(min=1, max=400, help="How many samples.")] = 24,
    root: Root = None,
    path: OwnPath = None,
    overwrite: Overwrite = False,
) -> None:
    """Draw a training run's first samples, each input to the left of its target."""
    from dehazelab.cli.launch import short_errors
    from dehazelab.cli.overrides import prepare
    from dehazelab.datamodules.preview import draw_sheet
    from dehazelab.datamodules.recipe import Recipe, locate_data
    from dehazelab.images import write_rgb
    from dehazelab.io.atomic import refuse_overwrite
    from dehazelab.io.config import compose_config, parse, plain
    from dehazelab.io.console import out

    refuse_overwrite(output, overwrite)
    typed = [each if "=" in each else f"data={each}" for each in settings or []]
    typed += [f"data.{key}={value}" for key, value in (("root", root), ("path", path)) if value]
    with short_errors():
        config = compose_config(prepare(typed)[0])
        recipe = parse(Recipe, locate_data(plain(config.data)), "data")
        write_rgb(output, draw_sheet(recipe, config.seed, count))
    out.print(f"{count} samples of data={recipe.name} are in {output}.")
