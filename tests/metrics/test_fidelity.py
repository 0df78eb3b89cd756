import math

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from kornia.metrics import ssim as kornia_ssim
from skimage.color import rgb2ycbcr
from skimage.metrics import peak_signal_noise_ratio, structural_similarity

from dehazelab.metrics import CIEDE2000, PSNR, SSIM, LumaPSNR, LumaSSIM, PooledSSIM


def noisy_pair(height, width, low=0, high=255):
    rng = np.random.default_rng(height * width)
    image = rng.integers(low, high, (height, width, 3), endpoint=True)
    other = np.clip(image + rng.normal(0, (high - low) / 4, image.shape), 0, 255)
    return image.astype(np.uint8), other.astype(np.uint8)


def skimage_ssim(image, reference):
    return structural_similarity(
        image, reference, channel_axis=2, gaussian_weights=True, use_sample_covariance=False
    )


@given(st.integers(11, 40), st.integers(11, 400))
def test_psnr_and_ssim_match_scikit_image_at_any_size(height, width):
    pair = noisy_pair(height, width)
    assert PSNR().score(*pair) == pytest.approx(peak_signal_noise_ratio(*pair), abs=1e-9)
    assert SSIM().score(*pair) == pytest.approx(skimage_ssim(*pair), abs=1e-9)


def test_ssim_keeps_its_precision_in_bright_flat_haze():
    pair = noisy_pair(40, 40, low=252, high=255)
    assert SSIM().score(*pair) == pytest.approx(skimage_ssim(*pair), abs=1e-9)


def test_psnr_does_not_overflow_on_a_large_error():
    black = np.zeros((1500, 2000, 3), np.uint8)
    assert PSNR().score(black, black + 255) == pytest.approx(0, abs=1e-9)


def test_identical_images_score_perfectly(photo):
    scores = [metric().score(photo, photo) for metric in (PSNR, SSIM, PooledSSIM, CIEDE2000)]
    assert scores == pytest.approx([math.inf, 1, 1, 0])


def test_ssim_is_undefined_below_one_window():
    assert math.isnan(SSIM().score(*noisy_pair(10, 50)))


@pytest.mark.parametrize(("height", "width", "factor"), [(60, 90, 1), (401, 455, 2), (641, 700, 3)])
def test_pooled_ssim_matches_pooling_in_torch(height, width, factor):
    pair = noisy_pair(height, width)
    batch = torch.tensor(np.stack(pair)).permute(0, 3, 1, 2).double() / 255
    small = torch.nn.functional.adaptive_avg_pool2d(batch, (height // factor, width // factor))
    expected = kornia_ssim(small[:1], small[1:], 11, padding="valid").mean().item()
    assert PooledSSIM().score(*pair) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("size", [(11, 11), (30, 700)])
def test_luma_scores_are_scikit_images_on_the_y_of_ycbcr(size):
    pair = noisy_pair(*size)
    lumas = [rgb2ycbcr(image)[..., 0] for image in pair]
    psnr = peak_signal_noise_ratio(*lumas, data_range=255)
    ssim = structural_similarity(
        *lumas, data_range=255, gaussian_weights=True, use_sample_covariance=False
    )
    assert [LumaPSNR().score(*pair), LumaSSIM().score(*pair)] == pytest.approx([psnr, ssim], 1e-9)
