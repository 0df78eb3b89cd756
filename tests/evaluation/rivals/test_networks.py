"""Rivals' weights: state dicts and ONNX files."""

from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.torch import save_file

from dehazelab.datasets import catalog
from dehazelab.errors import UserError
from dehazelab.evaluation.rivals.state_dict import load_state_dict
from dehazelab.images import write_rgb
from dehazelab.models.registry import create_model
from dehazelab.models.weights import Weights
from dehazelab.report.compare import read_boards

TARGET = "model.target=their_net.Net"
MACS = 128 * 128 * (3 * 9 * 4 + 4 * 4 + 4 * 3 * 4)


def prefixed(prefix, state):
    return {prefix + name: tensor for name, tensor in state.items()}


def zeros(state):
    return {name: 0 * tensor for name, tensor in state.items()}


@pytest.fixture
def own_psnr(tiny_root):
    """What a paper's test script would print for O-HAZE."""

    def psnr(network):
        values = []
        for frames in (each.read() for each in catalog.examples("ohaze", "test", tiny_root)):
            hazy = torch.tensor(frames.hazy).permute(2, 0, 1)[None] / 255
            output = (255 * network(hazy).clamp(0, 1)).round()[0].permute(1, 2, 0).detach().numpy()
            values.append(10 * np.log10(255**2 / np.mean((output - frames.clear) ** 2)))
        return pytest.approx(np.mean(values), abs=1e-3)

    return psnr


@pytest.mark.parametrize(
    "wrap",
    [
        lambda state: state,
        lambda state: {"params_ema": zeros(state), "params": state},
        lambda state: {"epoch": 3, "state_dict": prefixed("module.", state)},
        lambda state: {"model": prefixed("_orig_mod.module.", state), "max_psnr": np.float64(30)},
        lambda state: {"state_dict": prefixed("net.", state) | {"loss.vgg.weight": torch.ones(1)}},
        lambda state: {"G": state | {"down.total_ops": torch.ones(1)}, "D": {"w": torch.ones(1)}},
    ],
)
def test_the_usual_wrappers_come_off(their_net, tmp_path, wrap):
    state, network = their_net().state_dict(), their_net()
    torch.save(wrap(state), tmp_path / "a.pth")
    load_state_dict(network, tmp_path / "a.pth")
    torch.testing.assert_close(network.state_dict(), state)


def test_another_copy_in_the_file_is_offered_and_can_be_chosen(their_net, tmp_path, capsys):
    state, network = their_net().state_dict(), their_net()
    torch.save({"params": zeros(state), "params_ema": state}, tmp_path / "a.pth")
    load_state_dict(network, tmp_path / "a.pth")
    assert "weights_key= chooses params_ema" in capsys.readouterr().err
    load_state_dict(network, tmp_path / "a.pth", "params_ema")
    torch.testing.assert_close(network.state_dict(), state)


@pytest.mark.parametrize("arguments", [{"blocks": 0}, {"blocks": 2}, {"width": 5}])
def test_a_network_of_another_shape_is_refused(their_net, tmp_path, arguments):
    torch.save(their_net().state_dict(), tmp_path / "a.pth")
    with pytest.raises(UserError, match="not fit"):
        load_state_dict(their_net(**arguments), tmp_path / "a.pth")


def test_a_state_dict_scores_as_in_its_own_script(their_net, evaluate, refusal, own_psnr):
    network = their_net(width=6)
    torch.save({"params": network.state_dict()}, "theirs.pkl")
    save_file(network.state_dict(), "theirs.safetensors")
    torch.save(network, "whole.pth")
    assert "model.target=" in refusal(evaluate, "weights=theirs.pkl", "data=ohaze")
    assert "state_dict()" in refusal(evaluate, "weights=whole.pth", TARGET, "data=ohaze")
    both = "weights=theirs.pkl,theirs.safetensors"
    for run in evaluate(both, "model=custom", TARGET, "+model.width=6", "data=ohaze"):
        assert run.read_summary().test["ohaze"]["psnr"] == own_psnr(network)
        assert run.read_summary().label == "Net"


def test_replaced_weights_are_another_row(their_net, evaluate):
    for seed in (0, 0, 1):
        torch.manual_seed(seed)
        torch.save(their_net().state_dict(), "theirs.pth")
        (run,) = evaluate("weights=theirs.pth", TARGET, "data=ohaze")
    (board,) = read_boards([Path("scored")])[0]
    assert sorted(len(row.results) for row in board.rows if row.results) == [1, 2]
    assert run.read_summary().macs == MACS


