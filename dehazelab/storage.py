"""Where files live, and how they are written safely."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from dehazelab.errors import UserError


def data_root(root: str | Path | None = None) -> Path | None:
    """The given root, else ``$DEHAZELAB_DATA``, else ``./data`` if it exists."""
    if chosen := root or os.environ.get("DEHAZELAB_DATA"):
        return Path(chosen).expanduser().absolute()
    local = Path("data").absolute()
    return local if local.is_dir() else None


def cache_folder(name: str) -> Path:
    """A folder in the user's cache, or under ``$DEHAZELAB_CACHE``. It is safe to delete."""
    root = os.environ.get("DEHAZELAB_CACHE") or platformdirs.user_cache_dir("dehazelab")
    folder = Path(root).expanduser() / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def refuse_overwrite(path: Path, overwrite: bool) -> None:
    if path.exists() and not overwrite:
        raise UserError(f"{path} exists. Choose another name, or pass --overwrite.")


@contextmanager
def atomic_path(target: Path) -> Iterator[Path]:
    """Yield a hidden path beside ``target``, with its suffix, that replaces it on success.

    A kill or a full disk leaves the old file whole.
    """
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".partial-{secrets.token_hex(6)}{target.suffix}")
    try:
        yield partial
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def write_text(target: Path, text: str) -> None:
    with atomic_path(target) as partial:
        partial.write_text(text, encoding="utf-8", newline="")
