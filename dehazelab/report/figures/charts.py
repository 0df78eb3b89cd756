"""Training curves, and quality against cost."""

import math
import textwrap
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import cycle, product

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Annotation
from matplotlib.ticker import EngFormatter, FuncFormatter, LogLocator, MaxNLocator, NullFormatter
from matplotlib.transforms import Bbox

from dehazelab.errors import choose, require
from dehazelab.io.console import warn
from dehazelab.report import measures
from dehazelab.report.figures.style import COLOURS, COLUMN_WIDTH, FONT_SIZE, PAGE_WIDTH
from dehazelab.report.leaderboard import Board, Row

_COST_TITLES = {
    "parameters": "Parameters",
    "macs": "Multiply–accumulates at 256×256",
    "latency": "Latency (ms)",
}
_MOST_ACROSS = 3


def curves(boards: Sequence[Board], columns: Sequence[str], width: float | None) -> Figure:
    """A chart for each of the ``columns`` of metrics.csv: the mean over seeds, and their range."""
    every = (row for board in boards for row in board.rows)
    rows = {row.label: row for row in every if any(result.history for result in row.results)}
    require(bool(rows), "None of these runs has training curves. Name a finished training run.")
    logged = {
        name: column
        for row in rows.values()
        for result in row.results
        for record in result.history
        for column in record
        if column != "step"
        for name in (column, column.removeprefix("val/"))
    }
    shown = [choose(logged, name, "curve") for name in columns or ["psnr"]]
    if any(column.startswith("val/") for column in shown) and (
        len({row.results[0].validated_on for row in rows.values()}) > 1
    ):
        warn("These runs were validated on different data. --rows chooses some that compare.")

    figure, charts = _sheet(len(shown), width)
    styles = dict(zip(rows, cycle(product(("-", "--", ":", "-."), COLOURS)), strict=False))
    lines = {}
    for axes, column in zip(charts, shown, strict=True):
        for label, (dashes, colour) in styles.items():
            if not (by_step := _by_step(rows[label], column)):
                continue
            steps, seeds = list(by_step), list(by_step.values())
            means, marker = list(map(np.mean, seeds)), "o" if len(steps) == 1 else ""
            (lines[label],) = axes.plot(steps, means, ls=dashes, c=colour, marker=marker, ms=3)
            low, high = (list(map(end, seeds)) for end in (min, max))
            axes.fill_between(steps, low, high, color=colour, alpha=0.15, linewidth=0)
        axes.set(xlabel="Step", ylabel=_curve_title(column))
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))

    # About 17 letters fill an inch.
    letters = int(17 * figure.get_figwidth())
    labels = [textwrap.fill(label, letters - 8) for label in lines]
    across = max(letters // (max(map(len, lines)) + 9), 1)
    legend = figure.legend(lines.values(), labels, loc="outside upper center", ncols=across)
    figure.set_figheight(figure.get_figheight() + legend.get_window_extent().height / figure.dpi)
    return figure


def quality_against_cost(boards: Sequence[Board], cost: str, width: float | None) -> Figure:
    """A chart for each board, of its first metric. A line joins the rows that no other beats."""
    points = {board: found for board in boards if (found := _points(board, cost))}
    require(bool(points), f"None of these rows records its {cost}. Choose another --cost.")
    figure, charts = _sheet(len(points), width)
    labels = []
    for axes, (board, costs) in zip(charts, points.items(), strict=True):
        metric = board.metrics[0]
        direction = board.directions[metric]
        front: list[tuple[float, float]] = []
        for row in sorted(costs, key=lambda r: (costs[r], -direction * r.score(metric).mean)):
            x, score = costs[row], row.score(metric)
            spread = None if math.isnan(score.spread) else score.spread
            colour = COLOURS[row.kind == "train"]
            face = "white" if row.quoted else colour
            axes.errorbar(x, score.mean, spread, fmt="o", c=colour, mfc=face, ms=4, elinewidth=0.7)
            text = textwrap.fill(row.label, 26)
            labels.append(axes.annotate(text, (x, score.mean), (0, 0), textcoords="offset points"))
            if not front or direction * (score.mean - front[-1][1]) > 0:
                front.append((x, score.mean))
        axes.plot(*zip(*front, strict=True), c="0.6", ls="--", linewidth=0.6, zorder=1)
        arrow = "↑" if direction > 0 else "↓"
        axes.set(xscale="log", xlabel=_COST_TITLES[cost])
        axes.set_ylabel(f"{measures.title(metric)} {arrow} on {board.title}")
        axes.margins(0.15)
        _plain_ticks(axes, cost)
    for label in labels:
        label.set(fontsize=FONT_SIZE - 1, in_layout=False)
    figure.draw_without_rendering()
    _spread_out(labels)
    return figure


def _sheet(count: int, width: float | None) -> tuple[Figure, list[Axes]]:
    across = min(count, _MOST_ACROSS)
    down, width = math.ceil(count / across), width or (PAGE_WIDTH if count > 1 else COLUMN_WIDTH)
    figure = Figure((width, down * max(0.7 * width / across, 1.8)), layout="constrained")
    charts = [figure.add_subplot(down, across, n + 1) for n in range(count)]
    for axes in charts:
        axes.grid()
    return figure, charts


def _by_step(row: Row, column: str) -> dict[float, list[float]]:
    values = defaultdict(list)
    for record in (record for result in row.results for record in result.history):
        if math.isfinite(record.get(column, math.nan)):
            values[record["step"]].append(record[column])
    return dict(sorted(values.items()))


def _curve_title(column: str) -> str:
    part, _, name = column.rpartition("/")
    part = {"val": "Validation", "train": "Training"}.get(part, part)
    return f"{part} {measures.title(name)}".strip()


def _points(board: Board, cost: str) -> dict[Row, float]:
    rows = [r for r in board.rows if r.results and math.isfinite(r.score(board.metrics[0]).mean)]
    if cost == "latency":
        timed = {row: row.latency for row in rows if row.latency}
        usual = Counter(x.conditions for x in timed.values()).most_common(1)
        costs = {row: x.ms for row, x in timed.items() if x.conditions == usual[0][0]}
        lack = "no latency from the same machine and engine as the others"
    else:
        costs = {row: value for row in rows if (value := getattr(row, cost))}
        lack = f"no {cost}"
    if costs and (left := [row.label for row in rows if row not in costs]):
        warn(f"Left out of {board.title}, with {lack}: {', '.join(left)}.")
    return costs


def _plain_ticks(axes: Axes, cost: str) -> None:
    """10k and 1M, not powers of ten, and enough of them where the costs are close."""
    low, high = axes.get_xlim()
    if high < 4 * low:
        axes.xaxis.set_major_locator(MaxNLocator(4))
    elif high < 100 * low:
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    plain = FuncFormatter(lambda value, _: f"{value:,g}")
    axes.xaxis.set_major_formatter(plain if cost == "latency" else EngFormatter(sep=""))
    axes.xaxis.set_minor_formatter(NullFormatter())


def _spread_out(labels: list[Annotation]) -> None:
    """Put each label on the side of its point where it covers least, and stays inside the chart."""
    centres = [x.axes.transData.transform(x.xy) for x in labels if x.axes]
    taken = [Bbox([centre, centre]).padded(10) for centre in centres]
    sides = [(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)]

    def place(label: Annotation, side: tuple[int, int]) -> Bbox:
        across, up = side
        label.set(ha=("center", "left", "right")[across], va=("center", "bottom", "top")[up])
        label.xyann = (4 * across, 4 * up)
        return label.get_window_extent()

    def covered(label: Annotation, side: tuple[int, int]) -> float:
        assert label.axes
        box = place(label, side)
        outside = round(_overlap(box, box) - _overlap(box, label.axes.bbox))
        return 2 * outside + sum(_overlap(box, other) for other in taken)

    for label in labels:
        taken.append(place(label, min(sides, key=lambda side: covered(label, side))))


def _overlap(first: Bbox, second: Bbox) -> float:
    shared = Bbox.intersection(first, second)
    return shared.width * shared.height if shared else 0
