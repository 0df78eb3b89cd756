import cv2
import numpy as np
import pytest
from scipy.ndimage import gaussian_filter
from scipy.signal import convolve2d
from skimage.color import rgb2hsv

from dehazelab.metrics.learned.scene_statistics import (
    colour_statistics,
    contrast_energies,
    normalise_locally,
)


@pytest.mark.parametrize("rows", [slice(0, 2), slice(40, 60), slice(114, 115)])
@pytest.mark.parametrize(
    ("border", "mode"), [(cv2.BORDER_REPLICATE, "nearest"), (cv2.BORDER_CONSTANT, "constant")]
)
def test_normalising_some_rows_matches_scipy_on_the_whole_plane(photo, rows, border, mode):
    plane = photo[..., 1].astype(float)
    mean, square = (gaussian_filter(p, 7 / 6, mode=mode, radius=3) for p in (plane, plane**2))
    expected = (plane - mean) / (np.sqrt(np.abs(square - mean**2)) + 1)
    assert normalise_locally(plane, rows, border)[2] == pytest.approx(expected[rows], abs=1e-6)


def test_contrast_energy_matches_a_plain_convolution(photo):
    u = np.arange(20) - 9.75
    taps = (u**2 - 3.25**2) * np.exp(-(u**2) / (2 * 3.25**2))
    taps = (taps - taps.mean()) / (u**2 / 2 @ (taps - taps.mean()))

    def along_rows(plane):
        return convolve2d(np.hstack([plane[:, 1:10], plane, plane[:, -10:]]), [taps], "valid")

    red_green = photo @ [1.0, -1.0, 0.0]
    contrast = np.hypot(along_rows(red_green), along_rows(red_green.T).T)
    expected = contrast.max() * contrast / (contrast + contrast.max() / 10) - 0.05276674
    assert list(contrast_energies(photo))[2] == pytest.approx(expected.clip(0), abs=1e-6)


def test_a_grey_image_has_no_colour_contrast(photo):
    grey, yellow_blue, red_green = contrast_energies(photo[..., :1].repeat(3, axis=2))
    assert (grey.any(), yellow_blue.any(), red_green.any()) == (True, False, False)


def test_colour_statistics_match_their_definitions(photo):
    rg, yb = photo @ [1, -1, 0], photo @ [0.5, 0.5, -1]
    colourfulness = np.hypot(rg.std(ddof=1), yb.std(ddof=1)) + 0.3 * np.hypot(rg.mean(), yb.mean())
    expected = photo.min(axis=2).mean() / 255, rgb2hsv(photo)[..., 1].mean(), colourfulness
    assert colour_statistics(photo) == pytest.approx(expected)
