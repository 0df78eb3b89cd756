"""One leaderboard for each set of scores that may be compared."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from dehazelab.report import measures
from dehazelab.report.experiments import Experiment
from dehazelab.report.results import ImageScores, Result
from dehazelab.report.settings import differing
from dehazelab.runs.folder import Scores, describe_test_set
from dehazelab.runs.identity import Settings

SAMPLE = "sample"
HAZY_INPUT = "hazy input"
COSTS = ("parameters", "macs", "latency")


@dataclass(frozen=True)
class Score:
    mean: float = math.nan
    spread: float = math.nan
    """The sample standard deviation over seeds."""


@dataclass(frozen=True)
class Latency:
    ms: float
    conditions: str
    """The frame size, the engine and the hardware. Times compare only where these are equal."""


@dataclass(eq=False)
class Row:
    label: str
    model: str
    """What ``name=`` said, or else the model."""
    scores: dict[str, Score]
    per_image: ImageScores
    """Averaged over seeds."""
    results: list[Result] = field(default_factory=list)
    """Empty for a baseline, which every run scores along with its model."""
    settings: Settings = field(default_factory=dict)
    val: dict[str, Score] = field(default_factory=dict)
    place: int = 0
    """Where the user asked for it, among rows that they chose."""
    seeds: int | None = None
    parameters: int | None = None
    macs: int | None = None
    latency: Latency | None = None
    trained_on: list[str] = field(default_factory=list)
    seen: int = 0

    def score(self, metric: str) -> Score:
        return self.scores.get(metric, Score())

    @property
    def baseline(self) -> bool:
        return not self.results

    @property
    def kind(self) -> str:
        """That of its runs, or "baseline"."""
        return "baseline" if self.baseline else self.results[0].summary.kind

    @property
    def quoted(self) -> bool:
        return self.kind == "quoted"

    @property
    def flags(self) -> list[str]:
        """What a reader must know before quoting this row."""
        flags = [f"trained on {SAMPLE}"] if any(map(is_sample, self.trained_on)) else []
        return flags + ([f"saw {self.seen} of the test images"] if self.seen else [])


@dataclass(eq=False)
class Board:
    title: str
    test_set: str
    facts: dict[str, Any]
    """The set's entry in ``Summary.test_sets``."""
    metrics: list[str]
    """The first one ranks the rows."""
    directions: dict[str, int]
    """By metric: 1 where higher is better, −1 where lower is."""
    rows: list[Row]
    costs: Sequence[str] = COSTS
    """Those that its tables show."""

    @cached_property
    def keys(self) -> list[str]:
        """The settings that differ among the trained rows."""
        return differing([row.settings for row in self.rows if row.kind == "train"])

    @property
    def description(self) -> str:
        return describe_test_set(self.facts)

    @cached_property
    def scenes(self) -> dict[str, str]:
        """The scene that each image shows."""
        known = (result.scenes[self.test_set] for row in self.rows for result in row.results)
        return {image: scene for scenes in known for image, scene in scenes.items()}

    def ranked_by(self, metric: str) -> list[Row]:
        direction = self.directions[metric]
        return sorted(self.rows, key=lambda r: measures.best_first(direction, r.score(metric).mean))

    def ranks(self) -> dict[Row, int]:
        """By the first metric. Ties share a rank, and baselines have none."""
        metric, ranks, firsts = self.metrics[0], dict[Row, int](), dict[float, int]()
        for row in self.ranked_by(metric):
            if not row.baseline and not math.isnan(mean := row.score(metric).mean):
                ranks[row] = firsts.setdefault(mean, len(ranks) + 1)
        return ranks


def is_sample(name: str) -> bool:
    return SAMPLE in re.split(r"[\W_]", name)


def leaderboards(experiments: Sequence[Experiment]) -> list[Board]:
    """Runs share a board only if they scored the same pixels under the same protocol.

    Quoted figures name no pixels, so they join every board of their test set.
    """
    entrants: dict[tuple, dict[Experiment, list[Result]]] = defaultdict(lambda: defaultdict(list))
    for experiment in sorted(experiments, key=lambda each: each.summary.kind == "quoted"):
        for result in experiment.results:
            for name in (name for name, scores in result.summary.test.items() if scores):
                facts = result.summary.test_sets[name]
                if result.summary.kind == "quoted":
                    homes = [home for home in entrants if home[0] == name] or [(name,)]
                else:
                    # Without a fingerprint, nothing shows that another run scored the same pixels.
                    homes = [(name, facts.get("fingerprint") or result, facts.get("protocol"))]
                for home in homes:
                    entrants[home][experiment].append(result)

    boards = [_board(name, members) for (name, *_), members in entrants.items()]
    boards.sort(key=_interest)
    for name in {board.test_set for board in boards}:
        namesakes = [board for board in boards if board.test_set == name]
        if len(namesakes) > 1:
            for number, board in enumerate(namesakes, start=1):
                board.title = f"{name}, {number} of {len(namesakes)}"
    return boards


