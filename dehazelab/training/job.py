"""One training run, from its config to its finished folder."""

import os
import secrets
from typing import Any

from dehazelab.datasets import catalog
from dehazelab.evaluation.evaluator import Evaluator
from dehazelab.evaluation.scoring import Scorer
from dehazelab.io.atomic import write_text
from dehazelab.io.config import as_list
from dehazelab.io.console import err, warn
from dehazelab.io.formats import to_csv
from dehazelab.runs.folder import Run, Summary
from dehazelab.training.checkpoint import Progress, Row
from dehazelab.training.display import describe
from dehazelab.training.plan import Plan
from dehazelab.training.tracking import Tracker


def is_first_process() -> bool:
    """Under DDP every process runs the command, and only the first one writes."""
    variables = ("RANK", "SLURM_PROCID", "NODE_RANK", "LOCAL_RANK")
    return all(os.environ.get(name, "0") == "0" for name in variables)


def new_summary(config: dict[str, Any], command: str) -> Summary:
    model, data = config["model"]["name"], config["data"]["name"]
    name = str(config["name"] or f"{model}-{data}")
    seed, wandb_id = config["seed"], secrets.token_hex(6)
    return Summary("running", name, model, data, command=command, seed=seed, wandb_id=wandb_id)


class Job:
    """A run that is ready to start or, if its folder has a checkpoint, to continue."""

    def __init__(self, config: dict[str, Any], run: Run) -> None:
        self.run = run
        self.plan = Plan(config, Progress.load(run.checkpoint_file))
        recipe = self.plan.recipe
        root = recipe.root_folder
        names = recipe.tested + recipe.tests
        test_sets = [catalog.test_set(n, root, recipe.location(n)) for n in dict.fromkeys(names)]
        scorer = Scorer(as_list(config["metrics"]), root)
        self.evaluator = Evaluator(test_sets, recipe.haze, scorer, self.plan.device)

    def follow(self) -> None:
        """Train as one of DDP's other processes."""
        self.plan.train(self.run, lambda row: None)

    def lead(self, summary: Summary, tracker: Tracker) -> None:
        """Train, test and record. The caller holds the run, and records how it ends."""
        plan, run, progress = self.plan, self.run, self.plan.progress
        fingerprint = plan.data.fingerprint()
        if summary.data_fingerprint not in (None, fingerprint):
            warn("The training files have changed since this run began.")
        summary.data_fingerprint = fingerprint
        run.write_summary(summary)
        for leftover in run.folder.rglob(".partial-*"):
            leftover.unlink()
        err.print(f"Training {summary.model} on {summary.data} in {run.folder}")

        def report(row: Row) -> None:
            write_text(run.curves_file, to_csv(progress.rows))
            tracker.log_round(row)
            err.print(describe(row))

        plan.train(run, report)
        write_text(run.curves_file, to_csv(progress.rows))
        summary.stages, summary.train_seconds = progress.stages, progress.seconds
        best = progress.best_row
        summary.val = {k.removeprefix("val/"): v for k, v in best.items() if k.startswith("val/")}
        plan.weights.save(run.weights_file)
        self.evaluator.evaluate(plan.weights, run, summary)
        own = {name for name in summary.test if catalog.path_key(name)}
        tracker.log_results(run, summary, own)
