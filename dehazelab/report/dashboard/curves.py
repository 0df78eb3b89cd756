"""Training curves, thinned to what a chart can show."""

import math
from typing import Any

from dehazelab.report.results import Result

_MOST_POINTS = 120


def curves(result: Result) -> dict[str, Any]:
    """The run's stages, and for each logged figure its steps and values."""
    history = result.history
    stride = math.ceil(len(history) / _MOST_POINTS)
    # Beside every nth row, keep each stage's last row and its best.
    landmarks = {s.get(key) for s in result.summary.stages for key in ("last_step", "best_step")}
    rows = [
        row
        for index, row in enumerate(history)
        if index % stride == 0 or index == len(history) - 1 or row["step"] in landmarks
    ]
    series: dict[str, dict[str, list[float]]] = {}
    for row in rows:
        for column, value in row.items():
            if column not in ("step", "seconds"):
                points = series.setdefault(column, {"x": [], "y": []})
                points["x"].append(int(row["step"]))
                points["y"].append(float(f"{value:.5g}"))
    stages = [{"name": s.get("name"), "start": s.get("first_step")} for s in result.summary.stages]
    return {"series": series, "stages": stages}
