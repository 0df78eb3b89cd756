import json

import pytest
import torch
from networks import lively
from safetensors.torch import save_file

from dehazelab.errors import UserError
from dehazelab.models.weights import Weights


def test_a_file_rebuilds_its_network_and_keeps_its_record(tmp_path):
    arguments, trained_on = {"activation": "relu", "resample": False}, {"ohaze": ["ohaze/01"]}
    network, image = lively("tglnet", **arguments), torch.rand(1, 3, 9, 9)
    Weights(network, "tglnet", arguments, trained_on).save(tmp_path / "w")
    loaded = Weights.load(tmp_path / "w")
    assert torch.equal(loaded.network(image).image, network(image).image)
    assert loaded.trained_on == trained_on


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"model": "os:system"}, "Install the package"),
        ({"model": "tglnet"}, "do not fit"),
        ({"format_version": "2"}, "newer"),
        ({"arguments": "{"}, "damaged"),
    ],
)
def test_a_file_that_does_not_fit_is_refused(tmp_path, changes, message):
    metadata = {"format_version": "1", "model": "aodnet", "arguments": "{}", "trained_on": "{}"}
    save_file(lively("aodnet").state_dict(), tmp_path / "w", metadata | changes)
    with pytest.raises(UserError, match=message):
        Weights.load(tmp_path / "w")


def test_another_kind_of_file_is_named(tmp_path):
    torch.save({}, tmp_path / "model.pt")
    with pytest.raises(UserError, match=r"model\.pt"):
        Weights.load(tmp_path / "model.pt")


@pytest.mark.parametrize("value", [torch.nan, torch.inf])
def test_a_weight_that_is_not_finite_is_named(tmp_path, value):
    network = lively("tglnet")
    network.conv2.bias.data[3] = value
    Weights(network, "tglnet").save(tmp_path / "w")
    with pytest.raises(UserError, match=r"'conv2\.bias' .* not finite"):
        Weights.load(tmp_path / "w")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"widths": [16, 32, 48, 64, 20000]}, "far larger"),
        ({"side": 64 * 10**6}, "side"),
        ({"side": 256.0}, "side"),
    ],
)
def test_arguments_that_ask_for_a_huge_network_are_refused(tmp_path, arguments, message):
    metadata = {"format_version": "1", "model": "gainnet", "trained_on": "{}"}
    metadata["arguments"] = json.dumps(arguments)
    save_file(lively("gainnet").state_dict(), tmp_path / "w", metadata)
    with pytest.raises(UserError, match=message):
        Weights.load(tmp_path / "w")
