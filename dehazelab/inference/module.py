"""The dehazer as a torch module."""

from typing import Self

from torch import Tensor, nn

from dehazelab.network import Network, runs_whole


class DehazerModule(nn.Module):
    """Maps N×3×H×W floats in [0, 1] to the same, dehazed, as one differentiable graph.

    It never reads a value back, so it checks none: NaN goes through as NaN. It does not tile.

    Args:
        network: The model or prior.
        strength: From 0, the input, to 1, the full effect.
    """

    def __init__(self, network: Network, strength: float = 1.0) -> None:
        super().__init__()
        self.network, self.strength = network, strength
        # An estimate is weakened before it is applied, so before the result is clipped.
        self._clips_first = not runs_whole(network)

    def forward(self, hazy: Tensor) -> Tensor:
        return blend(hazy, self.network(hazy).image, self.strength, self._clips_first)

    def train(self, mode: bool = True) -> Self:
        """While its weights are frozen, so are its batch statistics."""
        return super().train(mode and any(weight.requires_grad for weight in self.parameters()))


def blend(hazy: Tensor, clear: Tensor, strength: float, clips_first: bool) -> Tensor:
    """The share ``strength`` of the way from ``hazy`` to ``clear``, within [0, 1]."""
    if strength != 1:
        clear = hazy.lerp((clear.clamp(0, 1) if clips_first else clear).to(hazy.dtype), strength)
    return clear.clamp(0, 1)
