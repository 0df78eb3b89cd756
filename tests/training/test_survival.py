import errno
import json
import multiprocessing
import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
import torch
from pytorch_lightning.callbacks import Timer
from safetensors.torch import load_file

from dehazelab.evaluation.evaluator import Evaluator
from dehazelab.io.formats import read_csv
from dehazelab.runs.folder import Run, find_runs
from dehazelab.train import main
from dehazelab.training.module import DehazeModule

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
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "argv", ["train", *quick(*STAGED, f"output_dir={run.folder}")])
        main()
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
    evaluate = Evaluator.evaluate

    def stop_at(moment):
        if stops[:1] == [moment]:
            raise SystemExit(stops.pop(0))

    monkeypatch.setattr(DehazeModule, "on_train_batch_start", lambda m, *_: stop_at(m.global_step))
    monkeypatch.setattr(Evaluator, "evaluate", lambda *a: stop_at("test") or evaluate(*a))
    arguments = quick(*STAGED, f"output_dir={run.folder}")
    while stops:
        with pytest.raises(SystemExit):
            command("train", *arguments)
        assert json.loads(run.summary_file.read_text())["status"] == "interrupted"
        arguments = [f"resume={run.folder}"]
    command("train", *arguments)
    assert_same_end(run, unbroken)


def test_max_time_only_pauses_a_run(command, quick, tmp_path, unbroken, monkeypatch, capsys):
    """Time runs out inside a stage, at a validation, and between stages."""
    run, stops = Run(tmp_path / "run"), {3, 6, 8}

    def elapsed(timer, *_):
        return 99 if module and module[-1].global_step in stops - {started[-1]} else 0

    module, started = [], []
    monkeypatch.setattr(Timer, "time_elapsed", elapsed)
    monkeypatch.setattr(
        DehazeModule, "on_train_start", lambda m: module.append(m) or started.append(m.global_step)
    )
    command("train", *quick(*STAGED, f"output_dir={run.folder}", "+trainer.max_time=00:00:00:50"))
    for _ in stops:
        assert run.read_summary().status == "interrupted" and "resume=" in capsys.readouterr().err
        module.clear()
        command("train", f"resume={run.folder}")
    assert started == [0, 3, 6, 8]
    assert_same_end(run, unbroken)


@pytest.mark.skipif(sys.platform != "linux", reason="Slurm")
def test_a_preempted_slurm_job_saves_in_its_own_folder_and_continues_when_requeued(
    command, quick, tmp_path, unbroken, monkeypatch
):
    (scontrol := tmp_path / "bin" / "scontrol").parent.mkdir()
    scontrol.write_text(f'#!/bin/sh\necho "$@" >> "{scontrol}.log"\n')
    scontrol.chmod(0o755)
    monkeypatch.setenv("PATH", str(scontrol.parent), prepend=os.pathsep)
    job = {"JOB_ID": 77, "NTASKS": 1, "PROCID": 0, "LOCALID": 0, "NODEID": 0, "JOB_NAME": "x"}
    for name, value in job.items():
        monkeypatch.setenv(f"SLURM_{name}", str(value))
    torch.save({}, "hpc_ckpt_1.ckpt")  # another program's
    steps = []

    def warn_every_process(module, *_):
        steps.append(module.global_step)
        if len(steps) == 5:
            for process in (*multiprocessing.active_children(), multiprocessing.current_process()):
                os.kill(process.pid, signal.SIGUSR1)

    monkeypatch.setattr(DehazeModule, "on_train_batch_start", warn_every_process)
    with pytest.raises(SystemExit):
        command("train", *quick(*STAGED, "data.workers=1"))
    assert Path(f"{scontrol}.log").read_text() == "requeue 77\n"
    monkeypatch.setenv("SLURM_RESTART_COUNT", "1")
    command("train", *quick(*STAGED, "data.workers=1"))
    assert steps == list(range(12))
    (run,) = find_runs([tmp_path / "outputs"])
    assert_same_end(run, unbroken)
    assert {file.name for file in tmp_path.rglob("*.ckpt")} == {"hpc_ckpt_1.ckpt", "last.ckpt"}


@pytest.mark.skipif(sys.platform != "linux", reason="Slurm")
def test_a_signal_that_reaches_every_process_of_a_job_only_interrupts_it(quick, tmp_path):
    """As Slurm pre-empts: the data worker and W&B's own process get it too."""
    run = Run(tmp_path / "run")
    settings = "data=ohaze", "steps=9999", "val_every=25", "logger=offline", "data.workers=1"
    with subprocess.Popen([*TRAIN, *quick(*settings, f"output_dir={run.folder}")]) as process:
        while not run.checkpoint_file.exists():
            assert process.poll() is None
            time.sleep(0.01)
        children = subprocess.check_output(["ps", "-o", "pid=", f"--ppid={process.pid}"]).split()
        for pid in (process.pid, *map(int, children)):
            os.kill(pid, signal.SIGTERM)
        assert process.wait() == 128 + signal.SIGTERM
    assert run.read_summary().status == "interrupted"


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


@pytest.mark.parametrize("launch", ["sweep", "torchrun"])
def test_two_processes_give_the_scores_of_one(train, quick, tmp_path, launch):
    """A sweep's job runs as a command of its own, in which Lightning starts the second process."""
    settings = "data=ohaze", "schedule=l1_mse", "steps=6", "batch_size=4"
    settings += "trainer=cpu", "trainer.precision=32-true"
    if launch == "sweep":  # DDP must cope with parts that do not learn
        stages = "{name:a,parts:[conv1],losses:[{loss:l1}]},{name:b,losses:[{loss:l1}]}"
        settings += (f"schedule.stages=[{stages}]",)
    one, folder = train(*settings), tmp_path / "two"
    several = "+trainer.num_nodes=2" if launch == "torchrun" else "trainer.devices=2"
    commands = [[*TRAIN, *["-m"] * (launch == "sweep")]]
    if launch == "torchrun":
        with socket.create_server(("127.0.0.1", 0)) as probe:
            meeting = "--master-addr=127.0.0.1", f"--master-port={probe.getsockname()[1]}"
        torchrun = [sys.executable, "-m", "torch.distributed.run", "--nnodes=2", *meeting]
        commands = [[*torchrun, f"--node-rank={n}", *TRAIN[1:]] for n in (0, 1)]
    loopback = {"GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo"}
    arguments = quick(*settings, several, f"output_dir={folder}")
    nodes = [subprocess.Popen([*each, *arguments], env=os.environ | loopback) for each in commands]
    assert not any([node.wait(timeout=400) for node in nodes])  # noqa: C419
    (two,) = find_runs([folder])
    assert len(read_csv(two.scores_file)) == 5
    assert two.read_summary().test["ohaze"] == pytest.approx(
        one.read_summary().test["ohaze"], abs=1e-3
    )
