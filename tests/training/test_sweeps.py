import json
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import wandb
from safetensors.torch import load_file
from tiny_data import write_pairs

from dehazelab.runs.folder import find_runs
from dehazelab.training.loggers import choose_mode
from dehazelab.training.module import DehazeModule

TRAIN = [sys.executable, "-m", "dehazelab.train"]


def logged(folder):
    """Each offline W&B run's records by kind, read back with W&B's own tool."""
    for run in sorted(folder.glob("wandb/offline-run-*/*.wandb")):
        command = [sys.executable, "-m", "wandb", "leet", "inspect", "--json", run]
        kinds = {}
        for line in subprocess.check_output(command, text=True).splitlines():
            for kind, record in json.loads(line).items():
                kinds.setdefault(kind, []).append(record)
        yield kinds


def statuses(folder):
    return {run.folder.name: run.read_summary().status for run in find_runs([folder])}


def test_a_sweep_outlives_a_failed_job_and_gives_each_its_own_wandb_run(quick, tmp_path):
    # AOD-Net has no transmission for the guide's loss.
    grid = "model=tglnet,aodnet", "schedule=double_error,mse", "data=ohaze", "logger=wandb"
    done = subprocess.run(
        [*TRAIN, "-m", *quick(*grid, "output_dir=my sweep")],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    failed = "model=aodnet,schedule=double_error"
    assert done.returncode == 1 and "Traceback" not in done.stderr
    assert done.stderr.index(f"Job {failed} failed") < done.stderr.rindex("Training aodnet")
    found = statuses(tmp_path)
    assert found.pop(failed) == "failed"
    assert list(found.values()) == ["finished"] * 3
    psnr = {r.folder.name: r.read_summary().val.get("psnr", 0) for r in find_runs([tmp_path])}
    assert sorted(psnr, key=done.stdout.rindex) == sorted(psnr, key=psnr.get, reverse=True)

    runs = {run["run"][0]["display_name"]: run for run in logged(tmp_path / "my sweep")}
    assert runs.keys() == psnr.keys()
    assert len({run["run"][0]["run_id"] for run in runs.values()}) == 4
    for name, run in runs.items():
        config = run["run"][0]["config"]["update"]
        assert name == f"model={config['model']['name']},schedule={config['schedule']['name']}"
        assert run["run"][0]["run_group"] == "my sweep"
        assert run["exit"][0].get("exit_code", 0) == (name == failed)
        assert ("weights.safetensors" in json.dumps(run.get("artifact"))) == (name != failed)


def test_a_second_launch_skips_finished_jobs_and_resumes_broken_ones(
    command, quick, train, tmp_path, monkeypatch
):
    sweep = "-m", *quick("data=ohaze", "seed=0,1", "output_dir=sweep")
    steps = []

    def break_once(module, *_):
        steps.append((module.progress.seed, module.global_step))
        if len(steps) == 8:
            raise RuntimeError("out of memory")

    monkeypatch.setattr(DehazeModule, "on_train_batch_start", break_once)
    with pytest.raises(SystemExit, match="1 of 2 jobs failed"):
        command("train", *sweep)
    command("train", *sweep)
    assert steps[8:] == [(1, 2), (1, 3)]
    resumed = load_file(tmp_path / "sweep" / "seed=1" / "weights.safetensors")
    assert all(
        x.equal(resumed[k])
        for k, x in load_file(train("data=ohaze", "seed=1").weights_file).items()
    )

    with pytest.raises(SystemExit, match="2 of 2 jobs failed"):
        command("train", *sweep, "optimizer.lr=0.1")
    assert statuses(tmp_path / "sweep") == {"seed=0": "finished", "seed=1": "finished"}


def test_a_job_whose_config_cannot_resolve_fails_alone(command, quick, tmp_path, monkeypatch):
    monkeypatch.setenv("SCRATCH", str(tmp_path))
    grid = "data=ohaze", "schedule.alpha=abc,0.2", "seed=0,1", "output_dir=${oc.env:SCRATCH}/sweep"
    with pytest.raises(SystemExit, match="2 of 4 jobs failed"):
        command("train", "-m", *quick(*grid))
    # The commas in the jobs' names do not split a list of weights.
    jobs = ",".join(f"sweep/schedule.alpha=0.2,seed={seed}" for seed in (0, 1))
    command("evaluate", f"weights=[{jobs},dcp]", "data=ohaze", quick()[0], "output_dir=scored")
    assert list(statuses(tmp_path / "scored").values()) == ["finished"] * 3


def test_a_swept_path_makes_no_nested_folders(command, quick, tiny_root, tmp_path):
    for name in "ab":
        (tmp_path / name).symlink_to(tiny_root / "own")
    command("train", "-m", *quick("data=folder", "data.path=./a,./b", "output_dir=sweep"))
    assert [run.folder.parent.name for run in find_runs([tmp_path / "sweep"])] == ["sweep"] * 2


@pytest.mark.parametrize("split", ["train", "val", "test"])
def test_a_job_whose_images_have_changed_is_not_skipped(command, quick, tmp_path, capsys, split):
    for name in ("train", "val", "test"):
        write_pairs(tmp_path / "pairs" / name, "hazy/{}.bmp", "clear/{}.bmp", [0], seed=len(name))
    sweep = "-m", *quick("data=folder", "data.path=pairs", "output_dir=sweep")
    command("train", *sweep)
    (image := tmp_path / "pairs" / split / "hazy" / "0.bmp").touch()
    command("train", *sweep)
    assert "Skipping" in capsys.readouterr().err
    image.write_bytes(image.read_bytes()[:-3] + b"new")
    with pytest.raises(SystemExit):
        command("train", *sweep)
    assert "differs in the data's files" in capsys.readouterr().err


def test_a_job_in_another_precision_is_another_experiment(command, quick, capsys):
    sweep = "-m", *quick("data=ohaze", "output_dir=sweep")
    command("train", *sweep)
    command("train", *sweep, "trainer.accelerator=cpu", "data.workers=0")
    assert "Skipping" in capsys.readouterr().err
    for change in ("trainer.precision=32-true", "seed=3"):
        with pytest.raises(SystemExit):
            command("train", *sweep, change)
        assert f"differs in {change.partition('=')[0]}" in capsys.readouterr().err


def test_wandb_is_told_neither_the_host_nor_the_home_folder(
    command, quick, tiny_root, tmp_path, monkeypatch
):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "sets").symlink_to(tiny_root)
    command("train", *quick("data=ohaze", "logger=offline", "data.root=~/sets", "output_dir=~/run"))
    (records,) = logged(tmp_path / "run")
    assert records["run"][0]["config"]["update"]["data"]["root"] == "~/sets"
    # An artifact's record says where the uploader finds the file, and that path is not sent.
    sent = json.dumps({kind: each for kind, each in records.items() if kind != "artifact"})
    assert str(tmp_path) not in sent and f'"{socket.gethostname()}"' not in sent
    assert [file.name for file in (tmp_path / "run").glob("wandb/offline*/files/*")] == ["media"]


