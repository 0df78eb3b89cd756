"""``dehazelab dehaze``."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from dehazelab.cli.options import MODEL_HELP, Device, Overwrite, exit_with
from dehazelab.inference import DEFAULT_MODEL, ENGINES

app = typer.Typer()


@app.command()
def dehaze(
    inputs: Annotated[list[Path], Argument(help="Photos, videos and folders of them.")],
    output: Annotated[Path, Option("--output", "-o", help="A file, or a folder.")],
    model: Annotated[str, Option(help=MODEL_HELP)] = DEFAULT_MODEL,
    strength: Annotated[float, Option(min=0, max=1, help="0 changes nothing.")] = 1.0,
    engine: Annotated[str, Option(help=" or ".join(ENGINES))] = ENGINES[0],
    device: Device = "cpu",
    overwrite: Overwrite = False,
) -> None:
    """Dehaze photos, folders and videos."""
    from dehazelab.inference.files import dehaze_paths
    from dehazelab.inference.loading import load

    dehazer = load(model, engine=engine, device=device)
    exit_with(dehaze_paths(dehazer, inputs, output, strength, overwrite))
