"""Whether a paper's claim holds by more than seeds alone would move the figures."""

import math
from typing import NamedTuple

from dehazelab.metrics import METRICS
from dehazelab.report import measures
from dehazelab.report.papers.published import Claim
from dehazelab.report.papers.record import Cell
from dehazelab.report.significance import critical_t

HELD, FAILED, OPEN = "held", "did not hold", "cannot be judged"


class Verdict(NamedTuple):
    outcome: str
    evidence: str


def judge(claim: Claim, rows: dict[str, Cell], metric: str, names: list[str]) -> Verdict:
    """``rows`` are those of the table's ``names`` that were run. They share one seed variance."""
    rivals = claim.rivals or [name for name in names if name != claim.winner]
    ran = [name for name in rivals if name in rows]
    if claim.winner not in rows or not ran:
        return Verdict(OPEN, "its runs are missing")
    winner = rows[claim.winner]
    if any(rows[name].length != winner.length for name in ran):
        return Verdict(OPEN, "its runs differ in length")
    peers = [rows[name] for name in names if name in rows and rows[name].length == winner.length]
    freedom = sum(row.seeds - 1 for row in peers)
    squares = sum((row.seeds - 1) * (row.spread or 0) ** 2 for row in peers)
    noise = critical_t(freedom, len(ran)) * math.sqrt(squares / freedom) if freedom else math.inf

    def lead(name: str) -> tuple[float, float]:
        gap = winner.mean - rows[name].mean
        margin = noise * math.sqrt(1 / winner.seeds + 1 / rows[name].seeds)
        return gap if METRICS[metric].higher_is_better else -gap, margin

    leads = {name: lead(name) for name in ran}
    closest = min(leads, key=leads.__getitem__)
    gap, margin = leads[closest]
    evidence = f"{claim.winner} is "
    evidence += f"{measures.rounded(metric, abs(gap))} {'behind' if gap < 0 else 'ahead of'} "
    evidence += closest + (f", ± {measures.rounded(metric, margin)}" if freedom else ", one seed")
    if missing := [name for name in rivals if name not in rows]:
        evidence += f"; not run: {', '.join(missing)}"
    if any(gap < -margin for gap, margin in leads.values()):
        return Verdict(FAILED, evidence)
    ahead = not missing and all(gap > margin for gap, margin in leads.values())
    return Verdict(HELD if ahead else OPEN, evidence)
