"""Which settings tell experiments apart, and what to call them."""

import re
from collections.abc import Collection, Sequence

from dehazelab.runs.identity import DATA, KIND, LABEL, MODEL, NETWORK, Settings

TRAINING_FILES = "data.fingerprint"
_SAID_ANOTHER_WAY = (KIND, MODEL, DATA, LABEL, NETWORK, TRAINING_FILES)
_LIST_ITEM = re.compile(r"\.\d+\.")  # mostly an echo of a setting that the user changed


def differing(experiments: Sequence[Settings]) -> list[str]:
    """The keys, other than the model's name, that differ in their own right.

    A key is left out if it differs only because the model does, or its group's ``name``.
    """
    keys = dict.fromkeys(key for settings in experiments for key in settings)
    shown = [DATA] if len({each[DATA] for each in experiments if DATA in each}) > 1 else []
    for key in sorted(keys, key=lambda k: (bool(_LIST_ITEM.search(k)), not k.endswith(".name"))):
        if key in _SAID_ANOTHER_WAY:
            continue
        parts = key.split(".")
        names = (".".join([*parts[:depth], "name"]) for depth in range(1, len(parts)))
        causes = [KIND, MODEL, *(name for name in names if name != key)]
        if _LIST_ITEM.search(key):
            causes += [other for other in shown if other.startswith(f"{parts[0]}.")]
        if not _follows_from(key, causes, experiments):
            shown.append(key)
    return shown


def heading(key: str) -> str:
    """A group's name is chosen by ``data=nyu``, so it is headed ``data``."""
    return key.removesuffix(".name")


def short_heading(key: str, among: Collection[str]) -> str:
    """``lr`` for ``optimizer.lr``, unless another key ends so."""
    endings = [heading(other).rpartition(".")[2] for other in among]
    ending = heading(key).rpartition(".")[2]
    return ending if endings.count(ending) == 1 and not _LIST_ITEM.search(key) else heading(key)


def _follows_from(key: str, causes: Sequence[str], experiments: Sequence[Settings]) -> bool:
    outcomes = {(tuple(map(each.get, causes)), each.get(key)) for each in experiments}
    return len(outcomes) == len(dict(outcomes))
