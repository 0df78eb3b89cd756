"""What is remembered of a TIFF file between reading and writing it."""

from dataclasses import dataclass, field
from enum import IntEnum

import numpy as np

from dehazelab.images.directories import Dialect, Directory, Tag

STORAGE = {
    *range(Tag.SUBFILE_TYPE, Tag.FILL_ORDER + 1),
    Tag.STRIP_OFFSETS,
    *range(Tag.SAMPLES, Tag.MAX_SAMPLE + 1),
    Tag.PLANAR,
    *(292, 293),  # options of the fax codes
    Tag.PREDICTOR,
    *range(320, Tag.TILE_SIZES + 1),  # from the palette on
    *range(332, Tag.JPEG_TABLES + 1),  # inks, extra samples, sample formats and ranges
    *range(529, 533),  # YCbCr
    Tag.GDAL_NODATA,
    Tag.LERC,
}
"""The tags that say how the samples are stored."""
STALE = {288, 289, 330, 400, *range(512, 522), 37724}
"""Offsets into the old file, and Photoshop's layers, which would hide the new pixels."""
GEOREFERENCING = {33550, 33920, 33922, 34264, 34735, 34736, 34737, 50844}


class Compression(IntEnum):
    NONE = 1
    LZW = 5
    JPEG = 7
    DEFLATE = 8
    PACKBITS = 32773
    OLD_DEFLATE = 32946
    LERC = 34887
    LZMA = 34925
    ZSTD = 50000
    WEBP = 50001
    JPEG_XL = 50002
    DNG_JPEG_XL = 52546


class Photometric(IntEnum):
    WHITE_IS_ZERO = 0
    GREY = 1
    RGB = 2
    PALETTE = 3
    YCBCR = 6


PREMULTIPLIED_ALPHA, ALPHA = 1, 2  # the values of EXTRA_SAMPLES


@dataclass
class Page:
    """The main image, an overview or a mask.

    Args:
        directory: Its tags.
        samples: H×W×S with every band, for an image.
        blocks: The encoded strips or tiles. A mask keeps those that it came with.
    """

    directory: Directory
    samples: np.ndarray | None = None
    blocks: list[bytes] = field(default_factory=list)

    @property
    def block_tags(self) -> tuple[Tag, Tag]:
        """The tags of the blocks' offsets and sizes."""
        if Tag.TILE_OFFSETS in self.directory.entries:
            return Tag.TILE_OFFSETS, Tag.TILE_SIZES
        return Tag.STRIP_OFFSETS, Tag.STRIP_SIZES


@dataclass
class Layout:
    """A file's pages, the main image first.

    Args:
        bands: Which of a page's samples make the picture: grey or red, green and blue, then alpha.
        cloud_note: The text by which GDAL knows a cloud-optimised GeoTIFF.
        lossless: Whether a compression that can be either was lossless.
        unkept: The names of what the file held and cannot hold again.
    """

    dialect: Dialect
    pages: list[Page]
    bands: list[int]
    premultiplied: bool = False
    cloud_note: bytes = b""
    lossless: bool = True
    unkept: list[str] = field(default_factory=list)


def opaque(directory: Directory, dtype: np.dtype) -> float:
    """The highest value of a page's samples."""
    return 1 if dtype.kind == "f" else 2 ** directory.number(Tag.BITS, 8) - 1
