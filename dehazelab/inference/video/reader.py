"""A video's frames, from a file, a pipe, a network stream or a camera."""

import itertools
import sys
from collections import deque
from collections.abc import Callable, Iterator
from fractions import Fraction
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Disposition

from dehazelab.errors import UserError, require
from dehazelab.images.picture import MAX_PIXELS
from dehazelab.inference import threads
from dehazelab.inference.files.inputs import PATIENCE, Live, Pipe, Source
from dehazelab.inference.video.quicktime import is_cut_short

_UDP_PATIENCE = 5


def open_video(source: Source) -> InputContainer:
    match source:
        case Path():
            require(not (source.is_file() and is_cut_short(source)), f"{source} is cut short.")
            return av.open(source.absolute(), "r")
        case Pipe():
            return av.open(source.video(), "r")
        case Live():
            # Over UDP, RTSP loses packets whenever dehazing falls behind.
            options = {"rtsp_flags": "prefer_tcp"}
            if source.address.lower().startswith("udp:"):
                # UDP has no end. Its own timeout, unlike PyAV's, keeps what came while probing.
                options = {"overrun_nonfatal": "1", "timeout": str(_UDP_PATIENCE * 10**6)}
            if source.driver and sys.platform == "darwin":
                options["framerate"] = "30"  # FFmpeg asks for 29.97, which Macs refuse
            return av.open(
                source.address, "r", source.driver, options, timeout=(2 * PATIENCE, PATIENCE)
            )


class VideoReader:
    """Decodes the main video track, and sets the packets of all other tracks aside."""

    def __init__(
        self, container: InputContainer, source: Source, warn: Callable[[str], None]
    ) -> None:
        self.container, self.source, self._warn = container, source, warn
        videos = [
            v for v in container.streams.video if Disposition.attached_pic not in v.disposition
        ]
        if not videos or videos[0].cctx is None:
            raise UserError(f"{source} holds no video that can be decoded.")
        self.video = videos[0]
        decoder = self.video.cctx
        require(
            decoder.width * decoder.height <= MAX_PIXELS,
            f"The frames of {source} are over the limit of {MAX_PIXELS // 10**6} megapixels.",
        )
        decoder.thread_type, decoder.thread_count = "AUTO", threads.count()
        self.rate = self.video.guessed_rate or Fraction(25)
        self.time_base = self.video.time_base or 1 / self.rate
        self.other_packets: deque[av.Packet] = deque()
        """Sound, subtitles and data that were read on the way, for the writer to take."""
        self._stopped = False
        self._decoded = self._decode()
        if (first := next(self._decoded, None)) is None:
            raise UserError(f"{source} holds no frames.")
        self.first = first
        """Rotation and colour are known only once a frame is decoded."""

    def stop(self) -> None:
        """End the frames at the next packet, as if the input had ended."""
        self._stopped = True

    def frames(self) -> Iterator[av.VideoFrame]:
        """Each has a duration, and a later timestamp than the one before."""
        usual_duration = max(1, round(1 / (self.rate * self.time_base)))
        last, next_pts = None, 0
        for frame in itertools.chain([self.first], self._decoded):
            # An encoder needs rising timestamps, which raw and spliced streams lack.
            if frame.pts is None or (last is not None and frame.pts <= last):
                frame.pts = next_pts
            frame.duration, frame.time_base = frame.duration or usual_duration, self.time_base
            last, next_pts = frame.pts, frame.pts + frame.duration
            yield frame

    def _decode(self) -> Iterator[av.VideoFrame]:
        seconds = Fraction(0)
        # These are made to play on through lost packets. Elsewhere, one means a broken file.
        lossy = isinstance(self.source, Live) or self.container.format.name == "mpegts"
        damaged = False
        for packet in self._packets():
            if packet.pts is not None and packet.time_base:
                seconds = max(seconds, (packet.pts + (packet.duration or 0)) * packet.time_base)
            require(lossy or not packet.is_corrupt, f"{self.source} is damaged or cut short.")
            if packet.stream is not self.video:
                self.other_packets.append(packet)
                continue
            try:
                yield from self.video.decode(packet)
            except av.InvalidDataError:
                if not lossy:
                    raise
                damaged = True
        yield from self.video.decode(None)
        if damaged:
            self._warn("Some frames could not be decoded, and are left out.")
        # Some containers end without complaint when cut short, and some only guess their length.
        if not self._stopped and (self.container.duration or 0) / av.time_base > seconds + 1:
            self._warn(f"It ends early, at {float(seconds):.1f} s. It may be cut short.")

    def _packets(self) -> Iterator[av.Packet]:
        try:
            for packet in self.container.demux():
                if self._stopped:
                    return
                if packet.size:
                    yield packet
        except av.FFmpegError as error:
            if not isinstance(self.source, Live):
                raise
            # What has been recorded cannot be had again.
            self._warn(f"The stream broke off ({explain(error)}). What came before is kept.")


def explain(error: av.FFmpegError) -> str:
    return "it timed out" if isinstance(error, av.ExitError) else str(error.strerror)
