"""The table that papers print: a row a method, and a group of columns a test set."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import batched

from dehazelab.report import measures
from dehazelab.report.experiments import QUOTED
from dehazelab.report.leaderboard import Board, Row
from dehazelab.report.measures import MISSING
from dehazelab.report.tables import (
    MACS,
    SAMPLE_CAUTION,
    compact,
    marks,
    score_cell,
    timing_notes,
    uses_sample,
)

PREAMBLE = r"% Needs \usepackage{booktabs} and \usepackage{graphicx}."
PAGE_BREAK = "\n\\clearpage\n"  # LaTeX holds back only so many tables for later pages
EMPHASES = (r"\textbf{%s}", r"\underline{%s}")

# Widths in points, estimated. They choose the layout, and TeX then shrinks what is still too wide.
_CHARACTER, _GAP = 4.8, 8
_ONE_COLUMN, _WIDEST = 250, 620
_LINES_A_PAGE = 36
_LONGEST_NAME = 36  # characters, above which names wrap

_COST_TITLES = {"parameters": "Params", "macs": "MACs", "latency": "ms"}
_SET_TITLES = {
    "ohaze": "O-HAZE",
    "ihaze": "I-HAZE",
    "dense_haze": "Dense-Haze",
    "nh_haze": "NH-HAZE",
    "nyu": "NYU",
    "reside": "RESIDE",
    "haze4k": "Haze4K",
    "foggy_cityscapes": "Foggy Cityscapes",
}
_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {character: f"{{{character}}}" for character in "[]*"}  # these would be options of \\
    | {
        letter: rf"$\{unicodedata.name(letter).split()[-1].lower()}$".replace("lamda", "lambda")
        for letter in "αβγδεζηθικλμνξπρστυφχψω"
    }
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "±": r"$\pm$",
        "×": r"$\times$",
        "−": "$-$",
        "↑": r"$\uparrow$",
        "↓": r"$\downarrow$",
        "†": r"$^\dagger$",
        "‡": r"$^\ddagger$",
        "–": "--",
        "…": r"\ldots{}",
    }
)


@dataclass(frozen=True)
class Entry:
    """A cell, in LaTeX. The best ``merit`` of a column is set in bold."""

    text: str
    merit: float | None = None
    suffix: str = ""
    length: int = 0
    """About how many characters wide it is."""


@dataclass(frozen=True)
class PaperTable:
    """A ``table`` environment, cut where its rows go, so that the dashboard can choose them."""

    opening: str
    lines: dict[str, list[Entry]]
    """By the row's label."""
    closing: str
    rows_a_page: int

    def __str__(self) -> str:
        columns = [_emphasised(column) for column in zip(*self.lines.values(), strict=True)]
        lines = [" & ".join(cells) + r" \\" for cells in zip(*columns, strict=True)]
        pages = batched(lines, self.rows_a_page, strict=False)
        return PAGE_BREAK.join("\n".join([self.opening, *page, self.closing]) for page in pages)


def as_latex(boards: Sequence[Board]) -> str:
    """One table, or as many as it takes to keep the print legible."""
    groups: list[list[Board]] = []
    for board in boards:
        if groups and _width(_columns([*groups[-1], board])) <= _WIDEST:
            groups[-1].append(board)
        else:
            groups.append([board])
    return "\n".join([PREAMBLE, *(str(paper_table(group)) for group in groups)]) + "\n"


