import math
import sys

import numpy as np
import pytest

from dehazelab.errors import UserError
from dehazelab.evaluation.scoring import Scorer, mean_scores

BLACK = np.zeros((8, 8, 3), np.uint8)


def test_undefined_and_infinite_values_are_given_as_such():
    scores = Scorer(["psnr", "ssim", "entropy"])(BLACK, BLACK)
    assert scores == pytest.approx({"psnr": math.inf, "ssim": math.nan, "entropy": 0}, nan_ok=True)


def test_without_a_reference_its_metrics_are_left_out():
    assert Scorer(["psnr", "entropy"])(BLACK, None) == {"entropy": 0}


def test_float_images_are_refused_rather_than_misread():
    with pytest.raises(ValueError, match="uint8"):
        Scorer(["psnr"])(BLACK / 255, BLACK)


def test_a_mean_never_drops_an_image():
    rows = [{"a": 1, "b": math.inf, "c": math.nan, "d": 1}, {"a": 2, "b": 1, "c": 1}]
    expected = {"a": 1.5, "b": math.inf, "c": math.nan, "d": math.nan}
    assert mean_scores(iter(rows)) == pytest.approx(expected, nan_ok=True)


def test_a_torchmetrics_class_forgets_each_image_and_may_need_no_reference():
    targets = ("torchmetrics.MeanAbsoluteError", "torchmetrics.image.TotalVariation")
    scorer = Scorer([{"_target_": target} for target in targets])
    assert scorer(BLACK + 255, BLACK) == {"MeanAbsoluteError": 1, "TotalVariation": 0}
    assert scorer(BLACK + 51, BLACK)["MeanAbsoluteError"] == pytest.approx(0.2)
    assert scorer(BLACK, None) == {"TotalVariation": 0}


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"_target_": "torchmetrics.MeanAbsoluteError", "name": "psnr"}, "is taken"),
        ({"_target_": "torchmetrics.MeanMetric"}, "which way is better"),
        ({"_target_": "torch.nn.L1Loss"}, "not a torchmetrics Metric"),
        ({"_target_": "torchmetrics.image.VisualInformationFidelity"}, "8×8 image"),
        ({"name": "x"}, "_target_"),
    ],
)
def test_a_class_that_cannot_serve_is_refused(entry, message):
    with pytest.raises(UserError, match=message):
        Scorer(entry)(BLACK, BLACK)


PYIQA = """
def list_models():
    return ["psnr", "musiq"]

def create_metric(name, device):
    print("Loading pretrained model")
    def metric(image, reference=0):
        return (image - reference).mean()
    metric.metric_mode, metric.lower_better = ("NR", False) if name == "musiq" else ("FR", True)
    return metric
"""


def test_pyiqas_metrics_work_by_name_once_it_is_installed(tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "pyiqa", None)
    with pytest.raises(UserError, match="pip install pyiqa"):
        Scorer("musiq")
    del sys.modules["pyiqa"]
    (tmp_path / "pyiqa.py").write_text(PYIQA)
    monkeypatch.syspath_prepend(tmp_path)
    scorer = Scorer(["musiq", "pyiqa:psnr", "psnr"])
    expected = {"musiq": 1, "pyiqa:psnr": 0.8, "psnr": -20 * math.log10(0.8)}
    assert scorer(BLACK + 255, BLACK + 51) == pytest.approx(expected)
    assert scorer.higher_is_better == {"musiq": True, "pyiqa:psnr": False, "psnr": True}
    assert not capsys.readouterr().out
    with pytest.raises(UserError, match="Did you mean 'musiq'"):
        Scorer("musik")
