"""Muon (Jordan et al. 2024), for convolutions.

``torch.optim.Muon`` takes only matrices, and computes in bfloat16, which most CPUs emulate.
"""

import math
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

_NARROWEST = 16
"""Narrower layers, such as those that read or write colours, are left to AdamW."""


def orthogonalise(matrix: Tensor) -> Tensor:
    """The matrix with its singular values pushed near 1, by five Newton–Schulz steps."""
    if len(matrix) > matrix.shape[1]:
        return orthogonalise(matrix.T).T
    x = matrix / (matrix.norm() + 1e-12)
    for _ in range(5):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x


class Muon(torch.optim.AdamW):
    """AdamW, except that kernels follow their orthogonalised momentum, at AdamW's step size."""

    def __init__(self, parameters: list[Tensor], *arguments: Any, **options: Any) -> None:
        kernels: dict[bool, list[Tensor]] = {False: [], True: []}
        for p in parameters:
            kernels[p.ndim > 1 and min(len(p), p[0].numel()) >= _NARROWEST].append(p)
        groups = [{"params": kernels[False]}, {"params": kernels[True]}]
        options["fused"] = (
            False  # a fused optimiser would be handed gradients that are still scaled
        )
        super().__init__(groups, *arguments, **options)

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        loss = closure() if closure else None
        group = self.param_groups[1]
        with torch.no_grad():
            for p in group["params"]:
                if p.grad is None:
                    continue
                if not (state := self.state[p]):
                    state.update(step=torch.zeros(()), momentum=torch.zeros_like(p))
                momentum = state["momentum"].lerp_(p.grad, 1 - group["betas"][0])
                update = orthogonalise(p.grad.lerp(momentum, group["betas"][0]).flatten(1))
                p.mul_(1 - group["lr"] * group["weight_decay"])
                p.sub_(
                    update.reshape(p.shape), alpha=0.2 * group["lr"] * math.sqrt(max(update.shape))
                )
                p.grad = None  # so that AdamW passes it over
        super().step()
        return loss
