"""The comparison figure: a row an image, a column a method, scores beneath, a detail inset."""

import math
import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.text import Text

from dehazelab.errors import require
from dehazelab.io.console import err
from dehazelab.report import measures
from dehazelab.report.figures import panels
from dehazelab.report.figures.panels import CLEAR, HAZY, Panel, Strip, Zoom
from dehazelab.report.figures.style import FONT_SIZE
from dehazelab.report.leaderboard import Board

_GAP, _LINE = 0.025, 1.25 * FONT_SIZE / 72  # in inches
_INSET = 0.48  # of a picture's shorter side
_FRAME = "#ff2020"
_SMALLEST_FONT, _MOST_ROWS, _MOST_PIXELS = 6, 30, 60e6


def comparison(
    boards: Sequence[Board],
    *,
    chosen: bool,
    images: Sequence[str],
    count: int,
    zooms: Sequence[Zoom | None],
    magnification: float,
    width: float,
    is_vector: bool,
) -> Figure:
    """Draw the figure.

    Args:
        boards: Their images stand under one another. The first one's metrics are printed.
        chosen: Whether the user chose the boards' rows.
        images: The names that the user typed.
        count: How many images of each board to show, if the user typed none.
        zooms: One for all images, or one for each. None finds the detail that differs most.
        magnification: Of the inset. At 0 there is none.
        width: In inches.
        is_vector: Whether the format embeds the pictures as they are.
    """
    rows = panels.pictured_rows(boards, chosen)
    available = [panels.shared_images(*each) for each in zip(boards, rows, strict=True)]
    shown = panels.choose_images(available, images, count)
    require(len(shown) <= _MOST_ROWS, f"A figure holds at most {_MOST_ROWS} images.")
    require(
        len(zooms) in (1, len(shown)),
        f"There are {len(shown)} images and {len(zooms)} of --zoom. Give one, or one for each.",
    )
    strips, lacking = [], dict[str, None]()
    for place, (n, image) in enumerate(shown):
        strip = panels.read_strip(boards[n], rows[n], image, boards[n].metrics)
        if magnification:
            panels.magnify(strip, zooms[place % len(zooms)], _INSET / magnification)
        panels.lighten(strip, width)
        strips.append(strip)
        lacking |= dict.fromkeys(panels.lacking_originals(boards[n], rows[n], image))
    err.print(f"Images, from the top: {', '.join(image for _, image in shown)}")
    if lacking:
        err.print(
            "These are the runs' JPEG previews. For lossless pictures at full size, evaluate with "
            f"save_images=true: {', '.join(lacking)}"
        )
    return _draw(strips, width, is_vector)


def _draw(strips: list[Strip], width: float, is_vector: bool) -> Figure:
    """Positions are in inches from the top left, so that no layout engine resizes a picture."""
    columns = max(len(strip.panels) for strip in strips)
    cell = (width - _GAP * (columns - 1)) / columns
    heights = [cell * (shape := strip.panels[0].picture.shape)[0] / shape[1] for strip in strips]
    figure = Figure()

    def write(text: str, x: float, y: float, room: float = cell, **style: Any) -> Text:
        label = figure.text(x, y, text, transform=figure.dpi_scale_trans, ha="center", **style)
        return _fitted(label, room)

    titles = max(([panel.title for panel in strip.panels] for strip in strips), key=len)
    centres = [(cell + _GAP) * n + cell / 2 for n in range(columns)]
    keys = [_key(strip) for strip in strips]
    # Under the ground truth stand the metrics' names. Where there is none, they get a line.
    footer = {key: None for key, s in zip(keys, strips, strict=True) if s.panels[-1].title != CLEAR}
    body = sum(heights) + (len(strips) + bool(footer)) * (_LINE + _GAP)
    headings = [
        _wrapped(write(title, x, body + _GAP, math.inf, va="bottom"), cell)
        for title, x in zip(titles, centres, strict=True)
    ]
    height = body + 2 * _GAP + max(x.get_window_extent().height for x in headings) / figure.dpi
    figure.set_size_inches(width, height)
    if footer:
        write("; ".join(footer), width / 2, _GAP, width, va="bottom", style="italic")

    top = body
    for strip, rise, key in zip(strips, heights, keys, strict=True):
        top -= rise
        best = _best(strip)
        for panel, x in zip(strip.panels, centres, strict=False):
            place = (x - cell / 2) / width, top / height, cell / width, rise / height
            _show(figure.add_axes(place), panel, strip, is_vector)
            caption = key if panel.scores is None else _caption(panel.scores)
            write(caption, x, top - _GAP, va="top", weight="bold" if panel is best else "normal")
        top -= _LINE + _GAP
    if not is_vector:
        native = max(strip.panels[0].picture.shape[1] for strip in strips) / cell
        figure.set_dpi(min(max(native, 300), math.sqrt(_MOST_PIXELS / (width * height))))
    return figure


def _show(axes: Axes, panel: Panel, strip: Strip, is_vector: bool) -> None:
    def paint(picture: np.ndarray, x: float, y: float, across: float, down: float) -> None:
        resampling = "none" if is_vector else "auto"
        extent = x, x + across, y + down, y
        axes.imshow(picture, extent=extent, aspect="auto", interpolation=resampling)

    def frame(x: float, y: float, across: float, down: float) -> None:
        axes.add_patch(Rectangle((x, y), across, down, fill=False, color=_FRAME, linewidth=0.6))

    paint(panel.picture, 0, 0, 1, 1)
    if strip.box and panel.detail is not None:
        left, top, across, down = strip.box
        frame(*strip.box)
        # In the corner furthest from the detail, so as not to cover it.
        scale = _INSET / max(across, down)
        x = 0 if left + across / 2 > 0.5 else 1 - scale * across
        y = 0 if top + down / 2 > 0.5 else 1 - scale * down
        paint(panel.detail, x, y, scale * across, scale * down)
        axes.images[-1].set_zorder(2)
        frame(x, y, scale * across, scale * down)
        axes.patches[-1].set_zorder(3)
    axes.set(xlim=(0, 1), ylim=(1, 0))
    axes.set_axis_off()


def _key(strip: Strip) -> str:
    return " / ".join(map(measures.title, strip.panels[0].scores or ()))


def _caption(scores: dict[str, float]) -> str:
    return " / ".join(measures.rounded(metric, value) for metric, value in scores.items())


def _best(strip: Strip) -> Panel | None:
    """The method with the best first score on this image, if there are several."""
    methods = [(p, p.scores) for p in strip.panels if p.scores and p.title != HAZY]
    if len(methods) < 2:
        return None
    metric = next(iter(methods[0][1]))
    direction = strip.directions[metric]
    return min(methods, key=lambda each: measures.best_first(direction, each[1][metric]))[0]


def _overflow(label: Text, room: float) -> float:
    """How many times too wide it is."""
    figure = label.get_figure(root=True)
    assert figure is not None
    return label.get_window_extent().width / figure.dpi / (0.97 * room)


def _fitted(label: Text, room: float) -> Text:
    if (overflow := _overflow(label, room)) > 1:
        label.set_fontsize(FONT_SIZE / overflow)
    return label


def _wrapped(label: Text, room: float) -> Text:
    """A heading shrinks a little, and beyond that it takes more lines."""
    overflow, text = _overflow(label, room), label.get_text()
    if overflow > FONT_SIZE / _SMALLEST_FONT:
        letters = max(int(len(text) / overflow * FONT_SIZE / _SMALLEST_FONT), 4)
        label.set_text(textwrap.fill(text, letters, max_lines=4, placeholder="…"))
    return _fitted(label, room)
