"""``dehazelab benchmark --commands``: the whole command, beside a program that only copies."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

from dehazelab.benchmark.contenders import hazy_photograph
from dehazelab.errors import UserError
from dehazelab.inference import threads
from dehazelab.io.console import progress, warn

PHOTO, PHOTOS, VIDEO, FRAMES = (4000, 3000), 24, (1920, 1080), 150
H264 = ["-c:v", "libx264", "-preset", "veryfast", "-crf", "18"]
"""How ``dehaze`` encodes the video."""

_DEHAZE = [sys.executable, "-c", "from dehazelab.cli.app import main; main()", "dehaze"]
_COPY = """
import cv2, os, sys
from concurrent.futures import ThreadPoolExecutor
copy = lambda file: cv2.imwrite("copy-" + os.path.basename(file), cv2.imread(file))
list(ThreadPoolExecutor(int(sys.argv[1])).map(copy, sys.argv[2:]))
"""


class _Race(NamedTuple):
    work: str
    ours: list[str]
    beside: str
    theirs: list[str]
    is_first_use: bool = False


def _races(folder: Path, options: list[str]) -> Iterator[_Race]:
    """Writes the inputs into ``folder``."""
    names = [f"photos/{n}.jpg" for n in range(PHOTOS)]
    (folder / "photos").mkdir()
    # Without a sensor's noise, an enlarged photograph would decode and encode too quickly.
    noise = np.random.default_rng(0).integers(8, size=(*PHOTO[::-1], 1), dtype=np.uint8)
    photo = hazy_photograph(*PHOTO)[..., ::-1] + noise
    stored = cv2.imencode(".jpg", photo)[1].tobytes()
    for name in names:
        (folder / name).write_bytes(stored)
    dehaze, copy = [*_DEHAZE, *options, "--overwrite"], [sys.executable, "-c", _COPY]
    size = f"{PHOTO[0] * PHOTO[1] / 1e6:.0f} MP"
    one = [*dehaze, names[0], "-o", "clear.jpg"], "OpenCV copy", [*copy, "1", names[0]]
    yield _Race(f"one {size} JPEG", *one)
    yield _Race("the same, first use", *one, is_first_use=True)
    many = [*dehaze, "photos", "-o", "clear"], "OpenCV copy", [*copy, str(threads.count()), *names]
    yield _Race(f"a folder of {PHOTOS}", *many)
    if not shutil.which("ffmpeg"):
        warn("The video is left out, since ffmpeg is not installed.")
        return
    ffmpeg = ["ffmpeg", "-v", "error", "-nostdin", "-y"]
    pan = f"format=yuv420p,loop=-1:1,crop={VIDEO[0]}:{VIDEO[1]}:6*n:2*n,noise=c0s=3:c0f=t"
    filming = ["-i", names[0], "-vf", pan, "-frames:v", str(FRAMES), *H264, "hazy.mp4"]
    _run([*ffmpeg, *filming], folder, folder)
    yield _Race(
        f"{FRAMES} frames of {VIDEO[1]}p",
        [*dehaze, "hazy.mp4", "-o", "clear.mp4"],
        "ffmpeg",
        [*ffmpeg, "-i", "hazy.mp4", *H264, "-threads", str(threads.count()), "copy.mp4"],
    )


def _run(command: list[str], folder: Path, cache: Path) -> float:
    # The working folder may hold the user's own network.
    search = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), str(Path.cwd())]))
    environment = os.environ | {"DEHAZELAB_CACHE": str(cache), "PYTHONPATH": search}
    start = time.perf_counter()
    ended = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    if ended.returncode:
        raise UserError(f"A timed command failed. {ended.stderr.strip()[-400:]}")
    return time.perf_counter() - start


def _time(race: _Race, folder: Path, seconds: float) -> dict[str, Any]:
    """The two take turns, so that a change in the machine's speed reaches both."""
    turns: list[tuple[float, float]] = []
    while not turns or sum(map(sum, turns)) < seconds:
        cache = Path(tempfile.mkdtemp(dir=folder)) if race.is_first_use else folder / "cache"
        turns.append((_run(race.ours, folder, cache), _run(race.theirs, folder, cache)))
    ours, theirs = map(statistics.median, zip(*turns, strict=True))
    figures = {"its_seconds": theirs, "ratio": ours / theirs, "runs": len(turns)}
    return {"work": race.work, "seconds": ours, "beside": race.beside, **figures}


def time_commands(name: str, options: list[str], seconds: float) -> Iterator[dict[str, Any]]:
    """A row for each kind of input. ``options`` are those of ``dehaze`` that choose the model."""
    with tempfile.TemporaryDirectory() as scratch:
        races = list(_races(folder := Path(scratch), options))
        _run(races[0].ours, folder, folder / "cache")
        for race in progress(races, f"Timing {name}"):
            yield {"model": name, **_time(race, folder, seconds)}
