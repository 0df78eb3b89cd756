"""What the page's scripts draw, as plain data. They choose among it and put it in order."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from dehazelab import __version__
from dehazelab.evaluation.pictures import SCALES, ColourScale
from dehazelab.report import latex, measures
from dehazelab.report.dashboard.commands import reproducing_command
from dehazelab.report.dashboard.curves import curves
from dehazelab.report.dashboard.pictures import PHOTOGRAPH_SIDE, Gallery, run_id
from dehazelab.report.exports import records
from dehazelab.report.leaderboard import Board, Row
from dehazelab.report.results import Problem, Result, printable
from dehazelab.report.significance import CONFIDENCE, contenders, critical_t
from dehazelab.report.tables import SAMPLE_CAUTION, glossary, remarks, tabulate, uses_sample
from dehazelab.runs.identity import Settings


def contents(
    boards: Sequence[Board], results: Sequence[Result], problems: Sequence[Problem]
) -> dict[str, Any]:
    ranked = {result for board in boards for row in board.rows for result in row.results}
    # A run that has scores but no row is one that the user left out.
    runs = [result for result in results if result in ranked or not _is_scored(result)]
    usual = _usual_settings(runs)
    return {
        "version": __version__,
        "confidence": CONFIDENCE,
        "caution": SAMPLE_CAUTION if any(map(uses_sample, boards)) else None,
        "pictureSide": PHOTOGRAPH_SIDE,
        "scales": {kind: _colour_key(scale) for kind, scale in SCALES.items()},
        "latex": {
            "preamble": latex.PREAMBLE,
            "pageBreak": latex.PAGE_BREAK,
            "emphases": latex.EMPHASES,
        },
        "boards": list(map(_board, boards)),
        "usualSettings": usual,
        "runs": [_run(result, usual[result.summary.kind], len(runs)) for result in runs],
        "problems": list(map(asdict, problems)),
    }


def gallery_contents(board: Board, gallery: Gallery) -> dict[str, Any]:
    """For each image and run: its pictures, and the scores that they got."""
    by_image = defaultdict(list)
    for sample, pictures in gallery.samples.items():
        columns = sample.result.scores.get(board.test_set, {})
        scores = [_short(columns.get(m, {}).get(sample.image, math.nan)) for m in board.metrics]
        run = run_id(sample.result.run)
        by_image[sample.image].append({"run": run, "pictures": pictures, "scores": scores})
    return {"samples": list(by_image.items()), "leftOut": gallery.left_out}


def _board(board: Board) -> dict[str, Any]:
    table, paper, scenes = tabulate(board), latex.paper_table([board]), board.scenes
    numbers = {scene: number for number, scene in enumerate(dict.fromkeys(scenes.values()))}
    lines = records(board)
    splits = dict.fromkeys(row.results[0].validated_on for row in board.rows if row.val)
    split_numbers = {split: number for number, split in enumerate(splits)}
    return {
        "title": board.title,
        "set": board.test_set,
        "heading": table.title,
        "count": board.facts.get("images"),
        "images": list(scenes),
        "shapes": _shapes(board),
        "scenes": [numbers[scene] for scene in scenes.values()],
        "metrics": [_metric(board, metric, len(numbers)) for metric in board.metrics],
        "keys": board.keys,
        "columns": [asdict(column) | {"numeric": column.numeric} for column in table.columns],
        "notes": table.notes,
        "glossary": glossary(board.rows),
        "csvHeader": list(lines[0]),
        "latex": {"opening": paper.opening, "closing": paper.closing, "rows": paper.rows_a_page},
        "rows": [
            _row(board, row)
            | {
                "split": split_numbers[row.results[0].validated_on] if row.val else None,
                "cells": [(cell.text, cell.value, cell.aside) for cell in cells],
                "csv": list(line.values()),
                "latex": [(e.text, e.merit, e.suffix) for e in paper.lines[row.label]],
            }
            for row, cells, line in zip(board.rows, table.rows, lines, strict=True)
        ],
    }


def _shapes(board: Board) -> list[float]:
    """Each image's width over its height, so that the page does not jump as pictures load."""
    scores = (r.scores.get(board.test_set) for row in board.rows for r in row.results)
    columns = next(filter(None, scores), {})
    widths, heights = columns.get("width", {}), columns.get("height", {})
    return [_short(widths.get(image, 4) / (heights.get(image) or 3)) for image in board.scenes]


def _metric(board: Board, metric: str, scenes: int) -> dict[str, Any]:
    pairs = math.comb(len(contenders(board, metric)), 2)
    return {
        "name": metric,
        "title": measures.title(metric),
        "decimals": measures.decimals(metric),
        "direction": board.directions[metric],
        "pairs": pairs,
        "criticalT": critical_t(scenes - 1, pairs) if pairs and scenes > 1 else None,
    }


def _row(board: Board, row: Row) -> dict[str, Any]:
    return {
        "label": row.label,
        "model": row.model,
        "kind": row.kind,
        "scores": {metric: asdict(row.score(metric)) for metric in board.metrics},
        "val": {metric: asdict(score) for metric, score in row.val.items()},
        "perImage": {
            metric: [_short(row.per_image.get(metric, {}).get(i, math.nan)) for i in board.scenes]
            for metric in board.metrics
        },
        "parameters": row.parameters,
        "macs": row.macs,
        "latency": row.latency and asdict(row.latency),
        "trainedOn": " + ".join(row.trained_on),
        "seen": row.seen,
        "remarks": remarks(row),
        "runs": [run_id(result.run) for result in row.results],
        "command": reproducing_command(row.results) if row.results else None,
    }


def _run(result: Result, usual: Settings, runs: int) -> dict[str, Any]:
    summary, settings = result.summary, result.settings
    return {
        "id": run_id(result.run),
        "name": summary.name,
        "folder": printable(result.run.folder),
        "kind": summary.kind,
        "status": summary.status,
        "scored": _is_scored(result),
        "seed": summary.seed,
        "commit": summary.commit,
        "data": summary.data,
        "unusual": {
            k: settings.get(k) for k in usual | settings if usual.get(k) != settings.get(k)
        },
        **curves(result, runs),
    }


def _usual_settings(results: Sequence[Result]) -> Mapping[str, Settings]:
    """Those of the first run of each kind. Every run then says only where it differs."""
    return {result.summary.kind: result.settings for result in reversed(results)}


def _is_scored(result: Result) -> bool:
    return result.summary.status == "finished" and any(result.summary.test.values())


def _colour_key(scale: ColourScale) -> dict[str, Any]:
    (colours,) = scale.paint(np.linspace(0, scale.top, 17)[None])
    return {"top": scale.top, "colours": [f"#{bytes(rgb).hex()}" for rgb in colours.tolist()]}


def _short(score: float) -> float:
    return float(f"{score:.6g}")
