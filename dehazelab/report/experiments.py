"""Gather finished runs that differ only in their seed, and name each gathering."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from dehazelab.report.results import Result
from dehazelab.report.settings import differing, heading
from dehazelab.runs.identity import MODEL, Settings

_LONGEST_VALUE = 28


@dataclass(frozen=True, eq=False)
class Experiment:
    label: str
    """Unique: the model, and what sets this apart from other experiments with that model."""
    settings: Settings
    results: list[Result]


def gather(results: Sequence[Result]) -> list[Experiment]:
    by_model: dict[str, dict[frozenset, list[Result]]] = defaultdict(lambda: defaultdict(list))
    for result in results:
        if result.summary.status == "finished":
            by_model[result.settings[MODEL]][frozenset(result.settings.items())].append(result)

    experiments = []
    uses: Counter[str] = Counter()
    for model, groups in by_model.items():
        keys = differing([repeats[0].settings for repeats in groups.values()])
        for repeats in groups.values():
            settings = repeats[0].settings
            words = [f"{heading(key)}={_tail(settings[key])}" for key in keys if key in settings]
            if repeats[0].summary.kind == "evaluate" and repeats[0].summary.trained_on:
                words.append("(evaluated)")
            label = " ".join([model, *words])
            uses[label] += 1
            label += f" #{uses[label]}" if uses[label] > 1 else ""
            repeats.sort(key=lambda result: result.summary.seed or 0)
            experiments.append(Experiment(label, settings, repeats))
    return experiments


def _tail(value: str) -> str:
    """Long values are mostly paths, which differ at the end."""
    return value if len(value) <= _LONGEST_VALUE else f"…{value[-_LONGEST_VALUE:]}"
