"""TIFF's directories of tags, which are also what EXIF is made of.

Imaging libraries decode and re-encode the values, which garbles text and strands maker notes.
Here a value is never interpreted, so what is read is written again unchanged.
"""

import struct
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from enum import IntEnum
from io import SEEK_END
from typing import Any, BinaryIO, NamedTuple

import numpy as np

ASCII, SHORT, LONG, RATIONAL, UNDEFINED, LONG8 = 2, 3, 4, 5, 7, 16
_DTYPES = {1: "u1", 2: "u1", 3: "u2", 4: "u4", 5: "u4", 6: "i1", 7: "u1", 8: "i2", 9: "i4"}
_DTYPES |= {10: "i4", 11: "f4", 12: "f8", 13: "u4", 16: "u8", 17: "i8", 18: "u8", 129: "u1"}
_FRACTIONS = (5, 10)  # two numbers to a value


class Tag(IntEnum):
    SUBFILE_TYPE = 254
    WIDTH = 256
    HEIGHT = 257
    BITS = 258
    COMPRESSION = 259
    PHOTOMETRIC = 262
    FILL_ORDER = 266
    STRIP_OFFSETS = 273
    ORIENTATION = 274
    SAMPLES = 277
    ROWS_PER_STRIP = 278
    STRIP_SIZES = 279
    MAX_SAMPLE = 281
    X_RESOLUTION = 282
    Y_RESOLUTION = 283
    PLANAR = 284
    RESOLUTION_UNIT = 296
    PREDICTOR = 317
    TILE_WIDTH = 322
    TILE_HEIGHT = 323
    TILE_OFFSETS = 324
    TILE_SIZES = 325
    EXTRA_SAMPLES = 338
    SAMPLE_FORMAT = 339
    S_MAX_SAMPLE = 341
    JPEG_TABLES = 347
    THUMBNAIL_OFFSET = 513
    THUMBNAIL_SIZE = 514
    SUBSAMPLING = 530
    XMP = 700
    IPTC = 33723
    EXIF = 34665
    ICC_PROFILE = 34675
    GPS = 34853
    MAKER_NOTE = 37500
    INTEROPERABILITY = 40965
    GDAL_METADATA = 42112
    GDAL_NODATA = 42113
    LERC = 50674


_CHILDREN = {None: (Tag.EXIF, Tag.GPS), Tag.EXIF: (Tag.INTEROPERABILITY,)}


class Entry(NamedTuple):
    """A tag's TIFF type, its values, and where they lay in the file."""

    type: int
    values: np.ndarray
    offset: int = 0


def entry(kind: int, values: Any) -> Entry:
    if isinstance(values, bytes):
        return Entry(kind, np.frombuffer(values, np.uint8))
    return Entry(kind, np.array(values, _DTYPES[kind]).ravel())


@dataclass
class Directory:
    """Entries by tag, with the Exif, GPS and interoperability directories below them."""

    entries: dict[int, Entry] = field(default_factory=dict)
    children: dict[int, Directory] = field(default_factory=dict)

    def numbers(self, tag: int) -> list[Any]:
        return self.entries[tag].values.tolist() if tag in self.entries else []

    def number(self, tag: int, default: Any = None) -> Any:
        return next(iter(self.numbers(tag)), default)

    def raw(self, tag: int) -> bytes | None:
        return self.entries[tag].values.tobytes() if tag in self.entries else None

    @property
    def maker_note(self) -> Entry | None:
        return self.children.get(Tag.EXIF, Directory()).entries.get(Tag.MAKER_NOTE)


