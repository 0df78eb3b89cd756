"""The ``dehazelab`` command. Each subcommand imports its own work, so that --help is quick."""

import shlex
import sys
from typing import Annotated

import typer
from typer import Option

from dehazelab import __version__
from dehazelab.cli import compare, data, dehaze, deploy, figure, scores
from dehazelab.errors import ClassNotNamed, UserError
from dehazelab.io.console import exit_on_user_error, out, print_table

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for commands in (dehaze, scores, compare, figure, deploy):
    app.add_typer(commands.app)
app.add_typer(data.app, name="data")


def _show_version(asked: bool) -> None:
    if asked:
        out.print(__version__)
        raise typer.Exit


@app.callback()
def root(
    version: Annotated[bool, Option("--version", callback=_show_version, is_eager=True)] = False,
) -> None:
    """Single-image dehazing. To train, run: python -m dehazelab.train"""


@app.command()
def cache(
    clear: Annotated[bool, Option("--clear", help="Delete every entry first.")] = False,
) -> None:
    """Show what the cache of decoded images and converted networks holds."""
    from dehazelab.io.cache import KINDS, limit, list_entries, trim
    from dehazelab.io.locations import cache_folder

    if clear:
        trim(0)
    sizes = {kind: [stat.st_size for stat in list_entries(kind).values()] for kind in KINDS}
    rows = ([kind, str(len(each)), f"{sum(each) / 1e6:,.1f}"] for kind, each in sizes.items())
    print_table(["", "entries", "MB"], rows, str(cache_folder()))
    out.print(f"It keeps at most {limit() / 1e9:g} GB, which DEHAZELAB_CACHE_GB sets.")


def main() -> None:
    with exit_on_user_error():
        try:
            app()
        except ClassNotNamed as error:
            command = shlex.join(["dehazelab", *sys.argv[1:], "--class", error.target])
            raise UserError(f"{error.cause}\nIf you trust it, run: {command}") from None
