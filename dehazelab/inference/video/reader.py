"""A video file as RGB frames with their timestamps."""

import itertools
from collections import deque
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
from av.container import InputContainer
from av.stream import Disposition
from av.video.reformatter import Interpolation, VideoReformatter

from dehazelab.errors import UserError
from dehazelab.io import console

# FFmpeg's default conversion to RGB darkens by over a level. With these flags, its bilinear
# chroma garbles 16-bit RGB.
_EXACT_COLOUR = Interpolation.POINT | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT


class Frame(NamedTuple):
    rgb: np.ndarray
    """H×W×3: uint8, or uint16 for a video of over 8 bits."""
    pts: int
    duration: int


class VideoReader:
    def __init__(self, container: InputContainer, path: Path) -> None:
        self.container = container
        self.path = path
        videos = [
            v for v in container.streams.video if Disposition.attached_pic not in v.disposition
        ]
        if not videos or videos[0].cctx is None:
            raise UserError(f"{path} holds no video that can be decoded.")
        self.video = videos[0]
        self.video.cctx.thread_type = "AUTO"
        self.rate = self.video.guessed_rate or Fraction(25)
        self.time_base = self.video.time_base or 1 / self.rate
        self.other_packets: deque[av.Packet] = deque()
        """Sound and subtitles that were read on the way, for the writer to take."""
        self._decoded = self._decode()
        if (first := next(self._decoded, None)) is None:
            raise UserError(f"{path} holds no frames.")
        self.first = first
        """Rotation and colour are known only once a frame is decoded."""
        self.deep = first.format.components[0].bits > 8
        self.rgb_format = "rgb48le" if self.deep else "rgb24"

    def frames(self) -> Iterator[Frame]:
        reformatter = VideoReformatter()
        usual_duration = max(1, round(1 / (self.rate * self.time_base)))
        last = None
        for frame in itertools.chain([self.first], self._decoded):
            pts = frame.pts
            # An encoder needs rising timestamps, which raw and spliced streams lack.
            if last and (pts is None or pts <= last.pts):
                pts = last.pts + last.duration
            rgb = reformatter.reformat(frame, format=self.rgb_format, interpolation=_EXACT_COLOUR)
            pixels = np.ascontiguousarray(rgb.to_ndarray())
            last = Frame(pixels, pts or 0, frame.duration or usual_duration)
            yield last

    def _decode(self) -> Iterator[av.VideoFrame]:
        seconds = Fraction(0)
        for packet in self.container.demux():
            if packet.pts is not None and packet.time_base:
                seconds = max(seconds, (packet.pts + (packet.duration or 0)) * packet.time_base)
            if packet.stream is self.video:
                # A transport stream is made to play on through lost packets. In any other
                # container, a broken packet means a broken file.
                if packet.is_corrupt and self.container.format.name != "mpegts":
                    raise UserError(f"{self.path} is damaged or cut short.")
                yield from self.video.decode(packet)
            elif packet.size:
                self.other_packets.append(packet)
        # Some containers end without complaint when cut short, and some only guess their length.
        if (self.container.duration or 0) / av.time_base > seconds + 1:
            console.warn(f"{self.path} ends early, at {float(seconds):.1f} s. It may be cut short.")
