"""The atmospheric scattering model, I = J·t + A·(1 − t), on tensors that broadcast."""

import torch
from torch import Tensor


def add_haze(clear: Tensor, transmission: Tensor, airlight: Tensor) -> Tensor:
    """I = J·t + A·(1 − t)."""
    return torch.lerp(airlight, clear, transmission)


def remove_haze(hazy: Tensor, transmission: Tensor, airlight: Tensor) -> Tensor:
    """Solve I = J·t + A·(1 − t) for the clear scene J."""
    return (hazy - airlight) * transmission.reciprocal() + airlight


def transmission_through(depth: Tensor, beta: Tensor | float) -> Tensor:
    """Beer–Lambert: t = exp(−β·d)."""
    return torch.exp(-beta * depth)
