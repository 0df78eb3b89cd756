"""What several subcommands share."""

from typing import Annotated

import typer
from typer import Option

MODEL_HELP = (
    "Shipped weights (gainnet, tglnet), a prior (dcp, fdcp, cap, constant), a run or a file."
)
Overwrite = Annotated[bool, Option("--overwrite", help="Replace outputs that exist.")]
Json = Annotated[bool, Option("--json", help="Print JSON in place of a table.")]
Device = Annotated[str, Option(help="cpu, or a PyTorch device such as cuda.")]
ModelClass = Annotated[
    str | None,
    Option("--class", help="The class of your own network, such as my_net.MyNet, to import."),
]


def listed(text: str) -> list[str]:
    return [item.strip().lower() for item in text.split(",") if item.strip()]


def exit_with(problems: int) -> None:
    raise typer.Exit(1 if problems else 0)
