"""``python -m dehazelab.evaluate``: some methods on some test sets, a run folder for each."""

from pathlib import Path
from typing import Any

from dehazelab.datamodules.synthesis import Haze
from dehazelab.datasets.catalog import Catalog
from dehazelab.errors import flag, require
from dehazelab.evaluation.evaluator import Evaluator, print_scores
from dehazelab.evaluation.loading import load_methods
from dehazelab.evaluation.rivals.quoted import quote
from dehazelab.evaluation.rivals.result_files import ResultFiles
from dehazelab.evaluation.scoring import Scorer
from dehazelab.inference.engines.eager import choose_device
from dehazelab.io.config import as_list, parse
from dehazelab.io.console import out
from dehazelab.runs.folder import Run, Summary, folder_name
from dehazelab.runs.lifecycle import recording, refuse_used


def evaluate(config: dict[str, Any], command: str) -> None:
    """Score, or quote, what conf/evaluate.yaml's keys name. ``command`` is kept as a record."""
    for section in ("model", "quoted"):
        require(isinstance(config[section], dict), f"Set {section}'s keys: +{section}.KEY=VALUE")
    is_scored, is_quoted = bool(config["weights"] or config["results"]), bool(config["quoted"])
    require(
        is_scored or is_quoted,
        "Say what to score: weights=RUN, weights=[dcp,theirs.onnx] or results=FOLDER.\n"
        "Or quote a paper's figure: name=ConvIR +quoted.psnr=25.36",
    )
    require(not (is_scored and is_quoted), "Quote figures in a command of their own.")
    require(is_quoted or not config["source"], "source is for figures that +quoted.KEY= gives.")
    catalog = Catalog.from_config(config["data"])
    names = as_list(config["data"]["sets"]) or list(catalog.folders)
    require(bool(names), "Say what to score on: data=ohaze or data=[ohaze,Internet-48].")
    folder = Path(config["output_dir"])
    refuse_used(Run(folder))
    print_scores((_quote if is_quoted else _score)(config, catalog, names, command))
    out.print(f"Results: {folder}")


def _quote(
    config: dict[str, Any], catalog: Catalog, sets: list[str], command: str
) -> list[Summary]:
    (label,) = _labels(config["name"], 1)
    names = [test_set.name for test_set in catalog.test_sets(sets)]
    summary = quote(config["quoted"], label, config["source"], names, command)
    run = Run(Path(config["output_dir"]))
    with run.hold(), recording(run, config, summary):
        return [summary]


def _score(
    config: dict[str, Any], catalog: Catalog, sets: list[str], command: str
) -> list[Summary]:
    weights, results = as_list(config["weights"]), as_list(config["results"])
    entries = [("weights", name) for name in weights] + [("results", name) for name in results]
    labels = _labels(config["name"], len(entries))
    evaluator = Evaluator(
        catalog.test_sets(sets),
        parse(Haze, config["data"]["haze"], "data.haze"),
        Scorer(config["metrics"], catalog.root),
        choose_device(config["device"]),
        flag(config["save_images"], "save_images"),
    )
    # All are opened first, so that a mistake in the last does not wait for the others' scores.
    methods = [
        *load_methods(weights, config["model"], config["weights_key"], evaluator.device),
        *(ResultFiles(Path(x).expanduser(), evaluator.test_sets, evaluator.haze) for x in results),
    ]
    folder, tested = Path(config["output_dir"]), ", ".join(s.name for s in evaluator.test_sets)
    summaries: list[Summary] = []
    for (key, name), method, label in zip(entries, methods, labels, strict=True):
        own_folder = folder_name(f"{len(summaries) + 1}-{Path(name).name}")
        run = Run(folder / own_folder if entries[1:] else folder)
        summary = Summary(
            "running", label or name, method.model, tested, kind="evaluate", command=command
        )
        summary.label, summary.network_fingerprint = label or method.label, method.fingerprint()
        own = {"weights": None, "results": None, key: name, "name": label}
        with run.hold(), recording(run, config | own, summary):
            evaluator.evaluate(method, run, summary)
        summaries.append(summary)
    return summaries


def _labels(name: Any, count: int) -> list[str | None]:
    """One name serves all. Commas part names only among several methods: "Li et al., 2020"."""
    if name is None or name == "":
        return [None] * count
    if count == 1:
        return [str(name)]
    names: list[str | None] = [x.strip() for x in str(name).strip("[]").split(",")]
    require(
        len(names) in (1, count),
        f"name has {len(names)} names for {count} methods. Give one each, those of weights first.",
    )
    return names if names[1:] else names * count
