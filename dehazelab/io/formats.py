"""JSON that every parser reads, CSV that no spreadsheet runs, and commands fit to paste."""

import csv
import io
import json
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any


def to_json(value: Any) -> str:
    """Valid JSON: an undefined number becomes null, and an infinite one "inf" or "-inf"."""
    spellings = {"NaN": None, "Infinity": "inf", "-Infinity": "-inf"}
    plain = json.loads(json.dumps(value), parse_constant=spellings.get)
    return json.dumps(plain, indent=2, allow_nan=False) + "\n"


# A spreadsheet runs a cell that starts with one of these, unless an apostrophe leads it.
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "'")


def to_csv(rows: Sequence[Mapping[str, Any]]) -> str:
    """CSV in which text stays text. Rows may lack some of the columns."""
    text = io.StringIO()
    columns = list(dict.fromkeys(column for row in rows for column in row))
    writer = csv.writer(text)
    for row in (dict(zip(columns, columns, strict=True)), *rows):
        writer.writerow(
            f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell
            for cell in map(row.get, columns)
        )
    return text.getvalue()


def read_csv(path: Path) -> list[dict[str, str]]:
    """The rows that ``to_csv`` wrote, without their empty cells. ``float`` reads every number."""
    with path.open(encoding="utf-8", newline="") as file:
        return [
            {column: cell.removeprefix("'") for column, cell in row.items() if cell}
            for row in csv.DictReader(file)
        ]


def as_typed(module: str, arguments: list[str]) -> str:
    return shlex.join(["python", "-m", f"dehazelab.{module}", *arguments])
