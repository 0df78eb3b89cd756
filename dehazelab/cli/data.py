"""``dehazelab data``."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from dehazelab.cli.options import exit_with
from dehazelab.io.locations import data_root

app = typer.Typer(no_args_is_help=True, help="Fetch and check datasets.")

Root = Annotated[Path | None, Option(help="The data root; else $DEHAZELAB_DATA, else ./data.")]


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
    path: Annotated[Path | None, Option(help="A folder of your own images.")] = None,
) -> None:
    """List what each dataset holds, and name the files that are wrong."""
    from dehazelab.datasets.check import check

    exit_with(check(names or [], data_root(root), path))
