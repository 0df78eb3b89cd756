import json

import pytest
from typer.testing import CliRunner

from dehazelab.cli.app import app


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


def test_training_is_timed_beside_a_plain_loop(monkeypatch, tiny_root):
    monkeypatch.setenv("DEHAZELAB_DATA", str(tiny_root))
    (row,) = benchmark("aodnet", "--training")
    assert (row["data"], row["batch"]) == ("mix", "8x128x128")
    assert row["speed_up"] == row["our_samples_per_second"] / row["plain_samples_per_second"]
