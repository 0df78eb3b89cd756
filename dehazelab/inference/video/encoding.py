"""Choosing an encoder and a pixel format that keep what the input has."""

import os
import struct
from dataclasses import dataclass
from fractions import Fraction

import av
from av.codec.context import Flags
from av.container import OutputContainer
from av.stream import Stream
from av.video.reformatter import ColorRange, Interpolation, VideoReformatter

from dehazelab.errors import require
from dehazelab.inference import threads
from dehazelab.inference.video import planes
from dehazelab.inference.video.reader import VideoReader

os.environ.setdefault("SVT_LOG", "1")  # the AV1 encoder prints its settings otherwise

_USUAL_QUALITY = 95
_HDR_CURVES = (16, 18)  # PQ and HLG
_MATRIX_RGB, _MATRIX_BT709, _UNSPECIFIED, _CHROMA_LEFT = 0, 1, 2, 1
_BOTTOM_FIELD_FIRST = (3, 5)
_PRORES_PROFILES = ("apco", "apcs", "apcn", "apch", "ap4h", "ap4x")
_EXACT = Interpolation.BICUBIC | Interpolation.ACCURATE_RND
_SIGNALLING = {
    "spherical": "its 360° projection",
    "stereo_3d": "its 3D layout",
    "ambient_viewing_environment": "its HDR viewing environment",
    "icc_profile": "its colour profile",
    "frame_cropping": "its cropping",
    "mastering_display_metadata": None,  # these two also go into the frames
    "content_light_level": None,
}
"""What a container says of a track. PyAV carries it only to a track of the same codec."""
_DYNAMIC_HDR = {
    "DOVI_METADATA": "Dolby Vision's metadata",
    "DYNAMIC_HDR_PLUS": "HDR10+'s metadata",
    "DYNAMIC_HDR_VIVID": "HDR Vivid's metadata",
}
"""These measure each scene's old brightness."""


@dataclass(frozen=True)
class _Encoder:
    name: str
    options: dict[str, str]
    crf: tuple[int, int] | None = None
    """At the usual quality, and at the lowest."""


_ENCODERS = {
    "h264": _Encoder("libx264", {"preset": "veryfast"}, (18, 51)),
    "hevc": _Encoder("libx265", {"preset": "superfast", "dolbyvision": "0"}, (20, 51)),
    "vp9": _Encoder("libvpx-vp9", {"cpu-used": "5", "row-mt": "1"}, (24, 63)),
    "av1": _Encoder("libsvtav1", {"preset": "10"}, (24, 63)),
    "prores": _Encoder("prores_ks", {}),
    "ffv1": _Encoder("ffv1", {"level": "3"}),
    "mjpeg": _Encoder("mjpeg", {"qmin": "2", "qmax": "2"}),
}


