"""Frames to a video that is in all else like the one that they came from."""

import sys
from contextlib import suppress
from pathlib import Path
from typing import Self

import av
from av.stream import Disposition
from av.video.frame import PictureType

from dehazelab.inference.files.inputs import Live
from dehazelab.inference.files.options import Options
from dehazelab.inference.video import MUXERS, quicktime, tracks
from dehazelab.inference.video.encoding import Encoding
from dehazelab.inference.video.reader import VideoReader

_QUICKTIME = ("mp4", "mov")
_OF_THE_OLD_FILE = ("major_brand", "minor_version", "compatible_brands", "encoder")
_QUICKTIME_TAGS = {
    *("title", "artist", "album", "date", "comment", "genre", "copyright", "description"),
    *("creation_time", "location", "timecode"),
}
"""Those that have a box of their own. Others need Apple's list of keys."""


class VideoWriter:
    """A context manager that finishes the file unless an exception ends it.

    Args:
        path: None for standard output.
        suffix: Names the container. If it is empty, the input's own is kept where it can be.
        size: The width and height of the frames that will be written.
    """

    def __init__(
        self,
        path: Path | None,
        suffix: str,
        reader: VideoReader,
        size: tuple[int, int],
        options: Options,
    ) -> None:
        self._path, self._reader, self._strip = path, reader, options.strip_metadata
        self._muxer = MUXERS[suffix] if suffix else _own_muxer(reader)
        self.encoding = Encoding(reader, self._muxer, size, options.quality)
        self.lost = self.encoding.losses()
        """The names of what the output lacks."""
        self.still_hazy: list[str] = []
        """The names of the further video tracks, which are copied."""
        tags = {
            key: value
            for key, value in reader.container.metadata.items()
            if not self._strip and key.lower() not in _OF_THE_OLD_FILE
        }
        self._copies_boxes = (
            bool(path and isinstance(reader.source, Path) and not self._strip)
            and self._muxer in _QUICKTIME
            and "mov" in reader.container.format.name
        )
        self._container = av.open(
            path or _StandardOutput(), "w", self._muxer, container_options=self._settings(tags)
        )
        self._container.metadata.update(tags)
        self._durations: dict[int | None, int] = {}
        self._count = 0
        self._tracks: dict[int, tracks.Track] = {}
        self._add_tracks()

    def _settings(self, tags: dict[str, str]) -> dict[str, str]:
        settings, flags = {}, ""
        if self._path is None:
            settings["flush_packets"] = "1"
            flags += "+frag_keyframe+empty_moov+delay_moov+default_base_moof"
        if isinstance(self._reader.source, Live):
            settings["avoid_negative_ts"] = "make_zero"  # its clock began long ago
        if self.encoding.copies_signalling or self._muxer == "yuv4mpegpipe":
            settings["strict"] = "unofficial"  # for 360° and 3D boxes, and for deep Y4M
        if not self._copies_boxes and {key.lower() for key in tags} - _QUICKTIME_TAGS:
            flags += "+use_metadata_tags"
        return settings | ({"movflags": flags} if flags and self._muxer in _QUICKTIME else {})

    def _add_tracks(self) -> None:
        reader, container = self._reader, self._container
        chapters = reader.container.chapters()
        if chapters and not self._strip:
            container.set_chapters(chapters)
            if self._muxer in ("mpegts", "yuv4mpegpipe"):
                self.lost.append("its chapters")
        for source in reader.container.streams:
            if source is reader.video:
                is_relay = self._path is None and not isinstance(reader.source, Path)
                self._video = self.encoding.add_to(container, low_delay=is_relay)
                tracks.copy_labels(source, self._video, self._strip)
            elif tracks.is_rebuilt(source, len(chapters)) or (
                self._strip and tracks.is_metadata(source)
            ):
                continue
            elif track := tracks.add_track(container, source, self._strip, reader.other_packets):
                self._tracks[source.index] = track
                if source.type == "video" and Disposition.attached_pic not in source.disposition:
                    self.still_hazy.append(tracks.describe(source))
            else:
                self.lost.append(tracks.describe(source))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if failure is not None:
            with suppress(av.FFmpegError):  # it would hide the first failure
                self._container.close()
            return
        with self._container:
            self._mux(self._video.encode(None))
            for track in self._tracks.values():
                self._container.mux(track(None))
        if self._copies_boxes and self._path and isinstance(self._reader.source, Path):
            quicktime.copy_metadata(self._reader.source, self._path)

    def write(self, frame: av.VideoFrame) -> None:
        """Encode a frame that ``encoding.conform`` gave."""
        frame.pict_type = PictureType.NONE  # the encoder would repeat the old one's choices
        if self._muxer == "yuv4mpegpipe":
            frame.pts, frame.duration, frame.time_base = self._count, 1, self.encoding.time_base
        self._count += 1
        self._durations[frame.pts] = frame.duration
        self._mux(self._video.encode(frame))

    def _mux(self, packets: list[av.Packet]) -> None:
        for packet in packets:
            # Encoders forget durations, and without its own the last frame is never shown.
            packet.duration = self._durations.pop(packet.pts, 0)
            self._container.mux(packet)
        while self._reader.other_packets:
            packet = self._reader.other_packets.popleft()
            if track := self._tracks.get(packet.stream_index):
                self._container.mux(track(packet))


class _StandardOutput:
    """Cannot seek, so that FFmpeg writes a stream even when the shell redirects it to a file."""

    def write(self, data: bytes) -> None:
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()


def _own_muxer(reader: VideoReader) -> str:
    name = reader.container.format.name
    if name in ("mjpeg", "jpeg_pipe", "png_pipe", "ppm_pipe"):
        return "image2pipe"
    return name if name in MUXERS.values() else "mp4" if "mp4" in name else "matroska"
