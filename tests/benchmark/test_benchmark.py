import json
import shutil

import pytest
from typer.testing import CliRunner

from dehazelab.benchmark import commands
from dehazelab.cli.app import app
from dehazelab.errors import ClassNotNamed
from dehazelab.inference.video.encoding import _ENCODERS
from dehazelab.models.registry import create_model
from dehazelab.models.weights import Weights


def benchmark(*arguments):
    result = CliRunner().invoke(app, ["benchmark", *arguments, "--seconds", "0", "--json"])
    assert result.exit_code == 0, result.exception
    return json.loads(result.stdout)["rows"]


def test_every_engine_is_timed_beside_ours():
    rows = benchmark("aodnet", "dcp", "--size", "50x40", "--batch", "2")
    assert {(row["model"], row["engine"]) for row in rows} == {
        *(("aodnet", engine) for engine in ("dehazelab", "torch", "openvino", "onnxruntime")),
        *(("dcp", engine) for engine in ("dehazelab", "torch", "opencv")),
    }
    assert all(row["fps"] == pytest.approx(2000 / row["median_ms"]) for row in rows)
    # Each of AOD-Net's weights, but for its 15 biases, is used once for each pixel.
    assert rows[0]["gmacs"] * 1e9 == pytest.approx((1761 - 15) * 50 * 40)


def test_the_default_model_has_a_stock_rival():
    assert benchmark("gainnet", "--size", "50x40", "--engine", "openvino")


def test_whole_commands_are_timed_beside_copies(monkeypatch):
    for name, value in {"PHOTO": (90, 60), "PHOTOS": 2, "VIDEO": (48, 32), "FRAMES": 3}.items():
        monkeypatch.setattr(commands, name, value)
    runs, run = [], commands._run
    monkeypatch.setattr(commands, "_run", lambda *each: runs.append(each) or run(*each))
    rows = benchmark("--commands")
    beside = ["OpenCV copy"] * 3 + ["ffmpeg"] * bool(shutil.which("ffmpeg"))
    assert [row["beside"] for row in rows] == beside
    assert all(row["ratio"] == row["seconds"] / row["its_seconds"] for row in rows)
    warm_up, warm, first_use = [cache for command, _, cache in runs if "clear.jpg" in command]
    assert warm_up == warm != first_use


def test_ffmpeg_is_given_our_own_encoder_settings():
    h264 = _ENCODERS["h264"]
    assert commands.H264[1::2] == [h264.name, h264.options["preset"], str(h264.crf[0])]


def test_a_users_network_is_timed_once_it_is_named(tmp_path):
    arguments = {"target": "torch.nn.PReLU"}
    Weights(create_model("custom", **arguments), "custom", arguments).save(tmp_path / "w")
    options = str(tmp_path / "w"), "--size", "20x20", "--engine", "dehazelab"
    assert isinstance(CliRunner().invoke(app, ["benchmark", *options]).exception, ClassNotNamed)
    (row,) = benchmark(*options, "--class", "torch.nn.PReLU")
    assert row["parameters"] == 1


def test_training_is_timed_beside_a_plain_loop(monkeypatch, tiny_root):
    monkeypatch.setenv("DEHAZELAB_DATA", str(tiny_root))
    (row,) = benchmark("aodnet", "--training")
    assert (row["data"], row["batch"]) == ("mix", "8x128x128")
    assert row["speed_up"] == row["our_samples_per_second"] / row["plain_samples_per_second"]
