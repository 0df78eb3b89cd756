import threading
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pytest
from inference.clips import COLOUR, MILLISECONDS, record
from inference.commands import run
from inference.fakes import darkener

from dehazelab.inference.dehazer import Dehazer


def dehaze_video(dehazer, source, target):
    assert run(source, output=target, dehazer=dehazer, overwrite=True) == 0


def decode(path, **track):
    with av.open(path) as container:
        return list(container.decode(**track or {"video": 0}))


def sound_packets(path):
    with av.open(path) as container:
        return [(bytes(p), p.pts * p.time_base) for p in container.demux(audio=0) if p.size]


@pytest.mark.parametrize("suffix", [".mp4", ".MOV", ".m4v", ".mkv", ".webm"])
@pytest.mark.parametrize("pix_fmt", ["yuv420p", "yuv420p10le"])
def test_every_frame_is_dehazed_and_keeps_its_time(tmp_path, suffix, pix_fmt):
    dehaze_video(
        darkener(), record(tmp_path / "in.mkv", pix_fmt=pix_fmt), tmp_path / f"out{suffix}"
    )
    frames = decode(tmp_path / f"out{suffix}")
    assert tuple(round(frame.time * 1000) for frame in frames) == MILLISECONDS
    for frame in frames:
        assert np.allclose(frame.to_ndarray(format="rgb24"), np.subtract(COLOUR, 30), atol=5)


def test_sound_is_copied_bit_for_bit(tmp_path):
    source = record(tmp_path / "in.mp4", sound="aac")
    dehaze_video(darkener(), source, tmp_path / "out.mp4")
    assert sound_packets(tmp_path / "out.mp4") == sound_packets(source) != []


@pytest.mark.parametrize(
    ("sound", "name"),
    [("aac", "a.webm"), ("pcm_u8", "a.mp4"), ("libopus", "a.mov"), ("mp3", "a.mp4")],
)
def test_sound_survives_a_change_of_container(tmp_path, sound, name):
    dehaze_video(darkener(), record(tmp_path / "in.mkv", sound=sound), tmp_path / name)
    frames = decode(tmp_path / name, audio=0)
    samples = np.concatenate([frame.to_ndarray()[0] for frame in frames])
    seconds = len(samples) / frames[0].sample_rate
    assert seconds == pytest.approx(1, abs=0.06)
    assert np.abs(np.fft.rfft(samples)).argmax() / seconds == pytest.approx(440, abs=2)


def test_rotation_and_pixel_shape_are_kept(tmp_path):
    source = record(tmp_path / "in.mp4", rotation=-90, options={"aspect": "4/3"})
    dehaze_video(darkener(), source, tmp_path / "out.mp4")
    assert decode(tmp_path / "out.mp4")[0].rotation == -90
    with av.open(tmp_path / "out.mp4") as container:
        assert container.streams.video[0].sample_aspect_ratio == Fraction(4, 3)


@pytest.mark.parametrize(
    "settings",
    [
        {"colorspace": 2, "color_range": 0},
        {"colorspace": 1, "color_range": 1, "color_primaries": 1, "color_trc": 1},
        {"colorspace": 5, "color_range": 2},
        {"colorspace": 9, "color_range": 1, "color_trc": 18, "pix_fmt": "yuv420p10le"},
        {"pix_fmt": "yuv444p", "size": (65, 47)},
        {"pix_fmt": "yuv444p10le", "size": (65, 47)},
    ],
    ids=["untagged", "BT.709", "full range", "10-bit HLG", "odd size", "odd and 10-bit"],
)
def test_a_model_that_does_nothing_changes_neither_levels_nor_tags(tmp_path, settings):
    source = record(tmp_path / "in.mp4", **settings)
    dehaze_video(darkener(0), source, tmp_path / "out.mp4")
    before, after = decode(source)[0], decode(tmp_path / "out.mp4")[0]
    for tag in ("width", "height", "colorspace", "color_range", "color_primaries", "color_trc"):
        assert getattr(after, tag) == getattr(before, tag)
    assert after.format.name == before.format.name
    assert np.allclose(after.to_ndarray(format="rgb24"), before.to_ndarray(format="rgb24"), atol=2)


