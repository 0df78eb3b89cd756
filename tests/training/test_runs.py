import json
import math
import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch
import yaml
from networks import MODELS, configured, hazy_photo, lively
from safetensors.torch import load_file
from skimage.metrics import peak_signal_noise_ratio, structural_similarity
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from tiny_data import write_pairs

import dehazelab
from dehazelab.datasets import catalog
from dehazelab.io.config import CONF
from dehazelab.io.formats import read_csv
from dehazelab.models.weights import Weights
from dehazelab.runs.folder import find_runs
from dehazelab.training import fit


def same_weights(first, second):
    a, b = load_file(first.weights_file), load_file(second.weights_file)
    return all(torch.equal(a[name], b[name]) for name in a)


def test_a_run_writes_its_folder_and_ends_with_scores_and_weights(train, capsys):
    run = train()
    summary = json.loads(run.summary_file.read_text())
    assert (summary["status"], summary["model"], summary["data"]) == ("finished", "tglnet", "mix")
    assert list(summary["test"]) == ["nyu", "ntire18", "NTIRE18Val-10"]
    assert list(summary["baselines"]) == ["hazy", "constant"]
    assert [float(row["step"]) for row in read_csv(run.curves_file)] == [2, 4]
    assert float(read_csv(run.curves_file)[0]["val/transmission_spread"]) > 0
    scene = next(run.sample_folder("nyu", "").iterdir())
    assert {f.stem for f in scene.iterdir()} == {"hazy", "output", "clear", "error", "transmission"}
    printed = capsys.readouterr().out
    assert f"{summary['test']['nyu']['psnr']:.4f}" in printed
    assert printed.endswith(f"Weights: {run.weights_file}\n")


def test_scores_are_scikit_images_on_what_the_saved_weights_give(train, tiny_root):
    run = train("data=ohaze", "optimizer.average=0.9", "steps=12", "optimizer.lr=0.02")
    dehazer, rows = dehazelab.load(run.folder, engine="torch"), read_csv(run.scores_file)
    for example, row in zip(catalog.examples("ohaze", "test", tiny_root), rows, strict=True):
        frames = example.read()
        pair = frames.clear, dehazer(frames.hazy)
        window = {"gaussian_weights": True, "sigma": 1.5, "use_sample_covariance": False}
        ssim = structural_similarity(*pair, channel_axis=2, **window)
        assert float(row["psnr"]) == pytest.approx(peak_signal_noise_ratio(*pair), abs=1e-3)
        assert float(row["ssim"]) == pytest.approx(ssim, abs=1e-4)
    mean = np.mean([float(row["psnr"]) for row in rows])
    assert run.read_summary().test["ohaze"]["psnr"] == pytest.approx(mean)


def test_the_seed_decides_the_weights_and_the_number_of_workers_does_not(train):
    alone = train("data.workers=0")
    assert same_weights(alone, train("data.workers=2"))
    assert not same_weights(alone, train("seed=1"))


@pytest.mark.parametrize("model", MODELS)
def test_every_model_trains_and_loads(train, model):
    run = train(f"model={model}", "++model.pretrained=false", "data=ohaze", "data.val_images=1")
    assert dehazelab.load(run.folder, engine="torch")(hazy_photo(9, 9)).shape == (9, 9, 3)


@pytest.mark.parametrize("data", sorted(file.stem for file in CONF.glob("data/*.yaml")))
def test_every_dataset_trains_with_every_kind_of_target(train, tiny_root, data):
    terms = [f"{{loss:l1,output:transmission,target:{t}}}" for t in ("transmission", "guide")]
    stages = f"schedule.stages=[{{name:all,losses:[{','.join(terms)},{{loss:mse}}]}}]"
    summary = train(f"data={data}", f"data.path={tiny_root / 'own'}", stages).read_summary()
    assert summary.status == "finished"
    assert all(np.isfinite(scores["psnr"]) for scores in summary.test.values())


@pytest.mark.parametrize(
    "switch",
    [
        "schedule.alpha=0",
        "schedule.guide=dcp",
        "model.activation=relu",
        "model.resample=false",
        "data.weights.ntire18=0",
        "trainer.precision=bf16-mixed",
    ],
)
def test_each_switch_changes_what_is_learned(train, switch):
    shared = "batch_size=4", "data.tests=[]", "trainer.precision=32-true"
    assert not same_weights(train(*shared), train(*shared, switch))


def test_without_a_data_root_the_sample_is_used_and_named(command, tmp_path, capsys):
    command("train", "steps=2", "batch_size=2", "data.val_images=1", "logger=none")
    (run,) = find_runs([tmp_path / "outputs"])
    summary = run.read_summary()
    assert [summary.data] == list(summary.test) == summary.trained_on == ["sample"]
    assert "built-in sample" in capsys.readouterr().err


