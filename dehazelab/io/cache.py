"""A bounded disk cache that can only cost time.

An entry is one file: its contents, then their checksum. One that is missing or damaged reads as
``None``, and one that cannot be written is not kept, so callers compute it again.
"""

import mmap
import os
import re
import time
from collections.abc import Buffer
from contextlib import suppress
from pathlib import Path
from typing import Literal

import xxhash

from dehazelab.errors import UserError
from dehazelab.io.atomic import atomic_path, remove_abandoned
from dehazelab.io.locations import cache_folder

type Kind = Literal["images", "graphs"]

KINDS: tuple[Kind, ...] = ("images", "graphs")
DEFAULT_GIGABYTES = 20
_CHECKSUM_BYTES = 8
_ENTRY_NAME = re.compile(r"[0-9a-f]{20,24}\.\w+")
"""``$DEHAZELAB_CACHE`` may name a folder that also holds a user's files, which must stay."""


def entry_path(kind: Kind, *key: object) -> Path:
    """Where the entry belongs that is decided by the ``repr`` of ``key``."""
    return cache_folder(kind) / f"{xxhash.xxh3_128_hexdigest(repr(key).encode())[:24]}.entry"


def read_entry(entry: Path) -> memoryview | None:
    """The entry's contents, memory-mapped and checked. Reading counts as a use."""
    try:
        with entry.open("rb") as file:
            mapped = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
    except OSError, ValueError:
        return None
    contents, checksum = mapped[:-_CHECKSUM_BYTES], mapped[-_CHECKSUM_BYTES:]
    if xxhash.xxh3_64_digest(contents) != checksum:
        return None
    with suppress(OSError):  # many disks are mounted not to record reads
        os.utime(entry, ns=(time.time_ns(), entry.stat().st_mtime_ns))
    return contents


def write_entry(entry: Path, contents: Buffer) -> None:
    """Keep the entry if the disk allows. Call ``trim`` after a batch of writes."""
    with suppress(OSError), atomic_path(entry) as partial, partial.open("wb") as file:
        file.writelines([contents, xxhash.xxh3_64_digest(contents)])


def limit() -> int:
    """The most bytes that the cache keeps."""
    text = os.environ.get("DEHAZELAB_CACHE_GB") or DEFAULT_GIGABYTES
    try:
        return int(float(text) * 1e9)
    except ValueError, OverflowError:
        raise UserError(f"DEHAZELAB_CACHE_GB is a number of gigabytes, not '{text}'.") from None


def list_entries(kind: Kind) -> dict[Path, os.stat_result]:
    entries = {}
    for folder, _, names in cache_folder(kind).walk():
        for name in filter(_ENTRY_NAME.fullmatch, names):
            with suppress(OSError):  # another process may be trimming too
                entries[folder / name] = (folder / name).stat()
    return entries


def trim(most: int | None = None) -> None:
    """Delete the least recently used entries until ``most`` bytes, or the limit, hold the rest."""
    entries = {file: stat for kind in KINDS for file, stat in list_entries(kind).items()}
    excess = sum(stat.st_size for stat in entries.values()) - (limit() if most is None else most)
    for file in sorted(entries, key=lambda file: entries[file].st_atime_ns):
        if excess <= 0:
            break
        with suppress(OSError):
            file.unlink()
        excess -= entries[file].st_size
    for kind in KINDS:
        for folder, _, names in cache_folder(kind).walk():
            if any(name.startswith(".") for name in names):
                remove_abandoned(folder)
