"""Whether a lead is real: paired differences by scene, with simultaneous confidence intervals."""

import math
from collections import defaultdict
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import stdtrit

from dehazelab.report import measures
from dehazelab.report.leaderboard import Board, Row

CONFIDENCE = 0.95

Outcome = Literal["behind", "within seed spread", "cannot tell", "not tested"]
"""Where a rival stands against the best row."""


@dataclass(frozen=True)
class Lead:
    """How far the best row is ahead of ``rival``. Positive is better, whatever the metric."""

    rival: str
    outcome: Outcome
    mean: float = math.nan
    low: float = math.nan
    high: float = math.nan
    wins: int | None = None
    """On how many images the best row is the better one."""


@dataclass(frozen=True)
class Contest:
    leader: str
    leads: list[Lead]
    pairs: int
    verdict: str


def contenders(board: Board, metric: str) -> list[Row]:
    """The rows that can be tested, best first. A quoted figure has no scores by image."""
    measured = (row for row in board.ranked_by(metric) if not row.quoted)
    return [row for row in measured if not math.isnan(row.score(metric).mean)]


def contest(board: Board, metric: str) -> Contest | None:
    """The best row against each other row, or None if fewer than two have a score."""
    rows = contenders(board, metric)
    if len(rows) < 2:
        return None
    leader, *rivals = rows
    # The leader is picked after seeing the scores, so any pair might have been the one tested.
    pairs = math.comb(len(rows), 2)
    leads = [_lead(board, leader, rival, metric, pairs) for rival in rivals]
    return Contest(leader.label, leads, pairs, _verdict(board, leader, leads, metric))


def critical_t(freedom: int, comparisons: int) -> float:
    """Student's two-sided quantile, with Bonferroni's correction."""
    return float(stdtrit(freedom, 1 - (1 - CONFIDENCE) / (2 * comparisons)))


def interval(differences: np.ndarray, comparisons: int) -> tuple[float, float]:
    count = len(differences)
    margin = critical_t(count - 1, comparisons) * differences.std(ddof=1) / math.sqrt(count)
    return float(differences.mean() - margin), float(differences.mean() + margin)


def _lead(board: Board, leader: Row, rival: Row, metric: str, pairs: int) -> Lead:
    ours, theirs = leader.per_image[metric], rival.per_image[metric]
    differences = board.directions[metric] * np.array(
        [score - theirs.get(image, math.nan) for image, score in ours.items()]
    )
    # Several hazes over one scene are one piece of evidence.
    by_scene, scenes = defaultdict(list), board.scenes
    for image, difference in zip(ours, differences, strict=True):
        by_scene[scenes[image]].append(difference)
    whole = len(differences) == board.facts.get("images") and np.isfinite(differences).all()
    if len(by_scene) < 2 or not whole:
        return Lead(rival.label, "not tested")
    means = np.array([np.mean(each) for each in by_scene.values()])
    mean, (low, high) = float(means.mean()), interval(means, pairs)
    outcome: Outcome = "behind"
    if low <= 0:
        outcome = "cannot tell"
    elif any(mean < row.score(metric).spread for row in (leader, rival)):
        outcome = "within seed spread"
    return Lead(rival.label, outcome, mean, low, high, int((differences > 0).sum()))


def _verdict(board: Board, leader: Row, leads: list[Lead], metric: str) -> str:
    images, scenes = board.facts.get("images", 0), len(set(board.scenes.values()))
    evidence = f"{images} images" + (f" of {scenes} scenes" if 0 < scenes < images else "")
    opening = f"{leader.label} has the best {measures.title(metric)}"
    if any(row.quoted for row in board.rows):
        opening += " of the measured rows"
    doubts: dict[Outcome, str] = {
        "cannot tell": f"{evidence} cannot tell it from {{}}",
        "within seed spread": "its lead over {} is smaller than the spread between seeds",
        "not tested": "its lead over {} cannot be tested, for want of "
        + ("a second scene" if scenes < 2 else "a finite score for every image"),
    }
    clauses = [
        doubt.format(_some(rivals))
        for outcome, doubt in doubts.items()
        if (rivals := [lead.rival for lead in leads if lead.outcome == outcome])
    ]
    if clauses:
        verdict = f"{opening}, but {', and '.join(clauses)}."
    else:
        verdict = f"{opening}, and on these {images} images it is ahead of each row compared."
    if leader.seen:
        verdict += " It was trained on some of these images."
    return verdict


def _some(labels: list[str]) -> str:
    return " or ".join(labels) if len(labels) < 3 else f"{labels[0]} or {len(labels) - 1} others"