def test_fine_tuning_starts_from_the_weights_and_inherits_their_record(train):
    first = train("data=nyu", "seed=5")
    second = train("data=ohaze", f"init={first.folder}", "optimizer.lr=0")
    assert same_weights(first, second)
    assert list(Weights.load(second.weights_file).trained_on) == ["nyu", "ohaze"]


def test_an_existing_run_is_never_overwritten(train, refusal):
    run = train("data=ohaze")
    before = {file: file.read_bytes() for file in run.folder.rglob("*") if file.is_file()}
    assert "resume=" in refusal(train, f"output_dir={run.folder}")
    assert before == {file: file.read_bytes() for file in run.folder.rglob("*") if file.is_file()}


@pytest.mark.parametrize(
    ("mistake", "named"),
    [
        ("model=tgl", "Unknown model 'tgl'"),
        ("stepz=3", "stepz"),
        ("steps=0", "steps"),
        ("data.crop=64", "[height,width]"),
        ("optimizer.lr=fast", "optimizer.lr"),
        ("+data.crops=3", "Did you mean 'data.crop'"),
        ("+lr=5", "Did you mean 'optimizer.lr'"),
        ("lr=5", "Did you mean 'optimizer.lr'"),
        ("+schedule.alhpa=0.1", "Did you mean 'schedule.alpha'"),
        ("+model.activaton=relu", "Did you mean 'model.activation'"),
        ("+optimizer.momentum=0.9", "optimizer.momentum"),
        ("+trainer.max_tim=1", "Did you mean 'trainer.max_time'"),
        ("+logger.projekt=x", "Did you mean 'logger.project'"),
        ("+data.weights.nuy=1", "data.weights.nyu"),
        ("+callbacks.patience=3", "_target_"),
        ("+optimizer={_target_:torch.optim.SGD,momentun:1}", "momentun"),
        (
            "+callbacks.x={_target_:pytorch_lightning.callbacks.EarlyStopping,monitor:val/psrn}",
            "psnr",
        ),
        ("metrics=[psnr,sharpness]", "sharpness"),
        ("data.root=/no/such/place", "dehazelab data download nyu"),
        ("schedule=stagewise", "airlight"),
        ("+trainer.max_epochs=1", "steps="),
        ("model.resample=no", "true or false"),
        ("optimizer=adamw", "optimizer.KEY"),
        ("logger.project=me/it", "logger.project"),
        ("trainer.strategy=ddp_spawn", "ddp_spawn"),
        ("output_dir=runs/${seed}", "seed"),
        ("schedule.stages=[{name:x,losses:[{loss:l1,target:guide}]}]", "guide"),
        ("init=nowhere", "nowhere"),
        ("seed=0,1", "Add -m"),
    ],
)
def test_a_mistake_is_named_and_leaves_no_folder(train, refusal, tmp_path, mistake, named):
    assert named in refusal(train, mistake)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("damage", ["corrupt", "unpaired"])
def test_a_bad_file_is_named(train, refusal, tiny_root, tmp_path, damage):
    shutil.copytree(tiny_root / "NH-HAZE", tmp_path / "root" / "NH-HAZE")
    file = tmp_path / "root" / "NH-HAZE" / "07_GT.png"
    file.write_bytes(file.read_bytes()[:200]) if damage == "corrupt" else file.unlink()
    assert "07_" in refusal(train, "data=nh_haze", f"data.root={tmp_path / 'root'}")


