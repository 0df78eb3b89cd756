"""What the comparison figure shows: which methods, which images, and which detail of each."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from dehazelab.errors import UserError, require
from dehazelab.images import read_rgb
from dehazelab.images.folders import evenly_spaced
from dehazelab.images.sizes import shrink
from dehazelab.io.console import err, warn
from dehazelab.report.leaderboard import Board, Row
from dehazelab.report.results import Result

HAZY, CLEAR = "Hazy input", "Ground truth"
MOST_METHODS = 6
"""Unless the user chooses them. More would be too small to judge on a page."""
_PRINTED_DPI = 450


class Zoom(NamedTuple):
    """The centre of the detail, as shares of the image's width and height."""

    x: float
    y: float


@dataclass
class Panel:
    title: str
    picture: np.ndarray
    """H×W×3 uint8."""
    scores: dict[str, float] | None
    """Those of this one image. The ground truth has none."""
    detail: np.ndarray | None = None


@dataclass
class Strip:
    """One image's row of the figure."""

    panels: list[Panel]
    directions: dict[str, int]
    box: tuple[float, float, float, float] | None = None
    """The detail's left, top, width and height, as shares of the image's."""


def pictured_rows(boards: Sequence[Board], chosen: bool) -> list[list[Row]]:
    """For each board, the same methods in the same order.

    Unless the user has ``chosen`` them, they are the best few, and the best is beside the truth.
    """
    by_label = [{r.label: r for r in board.rows if has_pictures(board, r)} for board in boards]
    labels = [label for label in by_label[0] if all(label in rows for rows in by_label)]
    require(
        bool(labels), "No method has pictures on all of these test sets. Choose one with --sets."
    )
    if not chosen:
        if len(labels) > MOST_METHODS:
            err.print(f"Showing the best {MOST_METHODS} of {len(labels)}. --rows chooses others.")
        labels = labels[:MOST_METHODS][::-1]
    elif left := {r.label for b in boards for r in b.rows if not r.baseline} - set(labels):
        warn(f"Left out for lack of pictures: {', '.join(sorted(left))}.")
    return [[rows[label] for label in labels] for rows in by_label]


def has_pictures(board: Board, row: Row) -> bool:
    return bool(row.results) and row.results[0].run.sample_folder(board.test_set, "").is_dir()


def shared_images(board: Board, rows: Sequence[Row]) -> list[str]:
    """The images of which every row has a picture, in the set's order."""
    runs = [row.results[0] for row in rows]
    return [
        image
        for image in runs[0].scenes.get(board.test_set, {})
        if all(_files(run, board, image, "output") for run in runs)
    ]


def choose_images(
    available: Sequence[list[str]], typed: Sequence[str], count: int
) -> list[tuple[int, str]]:
    """Each image with its board's index. By default they are evenly spaced, not the best."""
    require(all(available), "These runs have pictures of no image in common.")
    if not typed:
        return [(n, x) for n, images in enumerate(available) for x in evenly_spaced(images, count)]
    known = [(n, image) for n, images in enumerate(available) for image in images]
    chosen = []
    for name in typed:
        found = [each for each in known if each[1] == name] or [
            each for each in known if f"_{name}_" in f"_{Path(each[1]).stem}_"
        ]
        if len(found) != 1:
            names = [image for _, image in found or known]
            cause = "fits several images" if found else "is not among the pictures of every run"
            raise UserError(
                f"'{name}' {cause}. Choose from: {', '.join(names[:12])}"
                + (f" and {len(names) - 12} more." if names[12:] else ".")
                + ("" if found else "\nA run keeps every image if it is given save_images=true.")
            )
        chosen += found
    return chosen


