"""What the user chose with ``--sets``, ``--rows`` and ``--columns``."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from dehazelab.errors import UserError
from dehazelab.report import measures
from dehazelab.report.experiments import QUOTED
from dehazelab.report.leaderboard import COSTS, Board, Row
from dehazelab.report.settings import heading

Typed = Sequence[str] | None
"""An option's values. Each may be a list with commas. Without any, everything is chosen."""

_MOST_LISTED = 20
_OTHER_SPELLINGS = {"params": "parameters", "ms": "latency"}


def choose_sets(boards: Sequence[Board], typed: Typed) -> list[Board]:
    """The boards of these test sets, in this order."""
    chosen = []
    for name in _items(typed, [board.title for board in boards]):
        found = [b for b in boards if name.lower() in (b.title.lower(), b.test_set.lower())]
        if not found:
            raise _unknown("test set", name, [board.title for board in boards])
        chosen += found
    return list(dict.fromkeys(chosen or boards))


def choose_rows(boards: Sequence[Board], typed: Typed) -> list[Board]:
    """The boards with only these rows, in this order.

    Each item is a row's label, or else words that rows must all match, such as
    ``tglnet lr=0.001``. ``ITEM as NAME`` also renames the row.
    """
    rows = [row for board in boards for row in board.rows]
    labels = [row.label for row in rows]
    chosen: dict[Row, Row] = {}
    for place, item in enumerate(_items(typed, labels)):
        wanted, _, name = (item, "", "") if item in labels else item.partition(" as ")
        found = (
            [row for row in rows if row.label == wanted]
            or [row for row in rows if row.label.lower() == wanted.lower()]
            or [row for row in rows if all(_matches(row, w) for w in wanted.lower().split())]
        )
        if not found:
            raise _unknown("row", wanted, labels)
        for row in found:
            label = name.strip() + (QUOTED if row.quoted else "") if name else row.label
            chosen.setdefault(row, replace(row, label=label, place=place))
    if not chosen:
        return list(boards)

    narrowed = []
    for board in boards:
        kept = sorted((chosen[row] for row in board.rows if row in chosen), key=lambda r: r.place)
        if kept:
            label, uses = Counter(row.label for row in kept).most_common(1)[0]
            if uses > 1:
                both = [
                    row.label for row in board.rows if row in chosen and chosen[row].label == label
                ]
                raise UserError(
                    f"Several rows of {board.title} would be called {label}: {_listed(both)}. "
                    "Choose one of them."
                )
            narrowed.append(replace(board, rows=kept))
    return narrowed


def choose_columns(boards: Sequence[Board], typed: Typed) -> list[Board]:
    """The boards with only these metrics and costs. Each is ranked by the first that it has."""
    metrics = [metric for board in boards for metric in board.metrics]
    known = _OTHER_SPELLINGS | {measures.title(metric).lower(): metric for metric in metrics}
    known |= {column.lower(): column for column in (*metrics, *COSTS)}
    columns: dict[str, None] = {}
    for name in _items(typed, metrics):
        if name.lower() not in known:
            raise _unknown("column", name, [*metrics, *COSTS])
        columns[known[name.lower()]] = None
    if not columns:
        return list(boards)
    costs = [column for column in columns if column in COSTS]
    narrowed = [
        replace(board, metrics=kept, costs=costs)
        for board in boards
        if (kept := [column for column in columns if column in board.metrics])
    ]
    if not narrowed:
        raise UserError(f"--columns needs a metric too. Choose from: {_listed(metrics)}.")
    for board in narrowed:
        board.rows = sorted(board.ranked_by(board.metrics[0]), key=lambda row: row.place)
    return narrowed


def _matches(row: Row, word: str) -> bool:
    """``KEY=VALUE`` must be a whole setting, though the key may lack its start."""
    key, is_setting, value = word.partition("=")
    if not is_setting:
        return word in row.label.lower()
    return word in row.label.lower().split() or any(
        f".{heading(name)}".lower().endswith(f".{heading(key)}") and _equal(value, setting.lower())
        for name, setting in row.settings.items()
    )


def _equal(typed: str, value: str) -> bool:
    try:
        return float(typed) == float(value)
    except ValueError:
        return typed == value


def _items(typed: Typed, whole: Sequence[str]) -> list[str]:
    """Split at commas outside brackets, unless the text is one of the names in ``whole``."""
    commas = re.compile(r",(?![^\[(]*[\])])")
    pieces = (p for text in typed or () for p in ([text] if text in whole else commas.split(text)))
    return [piece.strip() for piece in pieces if piece.strip()]


def _unknown(noun: str, name: str, choices: Iterable[str]) -> UserError:
    return UserError(f"No {noun} matches '{name}'. Choose from: {_listed(choices)}.")


def _listed(names: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(names))
    rest = len(distinct) - _MOST_LISTED
    return "; ".join(distinct[:_MOST_LISTED]) + (f"; and {rest} more" if rest > 0 else "")
