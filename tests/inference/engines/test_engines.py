import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from networks import MODELS, configured, decibels, hazy_photo, lively

import dehazelab
from dehazelab.errors import UserError
from dehazelab.images.tensors import to_batch
from dehazelab.inference.engines import strips
from dehazelab.inference.engines.conversion import convert
from dehazelab.inference.engines.eager import estimate_fields, predict
from dehazelab.inference.engines.passes import apply_estimate, conv_pool
from dehazelab.inference.engines.tiles import run_tiled
from dehazelab.models.reducers import ConvPool
from dehazelab.models.weights import Weights
from dehazelab.network import Gains, HazeEstimate, Network, Prediction

CPU = torch.device("cpu")
sides = st.integers(1, 40)


def saved(folder, name, **arguments):
    network, file = lively(name, **arguments), folder / f"{name}.safetensors"
    Weights(network, name, configured(name) | arguments).save(file)
    return network, file


@pytest.fixture(scope="module", autouse=True)
def small_strips():
    """Even small images are split among three threads."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(strips, "THREADS", 3)
        patch.setattr(strips, "_PIXELS_PER_THREAD", 50)
        yield


@pytest.mark.parametrize(
    ("name", "arguments"), [*((name, {}) for name in MODELS), ("tglnet", {"resample": False})]
)
def test_the_tuned_path_agrees_with_the_module(tmp_path, name, arguments):
    network, file = saved(tmp_path, name, **arguments)
    for dehazer in (dehazelab.load(file), dehazelab.load(file, engine="torch")):
        assert dehazer(hazy_photo(1, 1)).shape == (1, 1, 3)
        for size in [(101, 77), (20, 1703), (60, 131)]:
            hazy = hazy_photo(*size)
            expected = 255 * predict(network, hazy, CPU)["image"].clip(0, 1)
            assert decibels(hazy, expected) < 40
            assert decibels(dehazer(hazy), expected) > 48
            assert np.mean(dehazer(hazy) - expected) == pytest.approx(0, abs=0.4)
        assert decibels(dehazer(hazy / np.float32(255)), expected / 255, 1) > 48
        assert decibels(dehazer(hazy * np.uint16(257)), expected * 257, 65535) > 48


@given(sides, sides)
@torch.no_grad()
def test_the_fused_first_pass_is_conv_pool(height, width):
    reducer, rgb = ConvPool(5), hazy_photo(height, width)
    expected = reducer(to_batch(rgb))[0].permute(1, 2, 0)
    np.testing.assert_allclose(conv_pool(rgb, reducer.conv.weight.numpy()), expected, atol=1e-5)


@given(sides, sides, st.sampled_from([1, 5, None]), st.floats(0, 1))
def test_the_shared_pass_is_each_estimates_own_formula(height, width, cell, strength):
    rgb = hazy_photo(height, width)
    if cell:
        cells = -(-height // cell), -(-width // cell)
        stencil = torch.rand(5, 5, 3, 3) / 4 if cell == 5 else None
        estimate = HazeEstimate(torch.rand(1, 1, *cells), torch.rand(1, 3, 1, 1), stencil)
    else:
        estimate = Gains(1 + torch.rand(1, 3, 6, 9), -torch.rand(1, 3, 6, 9) / 2)
    full = estimate.apply(to_batch(rgb)).image
    expected = 255 * to_batch(rgb).lerp(full, strength).clamp(0, 1)[0].permute(1, 2, 0)
    maps = {name: value.numpy() for name, value in estimate_fields(estimate).items()}
    np.testing.assert_allclose(apply_estimate(rgb, maps, strength), expected, atol=0.51)


def test_threads_get_the_results_that_one_thread_gets(tmp_path):
    dehazer = dehazelab.load(saved(tmp_path, "tglnet")[1])
    photos = [hazy_photo(50 + 7 * n, 90 - n) for n in range(24)]
    with ThreadPoolExecutor(4) as pool:
        for together, alone in zip(
            list(pool.map(dehazer, photos)), map(dehazer, photos), strict=True
        ):
            np.testing.assert_array_equal(together, alone)


def test_a_size_that_keeps_coming_gets_the_same_result_from_its_own_compilation(tmp_path):
    dehazer, hazy = dehazelab.load(saved(tmp_path, "tglnet")[1]), hazy_photo(203, 311)
    first, *_, last = (dehazer(hazy) for _ in range(6))
    np.testing.assert_allclose(first, last, atol=1)


def test_a_second_use_imports_neither_torch_nor_the_training_libraries(tmp_path):
    file = saved(tmp_path, "tglnet")[1]
    dehazelab.load(file)
    script = (
        "import sys, numpy, dehazelab\n"
        "dehazelab.load(sys.argv[1])(numpy.zeros((9, 9, 3), 'uint8'))\n"
        "print({'torch', 'pytorch_lightning', 'hydra', 'wandb'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, file], text=True) == "set()\n"


def test_new_weights_at_an_old_path_are_not_served_from_the_cache(tmp_path):
    (network, file), hazy = saved(tmp_path, "aodnet"), hazy_photo(20, 20)
    before = dehazelab.load(file)(hazy)
    torch.nn.init.constant_(network.conv5[0].bias, 2)
    Weights(network, "aodnet").save(file)
    assert not np.array_equal(dehazelab.load(file)(hazy), before)


def test_a_network_whose_trace_holds_only_at_one_size_is_refused():
    class SizeDependent(Network):
        def forward(self, hazy):
            return Prediction(hazy * (int(hazy.shape[-1]) / 128))

    with pytest.raises(UserError, match="torch engine"):
        convert(SizeDependent())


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


@pytest.mark.parametrize(
    ("arguments", "named"), [({"model": "gainet"}, "gainet"), ({"device": "tpu"}, "tpu")]
)
def test_an_unknown_model_or_device_is_named(arguments, named):
    with pytest.raises(UserError, match=named):
        dehazelab.load(**{"model": "dcp"} | arguments)
