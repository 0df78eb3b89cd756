"""A user's mistake, which is reported without a traceback."""

from collections.abc import Collection, Iterable, Mapping
from difflib import get_close_matches
from typing import Any


class UserError(Exception):
    """A mistake that the user can fix. The message names the cause and the fix, in two lines."""


class ClassNotNamed(UserError):
    """A file holds a user's own network, whose class is imported only if the user names it.

    The entry points replace the advice with the command that was typed, completed.
    """

    def __init__(self, path: object, target: str) -> None:
        super().__init__(path, target)
        self.target = target
        self.cause = f"{path} holds the network {target}, which is imported only if you name it."

    def __str__(self) -> str:
        return f"{self.cause} Pass model_class={self.target.rpartition('.')[2]}."


def require(holds: bool, message: str) -> None:
    if not holds:
        raise UserError(message)


def flag(value: Any, key: str) -> bool:
    """Hydra passes "no" and "off" as text, which Python would take for true."""
    require(isinstance(value, bool), f"{key} is true or false, not '{value}'.")
    return value


def suggest(name: str, names: Iterable[str]) -> str:
    """A sentence that offers the nearest of ``names``, led by a space; or nothing."""
    nearest = get_close_matches(str(name), list(names), n=1)
    return f" Did you mean '{nearest[0]}'?" if nearest else ""


def unknown_choice(options: Collection[str], name: str, kind: str) -> str:
    return f"Unknown {kind} '{name}'.{suggest(name, options)} Choose from: {', '.join(options)}."


def choose[T](options: Mapping[str, T], name: str, kind: str) -> T:
    """Look up a name that the user typed; ``kind`` says what it names, such as "metric"."""
    if name not in options:
        raise UserError(unknown_choice(options, name, kind))
    return options[name]
