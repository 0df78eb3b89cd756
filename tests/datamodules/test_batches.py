import os
from dataclasses import replace

import numpy as np
import pytest
import torch
from tiny_data import save, scene

from dehazelab.datamodules.augmentation import Augmentation
from dehazelab.datamodules.cache import Prepared, Pyramid
from dehazelab.datamodules.datamodule import DehazeDataModule
from dehazelab.datamodules.guide import Guide
from dehazelab.datasets.example import ImagePair
from dehazelab.errors import UserError
from dehazelab.io.config import compose_config, plain

TARGETS = {"guide", "transmission", "airlight"}


@pytest.fixture
def data(tiny_root):
    def build(*overrides, seed=0):
        section = plain(compose_config(["data.crop=[32,32]", *overrides]))["data"]
        module = DehazeDataModule(section, batch_size=2, seed=seed, root=str(tiny_root))
        module.prepare(TARGETS, Guide("fdcp", 4))
        return module

    return build


def test_a_sample_depends_on_its_seed_and_position_alone(data):
    together, apart, other = (data(seed=seed).batches for seed in (0, 0, 1))
    batch = together[range(12)]
    for position in (11, 3, 0):
        for name, value in apart[range(position, position + 1)].items():
            assert torch.equal(value[0], batch[name][position])
    assert not torch.equal(other[range(12)]["hazy"], batch["hazy"])
    assert len(batch["hazy"].unique(dim=0)) == 12


def test_the_mix_keeps_the_papers_ratio(data):
    batches = data().batches
    photographed = ["guide" in batches.sample(position) for position in range(800)]
    assert np.mean(photographed) == pytest.approx(4860 / (15988 + 4860), abs=0.04)


@pytest.mark.parametrize("overrides", [["data=nyu"], ["data=nyu_h5", "data/augment=rotate"]])
def test_augmented_layers_still_obey_the_scattering_model(data, overrides):
    module = data(*overrides)
    batch = module.on_after_batch_transfer(module.batches[range(16)], 0)
    t = batch["transmission"]
    assert (batch["clear"] * t + batch["airlight"] * (1 - t) - batch["hazy"]).abs().max() < 2 / 255


def test_the_guide_is_cropped_and_flipped_with_its_images(data):
    plane = np.random.default_rng(0).integers(256, size=(48, 64), dtype=np.uint8)
    image, augment = np.dstack([plane] * 3), data().batches.augment
    for seed in range(8):
        moved = augment(
            {"hazy": image, "clear": image, "guide": plane}, np.random.default_rng(seed)
        )
        assert moved["guide"].shape == (32, 32)
        np.testing.assert_array_equal(moved["hazy"][..., 0], moved["guide"])
        np.testing.assert_array_equal(moved["hazy"], moved["clear"])


def test_validation_haze_does_not_depend_on_the_seed(data):
    first, second = (data(seed=seed).validation["nyu"][0]["hazy"] for seed in (0, 1))
    assert torch.equal(first, second)


def test_degrading_touches_the_hazy_image_alone(data):
    clean = data().batches[range(4)]
    noisy = data("data.degrade=[{_target_:albumentations.GaussNoise,p:1}]").batches[range(4)]
    assert torch.equal(noisy["clear"], clean["clear"])
    assert not torch.equal(noisy["hazy"], clean["hazy"])


def test_weather_is_sometimes_clear_and_otherwise_lowers_contrast(data):
    batch = data("data=nyu", "+data.rehaze.nyu=1", "data.weather.clear_share=0.3").batches[
        range(80)
    ]
    hazy, clear = (batch[name].float().diff().abs().mean((1, 2, 3)) for name in ("hazy", "clear"))
    assert 0.15 < (hazy == clear).float().mean() < 0.45
    assert hazy.mean() < 0.9 * clear.mean()


def test_an_argument_that_albumentations_would_ignore_is_refused():
    with pytest.raises(UserError, match="var_limit"):
        Augmentation([{"_target_": "albumentations.GaussNoise", "var_limit": 5}], "data.augment")


def test_the_cache_decodes_once_and_notices_a_changed_file(tmp_path, monkeypatch):
    files = tmp_path / "hazy.bmp", tmp_path / "clear.bmp"
    for file in files:
        save(file, scene(0)[0])
    example, pyramid = ImagePair("a", "a", files), Pyramid((24, 999), Guide("dcp", 4))
    first = pyramid.store(example)
    with monkeypatch.context() as patch:
        patch.setattr(ImagePair, "read", None)
        prepared = Prepared(example, pyramid, pyramid.store(example))
    for scale, shape in enumerate([(24, 32), (48, 64)]):
        assert prepared.read(scale)["guide"].shape == shape
        for name, layer in replace(prepared, entry=None).read(scale).items():
            np.testing.assert_array_equal(prepared.read(scale)[name], layer)

    before = files[0].stat()
    save(files[0], scene(1)[0])
    os.utime(files[0], ns=(before.st_atime_ns, before.st_mtime_ns))  # as a copy that keeps times
    changed = Prepared(example, pyramid, pyramid.store(example))
    np.testing.assert_array_equal(changed.read(1)["hazy"], scene(1)[0])
    assert first.file != changed.entry.file
