"""The classical methods. They need no training, and go wherever weights go."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

from dehazelab.errors import choose

if TYPE_CHECKING:
    from dehazelab.priors.prior import Prior

PRIORS = {"dcp": "DCP", "fdcp": "FDCP", "cap": "CAP", "constant": "Constant"}
"""Module to class, so that the names can be listed without importing torch."""


def create_prior(name: str, shrink: int = 1, white: bool = False) -> Prior:
    return resolve_name(f"{__name__}.{name}:{choose(PRIORS, name, 'prior')}")(shrink, white)
