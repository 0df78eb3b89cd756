"""PNG. libpng codes the pixels, and the chunks around them are copied as they are."""

import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import BinaryIO, NamedTuple

import imagecodecs
import numpy as np

from dehazelab.images import exif
from dehazelab.images.formats.jpeg import read_iptc
from dehazelab.images.picture import (
    Origin,
    Picture,
    check_size,
    plausible_dpi,
    require_one_image,
)

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_PIXELS = (b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"IEND")
_DISPLAY = (b"gAMA", b"cHRM", b"sRGB", b"mDCV", b"cLLI", b"pHYs")
_OF_THE_OLD_ENCODING = (b"bKGD", b"hIST", b"sBIT", b"sPLT", b"iDOT", b"acTL", b"fcTL")
_TEXT = (b"tEXt", b"zTXt", b"iTXt")
_XMP, _RAW_PROFILE = b"XML:com.adobe.xmp", b"Raw profile type "
_CREDENTIALS = "content credentials (C2PA)"
_INCHES_PER_METRE = 1 / 0.0254
_SRGB_GAMMA = 45455
_LONGEST_TEXT = 2**26


class Chunk(NamedTuple):
    name: bytes
    body: bytes | memoryview

    def encode(self) -> bytes:
        check = zlib.crc32(self.body, zlib.crc32(self.name))
        return len(self.body).to_bytes(4) + self.name + self.body + check.to_bytes(4)


def read(file: BinaryIO) -> Picture:
    data = memoryview(file.read())
    chunks, image = [], [_SIGNATURE]
    for name, span in _split(data):
        if name in _PIXELS:
            image.append(data[span])  # type: ignore[arg-type]
        if name != b"IDAT":
            chunks.append(Chunk(name, bytes(data[span][8:-4])))
    first = {name: bytes(body) for name, body in reversed(chunks)}
    check_size(*struct.unpack_from(">II", first[b"IHDR"]))
    require_one_image(int.from_bytes(first.get(b"acTL", b"")[:4]))
    pixels = np.atleast_3d(imagecodecs.png_decode(b"".join(image)))
    fields, extras = _sort(chunks)
    x, y, unit = struct.unpack(">IIB", first.get(b"pHYs", bytes(9)))
    gamma = int.from_bytes(first.get(b"gAMA", b"")) or _SRGB_GAMMA
    # The standard has significant bits at the top of a sample. Some cameras leave them below.
    white = 2 ** max(first.get(b"sBIT", b"")[:3], default=16) - 1
    low = pixels.dtype == np.uint16 and white < 65535 and pixels[..., :3].max() <= white
    return Picture(
        pixels,
        exif.read_orientation(fields.get("exif")),
        fields.get("exif"),
        fields.get("icc"),
        plausible_dpi(x * unit / _INCHES_PER_METRE, y * unit / _INCHES_PER_METRE),
        fields.get("xmp"),
        fields.get("iptc"),
        cicp=(cicp[0], cicp[1]) if (cicp := first.get(b"cICP")) else None,
        declared_white=white if low else None,
        origin=Origin(
            "PNG",
            [
                chunk
                for chunk in chunks
                if chunk.name in _DISPLAY or (low and chunk.name == b"sBIT")
            ],
            ("gamma",) if abs(gamma - _SRGB_GAMMA) > 1000 and "icc" not in fields else (),
            extras,
        ),
    )


