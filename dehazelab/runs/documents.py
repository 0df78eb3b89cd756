"""Read a run's files within limits, so that a damaged one costs a ``ValueError`` and no more."""

import json
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import yaml

from dehazelab.io.formats import read_csv

if TYPE_CHECKING:
    from pydantic import TypeAdapter

# A real config or summary has a few thousand bytes and five levels. A table of 100,000 test
# images has 30 MB.
_LARGEST_DOCUMENT, _LARGEST_TABLE = 1_000_000, 200_000_000
_DEEPEST = 32
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def read_yaml(path: Path) -> dict[str, Any]:
    text = _within(path, _LARGEST_DOCUMENT).read_text(encoding="utf-8-sig")
    _check_expansion(text)
    return _shallow_mapping(yaml.load(text, _LOADER))


def read_json(path: Path) -> dict[str, Any]:
    text = _within(path, _LARGEST_DOCUMENT).read_text(encoding="utf-8-sig")
    try:
        return _shallow_mapping(json.loads(text))
    except RecursionError:
        raise _too_deep() from None


def read_table(path: Path) -> list[dict[str, str]]:
    """The rows of a CSV file, which a run may not have written yet."""
    return read_csv(_within(path, _LARGEST_TABLE)) if path.exists() else []


def conform[T](kind: type[T], value: Any) -> T:
    """``value`` as a ``kind``, if all its parts have the types that ``kind`` declares."""
    from pydantic import ValidationError

    try:
        return _adapter(kind).validate_python(value)  # type: ignore[arg-type]
    except ValidationError as error:
        first = error.errors()[0]
        raise ValueError(f"{'.'.join(map(str, first['loc']))}: {first['msg']}") from None


@cache
def _adapter(kind: Any) -> TypeAdapter:
    from pydantic import TypeAdapter  # dehazing with shipped weights never needs it

    return TypeAdapter(kind)


def _within(path: Path, limit: int) -> Path:
    size = path.stat().st_size
    if not path.is_file():  # reading a pipe would never end
        raise ValueError("it is not a file")
    if size > limit:
        raise ValueError(f"it is larger than {limit // 10**6} MB")
    return path


def _check_expansion(text: str) -> None:
    """Measure what the aliases stand for before anything is built. PyYAML also builds by recursion
    in C, so that a deep document would crash the process."""
    sizes: dict[str | None, int] = {}
    opened: list[tuple[str | None, int]] = []
    size = 0
    for event in yaml.parse(text, _LOADER):
        match event:
            case yaml.CollectionStartEvent():
                opened.append((event.anchor, size))
                size += 1
            case yaml.CollectionEndEvent():
                anchor, start = opened.pop()
                sizes[anchor] = size - start
            case yaml.ScalarEvent():
                sizes[event.anchor] = len(event.value) + 1
                size += sizes[event.anchor]
            case yaml.AliasEvent():
                size += sizes.get(event.anchor, _LARGEST_DOCUMENT)  # else it holds itself
        if len(opened) > _DEEPEST:
            raise _too_deep()
        if size > _LARGEST_DOCUMENT:
            raise ValueError("its aliases make it too large")


def _shallow_mapping(document: Any) -> dict[str, Any]:
    if not isinstance(document, dict):
        raise ValueError("it holds no keys and values")
    level: list[Any] = [document]
    for _ in range(_DEEPEST):
        groups = [item for item in level if isinstance(item, dict | list)]
        level = [child for g in groups for child in (g.values() if isinstance(g, dict) else g)]
    if level:
        raise _too_deep()
    return document


def _too_deep() -> ValueError:
    return ValueError(f"it is nested more than {_DEEPEST} deep")
