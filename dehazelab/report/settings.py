"""Which settings tell experiments apart."""

import re
from collections.abc import Sequence

from dehazelab.runs.identity import DATA, KIND, MODEL, Settings

# List items and the fingerprint mostly echo a setting that the user changed.
_ECHO = re.compile(r"\.\d+\.|^(data|model)\.fingerprint$")


def differing(experiments: Sequence[Settings]) -> list[str]:
    """The keys, other than the model's name, that differ in their own right.

    A key that differs only because its group's ``name`` does is left out.
    """
    keys = dict.fromkeys(key for settings in experiments for key in settings)
    shown = [DATA] if len({each[DATA] for each in experiments if DATA in each}) > 1 else []
    for key in sorted(keys, key=lambda key: (bool(_ECHO.search(key)), not key.endswith(".name"))):
        if key in (KIND, MODEL, DATA):
            continue
        parts = key.split(".")
        names = (".".join([*parts[:depth], "name"]) for depth in range(1, len(parts)))
        causes = [KIND, *(name for name in names if name != key)]
        if _ECHO.search(key):
            causes += [other for other in shown if other.startswith(f"{parts[0]}.")]
        if not _follows_from(key, causes, experiments):
            shown.append(key)
    return shown


def heading(key: str) -> str:
    """A group's name is chosen by ``data=nyu``, so it is headed ``data``."""
    return key.removesuffix(".name")


def _follows_from(key: str, causes: Sequence[str], experiments: Sequence[Settings]) -> bool:
    outcomes = {(tuple(map(each.get, causes)), each.get(key)) for each in experiments}
    return len(outcomes) == len(dict(outcomes))
