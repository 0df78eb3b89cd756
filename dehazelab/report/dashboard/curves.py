"""Training curves, thinned to what a chart can show."""

import math
from typing import Any

from dehazelab.report.results import Result

_MOST_POINTS, _FEWEST_POINTS, _POINTS_OF_ALL_RUNS = 120, 30, 15_000


def curves(result: Result, runs: int) -> dict[str, Any]:
    """The run's stages, its steps, and each logged figure at those steps.

    The more ``runs`` the page holds, the fewer points each gets.
    """
    history = result.history
    points = max(_FEWEST_POINTS, min(_MOST_POINTS, _POINTS_OF_ALL_RUNS // runs))
    stride = math.ceil(len(history) / points)
    # Beside every nth row, keep each stage's last row and its best.
    landmarks = {s.get(key) for s in result.summary.stages for key in ("last_step", "best_step")}
    rows = [
        row
        for index, row in enumerate(history)
        if index % stride == 0 or index == len(history) - 1 or row["step"] in landmarks
    ]
    columns = dict.fromkeys(name for row in rows for name in row if name not in ("step", "seconds"))
    return {
        "steps": [int(row["step"]) for row in rows],
        "series": {c: [float(f"{row.get(c, math.nan):.4g}") for row in rows] for c in columns},
        "stages": [
            {"name": str(stage.get("name", "")), "start": stage.get("first_step") or 0}
            for stage in result.summary.stages
        ],
    }