def write(file: BinaryIO, picture: Picture, quality: int | None) -> list[str]:
    extras = dict(picture.origin.extras)
    lost = [_CREDENTIALS] if extras.pop(_CREDENTIALS, None) else []  # they sign the old pixels
    chunks = [*(picture.origin.layout or ()), *(x for group in extras.values() for x in group)]
    if picture.dpi and not any(chunk.name == b"pHYs" for chunk in chunks):
        per_metre = (round(dpi * _INCHES_PER_METRE) for dpi in picture.dpi)
        chunks.append(Chunk(b"pHYs", struct.pack(">IIB", *per_metre, 1)))
    if picture.cicp:
        chunks.append(Chunk(b"cICP", bytes([*picture.cicp, 0, 1])))  # RGB, at full range
    if picture.icc_profile:
        chunks.append(Chunk(b"iCCP", b"ICC profile\0\0" + zlib.compress(picture.icc_profile)))
    if picture.exif:
        chunks.append(Chunk(b"eXIf", picture.exif))
    if picture.xmp:
        chunks.append(Chunk(b"iTXt", _XMP + bytes(5) + picture.xmp))
    if iptc := picture.iptc:
        profile = f"\niptc\n{len(iptc):8}\n{iptc.hex()}\n".encode()
        chunks.append(Chunk(b"zTXt", _RAW_PROFILE + b"iptc\0\0" + zlib.compress(profile)))
    # On photographs, a harder search costs several times as much and saves little.
    sub, runs = imagecodecs.PNG.FILTER.SUB, imagecodecs.PNG.STRATEGY.RLE
    encoded = memoryview(imagecodecs.png_encode(picture.pixels, 1, filter=sub, strategy=runs))
    header_end = next(_split(encoded))[1].stop
    file.write(bytes(encoded[:header_end]) + b"".join(map(Chunk.encode, chunks)))
    file.write(encoded[header_end:])
    return lost


def _split(data: memoryview) -> Iterator[tuple[bytes, slice]]:
    """Each chunk's name, and its place with its length and checksum."""
    start, name = len(_SIGNATURE), b""
    while name != b"IEND" and start + 12 <= len(data):
        size, name = struct.unpack_from(">I4s", data, start)
        yield name, slice(start, start := start + size + 12)


def _sort(chunks: list[Chunk]) -> tuple[dict[str, bytes], dict[str, list[Chunk]]]:
    """The metadata that other formats hold too, and the rest."""
    fields: dict[str, bytes] = {}
    extras: dict[str, list[Chunk]] = {}
    for chunk in chunks:
        if chunk.name in (*_PIXELS, *_DISPLAY, *_OF_THE_OLD_ENCODING, b"cICP"):
            continue
        with suppress(ValueError, IndexError, zlib.error):  # then it is copied, unread
            if found := _as_field(chunk):
                fields[found[0]] = found[1]
                continue
        silent = chunk.name == b"tIME" or bytes(chunk.body[:5]) == b"date:"
        name = "text" if chunk.name in _TEXT else "private chunks"
        name = _CREDENTIALS if chunk.name == b"caBX" else "" if silent else name
        extras.setdefault(name, []).append(chunk)
    return fields, extras


def _as_field(chunk: Chunk) -> tuple[str, bytes] | None:
    if chunk.name == b"eXIf":
        return "exif", bytes(chunk.body).removeprefix(exif.PREFIX)
    keyword, _, text = bytes(chunk.body).partition(b"\0")
    if chunk.name == b"iCCP":
        return "icc", _inflate(text[1:])
    if chunk.name not in _TEXT or not keyword.startswith((_XMP, _RAW_PROFILE)):
        return None
    if chunk.name == b"iTXt":
        compressed, text = text[0], text[2:].split(b"\0", 2)[2]
        text = _inflate(text) if compressed else text
    elif chunk.name == b"zTXt":
        text = _inflate(text[1:])
    if keyword == _XMP:
        return "xmp", text
    # ImageMagick's convention: a name, a length and hexadecimal digits.
    kind = keyword.removeprefix(_RAW_PROFILE).decode().lower().replace("app1", "exif")
    data = bytes.fromhex(text.split(b"\n", 3)[3].decode())
    if kind == "iptc" and data.startswith(b"8BIM"):
        data = read_iptc(data) or b""
    return (kind, data.removeprefix(exif.PREFIX)) if kind in ("exif", "xmp", "iptc") else None


def _inflate(data: bytes) -> bytes:
    return zlib.decompressobj().decompress(data, _LONGEST_TEXT)
