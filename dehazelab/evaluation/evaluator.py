"""Scores a network on test sets, beside the baselines, and writes the results into its run."""

import hashlib
import statistics
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch

from dehazelab.datamodules.cases import Case, cases, count_cases
from dehazelab.datamodules.synthesis import Haze
from dehazelab.datasets.catalog import TestSet
from dehazelab.errors import UserError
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
from dehazelab.inference.engines.eager import eager_pipeline, predict
from dehazelab.inference.pixels import from_float
from dehazelab.io.atomic import write_text
from dehazelab.io.console import print_table, progress, warn
from dehazelab.io.formats import to_csv
from dehazelab.models.weights import Weights
from dehazelab.network import Network, count_parameters
from dehazelab.priors import create_prior
from dehazelab.runs import provenance
from dehazelab.runs.folder import Run, Scores, Summary, describe_test_set, folder_name

_LATENCY_SIZE = (480, 640)
_CONSTANT = eager_pipeline(create_prior("constant"))


@dataclass
class Evaluator:
    test_sets: list[TestSet]
    haze: Haze
    scorer: Scorer
    device: torch.device
    save_images: bool = False

    def __post_init__(self) -> None:
        blind = any(not metric.needs_reference for metric in self.scorer.metrics.values())
        if not blind and not all(test_set.examples[0].paired for test_set in self.test_sets):
            self.scorer.metrics |= Scorer(WITHOUT_REFERENCE).metrics

    def evaluate(self, weights: Weights, run: Run, summary: Summary) -> None:
        network = weights.network.eval().to(self.device)
        summary.parameters = count_parameters(network)
        summary.trained_on = list(weights.trained_on)
        summary.hardware = provenance.hardware(self.device)
        rows = [row for s in self.test_sets for row in self._evaluate_set(weights, s, run, summary)]
        write_text(run.scores_file, to_csv(rows))
        summary.latency = self._latency(network)

    def _evaluate_set(
        self, weights: Weights, test_set: TestSet, run: Run, summary: Summary
    ) -> list[dict[str, Any]]:
        name, count = test_set.name, count_cases(test_set, self.haze)
        trained_on = {scene for scenes in weights.trained_on.values() for scene in scenes}
        pictures = PictureKeeper(run, name, count)
        rows: list[dict[str, Any]] = []
        results, seen, fingerprint = [], 0, hashlib.sha256()
        for index, case in enumerate(
            progress(cases(test_set, self.haze), f"Testing {name}", count)
        ):
            output, transmission = self._dehaze(weights.network, case)
            scores = self._score(case, output, transmission)
            results.append(scores)
            height, width = output.shape[:2]
            row = {"set": name, "image": case.name, "scene": case.origin}
            rows.append(row | {"width": width, "height": height} | _columns(scores))
            seen += case.origin in trained_on
            for pixels in (case.hazy, case.clear):
                fingerprint.update(b"" if pixels is None else pixels.tobytes())
            if self.save_images:
                file = Path("images", folder_name(name), f"{case.name}.png")
                write_rgb(run.folder / file, output)
            pictures.offer(index, case, output, transmission, scores["model"])
        pictures.save()

        for method in results[0]:
            means = summary.test if method == "model" else summary.baselines.setdefault(method, {})
            means[name] = mean_scores(scores[method] for scores in results)
        summary.test_sets[name] = {
            "split": test_set.split,
            "images": count,
            "size": describe_sizes((row["width"], row["height"]) for row in rows),
            "protocol": PROTOCOL,
            "fingerprint": fingerprint.hexdigest()[:16],
            "seen": seen,
        }
        if seen:
            warn(f"These weights were trained on {seen} of the {count} images of {name}.")
        return rows

    def _dehaze(self, network: Network, case: Case) -> tuple[np.ndarray, np.ndarray | None]:
        maps = predict(network, case.hazy, self.device)
        if not np.isfinite(maps["image"]).all():
            raise UserError(f"The model's output for {case.name} is not finite.")
        transmission = maps["transmission"][..., 0] if "transmission" in maps else None
        return from_float(maps["image"], case.hazy.dtype), transmission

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

    def _latency(self, network: Network) -> dict[str, Any]:
        """In PyTorch, which needs no conversion. ``dehazelab benchmark`` times the tuned path."""
        frame = np.random.default_rng(0).integers(256, size=(*_LATENCY_SIZE, 3), dtype=np.uint8)
        times: list[float] = []
        while len(times) < 3 or (len(times) < 8 and sum(times) < 1):
            start = time.perf_counter()
            predict(network, frame, self.device)
            times.append(time.perf_counter() - start)
        size = "{1}x{0}".format(*_LATENCY_SIZE)
        return {"ms": 1000 * statistics.median(times[1:]), "size": size, "engine": "torch"}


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
        rows += [(s.name if len(summaries) > 1 else s.model, s.test[name]) for s in summaries]
        metrics = list(dict.fromkeys(metric for _, scores in rows for metric in scores))
        cells = [
            [method, *(format_score(scores.get(m)) for m in metrics)] for method, scores in rows
        ]
        title = f"{name} ({describe_test_set(facts)})"
        print_table(["", *metrics], cells, title)