class Dialect(NamedTuple):
    """The byte order, as ``struct`` spells it, and whether offsets have 64 bits (BigTIFF)."""

    order: str = "<"
    big: bool = False

    @property
    def tally(self) -> struct.Struct:
        return struct.Struct(self.order + ("Q" if self.big else "H"))

    @property
    def offset(self) -> struct.Struct:
        return struct.Struct(self.order + ("Q" if self.big else "I"))

    @property
    def row(self) -> struct.Struct:
        return struct.Struct(self.order + ("HHQ8s" if self.big else "HHI4s"))

    def header(self, first_directory: int) -> bytes:
        version = (43, 8, 0) if self.big else (42,)
        start = (b"II" if self.order == "<" else b"MM") + struct.pack(
            f"{self.order}{len(version)}H", *version
        )
        return start + self.offset.pack(first_directory)


class DirectoryReader:
    """Iterates over a file's chain of directories. A damaged entry is left out alone."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._size = file.seek(0, SEEK_END)
        start = self._read(0, 4)
        if start not in (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"):
            raise ValueError("no TIFF header")
        self.dialect = Dialect("<" if start[:2] == b"II" else ">", b"+" in start)

    def __iter__(self) -> Iterator[Directory]:
        offset = self._unpack(self.dialect.offset, self.dialect.offset.size)
        seen = {0}
        while offset not in seen:
            seen.add(offset)
            directory, end = self._directory(offset)
            yield directory
            offset = self._unpack(self.dialect.offset, end)

    def _directory(self, offset: int, parent: Tag | None = None) -> tuple[Directory, int]:
        tally, pointer, row = self.dialect.tally, self.dialect.offset, self.dialect.row
        end = offset + tally.size
        directory = Directory()
        rows = self._read(end, self._unpack(tally, offset) * row.size)
        for tag, kind, count, inline in row.iter_unpack(rows):
            end += row.size
            with suppress(KeyError, ValueError, TypeError):
                dtype = np.dtype(self.dialect.order + _DTYPES[kind])
                size = count * dtype.itemsize * (2 if kind in _FRACTIONS else 1)
                at = pointer.unpack(inline)[0] if size > pointer.size else end - pointer.size
                values = np.frombuffer(self._read(at, size), dtype)
                if tag in _CHILDREN.get(parent, ()):
                    directory.children[tag] = self._directory(values.item(), Tag(tag))[0]
                else:
                    directory.entries[tag] = Entry(kind, values, at)
        return directory, end

    def _unpack(self, number: struct.Struct, offset: int) -> int:
        return number.unpack(self._read(offset, number.size))[0]

    def _read(self, offset: int, size: int) -> bytes:
        if offset + size > self._size:
            raise ValueError("it is cut short")
        self._file.seek(offset)
        return self._file.read(size)


def encode_chain(
    directories: Sequence[Directory], dialect: Dialect, at: int, pinned: Entry | None = None
) -> bytes:
    """The directories as they would lie at offset ``at``, each pointing to the next.

    The values of ``pinned`` are left out: the caller writes them at their old offset.
    """
    chain = b""
    for directory in directories:
        last = directory is directories[-1]
        chain += _encode(directory, dialect, at + len(chain), pinned, last)
    return chain


def _encode(
    directory: Directory, dialect: Dialect, at: int, pinned: Entry | None, last: bool = True
) -> bytes:
    tags = sorted(directory.entries | directory.children)
    pointer = dialect.offset
    start = at + dialect.tally.size + len(tags) * dialect.row.size + pointer.size
    table, heap = bytearray(dialect.tally.pack(len(tags))), bytearray()
    for tag in tags:
        here = pointer.pack(start + len(heap))
        if tag in directory.children:
            table += dialect.row.pack(tag, 18 if dialect.big else LONG, 1, here)
            heap += _encode(directory.children[tag], dialect, start + len(heap), pinned)
            continue
        kind, values, offset = found = directory.entries[tag]
        data = values.astype(dialect.order + _DTYPES[kind]).tobytes()
        if len(data) <= pointer.size:
            here = data
        elif found is pinned:
            here = pointer.pack(offset)
        else:
            heap += data + bytes(len(data) % 2)
        table += dialect.row.pack(tag, kind, len(values) // (2 if kind in _FRACTIONS else 1), here)
    return bytes(table + pointer.pack(0 if last else start + len(heap)) + heap)
