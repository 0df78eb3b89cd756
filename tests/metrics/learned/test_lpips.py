"""Against torchmetrics' LPIPS, given random backbones in place of torchvision's trained ones."""

import math
from functools import partial

import numpy as np
import pytest
import torch
from skimage import data
from torch import nn
from torchmetrics.functional.image import lpips as theirs

from dehazelab.images.tensors import to_batch
from dehazelab.metrics import create
from dehazelab.metrics.learned import lpips

ALEXNET = [(64, 11, 4, 2), 3, (192, 5, 1, 2), 3, 384, 256, 256]
VGG = [64, 64, 2, 128, 128, 2, 256, 256, 256, 2, 512, 512, 512, 2, 512, 512, 512]


def backbone(layout):
    """In torchvision's order. A small number is a pooling's size."""
    layers, inputs = [], 3
    for item in layout:
        if item in (2, 3):
            layers.append(nn.MaxPool2d(item, 2))
        else:
            shape = item if isinstance(item, tuple) else (item, 3, 1, 1)
            layers += [nn.Conv2d(inputs, *shape), nn.ReLU()]
            nn.init.kaiming_normal_(layers[-2].weight)
            inputs = shape[0]
    return nn.Sequential(*layers)


@pytest.mark.parametrize(
    ("name", "net", "layout", "file"),
    [
        ("lpips", "alex", ALEXNET, "alexnet-owt-7be5be79.pth"),
        ("lpips_vgg", "vgg", VGG, "vgg16-397923af.pth"),
    ],
)
def test_tiled_scores_match_torchmetrics_on_the_whole_image(
    tmp_path, monkeypatch, name, net, layout, file
):
    features = backbone(layout)
    (tmp_path / "metric-models").mkdir()
    torch.save(features.state_dict(prefix="features."), tmp_path / "metric-models" / file)
    monkeypatch.setattr(theirs, "_get_tv_model_features", lambda *_: features)
    # torchmetrics cannot read its own linear weights under torch 2.16. That file is trusted.
    monkeypatch.setattr(torch, "load", partial(torch.load, weights_only=False))
    monkeypatch.setattr(lpips, "TILE", 160)
    seed = torch.get_rng_state()
    metric = create(name, tmp_path)
    assert torch.equal(seed, torch.get_rng_state())

    clear = np.ascontiguousarray(data.coffee()[100:135, :421])
    hazy = clear // 2 + 100
    expected = theirs.learned_perceptual_image_patch_similarity(
        to_batch(hazy), to_batch(clear), net, normalize=True
    )
    assert metric.score(hazy, clear) == pytest.approx(expected.item(), rel=1e-4)
    assert math.isnan(metric.score(hazy[:15], clear[:15]))
