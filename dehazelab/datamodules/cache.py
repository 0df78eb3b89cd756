"""Each training image, decoded once, at every scale that is cropped from, with its guide.

An entry is one memory-mapped file, so that a crop reads only its own rows.
"""

import hashlib
import io
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, cast

import numpy as np
import torch
import xxhash

from dehazelab.datamodules.guide import Guide
from dehazelab.datasets.example import Example
from dehazelab.images.sizes import shrink
from dehazelab.images.tensors import to_array, to_batch
from dehazelab.io.cache import entry_path, limit, read_entry, trim, write_entry
from dehazelab.io.console import progress

VERSION = 2
"""Raise it with any change to what an entry holds, the priors' maps included."""
MOST_CACHED = 5000
"""A larger set is decoded at each draw. Such sets hold small images, and would fill a disk."""

Layers = dict[str, np.ndarray]
"""An example at one scale: its ``Frames``' fields, and ``guide``."""


class Entry(NamedTuple):
    """A cached file that has been checked, and its layout, which is slow to parse."""

    file: Path
    dtype: np.dtype
    offset: int
    written: int
    """Its time of modification, which shows that it is still the file that was checked."""

    def map(self) -> np.ndarray | None:
        """Its record, unless it has been deleted or changed."""
        try:
            if self.file.stat().st_mtime_ns == self.written:
                return np.asarray(np.memmap(self.file, self.dtype, "r", self.offset, shape=()))
        except OSError, ValueError:
            pass
        return None


def _open(file: Path) -> Entry | None:
    if read_entry(file) is None:
        return None
    try:
        mapped = np.load(file, mmap_mode="r")
        return Entry(file, mapped.dtype, mapped.offset, file.stat().st_mtime_ns)
    except OSError:  # another process has just evicted it
        return None


def _stamps(files: Iterable[Path]) -> list[tuple[Path, int, int, int]]:
    """These change whenever a file does, even under a copy that keeps times."""
    stats = ((file.resolve(), file.stat()) for file in files)
    return [(file, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for file, stat in stats]


@dataclass(frozen=True)
class Pyramid:
    """How an example is prepared."""

    sides: tuple[int, ...]
    """The short side at each scale, rising. Images are never enlarged to reach it."""
    guide: Guide | None

    def compute(self, example: Example, sides: tuple[int, ...]) -> list[Layers]:
        frames = {name: x for name, x in vars(example.read()).items() if x is not None}
        native = min(frames["hazy" if "hazy" in frames else "clear"].shape[:2])
        scales = dict.fromkeys(min(side, native) for side in sides)
        return [self._layers(frames, native / side) for side in scales]

    def _layers(self, frames: Layers, factor: float) -> Layers:
        layers = {name: shrink(x, factor) if x.ndim > 1 else x for name, x in frames.items()}
        if "hazy" not in layers:
            return layers
        if self.guide:
            transmission, airlight, _ = self.guide(to_batch(layers["hazy"]))
            layers["guide"] = to_array(transmission[0])[..., 0]
            layers.setdefault("airlight", airlight.flatten().numpy())
        return layers

    def store(self, example: Example) -> Entry | None:
        """The example's entry, written anew if it is stale or damaged. None if it cannot be."""
        file = entry_path("images", VERSION, self, example.name, _stamps(example.files))
        if entry := _open(file):
            return entry
        scales = self.compute(example, self.sides)
        fields = [[(name, x.dtype, x.shape) for name, x in s.items()] for s in scales]
        record = np.array(
            tuple(tuple(layers.values()) for layers in scales),
            [(str(index), scale) for index, scale in enumerate(fields)],
        )
        np.save(contents := io.BytesIO(), record)
        write_entry(file, contents.getbuffer())
        return _open(file)


@dataclass
class Prepared:
    """An example that is ready to be drawn from: out of its entry or, without one, its files."""

    example: Example
    pyramid: Pyramid
    entry: Entry | None

    def read(self, scale: int) -> Layers:
        if (scales := self._cached()) is None:
            return self.pyramid.compute(self.example, (self.pyramid.sides[scale],))[0]
        # The scales beyond an image's own size are stored once.
        record = scales[str(min(scale, len(scales.dtype.names or ()) - 1))]
        return {name: record[name] for name in record.dtype.names or ()}

    def _cached(self) -> np.ndarray | None:
        if self.entry is None:
            return None
        if (scales := self.entry.map()) is not None:
            return scales
        self.entry = self.pyramid.store(self.example)
        return self.entry.map() if self.entry else None


class ImageCache:
    """Prepares one run's examples. Those that do not fit the cache are decoded at each draw."""

    def __init__(self) -> None:
        self.room = limit()

    def prepare(self, name: str, examples: list[Example], pyramid: Pyramid) -> list[Prepared]:
        def prepare_one(example: Example) -> Prepared:
            fits = len(examples) <= MOST_CACHED and self.room > 0
            entry = pyramid.store(example) if fits else None
            # A disk that refuses one entry would refuse the rest.
            self.room -= entry.dtype.itemsize if entry else self.room if fits else 0
            if entry and self.room < 0:
                with suppress(OSError):  # or trimming would evict an entry that the run does use
                    entry.file.unlink()
                entry = None
            return Prepared(example, pyramid, entry)

        with ThreadPoolExecutor(_threads()) as pool:
            prepared = pool.map(prepare_one, examples, buffersize=16)
            finished = list(progress(prepared, f"Preparing {name}", len(examples)))
        trim()
        return finished


def digest_files(files: Sequence[Path]) -> str:
    """A digest of the files' contents, which are read again only if one of them has changed."""
    entry = entry_path("images", "digest", _stamps(files))
    if (known := read_entry(entry)) is not None:
        return known.hex()

    def digest_one(file: Path) -> bytes:
        with file.open("rb") as stream:
            return hashlib.file_digest(stream, cast(Any, xxhash.xxh3_64)).digest()

    with ThreadPoolExecutor(_threads()) as pool:
        digests = progress(pool.map(digest_one, files, buffersize=64), "Reading", len(files))
        digest = xxhash.xxh3_64_digest(b"".join(digests))
    write_entry(entry, digest)
    return digest.hex()


def _threads() -> int:
    return min(torch.get_num_threads(), 4)
