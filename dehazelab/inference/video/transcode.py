"""Dehazing a video, with decoding, dehazing and encoding each in a thread of its own."""

import signal
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial

import av
import numpy as np

from dehazelab.errors import UserError
from dehazelab.images.cutout import Cutout, Effect
from dehazelab.images.exif import turn_back, turn_upright
from dehazelab.inference import threads
from dehazelab.inference.adapters import apply_effect
from dehazelab.inference.dehazer import Dehazer
from dehazelab.inference.files.inputs import Live
from dehazelab.inference.files.options import Options
from dehazelab.inference.files.targets import Job
from dehazelab.inference.stream import Stream
from dehazelab.inference.video.encoding import Encoding
from dehazelab.inference.video.planes import read_pixels, write_pixels
from dehazelab.inference.video.reader import VideoReader, explain, open_video
from dehazelab.inference.video.writer import VideoWriter
from dehazelab.io import console
from dehazelab.io.atomic import atomic_path

_FRAMES_AHEAD = 4
_ORIENTATIONS = {90: 8, 180: 3, 270: 6}
"""EXIF's numbers for FFmpeg's anticlockwise degrees."""


def dehaze_video(dehazer: Dehazer, job: Job, options: Options, warn: Callable[[str], None]) -> None:
    """Write the dehazed video in constant memory, and to a file atomically."""
    if options.bits:
        warn("A video declares its own depth, so --bits has no effect.")
    try:
        with ExitStack() as stack:
            reader = VideoReader(stack.enter_context(open_video(job.source)), job.source, warn)
            painter = _Painter(dehazer, reader, options)
            if isinstance(job.source, Live):
                stack.enter_context(_stopping_on_signals(reader))
            path = job.target and stack.enter_context(atomic_path(job.target.absolute()))
            writer = stack.enter_context(
                VideoWriter(path, job.suffix, reader, painter.size, options)
            )
            if writer.lost:
                warn(f"The result is written without {', '.join(writer.lost)}.")
            if writer.still_hazy:
                warn(f"Only the first video track is dehazed, not {', '.join(writer.still_hazy)}.")
            hazy = stack.enter_context(_in_background(reader.frames()))
            painted = map(partial(painter.paint, writer.encoding), hazy)
            clear = stack.enter_context(_in_background(painted))
            for frame in console.progress(clear, "Dehazing video", reader.video.frames or None):
                writer.write(frame)
    except BrokenPipeError:
        raise
    except av.FFmpegError as error:
        raise UserError(f"Cannot dehaze {job.source}: {explain(error)}.") from None


class _Painter:
    """Dehazes each frame upright, as a player shows it, since a model looks for sky at the top."""

    def __init__(self, dehazer: Dehazer, reader: VideoReader, options: Options) -> None:
        first, self._options = reader.first, options
        self._orientation = _ORIENTATIONS.get(first.rotation % 360, 1)
        self._own_size = self.size = width, height = first.width, first.height
        on_its_side = self._orientation > 4
        if options.side_by_side:
            self.size = (width, 2 * height) if on_its_side else (2 * width, height)
        stream = Stream(dehazer.pipeline, options.strength) if options.strength else None
        self._effect: Effect = partial(apply_effect, stream)
        shown = (height, width) if on_its_side else (width, height)
        if (masked := options.masked_in(shown, reader.source)) is not None:
            self._effect = partial(Cutout(masked).apply, self._effect)

    def paint(self, encoding: Encoding, frame: av.VideoFrame) -> av.VideoFrame:
        frame = encoding.conform(frame, self._own_size)
        if not self._options.strength and not self._options.side_by_side:
            return frame  # RGB would cut off what lies beyond black and white
        hazy = turn_upright(read_pixels(frame), self._orientation)
        clear = self._effect(hazy)
        if self._options.side_by_side:
            clear, frame = np.hstack([hazy, clear]), encoding.conform(frame, self.size)
        write_pixels(frame, turn_back(clear, self._orientation))
        return frame


@contextmanager
def _stopping_on_signals(reader: VideoReader) -> Iterator[None]:
    """Ctrl-C is how a recording ends, so the file is finished rather than given up."""
    signals = (signal.SIGINT, signal.SIGTERM)
    handlers = [signal.signal(number, lambda *_: reader.stop()) for number in signals]
    try:
        yield
    finally:
        for number, handler in zip(signals, handlers, strict=True):
            signal.signal(number, handler)


@contextmanager
def _in_background[T](items: Iterator[T]) -> Iterator[Iterator[T]]:
    """The same items, computed a little ahead by a thread that ends with the context."""

    def results() -> Iterator[T]:
        pending = deque(thread.submit(next, items, None) for _ in range(_FRAMES_AHEAD))
        while (item := pending.popleft().result()) is not None:
            pending.append(thread.submit(next, items, None))
            yield item

    with ThreadPoolExecutor(1) as thread:
        yield results() if threads.count() > 1 else items
