"""What a release stored still opens. The folders in released/ were written by that release."""

import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from networks import decibels, hazy_photo
from PIL import Image
from safetensors.torch import load_file

import dehazelab
from dehazelab.io.formats import read_csv
from dehazelab.runs.folder import FORMAT_VERSION, Run

RELEASED = Path(__file__).with_name("released")


@pytest.fixture(params=sorted(RELEASED.iterdir()), ids=lambda p: p.name)
def finished(request, tmp_path):
    return Run(shutil.copytree(request.param / "finished", tmp_path / "stored"))


def test_a_finished_run_dehazes_and_is_ranked_with_its_scores(command, finished, tmp_path):
    assert dehazelab.load(finished.folder, engine="torch")(hazy_photo(9, 7)).shape == (9, 7, 3)
    with pytest.raises(SystemExit, match="0"):
        command("cli.app", "compare", finished.folder, "-o", "table.csv")
    row = next(row for row in read_csv(tmp_path / "table.csv") if row["model"] == "tglnet")
    scores = [float(image["psnr"]) for image in read_csv(finished.scores_file)]
    assert float(row["psnr"]) == pytest.approx(sum(scores) / len(scores))


@pytest.mark.parametrize(
    "interrupted",
    sorted(file.parents[1] for file in RELEASED.glob("*/*/checkpoints/last.ckpt")),
    ids=lambda folder: f"{folder.parent.name}-{folder.name}",
)
def test_an_interrupted_run_ends_where_its_release_would_have(command, interrupted, tmp_path):
    finished = Run(shutil.copytree(interrupted.with_name("finished"), tmp_path / "finished"))
    interrupted = Run(shutil.copytree(interrupted, tmp_path / "interrupted"))
    assert interrupted.read_summary().status == "interrupted"
    command("train", f"resume={interrupted.folder}")
    ours, theirs = load_file(interrupted.weights_file), load_file(finished.weights_file)
    torch.testing.assert_close(ours, theirs, rtol=0, atol=3e-4)
    assert interrupted.read_summary().stages == finished.read_summary().stages
    ours, theirs = ([x["lr"] for x in read_csv(r.curves_file)] for r in (interrupted, finished))
    assert ours == theirs
    assert f'"format_version": {FORMAT_VERSION}' in interrupted.summary_file.read_text()


def test_a_sweep_recognises_the_jobs_that_a_release_stored(command, tmp_path, capsys):
    job = Run(shutil.copytree(RELEASED / "format2" / "finished", tmp_path / "sweep" / "tglnet"))
    typed = shlex.split(job.read_summary().command)[3:-1]
    command("train", "-m", *typed, "output_dir=sweep")
    assert "Skipping" in capsys.readouterr().err


def test_the_first_gainnet_gives_the_same_picture_and_can_be_fine_tuned(command):
    folder = RELEASED / "format1"
    weights = folder / "gainnet.safetensors"
    result = dehazelab.load(weights, engine="torch")(hazy_photo(24, 32))
    assert decibels(result, np.array(Image.open(folder / "gainnet.png"))) > 50
    shape = "model.side=32", "model.widths=[4,8]", "model.detail=false"
    command("train", "model=gainnet", *shape, f"init={weights}", "data=sample", "steps=1")
