"""DehazeNet (Cai et al., TIP 2016): a transmission estimator, followed by DCP's last steps."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from dehazelab.models.registry import register
from dehazelab.network import HazeEstimate, Network, Prediction, pad_to_multiple
from dehazelab.priors.constants import COARSEST_GRID
from dehazelab.priors.filters import brightest_colours, grey, guided_filter


def _conv(inputs: int, size: int) -> nn.Conv2d:
    return nn.Conv2d(inputs, 16, size, padding=size // 2, padding_mode="replicate")


@register("dehazenet")
class DehazeNet(Network):
    """Its ``transmission`` is the map that the paper trains, before the guided filter."""

    outputs = ("image", "transmission")

    def __init__(self) -> None:
        super().__init__()
        self.features = _conv(3, 5)
        self.scales = nn.ModuleList(_conv(4, size) for size in (3, 5, 7))
        self.regression = nn.Conv2d(48, 1, 6)
        nn.init.normal_(self.regression.weight, std=1e-3)
        nn.init.constant_(self.regression.get_parameter("bias"), 0.5)

    def forward(self, hazy: Tensor) -> Prediction:
        maxout = self.features(hazy - 0.5).unflatten(1, (4, 4)).amax(2)
        x = torch.cat([scale(maxout) for scale in self.scales], 1)
        x = F.max_pool2d(F.max_pool2d(x, (7, 1), 1, (3, 0)), (1, 7), 1, (0, 3))
        raw = self.regression(F.pad(x, (2, 3, 2, 3), "replicate")).float()
        # Clipped to [0, 1], with the gradient let through: one large step would else end training.
        transmission = raw + (raw.clamp(0, 1) - raw).detach()
        airlight = brightest_colours(hazy, -transmission, 100)[..., None]
        # A traced guided filter needs whole cells of its coarser grid.
        guide, plane = (pad_to_multiple(x, COARSEST_GRID) for x in (grey(hazy), transmission))
        refined = HazeEstimate(guided_filter(guide, plane, 50), airlight)
        return Prediction(refined.apply(hazy).image, transmission)
