"""Choose which of the runs' saved pictures fit in the page."""

import base64
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from urllib.parse import unquote

from dehazelab.report import measures
from dehazelab.report.leaderboard import Board, Row

_OF_THE_IMAGE = ("hazy", "clear")
_OF_THE_RUN = ("output", "error", "transmission")
_INDEX_ENTRY = 500
"""Bytes, generously, that one result adds to its ``Scene`` beside its label."""


@dataclass
class Scene:
    """One test image. Pictures are named by their index in the page's list of them."""

    name: str
    inputs: dict[str, int] = field(default_factory=dict)
    outputs: dict[str, dict[str, int]] = field(default_factory=dict)
    """By row label."""
    scores: dict[str, dict[str, float]] = field(default_factory=dict)
    """By row label: the pictured run's scores for this image."""


@dataclass
class Gallery:
    scenes: list[Scene] = field(default_factory=list)
    """Worst first."""
    left_out: int = 0


@dataclass(frozen=True)
class _Candidate:
    priority: tuple[int, int]
    board: Board
    row: Row
    scene: Scene


def choose_pictures(boards: Sequence[Board], budget: int) -> tuple[list[Gallery], list[str]]:
    """A gallery for each board, and their JPEGs in base64: ``budget`` characters at most.

    Every board gets its best rows on its worst images before any gets more.
    """
    galleries = {board: Gallery() for board in boards}
    candidates = [each for board in boards for each in _candidates(board, galleries[board])]
    indices: dict[str, int] = {}
    for each in sorted(candidates, key=lambda each: each.priority):
        scene, result = each.scene, each.row.results[0]
        if budget >= 0:
            folder = result.run.sample_folder(each.board.test_set, scene.name)
            inputs = _encoded(folder, [kind for kind in _OF_THE_IMAGE if kind not in scene.inputs])
            outputs = _encoded(folder, _OF_THE_RUN)
            budget -= sum(map(len, {*inputs.values(), *outputs.values()} - indices.keys()))
            budget -= _INDEX_ENTRY + 2 * len(each.row.label)
        if budget < 0:
            galleries[each.board].left_out += 1
        elif outputs:
            scene.inputs |= _indexed(inputs, indices)
            scene.outputs[each.row.label] = _indexed(outputs, indices)
            columns = result.scores.get(each.board.test_set, {})
            scene.scores[each.row.label] = {
                metric: columns.get(metric, {}).get(scene.name, math.nan)
                for metric in each.board.metrics
            }
    for gallery in galleries.values():
        gallery.scenes = [scene for scene in gallery.scenes if scene.outputs]
    return list(galleries.values()), list(indices)


def _candidates(board: Board, gallery: Gallery) -> Iterator[_Candidate]:
    saved = {row: names for row in board.rows if row.results and (names := _saved(board, row))}
    worst_first = sorted(sorted(set().union(*saved.values())), key=lambda n: _ease(board, n))
    gallery.scenes = [Scene(name) for name in worst_first]
    # Each run adds its own worst images. Those that the best run lacks make poor comparisons.
    best = next(iter(saved.values()), set())
    scenes = sorted(gallery.scenes, key=lambda scene: scene.name not in best)
    for place, (row, names) in enumerate(saved.items()):
        for turn, scene in enumerate(scenes):
            if scene.name in names:
                yield _Candidate((max(place, 2 * turn), place), board, row, scene)


def _saved(board: Board, row: Row) -> set[str]:
    """The images pictured by the row's first seed."""
    folder = row.results[0].run.sample_folder(board.test_set, "")
    return {unquote(picture.parent.name) for picture in folder.glob("*/*.jpg")}


def _ease(board: Board, image: str) -> float:
    """How well the runs did on this image on average. An undefined score is the worst."""
    metric = board.metrics[0]
    scores = (row.per_image.get(metric, {}).get(image) for row in board.rows if row.results)
    finite = [score for score in scores if score is not None and math.isfinite(score)]
    return measures.direction(metric) * fmean(finite) if finite else -math.inf


def _encoded(folder: Path, kinds: Sequence[str]) -> dict[str, str]:
    files = {kind: folder / f"{kind}.jpg" for kind in kinds}
    return {
        kind: base64.b64encode(file.read_bytes()).decode()
        for kind, file in files.items()
        if file.is_file()
    }


def _indexed(pictures: dict[str, str], indices: dict[str, int]) -> dict[str, int]:
    return {kind: indices.setdefault(text, len(indices)) for kind, text in pictures.items()}