def read_strip(board: Board, rows: Sequence[Row], image: str, metrics: Sequence[str]) -> Strip:
    """The pictures, all of one size. Methods get their originals only if all of them can, since
    one that was shown from a small JPEG would look worse than it is."""
    runs = [row.results[0] for row in rows]
    outputs = [_files(run, board, image, "output") for run in runs]
    best = all("full" in files for files in outputs)

    def read(files: dict[str, Path]) -> np.ndarray:
        return read_rgb(files.get("full" if best else "preview") or next(iter(files.values())))

    def given(kind: str) -> dict[str, Path]:
        return {k: v for run in runs for k, v in _files(run, board, image, kind).items()}

    def scores(run: Result, prefix: str = "") -> dict[str, float]:
        columns = run.scores.get(board.test_set, {})
        return {m: columns.get(prefix + m, {}).get(image, math.nan) for m in metrics}

    panels = [
        Panel(row.label, read(files), scores(run))
        for row, run, files in zip(rows, runs, outputs, strict=True)
    ]
    size = min(panel.picture.shape[1::-1] for panel in panels)
    if hazy := given("hazy"):
        fullest = max(runs, key=lambda run: len(run.scores.get(board.test_set, {})))
        panels.insert(0, Panel(HAZY, read(hazy), scores(fullest, "hazy/")))
    if clear := given("clear"):
        panels.append(Panel(CLEAR, read(clear), None))
    for panel in panels:
        if panel.picture.shape[1::-1] != size:
            panel.picture = cv2.resize(panel.picture, size, interpolation=cv2.INTER_AREA)
    return Strip(panels, board.directions)


def lacking_originals(board: Board, rows: Sequence[Row], image: str) -> list[str]:
    return [r.label for r in rows if "full" not in _files(r.results[0], board, image, "output")]


def magnify(strip: Strip, zoom: Zoom | None, share: float) -> None:
    """Cut a square from each picture. Its side is ``share`` of the picture's shorter one."""
    height, width = strip.panels[0].picture.shape[:2]
    side = max(round(share * min(height, width)), 1)
    x, y = zoom or _most_telling([panel.picture for panel in strip.panels], share)
    left, top = (
        min(max(round(centre * length - side / 2), 0), length - side)
        for centre, length in ((x, width), (y, height))
    )
    strip.box = left / width, top / height, side / width, side / height
    for panel in strip.panels:
        panel.detail = panel.picture[top : top + side, left : left + side].copy()


def lighten(strip: Strip, width: float) -> None:
    """Twenty 12-megapixel pictures would make a PDF that no conference accepts."""
    for panel in strip.panels:
        printed = _PRINTED_DPI * width / len(strip.panels)
        panel.picture = shrink(panel.picture, panel.picture.shape[1] / printed)


def _most_telling(pictures: list[np.ndarray], share: float) -> Zoom:
    """Where the pictures differ most in their edges, which is where the haze hid detail."""
    small = [shrink(x, max(x.shape) / 256).mean(axis=2, dtype=np.float32) for x in pictures]
    edges = [np.abs(cv2.Laplacian(grey, -1)) for grey in small]
    side = max(round(share * min(edges[0].shape)), 1)
    interest = cv2.blur(np.std(edges, axis=0), (side, side), borderType=cv2.BORDER_CONSTANT)
    # Of two such places the more central one shows more of the subject.
    central = np.outer(*(np.hanning(length + 2)[1:-1] for length in interest.shape)) ** 0.25
    *_, (x, y) = cv2.minMaxLoc(interest * central)
    return Zoom((x + 0.5) / interest.shape[1], (y + 0.5) / interest.shape[0])


def _files(result: Result, board: Board, image: str, kind: str) -> dict[str, Path]:
    run = result.run
    files = {
        "full": run.full_size_file(board.test_set, image, kind),
        "preview": run.sample_folder(board.test_set, image) / f"{kind}.jpg",
    }
    if Path(image).is_absolute() or ".." in Path(image).parts:
        del files["full"]  # the name comes from scores.csv, and must not lead out of the run
    return {quality: file for quality, file in files.items() if file.is_file()}
