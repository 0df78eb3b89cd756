"""JPEG. libjpeg-turbo codes the pixels, and the segments around them are copied as they are."""

import re
import struct
from contextlib import suppress
from io import BytesIO
from typing import BinaryIO, NamedTuple

import cv2
import imagecodecs
import numpy as np

from dehazelab.errors import require
from dehazelab.images import exif
from dehazelab.images.picture import Origin, Picture, check_size, colour_of, plausible_dpi

QUALITY = 95

_APP0, _APP1, _APP2, _APP11, _APP13, _APP14, _COMMENT = 0xE0, 0xE1, 0xE2, 0xEB, 0xED, 0xEE, 0xFE
_START_OF_SCAN = 0xDA
_START_OF_FRAME = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_MARKER = re.compile(rb"\xff([^\0\xff])")
_LONGEST = 65533
_JFIF, _ICC, _MPF, _PHOTOSHOP = b"JFIF\0", b"ICC_PROFILE\0", b"MPF\0", b"Photoshop 3.0\0"
_XMP = b"http://ns.adobe.com/xap/1.0/\0"
_IPTC = b"8BIM\x04\x04"
_MP_ENTRIES = 0xB002
_PREVIEW = 1  # the class of a further image that shows the same picture, smaller
_SUBSAMPLINGS = {0x11: "444", 0x21: "422", 0x12: "440"}  # by the brightness's sampling factors

_CREDENTIALS = "content credentials (C2PA)"
_EXTENDED_XMP, _COMMENTS, _OTHERS = "extended XMP", "comments", "the camera's own segments"
_TRAILER = "attached images or video (such as a gain map, a depth map or a motion clip)"


class Segment(NamedTuple):
    marker: int
    body: bytes

    def encode(self) -> bytes:
        return struct.pack(">BBH", 0xFF, self.marker, len(self.body) + 2) + self.body


def read(file: BinaryIO) -> Picture:
    data = file.read()
    segments, ends = _split(data)
    frame = _frame_header(segments)
    bits, height, width, channels, _, sampling = struct.unpack_from(">BHHBBB", frame)
    check_size(width, height)
    # The decoder would fill what is missing with grey.
    require((end := data.find(b"\xff\xd9", ends[-1]) + 2) > 1, "It is damaged (it is cut short).")

    def bodies(marker: int, prefix: bytes) -> list[bytes]:
        found = (body for kind, body in segments if kind == marker and body.startswith(prefix))
        return [body.removeprefix(prefix) for body in found]

    tags = b"".join(bodies(_APP1, exif.PREFIX)) or None
    extras = _extras(segments)
    if data[end:].strip(b"\0\xff"):
        index = next((i for i, (_, body) in enumerate(segments) if body.startswith(_MPF)), None)
        body = segments[index].body if index is not None else b""
        extras[_TRAILER] = _Trailer(data[end:], body[4:], end - (ends[index or 0] - len(body) + 4))
    return Picture(
        _decode_cmyk(data) if channels == 4 else np.atleast_3d(imagecodecs.jpeg8_decode(data)),
        exif.read_orientation(tags),
        tags,
        b"".join(part[2:] for part in sorted(bodies(_APP2, _ICC))) or None,
        next(map(_read_dpi, bodies(_APP0, _JFIF)), None),
        next(iter(bodies(_APP1, _XMP)), None),
        read_iptc(b"".join(bodies(_APP13, _PHOTOSHOP))),
        declared_white=2**bits - 1 if bits > 8 else None,
        origin=Origin(
            "JPEG",
            _SUBSAMPLINGS.get(sampling, "420"),
            doubts=("Its CMYK colours become sRGB.",) if channels == 4 else (),
            extras=extras,
        ),
    )


def write(file: BinaryIO, picture: Picture, quality: int | None) -> list[str]:
    extras = dict(picture.origin.extras)
    trailer = extras.pop(_TRAILER, None)
    lost = [_CREDENTIALS] if extras.pop(_CREDENTIALS, None) else []  # they sign the old pixels
    others = [segment for group in extras.values() for segment in group]
    segments = _describe(picture, lost, has_photoshop=any(s.marker == _APP13 for s in others))
    head = b"\xff\xd8" + b"".join(segment.encode() for segment in (*segments, *others))
    encoded = imagecodecs.jpeg8_encode(
        picture.pixels, quality or QUALITY, subsampling=picture.origin.layout or "420"
    )
    image = memoryview(encoded)[_split(encoded)[1][0] :]  # without the encoder's own JFIF segment
    index, tail = trailer.moved(picture.pixels, len(head), len(image)) if trailer else (b"", b"")
    for part in (head, index, image, tail):
        file.write(part)
    return lost


def redraw_preview(preview: bytes, pixels: np.ndarray) -> bytes:
    """An embedded JPEG that now shows 8-bit ``pixels``, in as many bytes so that nothing moves."""
    with suppress(ValueError, struct.error):
        height, width = struct.unpack_from(">xHH", _frame_header(_split(preview)[0]))
        scale = min(height / pixels.shape[0], width / pixels.shape[1], 1)
        size = [max(round(side * scale), 1) for side in pixels.shape[1::-1]]
        sparse = cv2.resize(pixels, [2 * side for side in size], interpolation=cv2.INTER_LINEAR)
        small = colour_of(np.atleast_3d(cv2.resize(sparse, size, interpolation=cv2.INTER_AREA)))
        for quality in (85, 70, 50, 30, 15, 5):
            new = imagecodecs.jpeg8_encode(small, quality, subsampling="420", optimize=True)
            if len(new) <= len(preview):
                return bytes(new).ljust(len(preview), b"\0")
    return preview


