"""How every figure looks, and how it reaches its file."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import matplotlib.style
from matplotlib.figure import Figure

from dehazelab.io.atomic import atomic_path
from dehazelab.io.console import warn

FONT_SIZE = 8
COLUMN_WIDTH, PAGE_WIDTH = 3.25, 6.875
"""In inches: one column, and both, of a CVPR paper."""
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
"""Okabe and Ito's, which readers with any colour blindness can tell apart."""

UNDATED = {".pdf": {"CreationDate": None}, ".svg": {"Date": None}, ".png": {}}
"""The formats, with the metadata that makes the same figure the same file."""

_STYLE = {
    "font.family": ["STIXGeneral", "DejaVu Sans"],  # the first matches Times; both come with it
    "font.size": FONT_SIZE,
    "text.parse_math": False,  # a label with a $ stays text
    "pdf.fonttype": 42,  # publishers refuse the default, Type 3
    "svg.hashsalt": "dehazelab",
    "figure.dpi": 300,
    "axes.linewidth": 0.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.titlesize": "medium",
    "grid.color": "0.9",
    "grid.linewidth": 0.4,
    "lines.linewidth": 1.1,
    "legend.frameon": False,
    "xtick.major.width": 0.5,
    "xtick.minor.width": 0.4,
    "ytick.major.width": 0.5,
}


@contextmanager
def paper_style() -> Iterator[None]:
    """Draw and save inside this block. The user's matplotlibrc has no say."""
    with (
        matplotlib.style.context(["default", _STYLE]),
        warnings.catch_warnings(record=True) as seen,
    ):
        yield
    if any("missing from font" in str(each.message) for each in seen):
        warn("The fonts lack some letters of the labels. Rename with --rows 'LABEL as NAME'.")


def save(figure: Figure, output: Path) -> None:
    with atomic_path(output) as partial:
        figure.savefig(partial, dpi=figure.dpi, metadata=UNDATED[output.suffix.lower()])
