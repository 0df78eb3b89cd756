"""The dashboard as one HTML file that holds its data, scripts and pictures."""

import base64
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2

from dehazelab.report.dashboard.contents import contents, gallery_contents
from dehazelab.report.dashboard.pictures import embed
from dehazelab.report.leaderboard import Board
from dehazelab.report.results import Problem, Result

SIZE_LIMIT = 7_500_000
"""In bytes, to be fit for mail. Pictures get what the rest leaves."""
_LEAST_FOR_PICTURES = 1_000_000

_ASSETS = Path(__file__).parent / "assets"
_SIGNATURE = '<!doctype html>\n<html lang="en" data-generator="dehazelab">'
_SPELLINGS = {"NaN": None, "Infinity": "Infinity", "-Infinity": "-Infinity"}


def is_page(path: Path) -> bool:
    """Whether this file is a dashboard."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(_SIGNATURE)) == _SIGNATURE.encode()


def standalone_page(
    boards: Sequence[Board], results: Sequence[Result], problems: Sequence[Problem]
) -> str:
    data = as_json(contents(boards, results, problems))
    spare = max(SIZE_LIMIT - len(render(data, "[]").encode()), _LEAST_FOR_PICTURES)
    galleries, pictures = embed(boards, spare)
    listed = as_json([gallery_contents(board, galleries[board]) for board in boards])
    return render(data, listed, pictures)


def render(data: str, galleries: str, pictures: Sequence[str] = (), stamp: str = "") -> str:
    """The page around its JSON. With a ``stamp``, it asks its server for what is newer."""
    scripts = [*_ASSETS.glob("*.js"), *_ASSETS.glob("sections/*.js")]
    modules = {file.relative_to(_ASSETS).as_posix(): _as_address(file) for file in sorted(scripts)}
    modules["lit-html"] = _as_address(_ASSETS / "vendor" / "lit-html.min.js")
    template = jinja2.Template(_text("page.html"), undefined=jinja2.StrictUndefined)
    return template.render(
        signature=_SIGNATURE,
        asset=_text,
        imports=json.dumps({"imports": modules}),
        data=data,
        galleries=galleries,
        pictures=" ".join(pictures),
        stamp=stamp,
    )


def as_json(value: Any) -> str:
    """JSON that cannot end the script element that holds it. JavaScript's ``Number`` reads the
    infinities, and NaN is null."""
    plain = json.loads(json.dumps(value), parse_constant=_SPELLINGS.get)
    return json.dumps(plain, separators=(",", ":")).replace("<", r"\u003c")


def _text(asset: str) -> str:
    return (_ASSETS / asset).read_text(encoding="utf-8")


def _as_address(script: Path) -> str:
    """An import map of such addresses lets real modules live in one file."""
    return f"data:text/javascript;base64,{base64.b64encode(script.read_bytes()).decode()}"
