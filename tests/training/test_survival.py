import errno
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

from dehazelab.evaluation.evaluator import Evaluator
from dehazelab.io.formats import read_csv
from dehazelab.runs.folder import Run
from dehazelab.training.rounds import Rounds

TRAIN = [sys.executable, "-m", "dehazelab.train"]
# Batch norm, two stages, a moving average and a decaying rate: all of them have state.
STAGED = ("model=gunet_t", "schedule=l1_mse", "data=ohaze", "optimizer.average=0.9", "steps=12")


def assert_same_end(run, unbroken):
    ours, expected = load_file(run.weights_file), load_file(unbroken.weights_file)
    torch.testing.assert_close(ours, expected, rtol=0, atol=0)
    assert run.read_summary().stages == unbroken.read_summary().stages
    ours, expected = ([row["val/loss"] for row in read_csv(r.curves_file)] for r in (run, unbroken))
    assert ours == expected


@pytest.fixture(scope="module")
def unbroken(quick, tmp_path_factory):
    run = Run(tmp_path_factory.mktemp("unbroken"))
    subprocess.run([*TRAIN, *quick(*STAGED, f"output_dir={run.folder}")], check=True)
    return run


@pytest.mark.parametrize(
    ("number", "rounds"), [(signal.SIGKILL, 1), (signal.SIGTERM, 4), (signal.SIGINT, 3)]
)
def test_a_signalled_run_resumes_to_the_same_weights(
    command, quick, tmp_path, unbroken, number, rounds
):
    run = Run(tmp_path / "run")
    arguments = quick(*STAGED, f"output_dir={run.folder}", "logger=offline")
    with subprocess.Popen(
        [*TRAIN, *arguments], preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as process:
        while not run.curves_file.exists() or len(read_csv(run.curves_file)) < rounds:
            assert process.poll() is None
            time.sleep(0.01)
        assert run.read_summary().status == "running"
        process.send_signal(number)
        assert process.wait() != 0
    assert run.read_summary().status == "interrupted"
    command("train", f"resume={run.folder}")
    assert_same_end(run, unbroken)
    ids = {folder.name.rpartition("-")[2] for folder in run.folder.glob("wandb/offline-run-*")}
    assert ids == {run.read_summary().wandb_id}


def test_a_run_that_is_stopped_at_every_turn_ends_the_same(
    command, quick, tmp_path, unbroken, monkeypatch
):
    """Stops before the first checkpoint, inside and between stages, and during the test."""
    run, stops = Run(tmp_path / "run"), [1, 5, 8, 11, "test"]
    step, evaluate = Rounds.on_train_batch_start, Evaluator.evaluate

    def stop_at(moment):
        if stops[:1] == [moment]:
            raise SystemExit(stops.pop(0))

    monkeypatch.setattr(
        Rounds, "on_train_batch_start", lambda r, *a: stop_at(r.progress.step) or step(r, *a)
    )
    monkeypatch.setattr(Evaluator, "evaluate", lambda *a: stop_at("test") or evaluate(*a))
    arguments = quick(*STAGED, f"output_dir={run.folder}")
    while stops:
        with pytest.raises(SystemExit):
            command("train", *arguments)
        assert json.loads(run.summary_file.read_text())["status"] == "interrupted"
        arguments = [f"resume={run.folder}"]
    command("train", *arguments)
    assert_same_end(run, unbroken)


def test_a_full_disk_leaves_the_last_checkpoint_whole(
    command, quick, refusal, tmp_path, unbroken, monkeypatch
):
    run, write = Run(tmp_path / "run"), Path.write_bytes

    def fill_disk(path, contents):
        if path.suffix == ".ckpt" and run.checkpoint_file.exists():
            write(path, contents[:1000])
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return write(path, contents)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", fill_disk)
        assert "No space" in refusal(command, "train", *quick(*STAGED, f"output_dir={run.folder}"))
    assert list(run.checkpoint_file.parent.iterdir()) == [run.checkpoint_file]
    command("train", f"resume={run.folder}")
    assert_same_end(run, unbroken)


def test_a_resume_keeps_its_settings_and_leaves_a_finished_run_alone(command, refusal, unbroken):
    assert "init=" in refusal(command, "train", f"resume={unbroken.folder}", "steps=99")
    before = unbroken.summary_file.stat().st_mtime_ns
    command("train", f"resume={unbroken.folder}", "data.workers=1")
    assert unbroken.summary_file.stat().st_mtime_ns == before


def test_two_processes_give_the_scores_of_one(train, quick, tmp_path):
    settings = "data=ohaze", "schedule=l1_mse", "steps=6", "batch_size=4"
    one, two = train(*settings), Run(tmp_path / "two")
    arguments = quick(*settings, "trainer=cpu", "trainer.devices=2", f"output_dir={two.folder}")
    loopback = {"GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo"}
    subprocess.run([*TRAIN, *arguments], check=True, env=os.environ | loopback, timeout=300)
    assert len(read_csv(two.scores_file)) == 5
    assert two.read_summary().test["ohaze"] == pytest.approx(
        one.read_summary().test["ohaze"], abs=1e-3
    )
