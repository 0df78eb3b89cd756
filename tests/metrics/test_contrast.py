import math

import numpy as np
import pytest
from skimage.measure import shannon_entropy

from dehazelab.images import list_images, read_rgb
from dehazelab.metrics import AverageGradient, Entropy, Variance, create

MATLAB_GREY = np.linalg.inv([[1, 0.956, 0.621], [1, -0.272, -0.647], [1, -1.106, 1.703]])[0]


def test_variance_and_entropy_are_those_of_matlabs_grey_image(photo, thin_strips):
    grey = photo @ MATLAB_GREY
    assert Variance().score(photo) == pytest.approx(grey.var() / 255)
    assert Entropy().score(photo) == pytest.approx(shannon_entropy(grey.round()))


def test_average_gradient_of_a_ramp_counts_the_last_row_and_column(thin_strips):
    y, x = np.mgrid[:21, :31]
    ramp = np.dstack([3 * y + 4 * x] * 3).astype(np.uint8)
    inside, last_column, last_row = 20 * 30 * 5, 20 * 3, 30 * 4
    expected = (inside + last_column + last_row) / math.sqrt(2) / (20 * 30)
    assert AverageGradient().score(ramp) == pytest.approx(expected)


def test_average_gradient_of_one_row_is_undefined(photo):
    assert math.isnan(AverageGradient().score(photo[:1]))


@pytest.mark.parametrize(
    ("name", "expected"), [("variance", 9.197), ("average_gradient", 5.035), ("fade", 2.104)]
)
def test_internet_48_scores_as_published(real_data, name, expected):
    metric = create(name, real_data)
    scores = [metric.score(read_rgb(path)) for path in list_images(real_data / "Internet-48")]
    assert np.mean(scores) == pytest.approx(expected, abs=1e-3)