@pytest.mark.parametrize(("codec", "pix_fmt"), [("png", "rgb24"), ("mjpeg", "yuvj422p")])
def test_a_folders_avi_becomes_mp4_in_the_same_colours(tmp_path, monkeypatch, codec, pix_fmt):
    monkeypatch.chdir(tmp_path)
    Path("12:30").mkdir()
    record(tmp_path / "12:30/a.avi", codec=codec, pix_fmt=pix_fmt)
    assert run("12:30", output="to:day", dehazer=darkener(0)) == 0
    frames = decode(tmp_path / "to:day/a.mp4")
    assert len(frames) == len(MILLISECONDS)
    assert np.allclose(frames[0].to_ndarray(format="rgb24"), COLOUR, atol=4)


def test_a_raw_stream_is_given_timestamps(tmp_path):
    dehaze_video(darkener(), record(tmp_path / "in.h264"), tmp_path / "out.mp4")
    times = [frame.time for frame in decode(tmp_path / "out.mp4")]
    assert len(times) == len(MILLISECONDS) and np.all(np.diff(times) > 0)


def test_a_truncated_video_is_named_and_leaves_nothing(tmp_path, capsys):
    source = record(tmp_path / "in.avi", codec="rawvideo", times=range(8))
    source.write_bytes(source.read_bytes()[:-10_000])
    assert run(source, output=tmp_path / "out.mp4") == 1
    assert "in.avi" in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == [source]


@pytest.mark.parametrize("name", ["in.mp4", "in.avi"])
def test_a_video_that_is_cut_inside_its_sound_is_refused(tmp_path, capsys, name):
    source = record(tmp_path / name, codec="mpeg4", times=range(8), sound="pcm_s16le")
    with av.open(source) as container:
        last = [packet for packet in container.demux(audio=0) if packet.size][-1]
    source.write_bytes(source.read_bytes()[: last.pos + last.size // 2])
    assert run(source, output=tmp_path / "out.mp4") == 1
    assert "cut short" in capsys.readouterr().err


def test_an_mp4_that_is_cut_inside_its_index_is_refused(tmp_path, capsys):
    source = record(tmp_path / "in.mp4")
    source.write_bytes(source.read_bytes()[:-20])
    assert run(source, output=tmp_path / "out.mp4") == 1
    assert "cut short" in capsys.readouterr().err


def test_a_video_that_just_stops_is_done_with_a_warning(tmp_path, capsys):
    source = record(tmp_path / "in.mkv", codec="ffv1", times=range(0, 8000, 200))
    dehaze_video(darkener(), source, tmp_path / "whole.mp4")
    assert "Warning" not in capsys.readouterr().err
    source.write_bytes(source.read_bytes()[: source.stat().st_size // 2])
    dehaze_video(darkener(), source, tmp_path / "half.mp4")
    assert "ends early" in capsys.readouterr().err


def test_a_failure_midway_keeps_the_old_output_and_ends_its_threads(tmp_path):
    source, target = record(tmp_path / "in.mp4", times=range(40)), tmp_path / "out.mp4"
    target.write_text("old")
    dehazer, results = darkener(), [np.zeros((48, 64, 3), np.uint8)] * 20
    dehazer.pipeline.apply = lambda *_: results.pop()
    threads = threading.active_count()
    with pytest.raises(IndexError):
        dehaze_video(dehazer, source, target)
    assert target.read_text() == "old" and len(list(tmp_path.iterdir())) == 2
    assert threading.active_count() == threads


@pytest.mark.parametrize("rotation", [90, -90, 180])
def test_the_model_sees_a_phones_video_upright(tmp_path, rotation):
    class Watcher:
        affine = False

        def estimate(self, rgb):
            seen.append(rgb)

        def apply(self, rgb, estimate, strength):
            return rgb

    seen, source = [], record(tmp_path / "in.mp4", rotation=rotation)
    dehaze_video(Dehazer(Watcher(), "watcher"), source, tmp_path / "out.mp4")
    stored = decode(source)[0].to_ndarray(format="rgb24").astype(int)
    assert np.abs(seen[0] - np.rot90(stored, rotation // 90)).mean() < 3
    assert np.abs(decode(tmp_path / "out.mp4")[0].to_ndarray(format="rgb24") - stored).mean() < 6
