"""DehazeNet (Cai et al., TIP 2016): a transmission estimator, followed by DCP's last steps."""

from typing import cast

from torch import Tensor, nn
from torch.nn import functional as F

from dehazelab.models.registry import register
from dehazelab.network import HazeEstimate, Network, Prediction, pad_to_multiple
from dehazelab.priors.constants import COARSEST_GRID
from dehazelab.priors.filters import brightest_colours, grey, guided_filter


def _conv(inputs: int, size: int) -> nn.Conv2d:
    return nn.Conv2d(inputs, 16, size, padding=size // 2, padding_mode="replicate")


def _local_maximum(x: Tensor) -> Tensor:
    return F.max_pool2d(F.max_pool2d(x, (7, 1), 1, (3, 0)), (1, 7), 1, (0, 3))


@register("dehazenet")
class DehazeNet(Network):
    """Estimates a transmission, refines it with a guided filter and finds the airlight by rule.

    Its ``transmission``, N×1×H×W in [0, 1], is the map that the paper trains, before the filter.
    """

    outputs = ("image", "transmission")

    def __init__(self) -> None:
        super().__init__()
        self.features = _conv(3, 5)
        self.scales = nn.ModuleList(_conv(4, size) for size in (3, 5, 7))
        self.regression = nn.Conv2d(48, 1, 6)
        nn.init.normal_(self.regression.weight, std=1e-3)
        nn.init.constant_(self.regression.get_parameter("bias"), 0.5)

    def maxout(self, hazy: Tensor) -> Tensor:
        return self.features(hazy - 0.5).unflatten(1, (4, 4)).amax(2)

    def regress(self, hazy: Tensor) -> Tensor:
        """The transmission before clipping, N×1×H×W."""
        maxout = self.maxout(hazy)
        # The last layer has one output, which leaves an engine's vectors nearly empty. So each
        # of its rows is an output, for each scale apart, and these are added, shifted into place.
        by_row = self.regression.weight.permute(2, 1, 0, 3).chunk(len(self.scales), 1)
        rows = sum(
            F.conv2d(F.pad(_local_maximum(scale(maxout)), (2, 3, 0, 0), "replicate"), weight)
            for scale, weight in zip(self.scales, by_row, strict=True)
        )
        rows = F.pad(cast(Tensor, rows).float(), (0, 0, 2, 3), "replicate")
        shifted = (row.narrow(2, n, hazy.shape[2]) for n, row in enumerate(rows.split(1, 1)))
        return sum(shifted, self.regression.get_parameter("bias"))

    def forward(self, hazy: Tensor) -> Prediction:
        raw = self.regress(hazy)
        # Clipped to [0, 1], with the gradient let through: one large step would else end training.
        transmission = raw + (raw.clamp(0, 1) - raw).detach()
        airlight = brightest_colours(hazy, -transmission, 100)[..., None]
        # A traced guided filter needs whole cells of its coarser grid.
        guide, plane = (pad_to_multiple(x, COARSEST_GRID) for x in (grey(hazy), transmission))
        refined = HazeEstimate(guided_filter(guide, plane, 50), airlight)
        return Prediction(refined.apply(hazy).image, transmission)
