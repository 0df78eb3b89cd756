"""``python -m dehazelab.evaluate``: some weights on some test sets, a run folder for each."""

from pathlib import Path
from typing import Any

from dehazelab.datamodules.synthesis import Haze
from dehazelab.datasets import catalog
from dehazelab.errors import flag, require
from dehazelab.evaluation.evaluator import Evaluator, print_scores
from dehazelab.evaluation.scoring import Scorer
from dehazelab.inference.engines.eager import choose_device
from dehazelab.inference.sources import load_weights
from dehazelab.io.config import as_list, parse
from dehazelab.io.console import out
from dehazelab.io.locations import data_root
from dehazelab.runs.folder import Run, Summary, folder_name
from dehazelab.runs.lifecycle import recording, refuse_used


def evaluate(config: dict[str, Any], command: str) -> None:
    names, data = as_list(config["weights"]), config["data"]
    require(bool(names), "Say what to score: weights=RUN, weights=dcp or weights=[dcp,RUN].")
    require(bool(data["sets"]), "Say what to score on: data=ohaze or data=[ohaze,Internet-48].")
    root, path = data_root(data["root"]), Path(str(data["path"])) if data["path"] else None
    evaluator = Evaluator(
        # A user's own folder is scored whole, unless a split of it is named.
        [
            catalog.test_set("folder:all" if n == "folder" else n, root, path)
            for n in as_list(data["sets"])
        ],
        parse(Haze, data["haze"], "data.haze"),
        Scorer(as_list(config["metrics"]), root),
        choose_device(config["device"]),
        flag(config["save_images"], "save_images"),
    )
    loaded = {name: load_weights(name) for name in names}
    folder = Path(config["output_dir"])
    refuse_used(Run(folder))
    summaries = []
    for number, (name, weights) in enumerate(loaded.items(), start=1):
        run = Run(folder / folder_name(f"{number}-{Path(name).name}") if names[1:] else folder)
        sets = ", ".join(test_set.name for test_set in evaluator.test_sets)
        summaries.append(Summary("running", name, weights.model, sets, "evaluate", command))
        with run.hold(), recording(run, config | {"weights": name}, summaries[-1]):
            evaluator.evaluate(weights, run, summaries[-1])
    print_scores(summaries)
    out.print(f"Results: {folder}")
