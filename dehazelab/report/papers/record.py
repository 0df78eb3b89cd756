"""The figures and methods behind the results page, which outlive the runs that gave them."""

import math
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

import yaml

from dehazelab.errors import UserError
from dehazelab.io.atomic import write_text
from dehazelab.io.console import warn

_HEADER = "# The figures on the results page. `dehazelab results --record` writes this file.\n"


@dataclass(frozen=True)
class Cell:
    mean: float
    spread: float | None = None
    """The standard deviation over seeds."""
    seeds: int = 1
    length: tuple[int, str, str] | None = None
    """The steps, batch size and crop that it trained with."""
    seen: bool = False
    """Whether it trained on some of the test images."""
    command: str | None = None
    """None for a baseline, which every run scores."""

    @property
    def effort(self) -> tuple[int, int]:
        """Of several runs that fit a cell, the longest counts, and then the one with most seeds."""
        return self.length[0] if self.length else 0, self.seeds


@dataclass
class Figures:
    """One column of a table. Its cells all scored the same pixels."""

    test_set: str
    """In words."""
    pixels: str | None
    cells: dict[str, Cell]

    def joined(self, new: Self, title: str) -> Self:
        if new.pixels != self.pixels:
            kept = max(new, self, key=lambda figures: len(figures.cells))
            whose = "new" if kept is new else "recorded"
            warn(f"{title}: the new runs scored other images. The {whose} figures stand alone.")
            return kept
        for name, cell in new.cells.items():
            self.cells[name] = max(cell, self.cells.get(name, cell), key=lambda each: each.effort)
        return self


@dataclass
class Record:
    tables: dict[str, dict[str, Figures]] = field(default_factory=dict)
    """By the titles of the table and of the column."""
    methods: dict[str, dict[str, str]] = field(default_factory=dict)
    """For each command: data, length, seeds, minutes and hardware."""

    def update(self, new: Record) -> None:
        for table, columns in new.tables.items():
            known = self.tables.setdefault(table, {})
            for title, figures in columns.items():
                name = f"{table}, {title}"
                known[title] = known[title].joined(figures, name) if title in known else figures
        methods = self.methods | new.methods
        kept = (figures for table in self.tables.values() for figures in table.values())
        commands = (cell.command for figures in kept for cell in figures.cells.values())
        self.methods = {command: methods[command] for command in commands if command}

    def save(self, path: Path) -> None:
        numbers = {command: number for number, command in enumerate(self.methods, start=1)}

        def short(cell: Cell) -> dict[str, Any]:
            """Without its defaults, and with its command's number."""
            blank = asdict(Cell(math.nan))
            fields = asdict(cell) | {"command": numbers.get(cell.command or "")}
            fields["length"] = cell.length and " ".join(map(str, cell.length))
            return {key: value for key, value in fields.items() if value != blank[key]}

        commands = {numbers[c]: {"command": c} | method for c, method in self.methods.items()}
        tables = {
            table: {
                title: vars(each) | {"cells": {name: short(x) for name, x in each.cells.items()}}
                for title, each in columns.items()
            }
            for table, columns in self.tables.items()
        }
        text = yaml.safe_dump(
            {"commands": commands, "tables": tables},
            default_flow_style=None,
            sort_keys=False,
            allow_unicode=True,
            width=math.inf,
        )
        write_text(path, _HEADER + text)

    @classmethod
    def load(cls, path: Path) -> Self:
        def cell(fields: dict[str, Any]) -> Cell:
            if length := fields.get("length"):
                steps, batch_size, crop = length.split(" ")
                fields["length"] = int(steps), batch_size, crop
            fields["command"] = commands.get(fields.get("command"))
            return Cell(**fields)

        try:
            stored = yaml.safe_load(path.read_text(encoding="utf-8"))
            commands = {number: x.pop("command") for number, x in stored["commands"].items()}
            tables = {
                table: {
                    title: Figures(**x | {"cells": {k: cell(v) for k, v in x["cells"].items()}})
                    for title, x in columns.items()
                }
                for table, columns in stored["tables"].items()
            }
        except (yaml.YAMLError, ValueError, TypeError, KeyError, AttributeError) as error:
            raise UserError(f"{path} is not a file that `results --record` wrote.") from error
        return cls(tables, {commands[number]: x for number, x in stored["commands"].items()})
