"""What a release stored still opens. The folders in released/ were written by that release."""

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


@pytest.fixture(params=sorted(Path(__file__).with_name("released").iterdir()), ids=lambda p: p.name)
def stored(request, tmp_path):
    """Two runs of one config, of which one finished and one was interrupted halfway."""
    folder = shutil.copytree(request.param, tmp_path / "stored")
    return Run(folder / "finished"), Run(folder / "interrupted")


def test_a_finished_run_dehazes_and_is_ranked_with_its_scores(command, stored, tmp_path):
    finished, _ = stored
    assert dehazelab.load(finished.folder, engine="torch")(hazy_photo(9, 7)).shape == (9, 7, 3)
    with pytest.raises(SystemExit, match="0"):
        command("cli.app", "compare", finished.folder, "-o", "table.csv")
    row = next(row for row in read_csv(tmp_path / "table.csv") if row["model"] == "tglnet")
    scores = [float(image["psnr"]) for image in read_csv(finished.scores_file)]
    assert float(row["psnr"]) == pytest.approx(sum(scores) / len(scores))


def test_an_interrupted_run_ends_where_its_release_would_have(command, stored):
    finished, interrupted = stored
    assert interrupted.read_summary().status == "interrupted"
    command("train", f"resume={interrupted.folder}")
    ours, theirs = load_file(interrupted.weights_file), load_file(finished.weights_file)
    torch.testing.assert_close(ours, theirs, rtol=0, atol=3e-4)
    assert f'"format_version": {FORMAT_VERSION}' in interrupted.summary_file.read_text()


def test_the_first_gainnet_gives_the_same_picture_and_can_be_fine_tuned(command):
    folder = Path(__file__).with_name("released") / "format1"
    weights = folder / "gainnet.safetensors"
    result = dehazelab.load(weights, engine="torch")(hazy_photo(24, 32))
    assert decibels(result, np.array(Image.open(folder / "gainnet.png"))) > 50
    shape = "model.side=32", "model.widths=[4,8]", "model.detail=false"
    command("train", "model=gainnet", *shape, f"init={weights}", "data=sample", "steps=1")
