from dataclasses import replace

import cv2
import numpy as np
import pytest
import torch
from skimage import data as photos

from dehazelab.datamodules import camera
from dehazelab.datamodules.synthesis import Hazed, Scene
from dehazelab.datamodules.weather import TEST_WEATHER
from dehazelab.errors import UserError

PHOTO = cv2.resize(photos.coffee(), (96, 64), interpolation=cv2.INTER_AREA)
SKY = np.pad(np.full((20, 96), 255, np.uint8), [(0, 44), (0, 0)])
DAY = replace(TEST_WEATHER, night_share=0, overlay_share=0, noise=0)


def draws(weather, count=60, sky=None, photo=PHOTO):
    scene = Scene.from_arrays(photo, None, sky)
    found = [weather.draw(scene, np.random.default_rng(seed)) for seed in range(count)]
    return Hazed(*map(torch.stack, zip(*found, strict=True)))


def contrast(images):
    return images.diff().abs().mean((1, 2, 3))


def test_days_range_from_thin_to_dense_dim_to_bright_and_blue_to_yellow():
    hazy, clear, _, airlight = draws(DAY)
    kept = contrast(hazy) / contrast(clear)
    assert kept.min() < 0.2 and 0.65 < kept.max() < 1
    assert airlight.amax(1).min() < 0.55 and airlight.amax(1).max() > 0.95
    warmth = (airlight[:, 0] / airlight[:, 2]).log()
    assert warmth.min() < -0.15 and warmth.max() > 0.15 and warmth.abs().median() < 0.15


@pytest.mark.parametrize(("airlight", "least", "most"), [(0.95, 0.99, 1.01), (0.5, 1.3, 1.9)])
def test_the_targets_sky_is_the_inputs_exposed_up_only_if_dim(airlight, least, most):
    hazy, clear, *_ = draws(replace(DAY, airlight=[airlight] * 2, density=[1, 3]), 20, SKY)
    exposure = (clear / hazy)[:, :, :20].flatten(1)
    assert exposure.std(1).max() < 1e-3
    assert least < exposure.min() and exposure.max() < most


def test_the_target_keeps_the_haze_that_hides_the_scene():
    thin, dense = (draws(replace(DAY, density=[d, d]), 20, SKY).clear for d in (1, 12))
    assert contrast(dense).mean() < 0.5 * contrast(thin).mean()


def test_a_night_loses_glow_without_going_black():
    hazy, clear, *_ = draws(replace(DAY, night_share=1), 20)
    dimmed = clear.mean((1, 2, 3)) / hazy.mean((1, 2, 3))
    assert dimmed.max() < 1 and dimmed.min() > 0.4
    assert (contrast(clear) > contrast(hazy)).all()


def test_an_overlay_lies_on_input_and_target_alike():
    plain, covered = (draws(replace(DAY, overlay_share=share), 20) for share in (0, 1))
    changed = covered.hazy != plain.hazy
    assert changed.flatten(1).any(1).all() and changed.float().mean() < 0.2
    torch.testing.assert_close(covered.hazy[changed], covered.clear[changed])


def test_the_cameras_flaws_are_small_and_reach_the_input_alone():
    plain, noisy = (draws(replace(DAY, noise=noise), 20) for noise in (0, 3))
    assert torch.equal(plain.clear, noisy.clear)
    assert 0.3 < 255 * (plain.hazy - noisy.hazy).abs().mean() < 4
    red = torch.tensor([0.8, 0.4, 0.1]).view(3, 1, 1).repeat(1, 32, 32)
    for seed in range(8):  # JPEG's channels come back in order
        assert (camera.record(red, 1, np.random.default_rng(seed)) - red).abs().mean() < 0.02


@pytest.mark.parametrize("level", [0, 255])
@pytest.mark.parametrize("size", [(1, 1), (3, 50), (40, 40)])
def test_any_picture_gives_values_in_range(level, size):
    photo, sky = np.full((*size, 3), level, np.uint8), np.full(size, level, np.uint8)
    for images in draws(replace(TEST_WEATHER, night_share=0.3), 25, sky, photo):
        assert images.min() >= -1e-6 and images.max() <= 1 + 1e-6


def test_a_share_above_one_is_refused():
    with pytest.raises(UserError, match="share"):
        replace(DAY, night_share=8)
