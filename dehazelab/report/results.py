"""Read run folders into memory. A folder in any state gives a result, never an exception."""

import csv
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from dehazelab.errors import UserError
from dehazelab.io.formats import read_csv
from dehazelab.runs.folder import Run, Summary
from dehazelab.runs.identity import Settings, experiment_settings

ImageScores = dict[str, dict[str, float]]
"""Column of scores.csv, then image, to score."""

_DAMAGE = (OSError, ValueError, TypeError, KeyError, AttributeError, csv.Error, yaml.YAMLError)


@dataclass(frozen=True, eq=False)
class Result:
    run: Run
    summary: Summary
    settings: Settings
    haze: str | None
    """The name of the synthetic haze that it was tested under."""
    scores: dict[str, ImageScores] = field(repr=False)
    """By test set."""
    scenes: dict[str, dict[str, str]] = field(repr=False)
    """By test set, the scene that each image shows."""
    history: list[dict[str, float]] = field(repr=False)
    """The numbers in metrics.csv."""


@dataclass(frozen=True)
class Problem:
    """Why a run has no place in a ranking."""

    name: str
    folder: Path
    status: str
    reason: str


def read_results(runs: list[Run]) -> tuple[list[Result], list[Problem]]:
    """Every run that can be read, and a problem for each that is unreadable or unfinished."""
    results, problems = [], []
    for run in runs:
        try:
            result = _read(run)
        except (UserError, *_DAMAGE) as error:
            problems.append(Problem(run.folder.name, run.folder, "incomplete", _one_line(error)))
            continue
        results.append(result)
        if (summary := result.summary).status != "finished":
            reached = f"reached step {result.history[-1]['step']:.0f}" if result.history else ""
            reason = _one_line(summary.error or reached)
            problems.append(Problem(summary.name, run.folder, summary.status, reason))
    return results, problems


def _read(run: Run) -> Result:
    summary = run.read_summary()
    summary.name = str(summary.name)  # Hydra reads name=2018 as a number
    config = run.read_config()
    settings, haze = experiment_settings(config, summary), config["data"].get("haze", {})
    if undescribed := summary.test.keys() - summary.test_sets.keys():
        raise UserError(f"summary.json does not describe the test set {min(undescribed)}.")
    scores: dict[str, ImageScores] = defaultdict(lambda: defaultdict(dict))
    scenes: dict[str, dict[str, str]] = defaultdict(dict)
    for row in _rows(run.scores_file):
        test_set, image = row.pop("set"), row.pop("image")
        scenes[test_set][image] = row.pop("scene", image)
        for column, cell in row.items():
            scores[test_set][column][image] = float(cell)
    history = [
        {"step": float(row["step"])}
        | {column: float(cell) for column, cell in row.items() if column != "stage"}
        for row in _rows(run.curves_file)
    ]
    by_set = {name: dict(columns) for name, columns in scores.items()}
    return Result(run, summary, settings, haze.get("name"), by_set, scenes, history)


def _rows(path: Path) -> list[dict[str, str]]:
    return read_csv(path) if path.exists() else []


def _one_line(message: Any) -> str:
    return " ".join(str(message).split())
