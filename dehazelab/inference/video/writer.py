"""RGB frames to a video file that is in all else like the one that they came from."""

from io import BytesIO
from pathlib import Path
from typing import Self

import av
import numpy as np
from av.stream import Stream
from av.video.reformatter import ColorRange, VideoReformatter

from dehazelab.inference.video.reader import Frame, VideoReader
from dehazelab.io import console

_H264 = "libx264", {"crf": "18", "preset": "veryfast"}
_VP9 = "libvpx-vp9", {"crf": "24", "cpu-used": "5", "row-mt": "1"}
_MATRIX_RGB, _MATRIX_BT709 = 0, 1  # FFmpeg's AVColorSpace
_MUXERS = {".m4v": "mp4"}  # FFmpeg's own choice is a narrower dialect for iPods
_TRACK_LABELS = ("language", "title")


class VideoWriter:
    """A context manager. The suffix decides the container."""

    def __init__(self, path: Path, reader: VideoReader) -> None:
        self._reader = reader
        self._webm = path.suffix.lower() == ".webm"
        self._container = av.open(path, "w", _MUXERS.get(path.suffix.lower()))
        self._container.metadata.update(reader.container.metadata)
        self._video = self._add_video()
        self._reformatter = VideoReformatter()
        self._durations: dict[int | None, int] = {}
        self._copied: dict[int, Stream] = {}
        self._transcoded: dict[int, av.AudioStream] = {}
        for stream in (*reader.container.streams.audio, *reader.container.streams.subtitles):
            self._add_track(stream)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        with self._container:
            if failure is None:
                self._mux_video(self._video.encode(None))
                self._mux_other_tracks()
                for audio in self._transcoded.values():
                    self._container.mux(audio.encode(None))

    def write(self, frame: Frame) -> None:
        encoder = self._video.cctx
        rgb = av.VideoFrame.from_numpy_buffer(frame.rgb, self._reader.rgb_format)
        rgb.colorspace = encoder.colorspace  # the matrix by which it will be converted
        yuv = self._reformatter.reformat(
            rgb, encoder.width, encoder.height, encoder.pix_fmt, dst_color_range=encoder.color_range
        )
        yuv.pts, yuv.time_base = frame.pts, self._reader.time_base
        self._durations[frame.pts] = frame.duration
        self._mux_video(self._video.encode(yuv))
        self._mux_other_tracks()

    def _add_video(self) -> av.VideoStream:
        reader, first = self._reader, self._reader.first
        codec, options = _VP9 if self._webm else _H264
        video = self._container.add_stream(codec, reader.rate, options, time_base=reader.time_base)
        assert isinstance(video, av.VideoStream)
        encoder = video.cctx
        encoder.width, encoder.height = first.width, first.height
        ten_bits = reader.deep and not self._webm  # PyAV's build of VP9 has only eight
        encoder.pix_fmt = _chroma_format(first) + ("10le" if ten_bits else "")
        encoder.thread_type = "AUTO"
        if first.format.is_rgb or first.format.has_palette or first.colorspace == _MATRIX_RGB:
            encoder.colorspace, encoder.color_range = _MATRIX_BT709, ColorRange.MPEG
        else:
            encoder.colorspace, encoder.color_range = first.colorspace, first.color_range
        encoder.color_primaries, encoder.color_trc = first.color_primaries, first.color_trc
        if reader.video.sample_aspect_ratio:
            encoder.sample_aspect_ratio = reader.video.sample_aspect_ratio
        if matrix := first.side_data.get("DISPLAYMATRIX"):
            video.set_display_matrix(np.frombuffer(bytes(matrix), np.int32).tolist())
        return video

    def _add_track(self, source: Stream) -> None:
        """Copy sound or subtitles if the container takes their codec, else convert the sound."""
        if _can_copy(source, self._container.format.name):
            track = self._container.add_stream_from_template(source)
            self._copied[source.index] = track
        elif isinstance(source, av.AudioStream) and source.cctx:
            track = self._transcoded[source.index] = self._container.add_stream(
                "libopus" if self._webm else "aac",
                layout=f"{source.cctx.channels}c",  # the usual layout for this many channels
            )
        else:
            console.warn(f"Dropping a {source.type} track of {self._reader.path}: it does not fit.")
            return
        track.disposition = source.disposition
        track.metadata.update({k: v for k, v in source.metadata.items() if k in _TRACK_LABELS})

    def _mux_video(self, packets: list[av.Packet]) -> None:
        for packet in packets:
            # Encoders forget durations, and without its own the last frame is never shown.
            packet.duration = self._durations.pop(packet.pts, 0)
            self._container.mux(packet)

    def _mux_other_tracks(self) -> None:
        while self._reader.other_packets:
            packet = self._reader.other_packets.popleft()
            source = packet.stream
            assert source is not None
            if source.index in self._copied:
                packet.stream = self._copied[source.index]
                self._container.mux(packet)
            elif source.index in self._transcoded and isinstance(source, av.AudioStream):
                for sound in source.decode(packet):
                    self._container.mux(self._transcoded[source.index].encode(sound))


def _can_copy(track: Stream, muxer: str) -> bool:
    """Try a header, since a muxer may list a codec that it then refuses, as MOV does Opus."""
    try:
        with av.open(BytesIO(), "w", muxer) as trial:
            trial.add_stream_from_template(track)
            trial.start_encoding()
    except ValueError, av.FFmpegError:
        return False
    return True


def _chroma_format(frame: av.VideoFrame) -> str:
    """4:2:0, which every player shows. H.264 allows it only for even sides."""
    return "yuv444p" if frame.width % 2 or frame.height % 2 else "yuv420p"
