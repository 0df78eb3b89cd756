import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from networks import decibels, hazy_photo

import dehazelab
from dehazelab.errors import UserError
from dehazelab.images.tensors import to_batch
from dehazelab.inference import threads
from dehazelab.inference.engines.eager import estimate_fields
from dehazelab.inference.engines.passes.apply import apply_estimate
from dehazelab.inference.engines.passes.reduce import conv_pool, thumbnail
from dehazelab.models.reducers import ConvPool, Thumbnail
from dehazelab.network import Gains, HazeEstimate

heights, widths = st.integers(1, 40), st.integers(1, 200)


@pytest.fixture(scope="module", autouse=True)
def small_strips():
    """Even small images are split among three threads."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(threads, "count", lambda: 3)
        patch.setattr(threads, "_PIXELS_PER_THREAD", 50)
        yield


def as_arrays(estimate):
    return {name: value.numpy() for name, value in estimate_fields(estimate).items()}


@given(heights, widths)
@torch.no_grad()
def test_the_fused_first_pass_is_conv_pool(height, width):
    reducer, rgb = ConvPool(5), hazy_photo(height, width)
    expected = reducer(to_batch(rgb))[0].permute(1, 2, 0)
    np.testing.assert_allclose(conv_pool(rgb, reducer.conv.weight.numpy()), expected, atol=1e-5)


@given(widths, widths)
def test_the_fused_thumbnail_is_the_modules(height, width):
    reducer, rgb = Thumbnail(16).eval(), hazy_photo(height, width)
    reducer.finest = 30
    expected = reducer(to_batch(rgb))[0].permute(1, 2, 0)
    np.testing.assert_allclose(thumbnail(rgb, 16, 30), expected, atol=1e-5)


@pytest.mark.parametrize("cell", [1, 2, 5, None])
@given(heights, widths, st.floats(0, 1))
def test_the_shared_pass_is_each_estimates_own_formula(cell, height, width, strength):
    rgb = hazy_photo(height, width)
    if cell:
        cells = -(-height // cell), -(-width // cell)
        stencil = torch.rand(cell, cell, 3, 3) / 4 if cell > 1 else None
        estimate = HazeEstimate(torch.rand(1, 1, *cells), torch.rand(1, 3, 1, 1), stencil)
    else:
        estimate = Gains(1 + torch.rand(1, 3, 6, 9), -torch.rand(1, 3, 6, 9) / 2)
    full = estimate.apply(to_batch(rgb)).image
    expected = 255 * to_batch(rgb).lerp(full, strength).clamp(0, 1)[0].permute(1, 2, 0)
    found = apply_estimate(rgb, as_arrays(estimate), strength)
    np.testing.assert_allclose(found, expected, atol=0.51)


@pytest.mark.parametrize(
    "estimate",
    [
        HazeEstimate(torch.ones(1, 1, 4, 9), torch.ones(1, 3, 1, 1)),
        HazeEstimate(torch.ones(1, 3, 9, 9), torch.ones(1, 3, 1, 1)),
        HazeEstimate(torch.ones(1, 1, 9, 9), torch.ones(1, 3, 9, 9)),
        Gains(torch.ones(1, 1, 4, 4), torch.ones(1, 1, 4, 4)),
    ],
)
def test_maps_that_the_pass_would_read_past_are_refused(estimate):
    with pytest.raises(UserError, match="runs_whole"):
        apply_estimate(hazy_photo(9, 9), as_arrays(estimate), 1)


@pytest.mark.parametrize("size", [(1, 1), (3, 50), (64, 64), (203, 317)])
def test_the_fast_dark_channel_prior_is_the_torch_one(size):
    fast, reference = (dehazelab.load("dcp", engine=engine) for engine in ("openvino", "torch"))
    assert fast.engine == "opencv"
    hazy = hazy_photo(*size)
    np.testing.assert_allclose(fast(hazy), reference(hazy), atol=1)
    for white in (np.uint16(65535), np.float32(1)):
        deep = (hazy / 255 * white).astype(white.dtype)
        assert decibels(fast(deep), reference(deep), float(white)) > 70
