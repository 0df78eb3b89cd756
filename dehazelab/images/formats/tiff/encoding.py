"""Encoding a page's strips or tiles as its own tags describe them."""

from collections.abc import Buffer
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import cv2
import imagecodecs
import numpy as np

from dehazelab.images.directories import Directory, Tag
from dehazelab.images.formats.tiff.layout import Compression, Page, Photometric

_BYTE_CODECS = {
    Compression.NONE: None,
    Compression.LZW: "lzw_encode",
    Compression.DEFLATE: "deflate_encode",
    Compression.OLD_DEFLATE: "deflate_encode",
    Compression.PACKBITS: "packbits_encode",
    Compression.LZMA: "lzma_encode",
    Compression.ZSTD: "zstd_encode",
}
_HORIZONTAL, _FLOATING = 2, 3  # predictors


def encode_blocks(page: Page, order: str, quality: int | None) -> list[bytes]:
    """The blocks in the file's order. Without ``quality``, WebP and JPEG XL are lossless."""
    tags, samples = page.directory, page.samples
    assert samples is not None
    height, width, bands = samples.shape
    tiled = Tag.TILE_OFFSETS in tags.entries
    rows = tags.number(Tag.TILE_HEIGHT if tiled else Tag.ROWS_PER_STRIP, height)
    columns = tags.number(Tag.TILE_WIDTH) if tiled else width
    planes = np.split(samples, bands, axis=2) if tags.number(Tag.PLANAR) == 2 else [samples]
    areas = [
        plane[top : top + rows, left : left + columns]
        for plane in planes
        for top in range(0, height, rows)
        for left in range(0, width, columns)
    ]
    sparse = [size == 0 for size in tags.numbers(page.block_tags[1])] or [False] * len(areas)

    def encode(area: np.ndarray, absent: bool) -> bytes:
        if absent:
            return b""
        if tiled:
            area = np.pad(
                area, [(0, rows - len(area)), (0, columns - area.shape[1]), (0, 0)], "edge"
            )
        if tags.number(Tag.PHOTOMETRIC) == Photometric.WHITE_IS_ZERO and area.dtype.kind == "u":
            area = area.copy()
            area[..., 0] ^= 2 ** tags.number(Tag.BITS) - 1
        return bytes(_encode(np.ascontiguousarray(area), tags, order, quality))

    with ThreadPoolExecutor(cv2.getNumThreads()) as pool:
        return list(pool.map(encode, areas, sparse))


def _encode(area: np.ndarray, tags: Directory, order: str, quality: int | None) -> Buffer:
    match compression := tags.number(Tag.COMPRESSION, Compression.NONE):
        case Compression.JPEG:
            return _encode_jpeg(area, tags, quality)
        case Compression.WEBP:
            return imagecodecs.webp_encode(area, quality or 25, lossless=quality is None)
        case Compression.JPEG_XL | Compression.DNG_JPEG_XL:
            return imagecodecs.jpegxl_encode(area, quality, lossless=quality is None)
        case Compression.LERC:
            outer: Any = {1: "deflate", 2: "zstd"}.get([*tags.numbers(Tag.LERC), 0, 0][1])
            valid = ~np.isnan(area[..., 0]) if np.isnan(area).any() else None
            return imagecodecs.lerc_encode(area, 0, masks=valid, version=4, compression=outer)
    rows = _to_rows(area, tags, order)
    codec = _BYTE_CODECS[compression]
    if compression == Compression.PACKBITS:  # its runs end with each row
        return imagecodecs.packbits_encode(rows, axis=-1)
    return getattr(imagecodecs, codec)(rows.tobytes()) if codec else rows.tobytes()


def _to_rows(area: np.ndarray, tags: Directory, order: str) -> np.ndarray:
    """The bytes of each row, after the predictor."""
    bits, predictor = tags.number(Tag.BITS), tags.number(Tag.PREDICTOR)
    if bits != 8 * area.itemsize:
        packed = imagecodecs.packints_encode(area.ravel(), bits, runlen=area[0].size)
        return np.frombuffer(packed, np.uint8).reshape(len(area), -1)
    if predictor == _FLOATING:
        area = imagecodecs.floatpred_encode(area, axis=-2)
    else:
        if predictor == _HORIZONTAL:
            area = imagecodecs.delta_encode(area.view(f"u{area.itemsize}"), axis=-2)
        area = area.astype(order + area.dtype.str[1:], copy=False)
    return area.view(np.uint8).reshape(len(area), -1)


def _encode_jpeg(area: np.ndarray, tags: Directory, quality: int | None) -> Buffer:
    encode = partial(imagecodecs.jpeg8_encode, area, quality, bitspersample=tags.number(Tag.BITS))
    if tags.number(Tag.PHOTOMETRIC) == Photometric.YCBCR:
        return encode(subsampling=tuple(tags.numbers(Tag.SUBSAMPLING)) or (2, 2))
    if area.shape[2] == 3:
        return encode(colorspace="RGB", outcolorspace="RGB", subsampling=(1, 1))
    return encode()
