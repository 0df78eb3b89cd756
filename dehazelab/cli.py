"""The ``dehazelab`` command. Each subcommand imports its own work, so that --help is quick."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from dehazelab import __version__
from dehazelab.console import exit_on_user_error, out
from dehazelab.inference import DEFAULT_MODEL, ENGINES
from dehazelab.metrics import METRICS
from dehazelab.storage import data_root

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
data = typer.Typer(no_args_is_help=True, help="Fetch and check datasets.")
app.add_typer(data, name="data")

_MODEL = "Shipped weights (gainnet, tglnet), a prior (dcp, fdcp, cap, constant), a run or a file."
Overwrite = Annotated[bool, Option("--overwrite", help="Replace outputs that exist.")]
Json = Annotated[bool, Option("--json", help="Print JSON in place of a table.")]
Device = Annotated[str, Option(help="cpu, or a PyTorch device such as cuda.")]
Root = Annotated[Path | None, Option(help="The data root; else $DEHAZELAB_DATA, else ./data.")]


def _listed(text: str) -> list[str]:
    return [item.strip().lower() for item in text.split(",") if item.strip()]


def _exit(problems: int) -> None:
    raise typer.Exit(1 if problems else 0)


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
def dehaze(
    inputs: Annotated[list[Path], Argument(help="Photos, videos and folders of them.")],
    output: Annotated[Path, Option("--output", "-o", help="A file, or a folder.")],
    model: Annotated[str, Option(help=_MODEL)] = DEFAULT_MODEL,
    strength: Annotated[float, Option(min=0, max=1, help="0 changes nothing.")] = 1.0,
    engine: Annotated[str, Option(help=" or ".join(ENGINES))] = ENGINES[0],
    device: Device = "cpu",
    overwrite: Overwrite = False,
) -> None:
    """Dehaze photos, folders and videos."""
    from dehazelab.inference.files import dehaze_paths
    from dehazelab.inference.loading import load

    dehazer = load(model, engine=engine, device=device)
    _exit(dehaze_paths(dehazer, inputs, output, strength, overwrite))


@app.command()
def score(
    images: Annotated[Path, Argument(help="An image, or a folder of any tool's results.")],
    reference: Annotated[Path | None, Option(help="The clear images.")] = None,
    metrics: Annotated[str, Option(help=f"Any of {', '.join(METRICS)}, with commas.")] = "",
    as_json: Json = False,
) -> None:
    """Score images, with or without references."""
    from dehazelab.evaluation.folders import score_folder

    _exit(score_folder(images, reference, _listed(metrics) or None, as_json))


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
def results(
    folders: Annotated[list[Path], Argument(help="Runs, or folders of runs.")],
    output: Annotated[Path, Option("--output", "-o", help="The page.")] = Path("results.md"),
    overwrite: Overwrite = False,
) -> None:
    """Write the papers' tables with your runs' figures beside theirs, and judge their claims."""
    from dehazelab.report.papers.page import write_results

    write_results(folders, output, overwrite)


@app.command()
def workspace(
    entity: Annotated[str, Option(help="Your W&B user or team.")],
    project: str = "dehazelab",
) -> None:
    """Save a W&B view that matches the dashboard."""
    from dehazelab.report.workspace import save_workspace

    save_workspace(entity, project)


@app.command()
def export(
    model: Annotated[str, Argument(help="Shipped weights, a run folder or a weights file.")],
    output: Annotated[Path, Option("--output", "-o", help="The ONNX file.")],
    precision: Annotated[str, Option(help="fp32, fp16 or int8.")] = "fp32",
    images: Annotated[
        Path | None, Option(help="Your hazy images, to check on and to calibrate int8 with.")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Write a network as ONNX, with free height and width, and check it."""
    from dehazelab.inference.export import export

    export(model, output, precision, images, overwrite)


@app.command()
def benchmark(
    models: Annotated[
        list[str] | None, Argument(help=f"{_MODEL} Any other model's name gets random weights.")
    ] = None,
    size: Annotated[str, Option(help="WIDTHxHEIGHT, with commas for several.")] = "1920x1080",
    batch: Annotated[str, Option(help="Batch sizes, with commas.")] = "1",
    engine: Annotated[str, Option(help="Engines, with commas; by default all.")] = "",
    device: Device = "cpu",
    seconds: Annotated[float, Option(min=0, help="How long to time each row.")] = 2.0,
    training: Annotated[
        bool, Option("--training", help="Time training on data=mix beside a plain loop.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Time our path beside the stock engines, on this machine."""
    if training:
        from dehazelab.training.process import let_idle_threads_sleep

        let_idle_threads_sleep()
        from dehazelab.benchmark.training import benchmark_training

        benchmark_training(models or ["tglnet"], device, seconds, as_json)
        return
    from dehazelab.benchmark.inference import benchmark_inference

    sizes, batches, engines = map(_listed, (size, batch, engine))
    names = models or ["gainnet", "tglnet"]
    benchmark_inference(names, sizes, batches, engines, device, seconds, as_json)


@data.command()
def download(
    names: Annotated[list[str], Argument(help="Datasets, such as nyu ohaze ihaze.")],
    root: Root = None,
) -> None:
    """Download and unpack datasets from their official addresses."""
    from dehazelab.data.download import download

    download(names, data_root(root) or Path("data"))


@data.command()
def check(
    names: Annotated[list[str] | None, Argument(help="Datasets; by default all.")] = None,
    root: Root = None,
    path: Annotated[Path | None, Option(help="A folder of your own images.")] = None,
) -> None:
    """List what each dataset holds, and name the files that are wrong."""
    from dehazelab.data.check import check

    _exit(check(names or [], data_root(root), path))


def main() -> None:
    with exit_on_user_error():
        app()