class _Trailer(NamedTuple):
    """What follows the image, and the multi-picture index that points into it, if there is one."""

    data: bytes
    table: bytes
    start: int
    """Where ``data`` began, counted as the index counts: from its own first byte."""

    def moved(self, pixels: np.ndarray, before: int, after: int) -> tuple[bytes, bytes]:
        """The index's segment and the data, given how many bytes lie before and after the index."""
        directory, _, dialect = exif.parse(self.table)
        if not (entries := directory.entries.get(_MP_ENTRIES)):
            return b"", self.data
        table, data = bytearray(self.table), bytearray(self.data)
        row = struct.Struct(dialect.order + "III4x")
        start = len(table) + after
        for at in range(entries.offset, entries.offset + entries.values.nbytes - 15, row.size):
            kind, size, offset = row.unpack_from(table, at)
            if offset < self.start:  # the main image
                size, offset = before + 8 + start, 0
            else:
                span = slice(offset - self.start, offset - self.start + size)
                if kind >> 16 & 0xFF == _PREVIEW:
                    data[span] = redraw_preview(self.data[span], pixels)
                offset = min(offset + start - self.start, 2**32 - 1)
            struct.pack_into(dialect.order + "II", table, at + 4, size, offset)
        return Segment(_APP2, _MPF + table).encode(), bytes(data)


def _split(data: bytes | bytearray) -> tuple[list[Segment], list[int]]:
    """The segments up to the first scan, and the offset at which each ends."""
    segments, ends = [], [2]
    while marker := _MARKER.search(data, ends[-1]):
        ends.append(marker.end() + max(int.from_bytes(data[marker.end() : marker.end() + 2]), 2))
        segments.append(Segment(marker[1][0], bytes(data[marker.end() + 2 : ends[-1]])))
        if marker[1][0] == _START_OF_SCAN:
            return segments, ends[1:]
    raise ValueError("it is cut short")


def _frame_header(segments: list[Segment]) -> bytes:
    return next((body for marker, body in segments if marker in _START_OF_FRAME), b"")


def _extras(segments: list[Segment]) -> dict:
    """The segments that no field of a ``Picture`` stands for, and that stay true of new pixels."""
    extras: dict[str, list[Segment]] = {}
    for segment in segments:
        marker, body = segment
        known = body.startswith((_JFIF, b"JFXX", exif.PREFIX, _XMP, _ICC, _MPF))
        if marker == _COMMENT:
            name = _COMMENTS
        elif not _APP0 <= marker <= 0xEF or known or (marker, body[:5]) == (_APP14, b"Adobe"):
            continue
        elif marker == _APP13:
            name = ""  # Photoshop's settings, around the IPTC records
        elif marker == _APP11 and body.startswith(b"JP"):
            name = _CREDENTIALS
        else:
            name = _EXTENDED_XMP if b"/xmp/extension/" in body[:40] else _OTHERS
        extras.setdefault(name, []).append(segment)
    return extras


def _describe(picture: Picture, lost: list[str], has_photoshop: bool) -> list[Segment]:
    """The segments for a picture's fields. What is too long for one is added to ``lost``."""
    density = (1, *map(round, picture.dpi)) if picture.dpi else (0, 1, 1)
    segments = [Segment(_APP0, _JFIF + struct.pack(">BBBHHxx", 1, 1, *density))]
    # Cameras and ExifTool continue long EXIF in further segments.
    segments += [Segment(_APP1, exif.PREFIX + part) for part in _cut(picture.exif, exif.LONGEST)]
    if picture.xmp and len(_XMP + picture.xmp) > _LONGEST:
        lost.append("XMP of over 64 KB")
    elif picture.xmp:
        segments.append(Segment(_APP1, _XMP + picture.xmp))
    parts = _cut(picture.icc_profile, _LONGEST - len(_ICC) - 2)
    for number, part in enumerate(parts, 1):
        segments.append(Segment(_APP2, _ICC + bytes([number, len(parts)]) + part))
    if (iptc := picture.iptc) and not has_photoshop:
        resource = _IPTC + struct.pack(">xxI", len(iptc)) + iptc + bytes(len(iptc) % 2)
        parts = _cut(resource, _LONGEST - len(_PHOTOSHOP))
        segments += [Segment(_APP13, _PHOTOSHOP + part) for part in parts]
    return segments


def _cut(data: bytes | None, size: int) -> list[bytes]:
    return [data[start : start + size] for start in range(0, len(data), size)] if data else []


def _read_dpi(jfif: bytes) -> tuple[float, float] | None:
    unit, x, y = struct.unpack_from(">xxBHH", jfif.ljust(7, b"\0"))
    per_inch = {1: 1, 2: 2.54}.get(unit, 0)
    return plausible_dpi(x * per_inch, y * per_inch)


def read_iptc(resources: bytes) -> bytes | None:
    """The IPTC records among Photoshop's image resources."""
    if not (rest := resources.partition(_IPTC)[2]):
        return None
    rest = rest[rest[0] // 2 * 2 + 2 :]  # past the resource's name
    return rest[4 : 4 + int.from_bytes(rest[:4])]


def _decode_cmyk(data: bytes) -> np.ndarray:
    from dehazelab.images.pillow import from_pillow, open_image

    return from_pillow(open_image(BytesIO(data), "JPEG"))
