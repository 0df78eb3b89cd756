import cv2
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from networks import decibels, hazy_photo
from skimage import data

import dehazelab
from dehazelab.benchmark.opencv_dcp import dehaze_with_opencv
from dehazelab.datamodules.guide import Guide
from dehazelab.datasets import catalog
from dehazelab.evaluation.scoring import Scorer, mean_scores
from dehazelab.images.tensors import to_batch
from dehazelab.priors import PRIORS, create_prior
from dehazelab.priors.filters import brightest_colours, erode


@given(st.integers(1, 30), st.integers(1, 30), st.sampled_from([1, 3, 5, 9, 15]))
def test_erosion_is_opencvs(height, width, size):
    plane = torch.rand(1, 1, height, width)
    expected = cv2.erode(plane[0, 0].numpy(), np.ones((size, size), np.uint8))
    np.testing.assert_array_equal(erode(plane, size)[0, 0], expected)


@given(st.integers(1, 200), st.integers(1, 200))
def test_the_airlight_is_the_brightest_of_the_haziest_pixels(height, width):
    hazy, haziness = torch.rand(1, 3, height, width), torch.rand(1, 1, height, width)
    colours = hazy.flatten(2)[0, :, haziness.flatten().argsort()[-height * width // 100 :]]
    expected = colours[:, colours.sum(0).argmax()]
    assert brightest_colours(hazy, haziness, 100).flatten().equal(expected)


def test_dcp_agrees_with_a_plain_opencv_version():
    hazy = hazy_photo(600, 800)
    assert decibels(dehazelab.load("dcp")(hazy), dehaze_with_opencv(hazy)) > 35


@pytest.mark.parametrize("name", PRIORS)
@pytest.mark.parametrize("size", [(1, 1), (2, 40), (33, 17)])
@pytest.mark.parametrize("level", [0.0, 0.5, 1.0])
def test_a_flat_image_of_any_size_gives_a_finite_result(name, size, level):
    image = create_prior(name)(torch.full((2, 3, *size), level)).image
    assert image.shape == (2, 3, *size) and image.isfinite().all()


@pytest.mark.parametrize("name", PRIORS)
def test_each_prior_brings_a_hazy_photo_nearer_its_clear_one(name):
    hazy, clear = hazy_photo(400, 600), data.coffee()
    assert decibels(dehazelab.load(name)(hazy), clear) > decibels(hazy, clear) + 2


@pytest.mark.parametrize("name", ["dcp", "fdcp"])
def test_a_guide_at_low_resolution_follows_the_full_size_one(name):
    hazy = to_batch(hazy_photo(400, 600))
    small, full = (Guide(name, shrink)(hazy).transmission for shrink in (4, 1))
    assert (small - full).abs().mean() < 0.05


@pytest.mark.parametrize(
    ("name", "variance", "gradient"), [("dcp", 8.83, 6.53), ("cap", 13.32, 5.23)]
)
def test_priors_give_the_known_figures_on_internet48(real_data, name, variance, gradient):
    dehazer, scorer = dehazelab.load(name), Scorer(["variance", "average_gradient"])
    photos = catalog.test_set("Internet-48", real_data).examples
    means = mean_scores(scorer(dehazer(photo.read().hazy), None) for photo in photos)
    assert list(means.values()) == pytest.approx([variance, gradient], rel=0.03)
