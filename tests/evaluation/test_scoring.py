import math

import numpy as np
import pytest

from dehazelab.evaluation.scoring import Scorer, mean_scores

BLACK = np.zeros((8, 8, 3), np.uint8)


def test_undefined_and_infinite_values_are_given_as_such():
    scores = Scorer(["psnr", "ssim", "entropy"])(BLACK, BLACK)
    assert scores == pytest.approx({"psnr": math.inf, "ssim": math.nan, "entropy": 0}, nan_ok=True)


def test_without_a_reference_its_metrics_are_left_out():
    assert Scorer(["psnr", "entropy"])(BLACK, None) == {"entropy": 0}


def test_float_images_are_refused_rather_than_misread():
    with pytest.raises(ValueError, match="uint8"):
        Scorer(["psnr"])(BLACK / 255, BLACK)


def test_a_mean_never_drops_an_image():
    rows = [{"a": 1, "b": math.inf, "c": math.nan, "d": 1}, {"a": 2, "b": 1, "c": 1}]
    expected = {"a": 1.5, "b": math.inf, "c": math.nan, "d": math.nan}
    assert mean_scores(iter(rows)) == pytest.approx(expected, nan_ok=True)
