import importlib
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnxruntime
import pytest
import torch
from networks import hazy_photo, saved

import dehazelab
from dehazelab.errors import ClassNotNamed, UserError
from dehazelab.images.tensors import to_batch
from dehazelab.inference.engines import conversion
from dehazelab.inference.engines.graph_cache import shipped_graph_file
from dehazelab.inference.export import export
from dehazelab.inference.sources import SHIPPED
from dehazelab.io.cache import list_entries
from dehazelab.io.console import fail
from dehazelab.models.registry import create_model
from dehazelab.models.weights import Weights

HAZY = hazy_photo(45, 62)
OWN = """
import torch
from torch import nn

class Net(nn.Conv2d):
    def __init__(self):
        super().__init__(3, 3, 3, padding=1)

    def forward(self, x):
        y = x + 0.1 * super().forward(x)
        return {}
"""


@pytest.fixture(autouse=True)
def empty_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("DEHAZELAB_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def conversions(monkeypatch):
    done, convert = [], conversion.convert
    monkeypatch.setattr(conversion, "convert", lambda net: done.append(net) or convert(net))
    return done


@pytest.fixture
def own(monkeypatch, tmp_path):
    """Writes own_net.py to return the given expression, and gives one weights file for it."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def write(result, **options):
        (tmp_path / "own_net.py").write_text(OWN.format(result))
        sys.modules.pop("own_net", None)
        importlib.invalidate_caches()
        if not (file := tmp_path / "own.safetensors").exists():
            arguments = {"target": "own_net.Net", **options}
            Weights(create_model("custom", **arguments), "custom", arguments).save(file)
        return file

    yield write
    del sys.modules["own_net"]


def dehaze_in_a_new_process(*models):
    """The sum of the results, and the slow libraries that were imported."""
    script = (
        "import sys, numpy, dehazelab\n"
        "image = numpy.arange(243, dtype='uint8').reshape(9, 9, 3)\n"
        "print(sum(dehazelab.load(model)(image).sum() for model in sys.argv[1:]))\n"
        "heavy = {'torch', 'hydra', 'wandb', 'scipy.linalg', 'openvino.tools.ovc'}\n"
        "print(*heavy & set(sys.modules))\n"
        "import openvino; openvino.convert_model"
    )
    command = [sys.executable, "-c", script, *models]
    total, *heavy = subprocess.check_output(command, text=True).split()
    return total, heavy


@pytest.mark.parametrize("name", SHIPPED)
def test_the_shipped_graphs_are_current(name):
    regenerate = "Run: python -m dehazelab.inference.engines.graph_cache"
    assert shipped_graph_file(name).is_file(), regenerate
    ours, reference = (dehazelab.load(name, engine=engine) for engine in ("openvino", "torch"))
    np.testing.assert_allclose(ours(HAZY), reference(HAZY), atol=1)


def test_shipped_weights_and_dcp_never_import_torch_and_a_second_use_nothing_heavy(tmp_path):
    assert set(dehaze_in_a_new_process("gainnet", "dcp")[1]) <= {"scipy.linalg"}
    dehazelab.load(file := saved(tmp_path, "aodnet")[1])
    assert dehaze_in_a_new_process("gainnet", "dcp", file)[1] == []


def test_damaged_kernels_are_compiled_again_and_need_no_cache(tmp_path, monkeypatch):
    expected = dehaze_in_a_new_process("gainnet")[0]
    damaged = {}
    for entry in list_entries("graphs"):
        whole = entry.read_bytes()
        damaged[entry] = whole[:2000] + bytes(2000) + whole[4000:]
        entry.write_bytes(damaged[entry])
    assert damaged and dehaze_in_a_new_process("gainnet")[0] == expected
    assert all(entry.read_bytes() != contents for entry, contents in damaged.items())
    for variable in ("DEHAZELAB_CACHE", "NUMBA_CACHE_DIR", "HOME"):
        monkeypatch.setenv(variable, str(entry / "inside a file"))
    assert dehaze_in_a_new_process("gainnet")[0] == expected


def test_new_weights_at_an_old_path_are_not_served_from_the_cache(tmp_path):
    network, file = saved(tmp_path, "aodnet")
    old = dehazelab.load(file)
    torch.nn.init.constant_(network.conv5[0].bias, 2)
    Weights(network, "aodnet").save(file)
    assert not np.array_equal(dehazelab.load(file)(HAZY), old(HAZY))
    with pytest.raises(UserError, match="has changed"):
        old.as_module()


def test_a_damaged_entry_is_rebuilt(tmp_path, conversions):
    file = saved(tmp_path, "aodnet")[1]
    expected = dehazelab.load(file)(HAZY)
    (entry,) = list_entries("graphs")
    whole = entry.read_bytes()
    for damaged in (whole[:-600] + bytes(500) + whole[-100:], whole[:100]):
        entry.write_bytes(damaged)
        np.testing.assert_array_equal(dehazelab.load(file)(HAZY), expected)
    dehazelab.load(file)
    assert len(conversions) == 3


def test_a_cache_that_cannot_be_made_costs_only_time(tmp_path):
    (tmp_path / "cache").write_text("a file, where the folder would be")
    file = saved(tmp_path, "aodnet")[1]
    dehazer, reference = (dehazelab.load(file, engine=engine) for engine in ("openvino", "torch"))
    assert dehazer.engine == "openvino"
    np.testing.assert_allclose(dehazer(HAZY), reference(HAZY), atol=1)


def test_a_users_multi_scale_network_is_converted_once_and_only_run_when_named(own, conversions):
    file = own("[y[..., ::2, ::2], y]", pad_multiple=8)
    dehazer = dehazelab.load(file, model_class="own_net.Net")
    assert dehazer.engine == "openvino"
    expected = 255 * dehazer.as_module()(to_batch(HAZY))[0].permute(1, 2, 0)
    again = dehazelab.load(file, model_class=sys.modules["own_net"].Net)
    np.testing.assert_allclose(again(HAZY), expected, atol=0.51)
    assert len(conversions) == 1
    with pytest.raises(ClassNotNamed):
        dehazelab.load(file)


def test_a_graph_follows_its_source_and_whatever_else_the_code_reads(own, monkeypatch):
    def level():
        return dehazelab.load(file, model_class="own_net.Net")(HAZY).mean()

    file = own("0 * y + 0.2")
    assert level() == 51
    own("0 * y + getattr(nn, 'level', 0.4)")
    assert level() == 102
    monkeypatch.setattr(torch.nn, "level", 0.6, raising=False)
    assert level() == 153


@pytest.mark.parametrize(
    "result",
    [
        "y * (int(x.shape[-1]) / 300)",
        "y if x.shape[-1] % 8 else 1 - y",
        "y if x.shape[-1] < 1000 else 1 - y",
        "y if x.mean() > 0.5 else 1 - y",
    ],
)
def test_what_a_graph_cannot_hold_falls_to_torch_and_is_tried_once(own, conversions, capfd, result):
    file = own(result)
    engines = {dehazelab.load(file, model_class="own_net.Net").engine for _ in range(2)}
    assert (engines, len(conversions), capfd.readouterr()) == ({"torch"}, 1, ("", ""))


def test_a_users_network_with_ffts_dehazes_and_exports(own, tmp_path):
    file = own("[y[..., ::2, ::2], torch.fft.irfft2(0.9 * torch.fft.rfft2(y), y.shape[2:])]")
    dehazer = dehazelab.load(file, model_class="own_net.Net")
    expected = dehazer.as_module()(to_batch(HAZY)).numpy()
    np.testing.assert_allclose(dehazer(HAZY), 255 * expected[0].transpose(1, 2, 0), atol=0.51)
    export(str(file), tmp_path / "own.onnx", "fp32", None, False, "own_net.Net")
    session = onnxruntime.InferenceSession(tmp_path / "own.onnx")
    (found,) = session.run(None, {"hazy": to_batch(HAZY).numpy()})
    np.testing.assert_allclose(found, expected, atol=1e-3)


def test_a_network_that_onnx_cannot_hold_is_explained(own, tmp_path):
    file = own("y if x.mean() > 0.5 else 1 - y")
    with pytest.raises(UserError, match="does not export"):
        export(str(file), tmp_path / "own.onnx", "fp32", None, False, "own_net.Net")


def test_a_conversion_does_not_swallow_what_another_thread_reports(capsys):
    with conversion.quietly(), ThreadPoolExecutor(1) as thread:
        print("a traced graph", file=sys.stderr)
        thread.submit(fail, "a damaged photo").result()
    assert capsys.readouterr().err == "Error: a damaged photo\n"
