"""Find the runs' saved pictures, and choose and shrink those that fit in a page."""

import base64
import hashlib
import io
import math
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import batched
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from dehazelab.evaluation.pictures import SCALES
from dehazelab.report.leaderboard import Board, Row
from dehazelab.report.results import Result
from dehazelab.runs.folder import Run, folder_name

INPUTS = ("hazy", "clear")
"""The same for every run of a leaderboard."""
_PHOTOGRAPHS = (*INPUTS, "output")

PHOTOGRAPH_SIDE, _MAP_SIDE = 512, 288
_PHOTOGRAPH_QUALITY, _MAP_QUALITY = 70, 50
_MOST_PIXELS = 100_000_000
_SEVERAL = 5
_LISTING = 100  # bytes that the page needs for a picture beside its pixels and its image's name


class _Effort(NamedTuple):
    samples: int
    """How many are shrunk at most. Each takes about 30 ms."""
    rows: int
    """How many rows are pictured on several images before the next get any."""


_USUAL, _LARGE_SWEEP = _Effort(240, 11), _Effort(60, 4)
_MANY_RUNS = 100  # above which reading the runs has taken most of a user's patience


def run_id(run: Run) -> str:
    """A name for the run that lasts while others come and go."""
    return hashlib.sha256(os.fsencode(run.folder)).hexdigest()[:12]


@dataclass(frozen=True, eq=False)
class Sample:
    """One run's pictures of one test image."""

    result: Result
    test_set: str
    image: str

    def file(self, kind: str) -> Path | None:
        """The largest that the run has. A link that leads out of its folder is not followed."""
        run, files = self.result.run, []
        if kind in _PHOTOGRAPHS:
            files.append(run.full_size_file(self.test_set, self.image, kind))
        if kind in (*_PHOTOGRAPHS, *SCALES):
            files.append(run.sample_folder(self.test_set, self.image) / f"{kind}.jpg")
        return next((file for file in files if is_inside(file, run)), None)

    def kinds(self) -> list[str]:
        run = self.result.run
        names = _names(run.sample_folder(self.test_set, self.image))
        return [
            kind
            for kind in (*_PHOTOGRAPHS, *SCALES)
            if f"{kind}.jpg" in names or (kind in _PHOTOGRAPHS and self.file(kind))
        ]


def is_inside(file: Path, run: Run) -> bool:
    return file.is_file() and file.resolve().is_relative_to(run.folder.resolve())


def saved_samples(result: Result, test_set: str) -> dict[str, Sample]:
    """By image."""
    run = result.run
    reduced = _names(run.sample_folder(test_set, ""))
    has_full_size = run.full_size_file(test_set, "any").parent.is_dir()
    return {
        image: Sample(result, test_set, image)
        for image in result.scenes.get(test_set, {})
        if folder_name(image) in reduced
        or (has_full_size and run.full_size_file(test_set, image).is_file())
    }


@dataclass
class Gallery:
    """The pictures of a leaderboard that a page offers."""

    samples: dict[Sample, dict[str, int | None]] = field(default_factory=dict)
    """Each kind of picture, with its place among those embedded, or None if it is served."""
    left_out: int = 0
    """How many pairs of a row and an image have saved pictures that the page lacks."""


def embed(boards: Sequence[Board], budget: int) -> tuple[dict[Board, Gallery], list[str]]:
    """A gallery for each board, and their pictures as WebP in base64, in ``budget`` bytes."""
    runs = {result for board in boards for row in board.rows for result in row.results}
    effort = _USUAL if len(runs) <= _MANY_RUNS else _LARGE_SWEEP
    wanted = [(*each, board) for board in boards for each in _wanted(board, effort.rows)]
    wanted.sort(key=lambda each: each[0])
    galleries = {board: Gallery() for board in boards}
    places: dict[str, int] = {}
    for board, sample, pictures in _shrunk([(b, s) for _, s, b in wanted[: effort.samples]]):
        budget -= sum(map(len, set(pictures.values()) - places.keys()))
        budget -= _LISTING * len(pictures) + len(sample.image)
        if budget < 0:
            break
        if pictures:
            indexed = {kind: places.setdefault(p, len(places)) for kind, p in pictures.items()}
            galleries[board].samples[sample] = {**indexed}
    for board, count in Counter(board for *_, board in wanted).items():
        galleries[board].left_out = count - len(galleries[board].samples)
    return galleries, list(places)


def _wanted(board: Board, rows: int) -> Iterator[tuple[tuple[int, int], Sample]]:
    """A sample for each row and image, with its turn: the leader's worst image by each metric
    comes first, then its second worst and the runner-up's worst, and so on."""
    saved: dict[Row, dict[str, Sample]] = {}
    for row in board.rows:
        for result in reversed(row.results):  # so that the first seed prevails
            saved[row] = saved.get(row, {}) | saved_samples(result, board.test_set)
    turns: dict[str, int] = {}
    places: dict[Row, int] = {}
    for metric in board.metrics:
        for place, row in enumerate(row for row in board.ranked_by(metric) if saved.get(row)):
            places[row] = min(place, places.get(row, place))
            scores = row.per_image.get(metric, {})
            merits = {i: board.directions[metric] * scores.get(i, math.nan) for i in saved[row]}
            worst_first = sorted(merits, key=lambda i: (not math.isnan(merits[i]), merits[i]))
            for turn, image in enumerate(worst_first, start=place):
                turns[image] = min(turn, turns.get(image, turn))
    for row, place in places.items():
        for image, sample in saved[row].items():
            yield (turns[image] + _SEVERAL * (place // rows), place), sample


def _shrunk(samples: list[tuple[Board, Sample]]) -> Iterator[tuple[Board, Sample, dict[str, str]]]:
    """Each with its pictures, but inputs only once an image. Little is done before it is needed."""
    claimed = set()
    with ThreadPoolExecutor(os.process_cpu_count()) as pool:
        for batch in batched(samples, 16, strict=False):
            jobs = []
            for board, sample in batch:
                kinds = [k for k in sample.kinds() if (board, sample.image, k) not in claimed]
                claimed |= {(board, sample.image, kind) for kind in kinds if kind in INPUTS}
                jobs.append({kind: pool.submit(_webp, sample, kind) for kind in kinds})
            for (board, sample), job in zip(batch, jobs, strict=True):
                yield board, sample, {k: text for k, done in job.items() if (text := done.result())}


def _webp(sample: Sample, kind: str) -> str | None:
    """None for a damaged picture, which costs the run nothing else."""
    is_map = kind in SCALES
    side = _MAP_SIDE if is_map else PHOTOGRAPH_SIDE
    with (
        suppress(OSError, ValueError, SyntaxError, Image.DecompressionBombError),
        Image.open(sample.file(kind) or "", formats=["JPEG", "PNG"]) as picture,
    ):
        if math.prod(picture.size) <= _MOST_PIXELS:
            picture.thumbnail((side, side), Image.Resampling.HAMMING, reducing_gap=1)
            quality = _MAP_QUALITY if is_map else _PHOTOGRAPH_QUALITY
            picture.convert("RGB").save(file := io.BytesIO(), "WEBP", quality=quality, method=2)
            return base64.b64encode(file.getvalue()).decode()
    return None


def _names(folder: Path) -> set[str]:
    try:
        return set(os.listdir(folder))  # noqa: PTH208  (a tenth of Path.iterdir's time)
    except OSError, ValueError:
        return set()
