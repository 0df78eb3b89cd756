"""Decoding a page's samples. tifffile does it, but for two kinds of block that it gets wrong."""

from collections.abc import Callable
from typing import Any, BinaryIO

import cv2
import imagecodecs
import numpy as np

from dehazelab.images.formats.tiff.layout import Compression, Photometric


def decode_samples(file: BinaryIO, page: Any) -> np.ndarray:
    """The H×W×S samples of a tifffile page, with black at zero."""
    three_greys = page.photometric == Photometric.GREY and page.samplesperpixel == 3
    if page.compression == Compression.LERC:
        planes = _decode_blocks(file, page, _decode_lerc)
    elif page.compression == Compression.JPEG and (page.shaped[0] > 1 or three_greys):
        planes = _decode_blocks(file, page, _decode_jpeg)
    else:
        planes = page.asarray(squeeze=False, maxworkers=cv2.getNumThreads())[:, 0]
    samples = planes[0] if len(planes) == 1 else np.concatenate(planes, axis=2)
    if page.photometric == Photometric.WHITE_IS_ZERO and samples.dtype.kind == "u":
        samples[..., 0] ^= 2**page.bitspersample - 1
    return samples


def read_blocks(file: BinaryIO, page: Any) -> list[bytes]:
    """The strips or tiles, still encoded."""
    blocks = []
    for offset, size in zip(page.dataoffsets, page.databytecounts, strict=True):
        file.seek(offset)
        blocks.append(file.read(size))
    return blocks


def _decode_blocks(
    file: BinaryIO, page: Any, decode: Callable[[bytes, Any], np.ndarray]
) -> np.ndarray:
    count, _, height, width, depth = page.shaped
    rows, columns = (
        (page.tilelength, page.tilewidth) if page.is_tiled else (page.rowsperstrip, width)
    )
    planes = np.full((count, height, width, depth), page.nodata, page.dtype)
    places = np.ndindex(count, -(-height // rows), -(-width // columns))
    for (plane, row, column), block in zip(places, read_blocks(file, page), strict=True):
        if block:
            area = planes[plane, row * rows :, column * columns :][:rows, :columns]
            area[:] = decode(block, page)[: area.shape[0], : area.shape[1]]
    return planes


def _decode_jpeg(block: bytes, page: Any) -> np.ndarray:
    """The bands as they are stored, where tifffile would convert their colours."""
    space = "RGB" if page.shaped[-1] == 3 else None
    return np.atleast_3d(
        imagecodecs.jpeg8_decode(
            block, tables=page.jpegtables, colorspace=space, outcolorspace=space
        )
    )


def _decode_lerc(block: bytes, page: Any) -> np.ndarray:
    """LERC holds NaN and all-or-nothing alpha as a mask, which tifffile would drop."""
    values, valid = imagecodecs.lerc_decode(block, masks=True)
    if valid is not None and valid.ndim == 3:  # a mask for each band, with the bands apart
        values, valid = np.moveaxis(values, 0, 2), np.moveaxis(valid, 0, 2)
    values = np.atleast_3d(values)
    valid = np.atleast_3d(np.ones(values.shape[:2], bool) if valid is None else valid)
    if values.shape[2] < page.shaped[-1]:
        return np.dstack([values, valid * np.uint8(255)])
    return np.where(valid, values, np.nan) if values.dtype.kind == "f" else values
