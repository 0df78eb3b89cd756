from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from networks import MODELS, decibels, hazy_photo, lively, saved

import dehazelab
from dehazelab.errors import UserError
from dehazelab.images import write_rgb
from dehazelab.inference.engines.conversion import convert
from dehazelab.inference.engines.eager import predict
from dehazelab.inference.engines.folding import fold_columns
from dehazelab.inference.engines.runtime import compile_graph
from dehazelab.inference.export import export
from dehazelab.models.weights import Weights

CPU = torch.device("cpu")


@pytest.mark.parametrize(
    ("name", "arguments"), [*((name, {}) for name in MODELS), ("tglnet", {"resample": False})]
)
def test_the_tuned_path_agrees_with_the_module(tmp_path, name, arguments):
    network, file = saved(tmp_path, name, **arguments)
    for engine in ("openvino", "torch"):
        dehazer = dehazelab.load(file, engine=engine)
        assert dehazer.engine == engine
        assert dehazer(hazy_photo(1, 1)).shape == (1, 1, 3)
        for size in [(101, 77), (20, 1703), (60, 131)]:
            hazy = hazy_photo(*size)
            expected = 255 * predict(network, hazy, CPU)["image"].clip(0, 1)
            assert decibels(hazy, expected) < 40
            assert decibels(dehazer(hazy), expected) > 48
            assert np.mean(dehazer(hazy) - expected) == pytest.approx(0, abs=0.4)
        assert decibels(dehazer(hazy / np.float32(255)), expected / 255, 1) > 48
        assert decibels(dehazer(hazy * np.uint16(257)), expected * 257, 65535) > 48


def test_threads_get_the_results_that_one_thread_gets():
    dehazer = dehazelab.load("tglnet")
    photos = [hazy_photo(50 + 7 * n, 90 - n) for n in range(24)]
    with ThreadPoolExecutor(4) as pool:
        for together, alone in zip(
            list(pool.map(dehazer, photos)), map(dehazer, photos), strict=True
        ):
            np.testing.assert_array_equal(together, alone)


@pytest.mark.parametrize("width", [311, 320], ids=["as it is", "with columns folded"])
def test_a_size_that_keeps_coming_gets_the_same_result_from_its_own_compilation(width):
    dehazer, hazy = dehazelab.load("tglnet"), hazy_photo(203, width)
    first, *_, last = (dehazer(hazy) for _ in range(6))
    np.testing.assert_allclose(first, last, atol=1)


@pytest.mark.parametrize(
    ("arguments", "named"), [({"model": "gainet"}, "gainet"), ({"device": "tpu"}, "tpu")]
)
def test_an_unknown_model_or_device_is_named(arguments, named):
    with pytest.raises(UserError, match=named):
        dehazelab.load(**{"model": "dcp"} | arguments)


@pytest.mark.parametrize(("width", "fold"), [(40, 5), (8, 4), (7, 1)])
def test_folding_columns_widens_every_convolution_and_changes_no_result(width, fold):
    network, hazy = lively("aodnet"), hazy_photo(9, width)
    for layer in network.modules():
        if isinstance(layer, torch.nn.Conv2d):
            torch.nn.init.normal_(layer.weight, std=0.1)
    model = convert(network).read()
    model.reshape([1, *hazy.shape])
    fold_columns(model)
    convolutions = [op for op in model.get_ops() if op.get_type_name() == "Convolution"]
    assert {op.output(0).shape[1] for op in convolutions} == {3 * fold}
    found = compile_graph(model, half=False).infer([hazy[None] / np.float32(255)])[0]
    np.testing.assert_allclose(found, predict(network, hazy, CPU)["image"], atol=1e-5)


def test_finite_weights_whose_output_overflows_are_refused_by_name(tmp_path):
    network, file = saved(tmp_path, "aodnet")
    for parameter in network.parameters():
        torch.nn.init.constant_(parameter, 1e30)
    Weights(network, "aodnet").save(file)
    write_rgb(tmp_path / "photos" / "white.png", white := np.full((9, 9, 3), 255, np.uint8))
    for engine in ("openvino", "torch"):
        with pytest.raises(UserError, match=r"aodnet\.safetensors is not finite"):
            dehazelab.load(file, engine=engine)(white)
    with pytest.raises(UserError, match=r"aodnet\.safetensors is not finite"):
        export(str(file), tmp_path / "model.onnx", "fp32", tmp_path / "photos", False)


@pytest.mark.parametrize("engine", ["openvino", "torch"])
def test_an_estimate_that_is_not_finite_for_one_frame_is_refused(engine):
    with pytest.raises(UserError, match="gainnet is not finite"):
        dehazelab.load(engine=engine).pipeline.estimate(np.full((9, 9, 3), 1e38, np.float32))
