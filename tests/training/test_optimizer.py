import math

import pytest
import torch
from pytorch_lightning import Callback, Trainer
from torch import nn
from torch.utils.data import DataLoader

from dehazelab import DehazeModule
from dehazelab.training.muon import orthogonalise

STILL = {"decay": "none", "warmup": 0}
SGD = {"_target_": "torch.optim.SGD", "lr": 0.1} | STILL


class Shift(nn.Module):
    """Under L1 against white, its one parameter has a gradient of −1."""

    def __init__(self):
        super().__init__()
        self.by = nn.Parameter(torch.zeros(()))

    def forward(self, image):
        return image + self.by


class Trace(Callback):
    def __init__(self):
        self.values = [0.0]

    def on_train_batch_end(self, trainer, module, *_):
        self.values.append(module.network.module.by.item())


def steps_taken(steps, optimizer, stages=({},), **arguments):
    """How far each step moves the parameter, and where it is left."""
    stages = [{"name": str(n), "losses": [{"loss": "l1"}]} | x for n, x in enumerate(stages)]
    module, trace = DehazeModule(Shift(), {"stages": stages}, optimizer), Trace()
    pairs = DataLoader([(torch.zeros(3, 4, 4), torch.full((3, 4, 4), 9.0))] * steps)
    quiet = {"accelerator": "cpu", "barebones": True}
    Trainer(max_steps=steps, callbacks=[trace], **quiet, **arguments).fit(module, pairs)
    return torch.tensor(trace.values).diff().tolist(), module.network.module.by.item()


def test_each_stage_has_its_own_factor_warm_up_and_decay():
    cosine = [0.1 * (1 + math.cos(math.pi * step / 4)) / 2 for step in range(4)]
    second = {"lr_factor": 0.5, "optimizer": {"decay": "none", "warmup": 0.5}}
    moved, _ = steps_taken(8, SGD | {"decay": "cosine"}, [{}, second])
    assert moved == pytest.approx([*cosine, 0.05 / 3, 0.1 / 3, 0.05, 0.05], abs=1e-6)


@pytest.mark.parametrize(("trainer", "step"), [({}, 0.025), ({"gradient_clip_val": 0.5}, 0.05)])
def test_gradients_are_clipped_by_the_config_unless_the_trainer_clips(trainer, step):
    assert steps_taken(1, SGD | {"clip": 0.25}, **trainer)[1] == pytest.approx(step, abs=1e-5)


def test_adamw_decays_the_weights():
    moved, _ = steps_taken(2, {"name": "adamw", "lr": 0.1, "weight_decay": 2} | STILL)
    assert moved == pytest.approx([0.1, 0.1 - 0.1 * 2 * 0.1], abs=1e-6)


def test_the_average_warms_up_to_its_decay():
    average = 0
    for step, decay in enumerate([0, 1 / 11, 2 / 12, 0.2, 0.2], start=1):
        average = decay * average + (1 - decay) * 0.1 * step
    assert steps_taken(5, SGD | {"average": 0.2})[1] == pytest.approx(average, abs=1e-6)


@pytest.mark.parametrize("shape", [(16, 144), (96, 24)])
def test_muons_update_is_near_the_polar_factor(shape):
    matrix = torch.randn(shape, generator=torch.Generator().manual_seed(0))
    u, _, v = torch.linalg.svd(matrix, full_matrices=False)
    assert torch.linalg.matrix_norm(orthogonalise(matrix) - u @ v, 2) < 0.35
