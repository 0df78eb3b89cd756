"""A benchmark's rows, as a table or as JSON, with the machine that gave them."""

from typing import Any

import torch

from dehazelab.io.console import print_table
from dehazelab.io.formats import to_json
from dehazelab.runs.provenance import hardware


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.0f}" if value >= 100 else f"{value:.3g}"
    return "" if value is None else str(value)


def print_rows(rows: list[dict[str, Any]], device: torch.device, as_json: bool) -> None:
    machine = hardware(device)
    if as_json:
        print(to_json({"hardware": machine, "rows": rows}), end="")
        return
    title = machine["accelerator"] or f"{machine['cpu']}, {machine['threads']} threads"
    header = [name.replace("_", " ") for name in rows[0]]
    print_table(header, [list(map(_cell, row.values())) for row in rows], title)
