"""Training from a user's clear photographs and named folders, and previewing it."""

import numpy as np
import pytest
import torch

from dehazelab import DehazeDataModule
from dehazelab.datamodules.guide import Guide
from dehazelab.images import read_rgb


@pytest.fixture
def clear(tiny_root):
    def build(**options):
        module = DehazeDataModule("clear", path=tiny_root / "my_photos", crop=[32, 32], **options)
        module.prepare({"clear"}, Guide())
        return module

    return build


@pytest.mark.parametrize("schedule", ["weather", "double_error"])
def test_clear_photographs_alone_train_a_model(train, tiny_root, schedule):
    run = train("data=clear", f"data.path={tiny_root / 'my_photos'}", f"schedule={schedule}")
    assert np.isfinite(run.read_summary().test["clear"]["psnr"])


def test_validation_weather_ignores_the_seed_and_test_weather_every_setting(clear):
    first, second, dense = clear(seed=0), clear(seed=1), clear(weather={"density": [6, 9]})
    assert torch.equal(*(each.validation["clear"][0]["hazy"] for each in (first, second)))
    one, other = (next(iter(each.test_dataloader()["clear"])) for each in (first, dense))
    assert torch.equal(one["hazy"], other["hazy"])
    assert not torch.equal(one["hazy"], one["clear"])


def test_batches_say_which_samples_have_synthetic_haze(clear, tiny_root):
    module = clear(root=tiny_root, weights={"clear": 1, "ohaze": 3})
    assert module.batches[range(120)]["synthetic"].float().mean() == pytest.approx(0.25, abs=0.1)


def test_pairs_without_depth_can_be_hazed_anew(tiny_root):
    module = DehazeDataModule("ohaze", root=tiny_root, crop=[32, 32], rehaze={"ohaze": 1})
    module.prepare({"clear"}, Guide())
    assert module.batches[range(4)]["synthetic"].all()
    assert set(module.validation) == {"ohaze", "ohaze_weather"}


@pytest.mark.parametrize(
    ("settings", "trained", "tested"),
    [
        (["data=folder"], {"lab", "Street"}, {"lab", "Street"}),
        (["data=folder", "data.tests=[street]"], {"lab"}, {"lab", "Street:all"}),
        (["data=ihaze", "+data.weights.lab=1"], {"ihaze", "lab"}, {"ihaze", "lab", "Street:all"}),
    ],
)
def test_named_folders_are_trained_on_or_scored_whole(train, tiny_root, settings, trained, tested):
    folders = f"+data.folders.lab={tiny_root}/own", f"+data.folders.Street={tiny_root}/Haze4K"
    summary = train(*folders, *settings).read_summary()
    assert (set(summary.trained_on), set(summary.test)) == (trained, tested)


def test_the_preview_shows_what_training_draws(command, clear, tiny_root, tmp_path, refusal):
    arguments = "data", "preview", "clear", "data.crop=[32,32]", "--path", tiny_root / "my_photos"
    with pytest.raises(SystemExit, match="0"):
        command("cli.app", *arguments, "--count", 2)
    sheet, batch = read_rgb(tmp_path / "preview.png"), clear(seed=0).batches[range(2)]
    second = torch.cat([batch["hazy"][1], batch["clear"][1]], 2).permute(1, 2, 0)
    np.testing.assert_array_equal(sheet[44:76, 4:68], second)
    assert "--overwrite" in refusal(command, "cli.app", *arguments)
