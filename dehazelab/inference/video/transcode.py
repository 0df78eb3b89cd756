"""Dehazing a video file, with decoding, dehazing and encoding each in a thread of its own."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import av

from dehazelab.errors import UserError
from dehazelab.images.exif import turn_back, turn_upright
from dehazelab.inference.dehazer import Dehazer
from dehazelab.inference.stream import Stream
from dehazelab.inference.video.reader import Frame, VideoReader
from dehazelab.inference.video.writer import VideoWriter
from dehazelab.io import console
from dehazelab.io.atomic import atomic_path

T = TypeVar("T")

_FRAMES_AHEAD = 4
_ORIENTATIONS = {90: 8, 180: 3, 270: 6}
"""EXIF's numbers for FFmpeg's anticlockwise degrees."""


def dehaze_video(dehazer: Dehazer, source: Path, target: Path, strength: float = 1.0) -> None:
    """Write the dehazed video to ``target``, atomically and in constant memory."""
    stream = Stream(dehazer.pipeline, strength)
    try:
        # FFmpeg would take the start of a relative name such as "12:30.mp4" for a protocol.
        with (
            av.open(source.absolute()) as container,
            atomic_path(target.absolute()) as partial,
        ):
            reader = VideoReader(container, source)
            with (
                VideoWriter(partial, reader) as writer,
                _in_background(reader.frames()) as hazy,
                _in_background(_dehaze(stream, hazy, reader.first.rotation)) as clear,
            ):
                for frame in console.progress(clear, "Dehazing video", reader.video.frames or None):
                    writer.write(frame)
    except av.FFmpegError as error:
        raise UserError(f"Cannot dehaze {source}: {error.strerror}.") from None


def _dehaze(stream: Stream, frames: Iterator[Frame], rotation: int) -> Iterator[Frame]:
    """The model sees each frame upright, as a player shows it: it looks for sky at the top."""
    orientation = _ORIENTATIONS.get(rotation % 360, 1)
    for frame in frames:
        clear = stream(turn_upright(frame.rgb, orientation))
        yield frame._replace(rgb=turn_back(clear, orientation))


@contextmanager
def _in_background[T](items: Iterator[T]) -> Iterator[Iterator[T]]:
    """The same items, computed a little ahead by a thread that ends with the context."""

    def results() -> Iterator[T]:
        pending = deque(thread.submit(next, items, None) for _ in range(_FRAMES_AHEAD))
        while (item := pending.popleft().result()) is not None:
            pending.append(thread.submit(next, items, None))
            yield item

    with ThreadPoolExecutor(1) as thread:
        yield results()
