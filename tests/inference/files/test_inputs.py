"""Pipes, and streams from a server on loopback."""

import io
import os
import signal
import sys
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import av
import numpy as np
import pytest
from inference.clips import COLOUR, record
from inference.commands import HAZY, darkened, run, tool
from inference.fakes import darkener
from PIL import Image

from dehazelab.errors import UserError
from dehazelab.inference.files.inputs import parse_input


@pytest.fixture
def pipe(monkeypatch, capsysbinary):
    def through(data, **options):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(data))))
        assert run("-", output="-", **options) == 0
        assert not Path("-").exists()
        return io.BytesIO(capsysbinary.readouterr().out)

    return through


def colours(video):
    with av.open(video) as container:
        return np.array([f.to_ndarray(format="rgb24")[9, 9] for f in container.decode(video=0)])


@pytest.mark.parametrize(("kind", "asked"), [("PNG", None), ("TIFF", None), ("BMP", ".png")])
def test_an_image_goes_through_a_pipe(pipe, kind, asked):
    Image.fromarray(HAZY).save(encoded := io.BytesIO(), kind)
    result = Image.open(pipe(encoded.getvalue(), format=asked))
    assert result.format == ("PNG" if asked else kind)
    assert np.allclose(result, darkened(HAZY), atol=0.5)


@pytest.mark.parametrize(
    "stream",
    [
        "yuv4mpegpipe",
        "nut -c:v rawvideo -pix_fmt rgb24",
        "matroska",
        "mpegts",
        "mjpeg",
        "image2pipe -c:v png",
        "mp4 -movflags frag_keyframe+empty_moov",
    ],
)
def test_a_video_goes_between_two_ffmpegs_in_the_container_that_it_came_in(pipe, stream):
    record("in.mkv", times=range(0, 320, 40))
    data = tool(f"ffmpeg -v error -i in.mkv -f {stream} -")
    result = pipe(data).getvalue()
    assert result[:1] == data[:1]
    Path("piped").write_bytes(result)
    frames = np.frombuffer(tool("ffmpeg -v error -i piped -f rawvideo -pix_fmt rgb24 -"), np.uint8)
    assert np.allclose(frames.reshape(8, -1, 3)[:, 99], np.subtract(COLOUR, 30), atol=6)


def test_an_mp4_with_its_index_at_the_end_goes_through_a_pipe(pipe):
    assert len(colours(pipe(record(Path("in.mp4")).read_bytes()))) == 8


@contextmanager
def serving(data, then=lambda: None):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200 if data else 404)
            self.end_headers()
            with suppress(OSError):
                self.wfile.write(data)
                then()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"http://user:secret@127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def test_a_stream_is_recorded():
    with serving(record(Path("in.ts")).read_bytes()) as address:
        assert run(f"{address}/live", output="out.mp4") == 0
    assert np.allclose(colours("out.mp4"), np.subtract(COLOUR, 30), atol=5)
    assert len(colours("out.mp4")) == 8


@pytest.mark.skipif(sys.platform == "win32", reason="a signal would end the process")
def test_an_interrupted_recording_is_kept():
    dehazer = darkener()
    estimate = dehazer.pipeline.estimate
    dehazer.pipeline.estimate = lambda rgb: os.kill(os.getpid(), signal.SIGINT) or estimate(rgb)
    with serving(record(Path("in.ts"), times=range(0, 4000, 40)).read_bytes()) as address:
        assert run(f"{address}/live", output="out.mp4", dehazer=dehazer) == 0
    assert 0 < len(colours("out.mp4")) < 100


def test_a_web_cameras_snapshot_is_dehazed():
    Image.fromarray(HAZY).save(encoded := io.BytesIO(), "PNG")
    with serving(encoded.getvalue()) as address:
        assert run(f"{address}/snapshot", output="out.png") == 0
    assert np.allclose(Image.open("out.png"), darkened(HAZY), atol=0.5)


@pytest.mark.parametrize("output", ["out.mp4", "out.png"])
def test_a_failed_address_is_named_without_its_secrets(capsys, output):
    with serving(b"") as address:
        assert run(f"{address}/live?key=secret", output=output) == 1
    message = capsys.readouterr().err
    assert "404" in message and "127.0.0.1" in message and "secret" not in message


@pytest.mark.parametrize(
    ("system", "address", "driver"),
    [
        ("linux", "/dev/video0", "v4l2"),
        ("darwin", "0", "avfoundation"),
        ("win32", "video=0", "dshow"),
    ],
)
def test_a_camera_is_opened_through_the_systems_driver(monkeypatch, system, address, driver):
    monkeypatch.setattr(sys, "platform", system)
    camera = parse_input("camera:0")
    assert (camera.address, camera.driver) == (address, driver)


def test_standard_output_takes_one_input():
    with pytest.raises(UserError, match="one image or video"):
        run("a.png", "b.png", output="-")
