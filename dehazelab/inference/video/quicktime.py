"""Carrying the metadata boxes of an MP4 or a MOV into another, byte for byte.

FFmpeg reads a phone's place, camera and time, but writes them back where photo libraries do not
look, and it drops XMP and cameras' own boxes.
"""

from collections.abc import Iterator
from io import SEEK_END
from pathlib import Path
from typing import BinaryIO, NamedTuple

_IN_THE_MOVIE = (b"udta", b"meta", b"uuid")
_C2PA = bytes.fromhex("d8fec3d61b0e483c92975828877ec481")  # it signs the old frames
_LARGEST = 2**26


class Box(NamedTuple):
    name: bytes
    start: int
    body: int
    end: int


def copy_metadata(source: Path, target: Path) -> None:
    """Replace the metadata of ``target``, whose index must be its last box, as FFmpeg leaves it."""
    with source.open("rb") as old, target.open("r+b") as new:
        old_movie, new_movie = _find(old, None, b"moov")[0], _find(new, None, b"moov")[0]
        # A phone describes its lens in the picture's track.
        described = _find(old, track, b"meta") if (track := _picture(old, old_movie)) else []
        lens, picture = b"".join(_bytes(old, box) for box in described), _picture(new, new_movie)
        parts = [
            _wrap(b"trak", _bytes(new, box)[8:] + lens) if box == picture else _bytes(new, box)
            for box in _children(new, new_movie)
            if box.name not in _IN_THE_MOVIE
        ]
        parts += [_bytes(old, box) for box in _find(old, old_movie, *_IN_THE_MOVIE)]
        beside = [box for box in _find(old, None, *_IN_THE_MOVIE) if box.end - box.start < _LARGEST]
        after = [data for box in beside if (data := _bytes(old, box))[8:24] != _C2PA]
        new.seek(new_movie.start)
        new.write(_wrap(b"moov", b"".join(parts)) + b"".join(after))
        new.truncate()


def is_cut_short(path: Path) -> bool:
    """Whether the file ends inside a movie's samples or index. FFmpeg may read on as if whole."""
    with path.open("rb") as file:
        file.seek(max((box.end for box in _children(file, None)), default=0))
        return file.read(8)[4:] in (b"mdat", b"moov")


def _picture(file: BinaryIO, movie: Box) -> Box | None:
    for track in _find(file, movie, b"trak"):
        for media in _find(file, track, b"mdia"):
            if any(_bytes(file, box)[16:20] == b"vide" for box in _find(file, media, b"hdlr")):
                return track
    return None


def _children(file: BinaryIO, parent: Box | None) -> Iterator[Box]:
    start, end = (parent.body, parent.end) if parent else (0, file.seek(0, SEEK_END))
    while start + 8 <= end:
        file.seek(start)
        header = file.read(16)
        size, body = int.from_bytes(header[:4]), start + 8
        if size == 1:
            size, body = int.from_bytes(header[8:]), start + 16
        size = size or end - start
        if size < 8 or start + size > end:
            return
        yield Box(header[4:8], start, body, start + size)
        start += size


def _find(file: BinaryIO, parent: Box | None, *names: bytes) -> list[Box]:
    return [box for box in _children(file, parent) if box.name in names]


def _bytes(file: BinaryIO, box: Box) -> bytes:
    file.seek(box.body)
    return _wrap(box.name, file.read(box.end - box.body))


def _wrap(name: bytes, body: bytes) -> bytes:
    return (len(body) + 8).to_bytes(4) + name + body
