"""Networks that we have rewritten by algebra, layer by layer as their papers give them."""

from torch import Tensor
from torch.nn import functional as F

from dehazelab.models.tglnet import TGLNet
from dehazelab.network import Network, Prediction


class UnfoldedTGLNet(Network):
    """The same weights, with the enlargement and the last filter at full size."""

    def __init__(self, folded: TGLNet) -> None:
        super().__init__()
        self.folded = folded

    def forward(self, hazy: Tensor) -> Prediction:
        veil = self.folded.estimate(self.folded.reduce(hazy))
        large = F.interpolate(veil.transmission, scale_factor=self.folded.multiple, mode="bilinear")
        kernel = self.folded.upsample.kernel[None, None]
        transmission = F.conv2d(F.pad(large, (2,) * 4, "replicate"), kernel)
        return veil._replace(transmission=transmission, stencil=None).apply(hazy)


def graphs(network: Network) -> dict[str, Network]:
    """What stock engines are timed on: the plain graph and, if it differs, the one we export."""
    if isinstance(network, TGLNet):
        return {"plain": UnfoldedTGLNet(network), "exported": network}
    return {"plain": network}
