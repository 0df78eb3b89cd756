import pytest
import torch

from dehazelab.training.weather_losses import ContrastLoss, FlatnessLoss

CHEQUER = (torch.arange(64)[:, None] + torch.arange(64)).remainder(2).expand(1, 3, 64, 64) * 2.0 - 1
"""Its standard deviation is 1 in every block."""


def test_missing_contrast_costs_more_than_excess():
    target, loss = 0.5 + 0.2 * CHEQUER, ContrastLoss(shortfall=3)
    assert loss(0.5 + 0.3 * CHEQUER, target) == pytest.approx(0.1, abs=1e-3)
    assert loss(0.5 + 0.1 * CHEQUER, target) == pytest.approx(0.3, abs=1e-3)
    assert loss(target + 0.1, target) == pytest.approx(0, abs=1e-4)


def test_grain_costs_in_a_flat_area_and_hardly_in_texture():
    loss, flat, textured = FlatnessLoss(), 0.5 + 0 * CHEQUER, 0.5 + 0.2 * CHEQUER
    assert loss(flat + 0.02 * CHEQUER, flat) > 100 * loss(textured + 0.02 * CHEQUER, textured) > 0
    assert loss(flat, textured) == 0
