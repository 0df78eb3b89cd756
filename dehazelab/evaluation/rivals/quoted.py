"""Figures copied from a paper, as a run that has means and no images."""

import math
from collections.abc import Mapping
from typing import Any

from dehazelab import metrics
from dehazelab.errors import require
from dehazelab.runs.folder import Summary

_COSTS = ("parameters", "macs")


def quote(
    figures: Mapping[str, Any], label: str | None, source: Any, test_sets: list[str], command: str
) -> Summary:
    """The summary of a quoted run.

    Args:
        figures: Each metric's mean and, if the paper gives them, ``parameters`` and ``macs``.
        label: The method's name.
        source: Where the figures stand, which reports cite.
        test_sets: The name of the one set that they are for.
        command: What was typed.
    """
    require(bool(label), "Name the method that you quote: name=ConvIR")
    require(len(test_sets) == 1, "Quoted figures are for one test set. Quote each set on its own.")
    for key, value in figures.items():
        require(
            type(value) in (int, float) and math.isfinite(value),
            f"quoted.{key} is a number, such as 25.36 or 8.6e6, not '{value}'.",
        )
    scores = {name: float(value) for name, value in figures.items() if name not in _COSTS}
    require(bool(scores), "Quote at least one score: +quoted.psnr=25.36")
    (name,) = test_sets
    summary = Summary("running", str(label), str(label), name, kind="quoted", command=command)
    summary.label = label
    summary.source = None if source is None else str(source)
    summary.parameters, summary.macs = (round(figures[x]) if x in figures else None for x in _COSTS)
    summary.test[name] = scores
    directions = {metric: _higher_is_better(metric) for metric in scores}
    summary.test_sets[name] = {"split": "quoted", "higher_is_better": directions}
    return summary


def _higher_is_better(name: str) -> bool:
    """One of our own is not built, since it may need model files that a quote does not."""
    return bool((metrics.METRICS.get(name) or metrics.create(name)).higher_is_better)
