"""The shipped weights do what their model cards say."""

import cv2
import numpy as np
import pytest
from networks import decibels, hazy_photo
from skimage import data

import dehazelab
from dehazelab.datasets import catalog
from dehazelab.evaluation.scoring import Scorer, mean_scores
from dehazelab.inference.sources import SHIPPED, load_weights


def test_two_files_ship_in_under_four_megabytes():
    assert set(SHIPPED) == {"gainnet", "tglnet"}
    assert sum(file.stat().st_size for file in SHIPPED.values()) < 4e6


@pytest.mark.parametrize("photo", [data.astronaut, data.coffee, data.chelsea])
def test_gainnet_leaves_a_clear_photograph_alone(photo):
    assert decibels(dehazelab.dehaze(photo()), photo()) > 35


def test_gainnet_gives_one_look_at_any_resolution():
    noise = np.random.default_rng(0).integers(-5, 6, (2400, 3600, 3), np.int16)
    large = (hazy_photo(2400, 3600) + noise).clip(0, 255).astype(np.uint8)

    def shrunk(image):
        return cv2.resize(image, (720, 480), interpolation=cv2.INTER_AREA)

    assert decibels(shrunk(dehazelab.dehaze(large)), dehazelab.dehaze(shrunk(large))) > 38


def veiled(clear, airlight=175):
    transmission = np.linspace(0.25, 0.55, len(clear))[:, None, None]
    return np.rint(clear * transmission + airlight * (1 - transmission)).astype(np.uint8)


def test_a_banner_or_a_small_light_leaves_the_rest_of_the_picture_as_it_was():
    plain = veiled(data.coffee())
    barred, lit = plain.copy(), cv2.circle(plain.copy(), (150, 80), 11, (255, 255, 255), -1)
    barred[:24] = 0
    expected, *others = (dehazelab.dehaze(x)[200:].astype(float) for x in (plain, barred, lit))
    effect = np.abs(expected - plain[200:]).mean()
    assert effect > 25
    assert all(np.abs(other - expected).mean() < 0.15 * effect for other in others)


def test_a_dim_scene_is_cleared_without_going_dark():
    dim = veiled(data.coffee()) // 2
    result = dehazelab.dehaze(dim)
    assert result.std() > 2.5 * dim.std() and result.mean() > 0.85 * dim.mean()


@pytest.mark.parametrize(
    ("model", "dataset", "least"),
    [("gainnet", "ohaze", 23), ("gainnet", "ihaze", 20.5), ("gainnet", "reside", 20)],
)
def test_scores_on_scenes_that_were_not_trained_on(real_data, model, dataset, least):
    examples = catalog.examples(dataset, "test", real_data)
    assert {e.origin for e in examples}.isdisjoint(load_weights(model).trained_on.get(dataset, ()))
    dehazer, scorer = dehazelab.load(model), Scorer(["psnr"])
    pairs = (example.read() for example in examples)
    assert mean_scores(scorer(dehazer(x.hazy), x.clear) for x in pairs)["psnr"] > least


def test_tglnet_beats_the_constant_stretch(real_data):
    pairs = [example.read() for example in catalog.test_set("NTIRE18-20", real_data).examples]
    scorer = Scorer(["psnr", "ssim"])
    ours, constant = (
        mean_scores(scorer(dehazer(x.hazy), x.clear) for x in pairs)
        for dehazer in map(dehazelab.load, ("tglnet", "constant"))
    )
    assert ours["psnr"] > constant["psnr"] and ours["ssim"] > constant["ssim"]
