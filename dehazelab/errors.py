"""A user's mistake, which is reported without a traceback."""

from collections.abc import Mapping
from typing import TypeVar

T = TypeVar("T")


class UserError(Exception):
    """A mistake that the user can fix. The message names the cause and the fix, in two lines."""


def choose(options: Mapping[str, T], name: str, kind: str) -> T:
    """Look up a name that the user typed; ``kind`` says what it names, such as "metric"."""
    if name not in options:
        raise UserError(f"Unknown {kind} '{name}'. Choose from: {', '.join(options)}.")
    return options[name]
