"""Read run folders into memory. A folder in any state gives a result, never an exception."""

import json
import math
import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, NotRequired, TypedDict

from pydantic import Field

from dehazelab.errors import UserError
from dehazelab.runs.documents import conform, read_table
from dehazelab.runs.folder import Run, Summary
from dehazelab.runs.identity import Settings, experiment_settings

ImageScores = dict[str, dict[str, float]]
"""Column of scores.csv, then image, to score."""

_SHAPES_VALIDATION = re.compile(r"data\.(?!crop|augment|degrade|weights|tests)")
"""Which datasets have any weight also matters, but shows in ``data.fingerprint``."""
_LONGEST_REASON = 400


@dataclass(frozen=True, eq=False)
class Result:
    run: Run
    summary: Summary
    config: dict[str, Any] = field(repr=False)
    settings: Settings
    haze: str | None
    """The name of the synthetic haze that it was tested under."""
    scores: dict[str, ImageScores] = field(repr=False)
    """By test set."""
    scenes: dict[str, dict[str, str]] = field(repr=False)
    """By test set, the scene that each image shows."""
    history: list[dict[str, float]] = field(repr=False)
    """The numbers in metrics.csv."""

    @property
    def validated_on(self) -> frozenset[tuple[str, str]]:
        """The settings that chose its validation images. Scores compare where these are equal."""
        return frozenset(
            each for each in self.settings.items() if _SHAPES_VALIDATION.match(each[0])
        )


@dataclass(frozen=True)
class Problem:
    """Why a run has no place in a ranking."""

    name: str
    folder: str
    status: str
    reason: str

    @classmethod
    def damaged(cls, run: Run, reason: str) -> Problem:
        reason = reason.replace(str(run.folder), "It", 1)
        return cls(printable(run.folder.name), printable(run.folder), "damaged", _brief(reason))


def read_results(runs: list[Run]) -> tuple[list[Result], list[Problem]]:
    """Every run that can be read, and a problem for each that is damaged or unfinished."""
    results, problems = [], []
    for run in runs:
        try:
            result = _read(run)
        except UserError as error:
            problems.append(Problem.damaged(run, str(error)))
            continue
        results.append(result)
        if (summary := result.summary).status != "finished":
            reached = f"reached step {result.history[-1]['step']:.0f}" if result.history else ""
            reason = _brief(summary.error or reached)
            problems.append(Problem(summary.name, printable(run.folder), summary.status, reason))
    return results, problems


def printable(text: str | Path) -> str:
    """A file's name can hold bytes that are no text."""
    return str(text).encode(errors="replace").decode()


_Count = Annotated[int, Field(ge=0, lt=2**63)]


class _TestSet(TypedDict, total=False):
    split: str
    images: _Count
    size: str
    protocol: str | None
    fingerprint: str | None
    seen: _Count | None
    higher_is_better: dict[str, bool]


class _Stage(TypedDict):
    name: NotRequired[str | int]
    first_step: NotRequired[_Count | None]
    last_step: NotRequired[_Count | None]
    best_step: NotRequired[_Count | None]


class _Latency(TypedDict, total=False):
    ms: Annotated[float, Field(ge=0, allow_inf_nan=False)] | None
    size: str
    engine: str


class _Details(TypedDict):
    """What reports need of the fields that ``Summary`` leaves open."""

    test_sets: dict[str, _TestSet]
    stages: list[_Stage]
    latency: _Latency
    parameters: _Count | None
    macs: _Count | None


def _read(run: Run) -> Result:
    summary, config = run.read_summary(), run.read_config()
    with run.reading(run.summary_file):
        vars(summary).update(conform(_Details, vars(summary)))
        json.dumps(vars(summary), ensure_ascii=False).encode()  # JSON can spell half a character
        if undescribed := summary.test.keys() - summary.test_sets.keys():
            raise ValueError(f"it does not describe the test set {min(undescribed)}")
    with run.reading(run.config_file):
        json.dumps(config)  # YAML can spell dates, bytes and sets, which no run writes
        settings = experiment_settings(config, summary)
        haze = (config.get("data", {}).get("haze") or {}).get("name")
    with run.reading(run.scores_file):
        scores, scenes = _scores(run.scores_file)
    with run.reading(run.curves_file):
        history = [_figures(row) for row in read_table(run.curves_file)]
    return Result(run, summary, config, settings, haze and str(haze), scores, scenes, history)


def _scores(file: Path) -> tuple[dict[str, ImageScores], dict[str, dict[str, str]]]:
    scores: dict[str, ImageScores] = defaultdict(lambda: defaultdict(dict))
    scenes: dict[str, dict[str, str]] = defaultdict(dict)
    for row in read_table(file):
        test_set, image = row.pop("set"), row.pop("image")
        scenes[test_set][image] = row.pop("scene", image)
        for column, cell in row.items():
            scores[test_set][column][image] = float(cell)
    return {name: dict(columns) for name, columns in scores.items()}, scenes


def _figures(row: dict[str, str]) -> dict[str, float]:
    figures = {column: float(cell) for column, cell in row.items() if column != "stage"}
    if not math.isfinite(figures["step"]):
        raise ValueError(f"a step is {figures['step']}")
    return figures


def _brief(message: str) -> str:
    line = printable(" ".join(message.split()))
    return line if len(line) <= _LONGEST_REASON else f"{line[:_LONGEST_REASON]}…"
