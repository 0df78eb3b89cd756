"""Each training image, decoded once, at every scale that is cropped from, with its guide.

An entry is one memory-mapped file, so that a crop reads only its own rows.
"""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from dehazelab.datamodules.guide import Guide
from dehazelab.datamodules.rehazing import for_rehazing
from dehazelab.datasets.example import Example
from dehazelab.images.sizes import shrink
from dehazelab.images.tensors import to_array, to_batch
from dehazelab.io.atomic import atomic_path
from dehazelab.io.locations import cache_folder

VERSION = 2
"""Raise it with any change to what an entry holds, the priors' maps included."""

Layers = dict[str, np.ndarray]
"""An example at one scale: its ``Frames``' fields, ``guide`` and ``unsmogged``."""


def _digest(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:20]


class Entry(NamedTuple):
    """A cached file and its layout, which costs more to parse than a crop does to read."""

    file: Path
    dtype: np.dtype
    offset: int


@dataclass(frozen=True)
class Pyramid:
    """How an example is prepared."""

    sides: tuple[int, ...]
    """The short side at each scale, rising. Images are never enlarged to reach it."""
    guide: Guide | None
    rehazed: bool
    """Whether a pair gets a depth map to be hazed anew by or, if it is smoggy, a clearer image."""

    def compute(self, example: Example, sides: tuple[int, ...]) -> list[Layers]:
        frames = {name: x for name, x in vars(example.read()).items() if x is not None}
        native = min(frames["hazy" if "hazy" in frames else "clear"].shape[:2])
        scales = dict.fromkeys(min(side, native) for side in sides)
        return [self._layers(frames, native / side) for side in scales]

    def _layers(self, frames: Layers, factor: float) -> Layers:
        layers = {name: shrink(x, factor) if x.ndim > 1 else x for name, x in frames.items()}
        if "hazy" not in layers:
            return layers
        if self.rehazed and "clear" in layers:
            layers |= for_rehazing(layers)
        if self.guide:
            transmission, airlight, _ = self.guide(to_batch(layers["hazy"]))
            layers["guide"] = to_array(transmission[0])[..., 0]
            layers.setdefault("airlight", airlight.flatten().numpy())
        return layers

    def store(self, example: Example) -> Entry:
        """The example's entry, written anew if any of its files has changed."""
        files = [(file.resolve(), file.stat()) for file in example.files]
        folder = cache_folder("images") / _digest(
            VERSION, self, example.name, [f for f, _ in files]
        )
        stamps = [(stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for _, stat in files]
        entry = folder / f"{_digest(stamps)}.npy"
        if not entry.exists():
            scales = self.compute(example, self.sides)
            fields = [[(name, x.dtype, x.shape) for name, x in s.items()] for s in scales]
            record = np.array(
                tuple(tuple(layers.values()) for layers in scales),
                [(str(index), scale) for index, scale in enumerate(fields)],
            )
            with atomic_path(entry) as partial:
                np.save(partial, record)
            for stale in set(folder.glob("[!.]*.npy")) - {entry}:
                stale.unlink(missing_ok=True)
        mapped = np.load(entry, mmap_mode="r")
        return Entry(entry, mapped.dtype, mapped.offset)


@dataclass(frozen=True)
class Prepared:
    """An example that is ready to be drawn from: out of its entry or, without one, its files."""

    example: Example
    pyramid: Pyramid
    entry: Entry | None

    def read(self, scale: int) -> Layers:
        if self.entry is None:
            return self.pyramid.compute(self.example, (self.pyramid.sides[scale],))[0]
        file, dtype, offset = self.entry
        # The scales beyond an image's own size are stored once.
        record = np.asarray(np.memmap(file, dtype, "r", offset, shape=()))[
            str(min(scale, len(dtype.names or ()) - 1))
        ]
        return {name: record[name] for name in record.dtype.names or ()}