def _interest(board: Board) -> tuple:
    """First come the sets with references, the most runs, and the most that trained on them."""
    summaries = [result.summary for row in board.rows for result in row.results]
    at_home = sum(each.kind == "train" and each.data == board.test_set for each in summaries)
    return "psnr" not in board.metrics, -len(summaries), -at_home, board.test_set


def _board(test_set: str, members: dict[Experiment, list[Result]]) -> Board:
    results = [result for repeats in members.values() for result in repeats]
    rows = [_row(test_set, experiment, repeats) for experiment, repeats in members.items()]
    metrics = list(dict.fromkeys(metric for row in rows for metric in row.scores))
    metrics.sort(key=lambda metric: metric != "psnr")
    # An evaluation of the prior ``constant`` takes the place of that baseline.
    rows += _baselines(test_set, results, entered={row.label for row in rows})
    facts = [result.summary.test_sets[test_set] for result in results]
    recorded = {k: v for each in facts for k, v in each.get("higher_is_better", {}).items()}
    directions = {metric: measures.direction(metric, recorded) for metric in metrics}
    board = Board(test_set, test_set, facts[0], metrics, directions, rows)
    board.rows = board.ranked_by(metrics[0])
    return board


def _row(test_set: str, experiment: Experiment, results: list[Result]) -> Row:
    by_seed = defaultdict(list)
    for result in results:
        by_seed[result.summary.seed].append(result)
    seeds = list(by_seed.values())

    scores = _over_seeds([[r.summary.test[test_set] for r in repeats] for repeats in seeds])
    per_image = {
        metric: _mean_by_image(
            [_mean_by_image([_column(r, test_set, metric) for r in repeats]) for repeats in seeds]
        )
        for metric in scores
    }
    summary = results[0].summary
    return Row(
        experiment.label,
        summary.label or summary.model,
        scores,
        per_image,
        results,
        experiment.settings,
        val=_over_seeds([[r.summary.val for r in repeats] for repeats in seeds]),
        seeds=len(seeds) if summary.kind == "train" else None,
        parameters=summary.parameters,
        macs=summary.macs,
        latency=_latency(results),
        trained_on=summary.trained_on,
        seen=max(result.summary.test_sets[test_set].get("seen") or 0 for result in results),
    )


def _over_seeds(seeds: list[list[Scores]]) -> dict[str, Score]:
    """From the scores of each repeat of each seed. The repeats of a seed count as one."""
    combined = {}
    for metric in dict.fromkeys(name for repeats in seeds for each in repeats for name in each):
        means = [_mean(each.get(metric, math.nan) for each in repeats) for repeats in seeds]
        combined[metric] = Score(_mean(means), _standard_deviation(means))
    return combined


def _baselines(test_set: str, results: list[Result], entered: set[str]) -> Iterable[Row]:
    """Each run scores the same baselines, though maybe not with every metric."""
    rows: dict[str, Row] = {}
    for result in results:
        for name, sets in result.summary.baselines.items():
            for metric, mean in ({} if name in entered else sets.get(test_set, {})).items():
                label = HAZY_INPUT if name == "hazy" else name
                row = rows.setdefault(name, Row(label, label, {}, {}))
                if not row.per_image.get(metric):
                    row.scores[metric] = Score(mean)
                    row.per_image[metric] = _column(result, test_set, f"{name}/{metric}")
    return rows.values()


def _latency(results: list[Result]) -> Latency | None:
    """The mean time under the conditions that most of these runs were timed in."""
    timed = [result for result in results if result.summary.latency.get("ms")]
    if not timed:
        return None
    usual = Counter(map(_conditions, timed)).most_common(1)[0][0]
    alike = [result.summary.latency for result in timed if _conditions(result) == usual]
    return Latency(_mean(each["ms"] for each in alike), usual)


def _conditions(result: Result) -> str:
    hardware = [f"{key} {value}" for key, value in result.summary.hardware.items() if value]
    size, engine = map(result.summary.latency.get, ("size", "engine"))
    return ", ".join([f"{size} frames{f' in {engine}' if engine else ''}", *hardware])


def _column(result: Result, test_set: str, column: str) -> dict[str, float]:
    return result.scores.get(test_set, {}).get(column, {})


def _mean_by_image(columns: list[dict[str, float]]) -> dict[str, float]:
    if len(columns) == 1:
        return columns[0]
    return {image: _mean(each.get(image, math.nan) for each in columns) for image in columns[0]}


def _mean(values: Iterable[float]) -> float:
    listed = list(values)
    return sum(listed) / len(listed)


def _standard_deviation(values: list[float]) -> float:
    """Unlike ``statistics.stdev``, this gives NaN for one value or an infinite one."""
    if len(values) < 2:
        return math.nan
    mean = _mean(values)
    return math.hypot(*(value - mean for value in values)) / math.sqrt(len(values) - 1)
