"""``dehazelab dehaze``."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from dehazelab.cli.options import MODEL_HELP, Device, ModelClass, Overwrite, exit_with
from dehazelab.inference import DEFAULT_MODEL, ENGINES

app = typer.Typer()


@app.command()
def dehaze(
    inputs: Annotated[
        list[str],
        Argument(help="Photos, videos, folders, a stream's address, camera:0, or - for a pipe."),
    ],
    output: Annotated[str, Option("--output", "-o", help="A file, a folder, or - for a pipe.")],
    model: Annotated[str, Option(help=MODEL_HELP)] = DEFAULT_MODEL,
    model_class: ModelClass = None,
    strength: Annotated[float, Option(min=0, max=1, help="0 changes nothing.")] = 1.0,
    mask: Annotated[
        Path | None, Option(help="An image that is white over the pixels to leave out.")
    ] = None,
    bits: Annotated[
        int | None, Option(min=1, max=32, help="The bits in use, such as 12 in a 16-bit file.")
    ] = None,
    quality: Annotated[
        int | None, Option(min=1, max=100, help="For lossy formats. The default is about 95.")
    ] = None,
    format: Annotated[
        str | None, Option(help="Such as jpg, png or mkv, for results in a folder or a pipe.")
    ] = None,
    side_by_side: Annotated[
        bool, Option("--side-by-side", help="Write before and after together.")
    ] = False,
    strip_metadata: Annotated[
        bool, Option("--strip-metadata", help="Keep only what display needs, for publishing.")
    ] = False,
    engine: Annotated[str, Option(help=" or ".join(ENGINES))] = ENGINES[0],
    device: Device = "cpu",
    threads: Annotated[
        int | None, Option(min=1, help="The default is OMP_NUM_THREADS, or else every core.")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Dehaze photos, folders and videos."""
    from dehazelab.inference.files.batch import dehaze_paths
    from dehazelab.inference.files.options import Options
    from dehazelab.inference.loading import load
    from dehazelab.inference.threads import use
    from dehazelab.io.process import reuse_freed_memory

    reuse_freed_memory()
    use(threads)  # decoding begins before the model is loaded
    options = Options(
        strength=strength,
        overwrite=overwrite,
        mask=mask,
        bits=bits,
        quality=quality,
        format=format and f".{format.lower().lstrip('.')}",
        side_by_side=side_by_side,
        strip_metadata=strip_metadata,
    )
    loader = partial(load, model, engine=engine, device=device, model_class=model_class)
    exit_with(dehaze_paths(loader, inputs, output, options))
