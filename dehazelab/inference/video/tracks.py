"""The tracks beside the picture: sound, subtitles, data, cover art and attachments."""

import re
from collections.abc import Callable, Iterable
from io import BytesIO
from typing import Any

import av
from av.container import OutputContainer
from av.stream import Disposition, Stream

type Track = Callable[[av.Packet | None], list[av.Packet]]
"""From each of an input track's packets, and then None, to the output's packets."""

_TEXT_SUBTITLES = ("subrip", "ass", "ssa", "mov_text", "webvtt", "text")
_BROADCAST_CODECS = (
    "aac",
    "ac3",
    "eac3",
    "mp2",
    "mp3",
    "opus",
    "dts",
    "h264",
    "hevc",
    "dvb_subtitle",
)
_SUBTITLE_CODECS = {"mp4": "mov_text", "mov": "mov_text", "matroska": "ass", "webm": "webvtt"}
_OF_THE_OLD_ENCODING = re.compile(
    r"(encoder|duration|bps|number_of_\w+|_statistics_\w+|alpha_mode)(-\w+)?", re.IGNORECASE
)
_FOR_DISPLAY = ("language", "filename", "mimetype", "stereo_mode")


def add_track(
    container: OutputContainer, source: Any, strip: bool, early: Iterable[av.Packet]
) -> Track | None:
    """Copy a track if the container takes its codec, else convert it. None if neither works.

    ``early`` holds the packets that came before the first frame, as cover art does.
    """
    muxer = container.format.name
    if muxer == "matroska" and Disposition.attached_pic in source.disposition:
        cover = b"".join(bytes(packet) for packet in early if packet.stream is source)
        kind = "jpeg" if _codec(source) == "mjpeg" else _codec(source)
        name = source.metadata.get("filename", f"cover.{kind}")
        container.add_attachment(name, f"image/{kind}", cover)
        return lambda packet: []
    if _can_copy(source, muxer):
        copy = container.add_stream_from_template(source, opaque=True)
        copy_labels(source, copy, strip, encoded_anew=False)
        return lambda packet: [_moved(packet, copy)] if packet else []
    if source.type == "audio" and source.cctx and muxer not in ("yuv4mpegpipe", "image2pipe"):
        return _convert_sound(container, source, strip)
    if (
        source.type == "subtitle"
        and muxer in _SUBTITLE_CODECS
        and _codec(source) in _TEXT_SUBTITLES
    ):
        return _convert_subtitles(container, source, strip)
    return None


def copy_labels(source: Stream, track: Stream, strip: bool, encoded_anew: bool = True) -> None:
    track.disposition = source.disposition
    track.metadata.clear()
    for key, value in source.metadata.items():
        stale = encoded_anew and _OF_THE_OLD_ENCODING.fullmatch(key)
        if key.lower() in _FOR_DISPLAY or not (strip or stale):
            track.metadata[key] = value


def is_metadata(track: Stream) -> bool:
    """Whether it only describes the video. DJI's drones log their position as subtitles."""
    if track.type == "attachment":
        return not re.search("font|truetype|opentype", track.metadata.get("mimetype", ""))
    is_log = track.type == "subtitle" and "DJI" in track.metadata.get("handler_name", "")
    return is_log or track.type == "data" or Disposition.attached_pic in track.disposition


def is_rebuilt(track: Stream, chapters: int) -> bool:
    """Whether it is QuickTime's way to store a timecode or chapters, which are copied apart."""
    if track.type != "data":
        return False
    return (
        0 < chapters == track.frames if track.name == "bin_data" else "timecode" in track.metadata
    )


def describe(track: Stream) -> str:
    label = track.metadata.get("filename") or track.metadata.get("handler_name") or _codec(track)
    return f"its {track.type} track {track.index}" + (f" ({label.strip()})" if label else "")


def _codec(track: Stream) -> str | None:
    return track.cctx.codec.canonical_name if track.cctx else None


def _can_copy(track: Stream, muxer: str) -> bool:
    """Try a header, since a muxer may list a codec that it then refuses, as MOV does Opus."""
    is_cover = Disposition.attached_pic in track.disposition
    if track.type == "attachment":
        return muxer == "matroska"
    if muxer in ("yuv4mpegpipe", "image2pipe") or (is_cover and muxer != "mp4"):
        return False
    if track.type == "data":  # it has a meaning only in its own kind of container
        origin = track.container.format.name
        # Of QuickTime's, FFmpeg can describe only GoPro's telemetry.
        return muxer in origin.split(",") and ("mov" not in origin or track.name == "bin_data")
    if muxer == "mpegts":  # it takes any codec, as private data that nothing can read
        return _codec(track) in _BROADCAST_CODECS
    try:
        with av.open(BytesIO(), "w", muxer) as trial:
            trial.add_stream_from_template(track, opaque=True).disposition = track.disposition
            trial.start_encoding()
    except ValueError, av.FFmpegError:
        return False
    return True


def _moved(packet: av.Packet, track: Stream) -> av.Packet:
    packet.stream = track
    return packet


def _convert_sound(container: OutputContainer, source: av.AudioStream, strip: bool) -> Track:
    is_webm, rate = container.format.name == "webm", source.cctx.sample_rate
    codec = av.Codec("libopus" if is_webm else "aac", "w")
    track: Any = container.add_stream(
        codec.name,
        rate if rate in (codec.audio_rates or ()) else 48000,
        layout=f"{source.cctx.channels}c",  # the usual layout for this many channels
    )
    copy_labels(source, track, strip)

    def convert(packet: av.Packet | None) -> list[av.Packet]:
        sounds = [*source.decode(packet), *([] if packet else [None])]
        return [encoded for sound in sounds for encoded in track.encode(sound)]

    return convert


def _convert_subtitles(container: OutputContainer, source: Any, strip: bool) -> Track:
    track: Any = container.add_stream(_SUBTITLE_CODECS[container.format.name])
    source.cctx.open(strict=False)
    track.cctx.subtitle_header = source.cctx.subtitle_header
    track.cctx.time_base = track.time_base = source.time_base
    copy_labels(source, track, strip)

    def convert(packet: av.Packet | None) -> list[av.Packet]:
        if not packet or not (text := source.cctx.decode2(packet)):
            return []
        encoded = _moved(track.cctx.encode_subtitle(text), track)
        encoded.pts, encoded.dts, encoded.duration = packet.pts, packet.pts, packet.duration
        encoded.time_base = packet.time_base
        return [encoded]

    return convert
