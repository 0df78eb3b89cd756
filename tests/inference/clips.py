"""Small video files."""

from fractions import Fraction

import av
import numpy as np

COLOUR = (200, 120, 60)
MILLISECONDS = (0, 40, 80, 200, 210, 500, 540, 580)


def record(path, *, times=MILLISECONDS, size=(64, 48), codec="libx264", sound=None, **settings):
    """A clip of one colour with an uneven frame rate."""
    with av.open(path, "w") as container:
        rotation = settings.pop("rotation", 0)
        video = container.add_stream(codec, 25, time_base=Fraction(1, 1000), **settings)
        video.cctx.width, video.cctx.height = size
        video.set_display_rotation(rotation)
        audio = sound and container.add_stream(sound, 48000, layout="mono")
        for time in times:
            frame = av.VideoFrame.from_ndarray(np.full((*size[::-1], 3), COLOUR, np.uint8))
            frame.colorspace = video.cctx.colorspace
            frame = frame.reformat(
                format=video.cctx.pix_fmt, dst_color_range=video.cctx.color_range
            )
            frame.pts, frame.time_base = time, Fraction(1, 1000)
            container.mux(video.encode(frame))
        container.mux(video.encode(None))
        if audio:
            tone = np.sin(np.arange(48000, dtype=np.float32) * 2 * np.pi * 440 / 48000) / 2
            samples = av.AudioFrame.from_ndarray(tone[None], "flt", "mono")
            samples.sample_rate, samples.pts = 48000, 0
            container.mux(audio.encode(samples) + audio.encode(None))
    return path
