import math
import subprocess
import sys

import numpy as np
import pytest
import torch
from skimage.metrics import peak_signal_noise_ratio
from torchmetrics import MetricCollection

from dehazelab import metrics
from dehazelab.errors import UserError
from dehazelab.metrics import PSNR, SSIM, Entropy


def at_errors(*levels):
    """Images whose PSNR is 20·log₁₀(255/level), and their black references."""
    images = torch.tensor(levels, dtype=torch.uint8).view(-1, 1, 1, 1).expand(-1, 3, 16, 16)
    return images, torch.zeros_like(images)


def mean_psnr(*levels):
    return np.mean(20 * np.log10(255 / np.array(levels)))


def test_the_mean_is_over_images_whatever_the_batches():
    metric = PSNR()
    assert metric(*at_errors(1, 10)).item() == pytest.approx(mean_psnr(1, 10))
    metric.update(*at_errors(100))
    assert metric.compute().item() == pytest.approx(mean_psnr(1, 10, 100))


def test_processes_weigh_by_their_number_of_images():
    other = PSNR()
    other.update(*at_errors(10, 100))
    states = iter([other.total, other.count])
    metric = PSNR(
        distributed_available_fn=lambda: True, dist_sync_fn=lambda own, group: [own, next(states)]
    )
    metric.update(*at_errors(1))
    assert metric.compute().item() == pytest.approx(mean_psnr(1, 10, 100))


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_floats_are_scored_as_saved_even_under_autocast(dtype):
    pair = (torch.rand(2, 1, 3, 16, 16) * 1.2 - 0.1).to(dtype).requires_grad_()
    saved = np.floor(pair.detach().double().numpy().clip(0, 1) * 255 + 0.5).astype(np.uint8)
    with torch.autocast("cpu"):
        assert PSNR()(*pair).item() == pytest.approx(peak_signal_noise_ratio(*saved))


def test_a_diverged_output_has_no_score():
    images = torch.rand(2, 3, 16, 16)
    images[1, 0, 0, 0] = math.nan
    assert Entropy()(images).isnan()


def test_metrics_with_and_without_a_reference_share_a_collection():
    scores = MetricCollection([PSNR(), Entropy()])(*at_errors(10))
    assert scores == pytest.approx({"PSNR": mean_psnr(10), "Entropy": 0})


@pytest.mark.parametrize(
    ("shapes", "message"),
    [
        ([(1, 3, 16, 16)], "needs a reference"),
        ([(1, 3, 16, 16), (1, 3, 16, 17)], "one size"),
        ([(1, 16, 16, 3), (1, 16, 16, 3)], "N×3×H×W"),
        ([(2, 3, 16, 16), (1, 3, 16, 16)], "shorter"),
    ],
)
def test_wrong_inputs_are_refused(shapes, message):
    with pytest.raises(ValueError, match=message):
        SSIM().update(*map(torch.rand, shapes))


def test_every_metric_says_which_way_is_better():
    classes = [getattr(metrics, facts.class_name) for facts in metrics.METRICS.values()]
    lower = {each.__name__ for each in classes if not each.higher_is_better}
    assert lower == {"CIEDE2000", "HueShift", "Clipped", "FADE", "NIQE", "LPIPS", "VggLPIPS"}


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(UserError, match=r"Did you mean 'lpips'.*psnr, ssim"):
        metrics.create("lpisp")


def test_the_directions_load_without_torch():
    code = "import sys, dehazelab.metrics; sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