def test_a_home_folder_and_long_foreign_names_work(command, quick, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    name = "туман" * 20 + "{}.png"
    write_pairs(tmp_path / "pairs", f"hazy/{name}", f"clear/{name}", range(4))
    command("train", *quick("data=folder", "data.path=~/pairs", "output_dir=~/run"))
    assert (tmp_path / "run" / "scores.csv").exists()


@pytest.mark.parametrize("hazy", ["hazy", "after"])
def test_clear_images_under_an_unknown_name_are_not_taken_for_hazy(train, refusal, tmp_path, hazy):
    write_pairs(tmp_path / "pairs", hazy + "/{}.png", "before/{}.png", range(6))
    assert "rename it" in refusal(train, "data=folder", "data.path=pairs")


def test_folders_with_and_without_fog_are_pairs(train, tmp_path):
    write_pairs(tmp_path / "pairs", "with fog/{}.png", "No Fog/{}.png", range(6))
    assert train("data=folder", "data.path=pairs").read_summary().test["folder"]["psnr"] > 5


def test_overrides_may_stand_on_both_sides_of_a_flag(command, quick, tmp_path):
    command("train", "seed=0,1", "-m", *quick("data=ohaze", "output_dir=sweep"))
    assert len(find_runs([tmp_path / "sweep"])) == 2


def test_a_key_of_ones_own_may_serve_as_a_variable(train):
    run = train("data=ohaze", "data.tests=ihaze", "+side=16", "data.crop=['${side}','${side}']")
    assert run.read_config()["data"]["crop"] == [16, 16]
    assert list(run.read_summary().test) == ["ohaze", "ihaze"]


def test_a_batch_that_is_too_small_for_the_network_is_named(train, refusal):
    fastnet = "model=fastnet_small", "model.pretrained=false", "data=ohaze"
    assert "batch_size" in refusal(train, *fastnet, "batch_size=1")


def test_accumulating_two_batches_equals_one_of_twice_the_size(train):
    shared = "data=ohaze", "trainer.precision=32-true", "schedule=l1_mse", "steps=6"
    whole = train(*shared, "batch_size=4")
    halves = train(*shared, "+trainer.accumulate_grad_batches=2")
    torch.testing.assert_close(*(load_file(run.weights_file) for run in (whole, halves)))
    for ours, theirs in zip(*(read_csv(run.curves_file) for run in (whole, halves)), strict=True):
        assert ours["step"] == theirs["step"]
        assert float(ours["train/loss"]) == pytest.approx(float(theirs["train/loss"]), rel=1e-4)


def test_stock_callbacks_and_several_loggers_come_from_the_config(train):
    chosen = "callbacks=[early_stopping,model_checkpoint,lr_monitor]", "logger=[tensorboard,csv]"
    run = train("data=ohaze", "steps=40", "optimizer.lr=0", *chosen)
    assert [row["step"] for row in read_csv(run.curves_file)] == ["2", "4", "6", "8"]
    assert len(list(run.folder.glob("checkpoints/model_checkpoint/*.ckpt"))) == 3
    psnr = run.read_summary().test["ohaze"]["psnr"]
    logged = read_csv(run.folder / "csv" / "version_0" / "metrics.csv")
    assert float(logged[-1]["test/ohaze/psnr"]) == pytest.approx(psnr)
    events = EventAccumulator(str(run.folder / "tensorboard")).Reload()
    assert len(events.Scalars("val/psnr")) == 4


def test_a_fast_dev_run_tries_a_step_and_keeps_nothing(train, tmp_path, capsys):
    train("data=ohaze", "schedule=l1_mse", "+trainer.fast_dev_run=true")
    assert "passed" in capsys.readouterr().err and not list(tmp_path.iterdir())


def test_compiling_reaches_the_training_steps(train, monkeypatch):
    graphs, compile_with = [], torch.compile

    def backend(graph, _):
        graphs.append(graph)
        return graph

    monkeypatch.setattr(torch, "compile", lambda network: compile_with(network, backend=backend))
    plain, compiled = (train("model=aodnet", "data=ohaze", f"compile={x}") for x in (False, True))
    assert len(graphs) == 1 and same_weights(plain, compiled)


def test_the_progress_bar_counts_the_whole_runs_steps(train, capsys):
    train("data=ohaze", "schedule=l1_mse", "steps=6", "+trainer.enable_progress_bar=true")
    assert "6/6" in capsys.readouterr().err


def test_a_normal_run_prints_no_librarys_warning(quick, tmp_path):
    arguments = quick("data=ohaze", "logger=[offline,tensorboard]", "data.workers=1")
    command = [sys.executable, "-m", "dehazelab.train", *arguments]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert [line.split()[0] for line in done.stderr.splitlines()] == ["Training", "step", "step"]


def test_a_loss_that_turns_nan_fails_the_run(train, refusal, tmp_path):
    assert "optimizer.lr" in refusal(train, "optimizer.lr=1e30")
    (run,) = find_runs([tmp_path])
    assert run.read_summary().status == "failed"
    assert not run.weights_file.exists()


@pytest.mark.parametrize("name", sorted(file.stem for file in CONF.glob("experiment/*.yaml")))
def test_every_experiment_starts(command, quick, tiny_root, tmp_path, monkeypatch, name):
    """Each job is composed and checked against its model and data, up to its first step."""
    started = []
    monkeypatch.setattr(fit, "_lead", lambda training, *_: started.append(training.config))
    monkeypatch.setattr("dehazelab.evaluation.evaluator.print_scores", lambda _: None)
    monkeypatch.setattr("dehazelab.training.losses.load_published", lambda *_: None)
    extra = ["++model.pretrained=false", "metrics=[psnr]"]
    experiment = yaml.safe_load((CONF / "experiment" / f"{name}.yaml").read_text())
    if name in ("gainnet_weather", "shipped_gainnet"):
        extra.append(f"data.path={tiny_root / 'Internet-48'}")
    if "init" in experiment:
        model = "gainnet" if "gainnet" in name else "fastnet_small"
        Weights(lively(model), model, configured(model)).save(tmp_path / "nyu")
        extra.append("init=nyu")
    command("train", *quick(f"experiment={name}", *extra))
    sweep = experiment.get("hydra")
    grid = sweep["sweeper"]["params"].values() if sweep else []
    assert len(started) == math.prod(values.count(",") + 1 for values in grid)
    assert all(config["steps"] == 4 for config in started)