@pytest.mark.parametrize(
    "plugin",
    [
        ["hydra/launcher=parallel", "seed=0,1"],
        ["hydra/launcher=submitit_local", "seed=0,1"],
        ["hydra/sweeper=search", "hydra.sweeper.n_trials=2"],
        ["hydra/sweeper=optuna", "hydra.sweeper.n_trials=2", "optimizer.lr=interval(0,0.1)"],
    ],
    ids=lambda plugin: plugin[0],
)
def test_each_plugin_runs_a_sweep(command, quick, tmp_path, plugin):
    command("train", "-m", *quick("data=ohaze", *plugin))
    assert list(statuses(tmp_path).values()) == ["finished"] * 2
    for results in tmp_path.glob("outputs/*/optimization_results.yaml"):
        best = max(run.read_summary().val["psnr"] for run in find_runs([tmp_path]))
        assert f"best_value: {best}" in results.read_text()


@pytest.mark.parametrize("asked", ["no", "true"])
def test_a_users_photographs_reach_wandb_only_if_they_ask(train, tiny_root, asked):
    own = "data=folder", f"data.path={tiny_root / 'own'}", f"logger.upload_own_images={asked}"
    run = train(*own, "logger=offline")
    assert bool(list(run.folder.glob("wandb/offline-run-*/files/media/images/*"))) == (
        asked == "true"
    )
    assert "val/transmission_spread" in json.dumps(next(logged(run.folder))["history"])


@pytest.mark.parametrize(("key", "mode"), [(None, "offline"), ("0" * 40, "online")])
def test_wandb_is_online_only_with_credentials(monkeypatch, tmp_path, key, mode):
    """Only the choice is made. No run starts, and the address is this machine's."""
    wandb.teardown()
    monkeypatch.delenv("WANDB_MODE")
    monkeypatch.setenv("WANDB_BASE_URL", "http://127.0.0.1:9")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    monkeypatch.setenv("WANDB_API_KEY", key) if key else monkeypatch.delenv("WANDB_API_KEY", False)
    try:
        assert choose_mode(None) == mode
    finally:
        wandb.teardown()


def test_a_job_that_was_stored_before_an_argument_existed_is_the_same_job(command, quick, capsys):
    job = "data=ohaze", "output_dir=sweep"
    command("train", "-m", *quick(*job))
    (run,) = find_runs([Path("sweep")])
    stored = run.read_config()
    del stored["model"]["resample"]
    run.write_config(stored)
    command("train", "-m", *quick(*job))
    assert "Skipping" in capsys.readouterr().err
