"""``dehazelab export`` and ``dehazelab benchmark``."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from dehazelab.cli.options import MODEL_HELP, Device, Json, ModelClass, Overwrite, listed
from dehazelab.inference import DEFAULT_MODEL

app = typer.Typer()


@app.command()
def export(
    model: Annotated[str, Argument(help="Shipped weights, a run folder or a weights file.")],
    output: Annotated[Path, Option("--output", "-o", help="The ONNX file.")],
    precision: Annotated[str, Option(help="fp32, fp16 or int8.")] = "fp32",
    images: Annotated[
        Path | None, Option(help="Your hazy images, to check on and to calibrate int8 with.")
    ] = None,
    overwrite: Overwrite = False,
    model_class: ModelClass = None,
) -> None:
    """Write a network as ONNX, with free height and width, and check it."""
    from dehazelab.inference.export import export

    export(model, output, precision, images, overwrite, model_class)


@app.command()
def benchmark(
    models: Annotated[
        list[str] | None, Argument(help=f"{MODEL_HELP} Any other model's name gets random weights.")
    ] = None,
    size: Annotated[str, Option(help="WIDTHxHEIGHT, with commas for several.")] = "1920x1080",
    batch: Annotated[str, Option(help="Batch sizes, with commas.")] = "1",
    engine: Annotated[str, Option(help="Engines, with commas; by default all that suit.")] = "",
    device: Device = "cpu",
    seconds: Annotated[float, Option(min=0, help="How long to time each row.")] = 2.0,
    commands: Annotated[
        bool, Option("--commands", help="Time whole dehaze commands beside plain copies.")
    ] = False,
    training: Annotated[
        bool, Option("--training", help="Time training on data=mix beside a plain loop.")
    ] = False,
    model_class: ModelClass = None,
    as_json: Json = False,
) -> None:
    """Time our path beside the stock engines, on this machine."""
    if training:
        from dehazelab.io.process import let_idle_threads_sleep

        let_idle_threads_sleep()
        from dehazelab.benchmark.training import benchmark_training

        benchmark_training(models or ["tglnet"], device, seconds, as_json)
        return
    from dehazelab.benchmark.inference import benchmark_commands, benchmark_inference

    if commands:
        benchmark_commands(models or [DEFAULT_MODEL], model_class, device, seconds, as_json)
        return
    sizes, batches, engines = map(listed, (size, batch, engine))
    names = models or ["gainnet", "tglnet"]
    benchmark_inference(names, model_class, sizes, batches, engines, device, seconds, as_json)