def test_stored_weights_of_ones_own_network_need_its_class_again(their_net, evaluate, refusal):
    arguments = {"target": "their_net.Net", "width": 6}
    Weights(create_model("custom", **arguments), "custom", arguments).save(Path("own.safetensors"))
    typed = "weights=own.safetensors", "data=ohaze"
    assert f"data=ohaze {TARGET}" in refusal(evaluate, *typed)
    assert "no effect" in refusal(evaluate, *typed, TARGET, "+model.width=7")
    (run,) = evaluate(*typed, TARGET, "+model.width=6")
    assert run.read_summary().parameters == sum(p.numel() for p in their_net(6).parameters())


def test_a_size_that_the_network_refuses_names_the_key_to_set(their_net, evaluate, refusal):
    torch.save(their_net().state_dict(), "theirs.pth")
    write_rgb(Path("odd/1.png"), np.zeros((15, 17, 3), np.uint8))
    typed = "weights=theirs.pth", TARGET, "data=folder", "data.path=odd"
    assert "model.pad_multiple" in refusal(evaluate, *typed)
    assert evaluate(*typed, "model.pad_multiple=2")[0].read_summary().status == "finished"


@pytest.fixture
def write_onnx(tmp_path):
    """Writes their network node by node, with its tensors in a second file as torch does."""
    onnx = pytest.importorskip("onnx")

    def write(network, shape):
        node, tensors = onnx.helper.make_node, network.state_dict()
        nodes = [
            node("Conv", ["x", "down.weight", "down.bias"], ["a"], strides=[2, 2], pads=[1] * 4),
            node("Conv", ["a", "body.0.weight", "body.0.bias"], ["b"]),
            node("Relu", ["b"], ["c"]),
            node("ConvTranspose", ["c", "up.weight", "up.bias"], ["d"], strides=[2, 2]),
            node("Add", ["x", "d"], ["y"]),
        ]
        there, back = ([0, 3, 1, 2], [0, 2, 3, 1]) if shape[3] == 3 else ([0, 1, 2, 3],) * 2
        nodes.insert(0, node("Transpose", ["in"], ["x"], perm=there))
        nodes.append(node("Transpose", ["y"], ["out"], perm=back))
        ends = [[onnx.helper.make_tensor_value_info(x, 1, shape)] for x in ("in", "out")]
        stored = [onnx.numpy_helper.from_array(x.numpy(), name) for name, x in tensors.items()]
        graph = onnx.helper.make_graph(nodes, "net", *ends, stored)
        opsets = [onnx.helper.make_opsetid("", 18)]
        model = onnx.helper.make_model(graph, opset_imports=opsets, ir_version=10)
        (tmp_path / "theirs.data").unlink(missing_ok=True)
        beside = {"save_as_external_data": True, "location": "theirs.data", "size_threshold": 0}
        onnx.save(model, tmp_path / "theirs.onnx", **beside)

    return write


def test_an_onnx_file_scores_and_costs_as_its_network(their_net, write_onnx, evaluate, own_psnr):
    fingerprints = set()
    for shape in (["n", 3, "h", "w"], [1, 3, "h", "w"], [1, 3, "h", "w"], [1, "h", "w", 3]):
        write_onnx(network := their_net(), shape)
        summary = evaluate("weights=theirs.onnx", "data=ohaze")[0].read_summary()
        assert summary.test["ohaze"]["psnr"] == own_psnr(network)
        assert summary.parameters == sum(p.numel() for p in network.parameters())
        assert (summary.macs, summary.label) == (MACS, "theirs")
        fingerprints.add(summary.network_fingerprint)
    assert len(fingerprints) == 4


def test_an_onnx_file_of_one_size_scores_only_that(their_net, write_onnx, evaluate, refusal):
    write_onnx(their_net(), [1, 3, 48, 64])
    assert evaluate("weights=theirs.onnx", "data=ohaze")[0].read_summary().status == "finished"
    write_onnx(their_net(), [1, 3, 32, 32])
    assert "takes only 32×32" in refusal(evaluate, "weights=theirs.onnx", "data=ohaze")
    Path("theirs.onnx").write_text("<html>")
    assert "not an ONNX file" in refusal(evaluate, "weights=theirs.onnx", "data=ohaze")
