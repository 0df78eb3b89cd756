import math
from fractions import Fraction

import numpy as np
import pytest
import torch
from torch import nn

from dehazelab.errors import UserError
from dehazelab.metrics import PaQ2PiQ
from dehazelab.metrics.learned import paq2piq
from dehazelab.models.resnet import ResNet

FILE = "metric-models/RoIPoolModel-fit.10.bs.120.pth"


class AuthorsLayout(nn.Module):
    """The network as its authors number its layers, with RoI pooling written out."""

    def __init__(self):
        super().__init__()
        trunk = ResNet(18)
        stages = trunk.layer1, trunk.layer2, trunk.layer3, trunk.layer4
        self.body = nn.Sequential(trunk.conv1, trunk.bn1, nn.ReLU(), nn.MaxPool2d(3, 2, 1), *stages)
        self.head = nn.Sequential(
            *(nn.Identity(), nn.Flatten(), nn.BatchNorm1d(1024), nn.Dropout(0.25)),
            *(nn.Linear(1024, 512), nn.ReLU(), nn.BatchNorm1d(512), nn.Dropout(0.5)),
            nn.Linear(512, 1),
        )

    @torch.no_grad()
    def forward(self, image):
        features = self.body(torch.tensor(image).permute(2, 0, 1)[None] / 255)
        height, width = ((math.floor(side / 32 + 0.5) + 1) / 2 for side in image.shape[:2])
        cells = torch.zeros(1, 512, 4)
        for n, (y, x) in enumerate(np.ndindex(2, 2)):
            cell = features[:, :, math.floor(y * height) : math.ceil((y + 1) * height)]
            cell = cell[..., math.floor(x * width) : math.ceil((x + 1) * width)]
            if cell.numel():
                cells[..., n] = cell.amax((2, 3))
        return self.head(torch.cat([cells.amax(2), cells.mean(2)], 1)).item()


@pytest.fixture(scope="module")
def network():
    torch.manual_seed(0)
    network = AuthorsLayout().eval()
    for module in network.modules():
        if isinstance(module, nn.Conv2d):  # the default scale fades the image out
            nn.init.kaiming_normal_(module.weight)
    return network


@pytest.fixture(scope="module")
def metric(network, tmp_path_factory):
    root = tmp_path_factory.mktemp("data")
    (root / FILE).parent.mkdir()
    torch.save({"model": network.state_dict(), "opt": {}}, root / FILE)
    return PaQ2PiQ(root)


@pytest.mark.parametrize(("height", "width"), [(115, 77), (96, 48), (20, 64), (5, 5)])
def test_a_file_in_the_authors_layout_scores_as_their_network(
    metric, network, photo, height, width
):
    image = photo[:height, :width]
    assert metric.score(image) == pytest.approx(network(image), rel=1e-4)


def test_tiles_leave_no_seam(metric, network, photo, monkeypatch):
    monkeypatch.setattr(paq2piq, "TILE", 9)
    tall = np.tile(photo, (6, 1, 1))
    for image in (tall, tall.swapaxes(0, 1)):
        assert metric.score(image) == pytest.approx(network(image), rel=1e-4)


def test_training_in_low_precision_does_not_move_the_score(metric, network, photo):
    nn.ModuleList([metric]).train().bfloat16()
    with torch.autocast("cpu"):
        score = metric(torch.tensor(photo).permute(2, 0, 1)[None])
    assert score.item() == pytest.approx(network(photo), rel=1e-4)


def test_a_file_that_holds_more_than_tensors_is_refused(network, tmp_path):
    (tmp_path / FILE).parent.mkdir()
    torch.save({"model": network.state_dict(), "opt": Fraction(1, 2)}, tmp_path / FILE)
    with pytest.raises(UserError, match="not a readable model"):
        PaQ2PiQ(tmp_path)
