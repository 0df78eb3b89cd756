"""The comparison page: one HTML file that holds its data, scripts and pictures."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import jinja2
from plotly.offline import get_plotlyjs

from dehazelab import __version__
from dehazelab.io.formats import to_json
from dehazelab.report import measures
from dehazelab.report.dashboard.curves import curves
from dehazelab.report.dashboard.pictures import choose_pictures
from dehazelab.report.exports import EXPORTS
from dehazelab.report.leaderboard import Board, Row
from dehazelab.report.results import Problem, Result
from dehazelab.report.settings import heading
from dehazelab.report.significance import CONFIDENCE, contest
from dehazelab.report.tables import SAMPLE_CAUTION, remarks, tabulate, uses_sample

SIZE_LIMIT = 24_000_000
"""In bytes. Pictures get what the rest leaves."""

_ASSETS = Path(__file__).parent / "assets"
_SIGNATURE = '<!doctype html>\n<html lang="en" data-generator="dehazelab">'


def is_page(path: Path) -> bool:
    """Whether ``render_page`` wrote this file."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(_SIGNATURE)) == _SIGNATURE.encode()


def render_page(
    boards: Sequence[Board], results: Sequence[Result], problems: Sequence[Problem]
) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_ASSETS),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    # to_json spells NaN and infinity in a way that JSON.parse accepts.
    environment.policies["json.dumps_function"] = lambda value, **_: json.dumps(
        json.loads(to_json(value)), separators=(",", ":")
    )
    template = environment.get_template("page.html")
    context = {
        "signature": _SIGNATURE,
        "version": __version__,
        "asset": lambda name: (_ASSETS / name).read_text(encoding="utf-8"),
        "plotly": get_plotlyjs(),
        "boards": [(board, tabulate(board)) for board in boards],
        "remarks": remarks,
        "finished": [result for result in results if result.summary.status == "finished"],
        "problems": problems,
        "caution": SAMPLE_CAUTION if any(map(uses_sample, boards)) else None,
        "confidence": CONFIDENCE,
        "data": environment.call_filter("tojson", _data(boards, results)),
    }
    spare = SIZE_LIMIT - len(template.render(context, galleries=[], pictures=[]).encode())
    galleries, pictures = choose_pictures(boards, spare)
    return template.render(context, galleries=list(map(asdict, galleries)), pictures=pictures)


def _data(boards: Sequence[Board], results: Sequence[Result]) -> dict[str, Any]:
    """What the scripts draw."""
    return {
        "metrics": {
            metric: {
                "title": measures.title(metric),
                "decimals": measures.decimals(metric),
                "direction": measures.direction(metric),
            }
            for board in boards
            for metric in board.metrics
        },
        "boards": list(map(_board, boards)),
        "runs": [_run(result) for result in results if result.history],
        "exports": {suffix: export(boards) for suffix, export in EXPORTS.items()},
    }


def _board(board: Board) -> dict[str, Any]:
    contests = {metric: contest(board, metric) for metric in board.metrics}
    return {
        "title": board.title,
        "images": board.facts.get("images"),
        "metrics": board.metrics,
        "settings": list(map(heading, board.keys)),
        "rows": [_row(row, board.keys) for row in board.rows],
        "contests": {metric: asdict(each) for metric, each in contests.items() if each},
    }


def _row(row: Row, keys: list[str]) -> dict[str, Any]:
    return {
        "label": row.label,
        "model": row.model,
        "baseline": not row.results,
        "settings": {heading(key): row.settings[key] for key in keys if key in row.settings},
        "scores": {metric: asdict(score) for metric, score in row.scores.items()},
        "parameters": row.parameters,
        "latency": row.latency and asdict(row.latency),
        "trainedOn": " + ".join(row.trained_on),
        "seen": row.seen,
        "runs": [result.summary.name for result in row.results],
        "folders": [str(result.run.folder) for result in row.results],
    }


def _run(result: Result) -> dict[str, Any]:
    summary = result.summary
    return {
        "name": summary.name,
        "folder": str(result.run.folder),
        "status": summary.status,
        "data": summary.data,
        "scored": summary.status == "finished" and any(summary.test.values()),
        **curves(result),
    }
