"""Scores a method on test sets, beside the baselines, and writes the results into its run."""

import hashlib
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from dehazelab.datamodules.cases import Case, cases, count_cases
from dehazelab.datamodules.synthesis import Haze
from dehazelab.datasets.catalog import TestSet
from dehazelab.evaluation.methods import Method, NetworkMethod
from dehazelab.evaluation.pictures import PictureKeeper
from dehazelab.evaluation.scoring import (
    PROTOCOL,
    WITHOUT_REFERENCE,
    Scorer,
    format_score,
    mean_scores,
)
from dehazelab.images import write_rgb
from dehazelab.images.sizes import describe_sizes
from dehazelab.inference.engines.eager import eager_pipeline
from dehazelab.io.atomic import write_text
from dehazelab.io.console import print_table, progress, warn
from dehazelab.io.formats import to_csv
from dehazelab.models.weights import Weights
from dehazelab.priors import create_prior
from dehazelab.runs import provenance
from dehazelab.runs.folder import Run, Scores, Summary, describe_test_set

_CONSTANT = eager_pipeline(create_prior("constant"))
_TRIAL = np.s_[:256, :256]


@dataclass
class Evaluator:
    """Scores methods on the same test sets.

    Args:
        test_sets: A set without references gets no-reference metrics, if ``scorer`` has none.
        haze: For the sets whose haze is synthetic.
        scorer: The metrics.
        device: Where networks run. Metrics run on the CPU.
        save_images: Whether the run keeps every output and input at full size, as PNG.
    """

    test_sets: list[TestSet]
    haze: Haze
    scorer: Scorer
    device: torch.device
    save_images: bool = False

    def __post_init__(self) -> None:
        blind = any(not metric.needs_reference for metric in self.scorer.metrics.values())
        if not blind and not all(test_set.examples[0].paired for test_set in self.test_sets):
            self.scorer.metrics |= Scorer(WITHOUT_REFERENCE).metrics

    def check(self) -> None:
        """Decode every test image and try the metrics, so that a fault shows before training."""
        for test_set in self.test_sets:
            for example in progress(test_set.examples, f"Checking {test_set.name}"):
                example.read()
        for test_set in self.test_sets[:1]:
            case = next(cases(test_set, self.haze))
            self.scorer(case.hazy[_TRIAL], None if case.clear is None else case.clear[_TRIAL])

    def evaluate(self, scored: Weights | Method, run: Run, summary: Summary) -> None:
        """Write the run's scores and pictures, and put the means and the cost in ``summary``."""
        method = NetworkMethod(scored, self.device) if isinstance(scored, Weights) else scored
        summary.trained_on = list(method.trained_on)
        summary.hardware = provenance.hardware(self.device)
        rows = [row for s in self.test_sets for row in self._evaluate_set(method, s, run, summary)]
        write_text(run.scores_file, to_csv(rows))
        method.record_cost(summary)

    def _evaluate_set(
        self, method: Method, test_set: TestSet, run: Run, summary: Summary
    ) -> list[dict[str, Any]]:
        name, count = test_set.name, count_cases(test_set, self.haze)
        trained_on = {scene for scenes in method.trained_on.values() for scene in scenes}
        higher_is_better = self.scorer.higher_is_better | {"transmission_mae": False}
        pictures = PictureKeeper(run, name, count, higher_is_better)
        rows: list[dict[str, Any]] = []
        results, seen, fingerprint = [], 0, hashlib.sha256()
        for index, case in enumerate(
            progress(cases(test_set, self.haze), f"Testing {name}", count)
        ):
            output, transmission = method.dehaze(name, case)
            scores = self._score(case, output, transmission)
            results.append(scores)
            height, width = output.shape[:2]
            row = {"set": name, "image": case.name, "scene": case.origin}
            rows.append(row | {"width": width, "height": height} | _columns(scores))
            seen += case.origin in trained_on
            for pixels in (case.hazy, case.clear):
                fingerprint.update(b"" if pixels is None else pixels.tobytes())
            if self.save_images:
                _save_full_size(run, name, case, output)
            pictures.offer(index, case, output, transmission, scores["model"])
        pictures.save()

        for whose in results[0]:
            means = summary.test if whose == "model" else summary.baselines.setdefault(whose, {})
            means[name] = mean_scores(scores[whose] for scores in results)
        summary.test_sets[name] = {
            "split": test_set.split,
            "images": count,
            "size": describe_sizes((row["width"], row["height"]) for row in rows),
            "protocol": PROTOCOL,
            "fingerprint": fingerprint.hexdigest()[:16],
            "seen": seen,
            "higher_is_better": {metric: higher_is_better[metric] for metric in summary.test[name]},
        }
        if seen:
            warn(f"These weights were trained on {seen} of the {count} images of {name}.")
        return rows

    def _score(
        self, case: Case, output: np.ndarray, transmission: np.ndarray | None
    ) -> dict[str, Scores]:
        stretched = _CONSTANT.apply(case.hazy, _CONSTANT.estimate(case.hazy), 1)
        images = {"model": output, "hazy": case.hazy, "constant": stretched}
        scores = {method: self.scorer(image, case.clear) for method, image in images.items()}
        if transmission is not None and case.transmission is not None:
            error = np.abs(transmission - case.transmission).mean(dtype=np.float64)
            scores["model"]["transmission_mae"] = float(error)
        return scores


def _save_full_size(run: Run, test_set: str, case: Case, output: np.ndarray) -> None:
    write_rgb(run.full_size_file(test_set, case.name, "output"), output)
    write_rgb(run.full_size_file(test_set, case.name, "hazy"), case.hazy)
    if case.clear is not None:
        write_rgb(run.full_size_file(test_set, case.name, "clear"), case.clear)


def _columns(scores: dict[str, Scores]) -> Scores:
    return {
        metric if method == "model" else f"{method}/{metric}": value
        for method, values in scores.items()
        for metric, value in values.items()
    }


def print_scores(summaries: list[Summary]) -> None:
    """A table for each test set: the baselines, then each run."""
    for name, facts in summaries[0].test_sets.items():
        rows = [(method, sets[name]) for method, sets in summaries[0].baselines.items()]
        rows += [
            (s.label or (s.name if summaries[1:] else s.model), s.test[name]) for s in summaries
        ]
        metrics = list(dict.fromkeys(metric for _, scores in rows for metric in scores))
        cells = [
            [method, *(format_score(scores.get(m)) for m in metrics)] for method, scores in rows
        ]
        title = f"{name} ({describe_test_set(facts)})"
        print_table(["", *metrics], cells, title)
