"""Writes that never leave half a file, and never replace one unasked."""

import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path

from filelock import FileLock

from dehazelab.errors import UserError

_PARTIAL = re.compile(r"\.partial-[0-9a-f]+(?=\.|$)")


def refuse_overwrite(path: Path, overwrite: bool) -> None:
    if path.exists() and not overwrite:
        raise UserError(f"{path} exists. Choose another name, or pass --overwrite.")


@contextmanager
def atomic_path(target: Path) -> Iterator[Path]:
    """Yield a hidden path beside ``target``, with its suffix, that replaces it on success.

    A kill or a full disk leaves the old file whole. The hidden file that a kill leaves is
    removed by the next process that writes into the folder.
    """
    target.parent.mkdir(parents=True, exist_ok=True)
    _remove_abandoned_once(target.parent.absolute())
    stem = target.with_name(f".partial-{secrets.token_hex(6)}")
    with _owning(stem, partial := Path(f"{stem}{target.suffix}"), wait=5):
        yield partial
        partial.replace(target)


def write_text(target: Path, text: str) -> None:
    with atomic_path(target) as partial:
        partial.write_text(text, encoding="utf-8", newline="")


def remove_abandoned(folder: Path) -> None:
    """Delete the partial files in ``folder`` whose writers have died."""
    for file in list(folder.glob(".partial-*")):
        if stem := _PARTIAL.match(file.name):
            with suppress(OSError), _owning(folder / stem[0], file, wait=0):
                pass


_remove_abandoned_once = lru_cache(maxsize=1024)(remove_abandoned)


@contextmanager
def _owning(stem: Path, partial: Path, wait: float) -> Iterator[None]:
    """Hold a partial file's lock, which the system frees if the process dies; then delete both.

    Raises ``TimeoutError`` if a living process holds it.
    """
    lock = Path(f"{stem}.held")
    held = FileLock(lock).acquire(timeout=wait)
    try:
        with held:
            yield
    finally:
        partial.unlink(missing_ok=True)
        lock.unlink(missing_ok=True)
