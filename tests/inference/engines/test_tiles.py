import cv2
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from networks import hazy_photo, lively

from dehazelab.inference.engines.eager import eager_pipeline, predict
from dehazelab.inference.engines.tiles import run_in_patches, run_tiled

CPU = torch.device("cpu")


@pytest.mark.parametrize(
    ("name", "arguments", "size"),
    [("aodnet", {}, (330, 471)), ("tglnet", {"resample": False}, (471, 330))],
)
def test_tiles_of_a_local_network_equal_the_whole(name, arguments, size):
    network, hazy, shapes = lively(name, **arguments), hazy_photo(*size), []

    def run(tile):
        shapes.append(tile.shape)
        return predict(network, tile, CPU)

    tiled = run_tiled(run, hazy, network.multiple, network.context, tile=150)
    assert len(shapes) > 4 and max(map(max, shapes)) <= 150
    np.testing.assert_allclose(tiled["image"], run(hazy)["image"], atol=1e-4)


@given(st.integers(1, 2600), st.sampled_from([1, 8, 32]), st.sampled_from([0, 70, 320, None]))
def test_tile_weights_sum_to_one_at_every_size(length, multiple, context):
    image = np.random.default_rng(0).random((length, 700, 1), np.float32)
    tiled = run_tiled(lambda tile: {"image": tile}, image, multiple, context, tile=600)
    np.testing.assert_allclose(tiled["image"], image, atol=1e-5)


@given(st.integers(1, 700), st.integers(1, 1500), st.sampled_from([0, 7, 16]))
def test_patches_of_one_size_give_exactly_the_whole(height, width, context):
    image, shapes = np.random.default_rng(0).integers(256, size=(height, width, 3), dtype="u1"), []

    def blur(patch):
        shapes.append(patch.shape)
        return cv2.blur(patch, (2 * context + 1,) * 2, borderType=cv2.BORDER_CONSTANT)

    found = run_in_patches(blur, image, context)
    assert len(set(shapes)) == 1 and shapes[0][0] <= 240 and shapes[0][1] <= 480
    np.testing.assert_array_equal(found, blur(image))


def test_a_short_sighted_network_shows_no_seam_between_its_patches():
    network, hazy = lively("aodnet"), hazy_photo(250, 500) / np.float32(255)
    found = eager_pipeline(network).estimate(hazy)["image"]
    np.testing.assert_allclose(found, predict(network, hazy, CPU)["image"].clip(0, 1), atol=1e-5)