class Encoding:
    """How the picture of one video is encoded again.

    Args:
        muxer: FFmpeg's name for the output's container.
        size: The width and height of the output's frames.
        quality: From 1 to 100.
    """

    def __init__(
        self, reader: VideoReader, muxer: str, size: tuple[int, int], quality: int | None
    ) -> None:
        self._reader, self._muxer, self._size = reader, muxer, size
        self._quality = quality or _USUAL_QUALITY
        self._signalling = reader.video.cctx.coded_side_data
        dolby = self._signalling.get("dovi_conf")
        require(
            not dolby or dolby[2] != 5,
            f"{reader.source} is Dolby Vision profile 5, whose colours only Dolby's decoders know. "
            "Convert it to HDR10 first.",
        )
        self._source_codec = reader.video.cctx.codec.canonical_name
        self._codec = self._choose_codec()
        self._encoder = _ENCODERS.get(self._codec) or _Encoder(self._codec, {})
        self._format = self._choose_format()
        self._reformatter = VideoReformatter()
        self.copies_signalling = (
            self._codec == self._source_codec
            and not dolby
            and bool(self._signalling.keys() & _SIGNALLING)
            and size == (reader.first.width, reader.first.height)
        )

    def _choose_codec(self) -> str:
        """H.264, unless the input is uncompressed, made for editing, or needs more."""
        source, muxer, first = self._source_codec, self._muxer, self._reader.first
        deep = planes.bits(first.format) > 8
        if muxer == "yuv4mpegpipe":
            return "rawvideo"
        if muxer == "webm":
            return "av1" if deep else "vp9"  # PyAV's build of VP9 has only eight bits
        kept = {"prores": ("mov", "matroska"), "ffv1": ("matroska", "nut"), "rawvideo": ("nut",)}
        if muxer == "image2pipe" or muxer in kept.get(source, ()):
            return source
        special = deep or bool(self._signalling.keys() & _SIGNALLING)
        needs_hevc = special if source == "hevc" else first.color_trc in _HDR_CURVES and deep
        return "hevc" if needs_hevc and source != "h264" and not first.interlaced_frame else "h264"

    def _choose_format(self) -> av.VideoFormat:
        """Of the encoder's pixel formats, the one nearest to the input's."""
        first, (width, height) = self._reader.first, self._size
        source = first.format
        offered = av.Codec(self._encoder.name, "w").video_formats
        if not offered:  # uncompressed: anything goes, but Y4M has no RGB
            offered = [*av.Codec("libx265", "w").video_formats, av.VideoFormat("rgb24"), source]  # type: ignore[misc]
        is_lossy = self._encoder.crf is not None
        is_rgb = source.is_rgb or source.has_palette
        wants_rgb = is_rgb and not is_lossy and self._muxer != "yuv4mpegpipe"
        wanted = (2, 2) if is_rgb and is_lossy else planes.subsampling(source)
        colours = 3 if is_rgb or len(source.components) > 2 else 1

        def distance(format: av.VideoFormat) -> tuple[int, ...]:
            across, down = planes.subsampling(format)
            rows = down * (2 if first.interlaced_frame and down > 1 else 1)
            alpha, depth = planes.has_alpha(format), planes.bits(format) - planes.bits(source)
            return (
                self._codec in ("h264", "hevc") and bool(width % across or height % rows or alpha),
                format.is_rgb != wants_rgb,
                len(format.components) - alpha != colours,
                alpha != planes.has_alpha(source),
                across > wanted[0] or down > wanted[1],
                abs(across - wanted[0]) + abs(down - wanted[1]),
                -min(depth, 0),
                depth,
                format.name != source.name,
            )

        return min(filter(planes.is_supported, offered), key=distance)

    def conform(self, frame: av.VideoFrame, size: tuple[int, int]) -> av.VideoFrame:
        """The frame in the encoder's pixel format and at this size, as it mostly is already."""
        if (frame.format.name, frame.width, frame.height) == (self._format.name, *size):
            return frame
        range = ColorRange.JPEG if planes.is_full_range(frame) else frame.color_range
        if self._needs_matrix(frame):
            frame.colorspace, frame.chroma_location = _MATRIX_BT709, _CHROMA_LEFT
            range = ColorRange.MPEG
        return self._reformatter.reformat(
            frame, *size, self._format, interpolation=_EXACT, dst_color_range=range, threads=1
        )

    def _needs_matrix(self, frame: av.VideoFrame) -> bool:
        return (frame.format.is_rgb or frame.format.has_palette) and not self._format.is_rgb

    def add_to(self, container: OutputContainer, low_delay: bool) -> av.VideoStream:
        reader, source = self._reader, self._reader.video
        video: Stream
        if self.copies_signalling:
            video = container.add_stream_from_template(source, opaque=False)
            video.cctx.extradata, video.cctx.bit_rate, video.cctx.level = None, 0, -99  # unknown
            video.cctx.profile, video.cctx.codec_tag = None, "\0\0\0\0"
            if container.format.flags & av.format.Flags.global_header.value:
                video.cctx.flags |= Flags.global_header
        else:
            video = container.add_stream(self._encoder.name, reader.rate)
        assert isinstance(video, av.VideoStream)
        encoder, model = video.cctx, self.conform(reader.first, self._size)
        encoder.time_base = video.time_base = self.time_base
        encoder.framerate = reader.rate
        encoder.width, encoder.height = self._size
        encoder.pix_fmt = self._format.name
        encoder.thread_type, encoder.thread_count = "AUTO", threads.count()
        encoder.colorspace = _MATRIX_RGB if self._format.is_rgb else model.colorspace
        encoder.color_range = ColorRange.JPEG if planes.is_full_range(model) else model.color_range
        encoder.color_primaries, encoder.color_trc = model.color_primaries, model.color_trc
        encoder.chroma_sample_location = model.chroma_location
        encoder.field_order = source.cctx.field_order
        if reader.first.interlaced_frame and self._codec in ("h264", "prores", "ffv1"):
            encoder.flags |= Flags.interlaced_dct | Flags.interlaced_me
        if source.sample_aspect_ratio:
            encoder.sample_aspect_ratio = source.sample_aspect_ratio
        if self._codec == "hevc" and self._muxer in ("mp4", "mov"):
            encoder.codec_tag = "hvc1"  # the only kind that Apple's players open
        if matrix := reader.first.side_data.get("DISPLAYMATRIX"):
            video.set_display_matrix(struct.unpack("9i", bytes(matrix)))
        encoder.options = {**self._options(low_delay)}
        encoder.open()
        return video

    @property
    def time_base(self) -> Fraction:
        """Y4M has no timestamps, and takes its frame rate from here."""
        reader = self._reader
        time_base = 1 / reader.rate if self._muxer == "yuv4mpegpipe" else reader.time_base
        return Fraction(time_base.numerator, time_base.denominator)

    def _options(self, low_delay: bool) -> dict[str, str]:
        options = dict(self._encoder.options)
        if self._encoder.crf:
            usual, worst = self._encoder.crf
            share = (_USUAL_QUALITY - self._quality) / (_USUAL_QUALITY - 1)
            options["crf"] = str(round(usual + share * (worst - usual)))
        if low_delay and self._codec in ("h264", "hevc"):
            options["tune"] = "zerolatency"
        if (
            self._codec == "prores"
            and (tag := self._reader.video.cctx.codec_tag) in _PRORES_PROFILES
        ):
            options["profile"] = str(_PRORES_PROFILES.index(tag))
        own = {
            "h264": ("x264-params", self._x264_settings(), "mastering-display", "cll"),
            "hevc": (
                "x265-params",
                ["log-level=none", f"pools={threads.count()}"],
                "master-display",
                "max-cll",
            ),
            "av1": (
                "svtav1-params",
                [f"lp={min(threads.count(), 6)}"],
                "mastering-display",
                "content-light",
            ),
        }
        if self._codec in own:
            key, settings, display_key, light_key = own[self._codec]
            side_data = self._reader.first.side_data
            if display := side_data.get("MASTERING_DISPLAY_METADATA"):
                settings.append(f"{display_key}={_mastering_display(bytes(display), self._codec)}")
            if light := side_data.get("CONTENT_LIGHT_LEVEL"):
                settings.append(
                    "{}={},{}".format(light_key, *struct.unpack_from("2I", bytes(light)))
                )
            options[key] = ":".join(settings)
        return options

    def _x264_settings(self) -> list[str]:
        first, settings = self._reader.first, []
        if first.interlaced_frame and self._reader.video.cctx.field_order in _BOTTOM_FIELD_FIRST:
            settings.append("bff=1")  # by itself, x264 learns this too late for the first frame
        if first.color_range == ColorRange.MPEG and first.colorspace == _UNSPECIFIED:
            settings.append("videoformat=component")  # without which it leaves out the range
        return settings

    def losses(self) -> list[str]:
        """The names of what the input's picture has and the output's cannot."""
        first, video, format = self._reader.first, self._reader.video, self._format
        present = {kind.name for kind in first.side_data}
        # Matroska keeps VP9's alpha apart, where the decoder does not look.
        has_alpha = planes.has_alpha(first.format) or "alpha_mode" in map(str.lower, video.metadata)
        coarser = planes.subsampling(format) > planes.subsampling(first.format)
        changes = {
            "transparency": has_alpha and not planes.has_alpha(format),
            f"its depth beyond {planes.bits(format)} bits": self._codec != "prores"
            and planes.bits(format) < planes.bits(first.format),
            "its full colour resolution": coarser,
            "interlaced coding": first.interlaced_frame and self._codec in ("vp9", "av1"),
            "its rotation": first.rotation and self._muxer in ("mpegts", "nut", "yuv4mpegpipe"),
            "closed captions": "A53_CC" in present and self._codec not in ("h264", "hevc"),
        }
        lost = [name for name, happens in changes.items() if happens]
        lost += [name for kind, name in _DYNAMIC_HDR.items() if kind in present]
        if not self.copies_signalling:
            lost += filter(None, map(_SIGNALLING.get, self._signalling))
        return lost


def _mastering_display(data: bytes, codec: str) -> str:
    """FFmpeg's AVMasteringDisplayMetadata, as the encoders spell it."""
    values = [top / (bottom or 1) for top, bottom in struct.iter_unpack("2i", data[:80])]
    if codec != "av1":  # in steps of 0.00002, and of 0.0001 cd/m²
        values = [round(value * (50000 if i < 8 else 10000)) for i, value in enumerate(values)]
    return "G({2},{3})B({4},{5})R({0},{1})WP({6},{7})L({9},{8})".format(*values)
