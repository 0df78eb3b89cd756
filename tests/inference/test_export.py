import numpy as np
import onnxruntime
import pytest
import torch
from networks import MODELS, configured, decibels, hazy_photo, lively

from dehazelab.errors import UserError
from dehazelab.images import write_rgb
from dehazelab.images.tensors import to_batch
from dehazelab.inference import onnx_graph
from dehazelab.inference.export import export
from dehazelab.models.weights import Weights

# Big FastNet differs from the small one only in its encoder, and takes half a minute to export.
CASES = [(name, "fp32", 60) for name in MODELS if name != "fastnet_big"] + [("gainnet", "fp16", 45)]


@pytest.mark.parametrize(("name", "precision", "least"), CASES)
@torch.no_grad()
def test_onnx_runtime_alone_runs_the_file_at_any_size(tmp_path, name, precision, least):
    network, file = lively(name), tmp_path / "model.onnx"
    Weights(network, name, configured(name)).save(tmp_path / "w")
    export(str(tmp_path / "w"), file, precision, None, overwrite=False)
    assert str(torch.__path__[0]).encode() not in file.read_bytes()
    session = onnxruntime.InferenceSession(file)
    for count, size in [(1, (64, 64)), (3, (45, 1618))]:
        batch = to_batch(hazy_photo(*size)).repeat(count, 1, 1, 1)
        (clear,) = session.run(None, {"hazy": batch.numpy()})
        assert clear.dtype == np.float32
        assert decibels(clear, network(batch).image.clamp(0, 1).numpy(), 1) > least


def test_a_graph_that_disagrees_with_the_module_is_not_written(tmp_path, monkeypatch):
    Weights(lively("aodnet"), "aodnet").save(tmp_path / "w")
    other = onnx_graph.to_onnx(lively("tglnet"))
    monkeypatch.setattr(onnx_graph, "to_onnx", lambda network: other)
    with pytest.raises(UserError, match="nothing was written"):
        export(str(tmp_path / "w"), tmp_path / "model.onnx", "fp32", None, overwrite=False)
    assert not (tmp_path / "model.onnx").exists()


def test_an_existing_file_and_a_prior_are_refused(tmp_path):
    (tmp_path / "mine.onnx").write_text("mine")
    with pytest.raises(UserError, match="--overwrite"):
        export("tglnet", tmp_path / "mine.onnx", "fp32", None, overwrite=False)
    with pytest.raises(UserError, match="prior"):
        export("dcp", tmp_path / "new.onnx", "fp32", None, overwrite=False)


def test_int8_is_calibrated_on_the_users_images_and_reports_its_loss(tmp_path, capsys):
    Weights(lively("aodnet"), "aodnet").save(tmp_path / "w")
    arguments = str(tmp_path / "w"), tmp_path / "model.onnx", "int8"
    with pytest.raises(UserError, match="--images"):
        export(*arguments, None, overwrite=False)
    for side in (40, 50):
        write_rgb(tmp_path / "photos" / f"{side}.png", hazy_photo(side, 60))
    export(*arguments, tmp_path / "photos", overwrite=False)
    assert b"QuantizeLinear" in (tmp_path / "model.onnx").read_bytes()
    assert "would cost" in capsys.readouterr().out
