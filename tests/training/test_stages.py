import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from networks import decibels
from safetensors.torch import load_file

import dehazelab
from dehazelab.datasets import catalog
from dehazelab.errors import UserError
from dehazelab.io.config import CONF
from dehazelab.io.formats import read_csv
from dehazelab.training import losses
from dehazelab.training.module import DehazeModule
from dehazelab.training.schedule import Schedule, Stage, Term

DUAL = "model=dualfastnet", "model.pretrained=false", "data=ohaze", "data.val_images=1"


@pytest.fixture
def stages_seen(monkeypatch):
    """For each stage: the weights at its start and end, and its optimiser's state at the start."""
    seen = []

    step, end = DehazeModule.training_step, DehazeModule.on_train_batch_end

    def weights(module):
        return {name: x.clone() for name, x in module.network.state_dict().items()}

    def first_step(module, batch, batch_idx):
        if len(seen) < len(module.progress.records):
            seen.append({"start": weights(module), "state": dict(module.optimizers().state)})
        return step(module, batch, batch_idx)

    def last_step(module, *batch):
        seen[-1]["end"] = weights(module)
        end(module, *batch)

    monkeypatch.setattr(DehazeModule, "training_step", first_step)
    monkeypatch.setattr(DehazeModule, "on_train_batch_end", last_step)
    return seen


def test_each_stage_changes_only_its_own_parts(train, stages_seen):
    train(*DUAL, "steps=8", "optimizer.average=0.9")
    changed = [
        {k.partition(".")[0] for k, x in stage["start"].items() if not x.equal(stage["end"][k])}
        for stage in stages_seen
    ]
    parts = ["airlight", "transmission", "refiner"]
    assert changed == [*({part} for part in parts), set(parts)]


class Whiten(torch.nn.Module):
    """Makes every validation worse than the one before."""

    def forward(self, output, target):
        return (output - 1).square().mean()


@pytest.mark.parametrize(("watch", "best"), [("psnr", 2), ("loss", 6)])
def test_the_weights_that_are_saved_and_tested_are_the_best_by_the_watched_figure(
    train, monkeypatch, tiny_root, watch, best
):
    monkeypatch.setitem(losses.LOSSES, "whiten", Whiten)
    stages = f"schedule.stages=[{{name:x,losses:[{{loss:whiten}}],watch:{watch}}}]"
    run = train("model=aodnet", "data=ohaze", "steps=6", "data.val_images=5", stages)
    row = next(row for row in read_csv(run.curves_file) if row["step"] == str(best))
    assert run.read_summary().val["psnr"] == float(row["val/psnr"])
    dehazer = dehazelab.load(run.folder, engine="torch")
    held_out = [example.read() for example in catalog.examples("ohaze", "val", tiny_root)]
    scores = [decibels(dehazer(pair.hazy), pair.clear) for pair in held_out]
    assert sum(scores) / 5 == pytest.approx(float(row["val/psnr"]), abs=1e-3)


def test_a_stage_stops_early_and_the_next_starts_afresh_from_its_best(
    train, stages_seen, monkeypatch
):
    monkeypatch.setitem(losses.LOSSES, "whiten", Whiten)
    worse = "{name:worse,losses:[{loss:whiten}],watch:psnr,patience:2}"
    still = "{name:still,losses:[{loss:mse}],optimizer:{lr:0},patience:1}"
    run = train("model=aodnet", "data=ohaze", "steps=40", f"schedule.stages=[{worse},{still}]")
    steps = [(s["first_step"], s["best_step"], s["last_step"]) for s in run.read_summary().stages]
    assert steps == [(0, 2, 6), (6, 8, 10)]
    psnr = [row["val/psnr"] for row in read_csv(run.curves_file)]
    assert psnr[0] == psnr[3] != psnr[2]
    assert stages_seen[1]["state"] == {}


@pytest.mark.parametrize("name", sorted(file.stem for file in CONF.glob("schedule/*.yaml")))
def test_every_schedule_runs(train, monkeypatch, name):
    monkeypatch.setattr(losses, "load_published", lambda *_: None)  # VGG-16 is 553 MB
    model = DUAL if name in ("stagewise", "mse_x4") else ("data=ohaze",)
    run = train(*model, f"schedule={name}")
    stages = [stage["name"] for stage in run.read_config()["schedule"]["stages"]]
    assert list(dict.fromkeys(row["stage"] for row in read_csv(run.curves_file))) == stages


def test_a_users_own_schedule_needs_only_yaml(command, quick, tmp_path):
    (tmp_path / "conf" / "schedule").mkdir(parents=True)
    (tmp_path / "conf" / "schedule" / "mine.yaml").write_text(
        "name: mine\nstages:\n  - name: both\n    losses: [{loss: l1}, {loss: ssim, weight: 0.5}]\n"
    )
    command("train", "--config-dir", "conf", *quick("schedule=mine", "output_dir=run"))
    row = {
        k: float(v) for k, v in read_csv(tmp_path / "run" / "metrics.csv")[0].items() if "/" in k
    }
    assert row["train/loss"] == pytest.approx(row["train/image_l1"] + row["train/image_ssim"] / 2)


def test_a_stage_whose_loss_misses_its_parts_is_refused(train, refusal):
    stage = "{name:x,parts:[refiner],losses:[{loss:mse,output:airlight,target:airlight}]}"
    assert "no loss depends" in refusal(train, *DUAL, f"schedule.stages=[{stage}]")


def test_the_average_is_not_the_last_weights(train):
    raw, averaged = (train("val_every=4", f"optimizer.average={x}") for x in ("null", 0.9))
    assert not load_file(raw.weights_file)["conv1.weight"].equal(
        load_file(averaged.weights_file)["conv1.weight"]
    )


def test_hazy_photographs_join_a_mix_only_under_a_guide(train, refusal, tiny_root):
    mix = "data.weights.unpaired=20000", f"data.unpaired_path={tiny_root / 'Internet-48'}"
    assert "unpaired" in train(*mix).read_summary().trained_on
    assert "guide" in refusal(train, *mix, "schedule=mse")


@given(st.lists(st.floats(0.1, 5), min_size=1, max_size=5), st.integers(1, 10**6))
def test_stages_share_exactly_the_runs_steps(shares, steps):
    schedule = Schedule("s", [Stage("s", [Term("mse")], share) for share in shares])
    try:
        lengths = schedule.lengths(steps)
    except UserError:
        assert steps * min(shares) / sum(shares) <= 1
    else:
        assert sum(lengths) == steps
        assert lengths == pytest.approx([steps * s / sum(shares) for s in shares], abs=1)