def paper_table(boards: Sequence[Board]) -> PaperTable:
    columns = _columns(boards)
    environment = "table" if _width(columns) <= _ONE_COLUMN else "table*"
    longest = max(entry.length for entry in columns[0][1])
    wraps = longest > _LONGEST_NAME
    names = rf"p{{{_LONGEST_NAME * _CHARACTER:.0f}pt}}" if wraps else "l"
    spans, rules, first = [""], [], 2
    for board in boards:
        count = len(_metrics(board))
        spans.append(rf"\multicolumn{{{count}}}{{c}}{{{escape(_title(board))}}}")
        rules.append(rf"\cmidrule(lr){{{first}-{first + count - 1}}}")
        first += count
    spans += [""] * (len(columns) - first + 1)
    opening = [
        rf"\begin{{{environment}}}[tp]",
        r"\centering",
        r"\caption{Quantitative comparison. The best score is in bold, and the second underlined.}",
        r"\smallskip\small",
        r"\setlength{\tabcolsep}{4pt}",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{names}{'c' * (len(columns) - 1)}}}",
        r"\toprule",
        " & ".join(spans).strip() + r" \\",
        " ".join(rules),
        " & ".join(escape(title) for title, _ in columns) + r" \\",
        r"\midrule",
    ]
    closing = [
        r"\bottomrule",
        r"\end{tabular}}",
        rf"\par\smallskip{{\scriptsize\raggedright {escape(' '.join(_notes(boards)))}\par}}",
        rf"\end{{{environment}}}",
    ]
    lines = zip(*(entries for _, entries in columns), strict=True)
    by_label = dict(zip(_methods(boards), map(list, lines), strict=True))
    height = 1 + 3 * longest // (2 * _LONGEST_NAME) if wraps else 1  # lines end raggedly
    rows_a_page = max(1, _LINES_A_PAGE // height)
    return PaperTable("\n".join(opening), by_label, "\n".join(closing), rows_a_page)


def escape(text: str) -> str:
    """Text that TeX sets as it reads, and can break even within a long path."""
    text = unicodedata.normalize("NFC", text)
    words = ("".join(filter(str.isprintable, word)) for word in text.split())
    pieces = ((piece.translate(_ESCAPES) for piece in re.findall(".{1,20}", w)) for w in words)
    return " ".join(r"\allowbreak{}".join(word) for word in pieces)


def _methods(boards: Sequence[Board]) -> dict[str, dict[Board, Row]]:
    """A line joins the rows of one label."""
    methods: dict[str, dict[Board, Row]] = defaultdict(dict)
    rows = [(board, row) for board in boards for row in board.rows]
    for board, row in sorted(rows, key=lambda pair: pair[1].place):
        methods[row.label][board] = row
    return methods


def _columns(boards: Sequence[Board]) -> list[tuple[str, list[Entry]]]:
    methods = _methods(boards).values()
    columns = [("Method", [_name(next(iter(rows.values()))) for rows in methods])]
    for board in boards:
        for metric in _metrics(board):
            title = f"{measures.title(metric)}{'↑' if board.directions[metric] > 0 else '↓'}"
            columns.append((title, [_score(board, rows.get(board), metric) for rows in methods]))
    clocks = _clocks(boards)
    for cost in boards[0].costs:
        entries = [_cost(list(rows.values()), cost, clocks) for rows in methods]
        if any(entry.text != escape(MISSING) for entry in entries):
            columns.append((_COST_TITLES[cost], entries))
    return columns


def _metrics(board: Board) -> list[str]:
    """The error of the transmission is a diagnosis, which no paper compares."""
    return [metric for metric in board.metrics if metric != "transmission_mae"] or board.metrics


def _plain(text: str) -> Entry:
    return Entry(escape(text), length=len(text))


def _name(row: Row) -> Entry:
    name = _plain(row.label.removesuffix(QUOTED) + "†" if row.quoted else row.label)
    if name.length > _LONGEST_NAME:
        return Entry(rf"\raggedright {name.text}", length=name.length)
    return name


def _score(board: Board, row: Row | None, metric: str) -> Entry:
    if row is None or (cell := score_cell(metric, row.score(metric))).text == MISSING:
        return _plain(MISSING)
    suffix = escape("‡") if row.seen else ""
    if cell.aside:
        suffix += rf"{{\tiny\,{escape(cell.aside.replace(' ', ''))}}}"
    # Scores that print alike are emphasised alike.
    merit = board.directions[metric] * float(cell.text)
    return Entry(escape(cell.text), merit, suffix, len(cell.text) + 2 * len(cell.aside) // 3)


def _cost(rows: list[Row], cost: str, clocks: dict[str, str]) -> Entry:
    """A range, if the method's rows on different test sets differ in size."""
    if cost == "latency":
        timed = next((row.latency for row in rows if row.latency), None)
        return _plain(f"{timed.ms:.1f} {clocks[timed.conditions]}" if timed else MISSING)
    sizes = sorted(size for row in rows if (size := getattr(row, cost)) is not None) or [None]
    return _plain("–".join(dict.fromkeys([compact(sizes[0]), compact(sizes[-1])])))


def _clocks(boards: Sequence[Board]) -> dict[str, str]:
    return marks(row.latency.conditions for board in boards for row in board.rows if row.latency)


def _emphasised(column: Sequence[Entry]) -> list[str]:
    merits = sorted({entry.merit for entry in column if entry.merit is not None}, reverse=True)
    styles: dict[float | None, str] = dict(zip(merits, EMPHASES, strict=False))
    return [styles.get(entry.merit, "%s") % entry.text + entry.suffix for entry in column]


def _width(columns: list[tuple[str, list[Entry]]]) -> float:
    lengths = (max(len(title), *(entry.length for entry in entries)) for title, entries in columns)
    return sum(_CHARACTER * min(length, _LONGEST_NAME) + _GAP for length in lengths)


def _title(board: Board) -> str:
    return board.title.replace(board.test_set, _SET_TITLES.get(board.test_set, board.test_set), 1)


def _notes(boards: Sequence[Board]) -> Iterator[str]:
    rows = [row for board in boards for row in board.rows]
    if any(map(uses_sample, boards)):
        yield SAMPLE_CAUTION
    for board in boards:
        yield f"{_title(board)} ({board.description})."
    if quoted := [row.results[0].summary.source for row in rows if row.quoted]:
        yield f"†Quoted from {'; '.join(dict.fromkeys(filter(None, quoted))) or 'the literature'}."
    if any(row.seen for row in rows):
        yield "‡Trained on some of these test images."
    if any((row.seeds or 0) > 1 for row in rows):
        yield "± is the standard deviation over seeds."
    if "macs" in boards[0].costs and any(row.macs is not None for row in rows):
        yield MACS
    if "latency" in boards[0].costs:
        yield from timing_notes(_clocks(boards))
