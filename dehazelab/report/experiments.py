"""Gather finished runs that differ only in their seed, and label each gathering."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass

from dehazelab.report.results import Result
from dehazelab.report.settings import TRAINING_FILES, differing, short_heading
from dehazelab.runs.folder import Summary
from dehazelab.runs.identity import MODEL, NETWORK, Settings

QUOTED, EVALUATED = " (quoted)", " (evaluated)"
_LONGEST_VALUE = 28
_HOW_IT_WAS_SCORED = ("metrics", "device")


@dataclass(eq=False)
class Experiment:
    label: str
    """What ``name=`` said or else the model, and what sets this apart from its namesakes.
    Two experiments share a label only if they are one method on different test sets."""
    settings: Settings
    results: list[Result]

    @property
    def summary(self) -> Summary:
        return self.results[0].summary

    @property
    def test_sets(self) -> set[str]:
        return {name for result in self.results for name in result.summary.test}


def gather(results: Sequence[Result]) -> list[Experiment]:
    finished = (result for result in results if result.summary.status == "finished")
    experiments = []
    for repeats in _grouped(finished, lambda result: frozenset(result.settings.items())):
        repeats.sort(key=lambda result: result.summary.seed or 0)
        first = repeats[0]
        experiments.append(
            Experiment(first.summary.label or first.summary.model, first.settings, repeats)
        )

    unnamed = [each for each in experiments if not each.summary.label]
    for namesakes in _grouped(unnamed, lambda each: (each.label, each.summary.kind)):
        _tell_apart(namesakes, ignored=_HOW_IT_WAS_SCORED)
    for each in unnamed:
        if each.summary.kind == "evaluate" and each.summary.trained_on:
            each.label += EVALUATED

    for clash in _clashes(experiments, lambda each: (each.label, each.summary.kind)):
        _tell_apart(clash)
    for each in experiments:
        if each.summary.kind == "quoted":
            each.label += QUOTED
    for clash in _clashes(experiments, lambda each: each.label):
        if any(each.summary.kind == "train" for each in clash):
            for each in clash:
                each.label += EVALUATED if each.summary.kind == "evaluate" else ""
    for clash in _clashes(experiments, lambda each: each.label):
        for number, each in enumerate(clash[1:], start=2):
            each.label += f" #{number}"
    return experiments


def _tell_apart(namesakes: list[Experiment], ignored: Collection[str] = ()) -> None:
    """Add to each label the settings that differ, and then what differs behind the settings."""
    keys = [MODEL] if len({each.summary.model for each in namesakes}) > 1 else []
    keys += differing([each.settings for each in namesakes])
    keys = [key for key in keys if key.partition(".")[0] not in ignored]
    for each in namesakes:
        for key in keys:
            if key in each.settings:
                each.label += f" {short_heading(key, keys)}={_tail(each.settings[key])}"

    for alike in _grouped(namesakes, lambda each: each.label):
        sizes = [each.summary.parameters for each in alike]
        if None not in sizes and len(set(sizes)) > 1:
            for each in alike:
                each.label += f" ({each.summary.parameters:,} parameters)"
    for key in (NETWORK, TRAINING_FILES):
        for alike in _grouped(namesakes, lambda each: each.label):
            by_age = sorted(alike, key=lambda x: x.results[0].run.summary_file.stat().st_mtime_ns)
            versions = list(dict.fromkeys(each.settings.get(key) for each in by_age))
            for each in alike if len(versions) > 1 else ():
                number = versions.index(each.settings.get(key)) + 1
                each.label += f" ({_what_changed(key, each.summary)}, version {number})"


def _what_changed(key: str, summary: Summary) -> str:
    if key == TRAINING_FILES:
        return "training files"
    if summary.kind == "train":
        return "code"
    return "images" if summary.model == "results" else "weights"


def _clashes(
    experiments: list[Experiment], name: Callable[[Experiment], Hashable]
) -> list[list[Experiment]]:
    """The groups of namesakes that meet on some test set."""
    clashes = []
    for namesakes in _grouped(experiments, name):
        circles: list[set[str]] = []
        for each in namesakes:
            met = [sets for sets in circles if sets & each.test_sets]
            circles = [sets for sets in circles if sets not in met] + [each.test_sets.union(*met)]
        clashes += [[each for each in namesakes if each.test_sets & sets] for sets in circles]
    return [clash for clash in clashes if len(clash) > 1]


def _grouped[T](items: Iterable[T], key: Callable[[T], Hashable]) -> list[list[T]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return list(groups.values())


def _tail(value: str) -> str:
    """Long values are mostly paths, which differ at the end."""
    return value if len(value) <= _LONGEST_VALUE else f"…{value[-_LONGEST_VALUE:]}"
