"""Writing a TIFF: new colours in the old file's layout, or in a plain one."""

import re
from dataclasses import replace
from typing import BinaryIO

import cv2
import numpy as np

from dehazelab.images import exif
from dehazelab.images.directories import (
    ASCII,
    LONG,
    LONG8,
    RATIONAL,
    SHORT,
    UNDEFINED,
    Dialect,
    Directory,
    Entry,
    Tag,
    encode_chain,
    entry,
)
from dehazelab.images.formats.jpeg import QUALITY
from dehazelab.images.formats.tiff.encoding import encode_blocks
from dehazelab.images.formats.tiff.layout import (
    ALPHA,
    STALE,
    STORAGE,
    Compression,
    Layout,
    Page,
    Photometric,
    opaque,
)
from dehazelab.images.picture import (
    Picture,
    colour_of,
    has_alpha,
    keep_nodata,
    premultiply,
    saturate,
)

_STRIP_BYTES = 2**18
_SAMPLE_FORMATS = {"u": 1, "i": 2, "f": 3}
_YCBCR_TAGS = range(529, 533)
_STATISTICS = re.compile(rb' *<Item name="STATISTICS_\w+" sample="(\d+)">[^<]*</Item>\n?')
_BAND_ROLES = re.compile(rb'<Item [^>]*role="(?:colorinterp|scale|offset)"[^>]*>[^<]*</Item>')


def write(file: BinaryIO, picture: Picture, quality: int | None) -> list[str]:
    layout = picture.origin.layout
    if not _fits(layout, picture.pixels):
        layout = _plain_layout(picture)
    lost = list(layout.unkept)
    pages = []
    for old in layout.pages:
        storage = {tag: found for tag, found in old.directory.entries.items() if tag in STORAGE}
        page = replace(old, directory=Directory(storage))
        if old.samples is not None:
            page.samples = _repaint(old.samples, picture, layout)
            lossy = _settle_compression(page, picture, layout, quality, lost)
            page.blocks = encode_blocks(page, layout.dialect.order, lossy)
        pages.append(page)
    _describe(pages[0].directory, picture, layout)
    _assemble(file, pages, layout)
    return lost


def _fits(layout: Layout | None, pixels: np.ndarray) -> bool:
    if layout is None or (old := layout.pages[0].samples) is None:
        return False
    return (*old.shape[:2], len(layout.bands)) == pixels.shape and old.dtype == pixels.dtype


def _plain_layout(picture: Picture) -> Layout:
    pixels = picture.pixels
    height, width, channels = pixels.shape
    entries: dict[int, Entry] = {
        Tag.WIDTH: entry(LONG, width),
        Tag.HEIGHT: entry(LONG, height),
        Tag.BITS: entry(SHORT, [8 * pixels.itemsize] * channels),
        Tag.COMPRESSION: entry(SHORT, Compression.NONE),
        Tag.PHOTOMETRIC: entry(SHORT, Photometric.RGB if channels > 2 else Photometric.GREY),
        Tag.SAMPLES: entry(SHORT, channels),
        Tag.ROWS_PER_STRIP: entry(LONG, max(1, _STRIP_BYTES // pixels[0].nbytes)),
        Tag.SAMPLE_FORMAT: entry(SHORT, [_SAMPLE_FORMATS[pixels.dtype.kind]] * channels),
    }
    if has_alpha(pixels):
        entries[Tag.EXTRA_SAMPLES] = entry(SHORT, ALPHA)
    if (
        picture.origin.format == "TIFF"
    ):  # converted from a palette, say, and so several times larger
        entries[Tag.COMPRESSION] = entry(SHORT, Compression.DEFLATE)
    if picture.nodata is not None:
        entries[Tag.GDAL_NODATA] = entry(ASCII, f"{picture.nodata:.17g}\0".encode())
    page = Page(Directory(entries), pixels)
    return Layout(exif.parse(picture.exif)[2], [page], list(range(channels)))


def _repaint(old: np.ndarray, picture: Picture, layout: Layout) -> np.ndarray:
    """A page's samples with the picture's colours in their bands."""
    pixels = picture.pixels
    if layout.premultiplied:
        pixels = premultiply(pixels, opaque(layout.pages[0].directory, pixels.dtype))
    is_main = old.shape[:2] == pixels.shape[:2]
    if is_main and layout.bands == list(range(old.shape[2])):
        return pixels
    samples = old.copy()
    if is_main:
        samples[..., layout.bands] = pixels
        return samples

    def shrink(plane: np.ndarray) -> np.ndarray:
        return cv2.resize(plane.astype(np.float32), old.shape[1::-1], interpolation=cv2.INTER_AREA)

    # An overview averages the picture's own pixels, and keeps its old gaps.
    valid = np.ones(pixels.shape[:2], bool) if picture.excluded is None else ~picture.excluded
    share = shrink(valid)
    for index, band in enumerate(layout.bands[: colour_of(pixels).shape[2]]):
        mean = shrink(np.where(valid, pixels[..., index], 0)) / np.maximum(share, 1e-9)
        drawn = (share > 0) & np.isfinite(old[..., band])
        np.copyto(samples[..., band], saturate(mean, old.dtype), where=drawn)
    keep_nodata(old, samples, picture.nodata)
    return samples


def _settle_compression(
    page: Page, picture: Picture, layout: Layout, quality: int | None, lost: list[str]
) -> int | None:
    """Keep a page's compression unless it would harm the data. Give the quality, if it is lossy."""
    tags, samples = page.directory, page.samples
    assert samples is not None
    entries, compression = tags.entries, tags.number(Tag.COMPRESSION, Compression.NONE)
    for tag in (Tag.JPEG_TABLES, Tag.FILL_ORDER):
        entries.pop(tag, None)
    if samples.dtype.kind != "u":  # such as floats of 24 bits
        entries[Tag.BITS] = entry(SHORT, [8 * samples.itemsize] * samples.shape[2])
    interleaved = samples.shape[2] > 1 and tags.number(Tag.PLANAR) != 2
    exact = picture.nodata is not None or samples.shape[2] > len(layout.bands)
    if compression == Compression.JPEG and (exact or has_alpha(picture.pixels)):
        reason = "JPEG compression, which would alter no-data, alpha or extra bands"
    elif compression == Compression.LERC and interleaved and np.isnan(samples).any():
        reason = "LERC compression, in which not every GDAL reads interleaved NaN"
    elif compression not in Compression:
        reason = "its rare compression"
    else:
        is_lossy = compression == Compression.JPEG or not layout.lossless
        return None if exact else quality or (QUALITY if is_lossy else None)
    lost.append(f"{reason} (it now has Deflate)")
    for tag in (Tag.LERC, Tag.PREDICTOR, *_YCBCR_TAGS):
        entries.pop(tag, None)
    entries[Tag.COMPRESSION] = entry(SHORT, Compression.DEFLATE)
    if tags.number(Tag.PHOTOMETRIC) == Photometric.YCBCR:
        entries[Tag.PHOTOMETRIC] = entry(SHORT, Photometric.RGB)
    return None


def _describe(main: Directory, picture: Picture, layout: Layout) -> None:
    """Add the metadata to the main page's storage tags."""
    entries = main.entries
    if picture.dpi:
        for tag, dpi in zip((Tag.X_RESOLUTION, Tag.Y_RESOLUTION), picture.dpi, strict=True):
            entries[tag] = entry(RATIONAL, [round(dpi * 1000), 1000])
        entries[Tag.RESOLUTION_UNIT] = entry(SHORT, 2)  # inches
    extras = picture.origin.extras
    described = extras.get("") if picture.exif else None
    for source in (described or exif.parse(picture.exif)[0], *(extras[x] for x in extras if x)):
        entries |= {t: e for t, e in source.entries.items() if t not in STORAGE | STALE}
        main.children |= source.children
    if picture.orientation != 1 or Tag.ORIENTATION in entries:
        entries[Tag.ORIENTATION] = entry(SHORT, picture.orientation)
    fields = {Tag.XMP: picture.xmp, Tag.IPTC: picture.iptc, Tag.ICC_PROFILE: picture.icc_profile}
    for tag, value in fields.items():
        if value:
            entries[tag] = entry(1 if tag == Tag.XMP else UNDEFINED, value)
    colours = layout.bands[: colour_of(picture.pixels).shape[2]]
    if text := main.raw(Tag.GDAL_METADATA):
        text = _STATISTICS.sub(lambda item: b"" if int(item[1]) in colours else item[0], text)
        entries[Tag.GDAL_METADATA] = entry(ASCII, text)
    elif roles := _BAND_ROLES.findall(layout.pages[0].directory.raw(Tag.GDAL_METADATA) or b""):
        text = b"<GDALMetadata>%b</GDALMetadata>\0" % b"".join(roles)  # display needs these
        entries[Tag.GDAL_METADATA] = entry(ASCII, text)
    is_new = layout is not picture.origin.layout
    if is_new and picture.pixels.dtype.kind == "u" and not picture.fills_its_type:
        entries[Tag.MAX_SAMPLE] = entry(SHORT, [min(picture.white, 65535)] * len(layout.bands))


def _assemble(file: BinaryIO, pages: list[Page], layout: Layout) -> None:
    """Write the directories, then the blocks in their old order, as cloud readers expect."""
    total = sum(len(block) + 8 for page in pages for block in page.blocks)
    dialect = Dialect(layout.dialect.order, layout.dialect.big or total > 2**32 - 2**26)
    kind = LONG8 if dialect.big else LONG
    queue = []
    for page in pages:
        offsets_tag, sizes_tag = page.block_tags
        old = page.directory.numbers(offsets_tag) or range(len(page.blocks))
        offsets = entry(kind, [0] * len(page.blocks))
        page.directory.entries[offsets_tag] = offsets
        page.directory.entries[sizes_tag] = entry(kind, list(map(len, page.blocks)))
        queue += [
            (old[i], offsets.values, i, block) for i, block in enumerate(page.blocks) if block
        ]
    space = _Space(file, len(dialect.header(0) + layout.cloud_note), pages[0].directory.maker_note)
    directories = [page.directory for page in pages]
    first = space.take(len(encode_chain(directories, dialect, 0, space.pinned)), even=True)
    for _, values, index, block in sorted(queue, key=lambda item: item[0]):
        # GDAL puts a cloud-optimised block between its size and a copy of its last bytes.
        size = len(block).to_bytes(4, "little") if layout.cloud_note else b""
        framed = size + block + block[-4:] if size else block
        values[index] = file.seek(space.take(len(framed))) + len(size)
        file.write(framed)
    file.seek(first)
    file.write(encode_chain(directories, dialect, first, space.pinned))
    file.seek(0)
    file.write(dialect.header(first) + layout.cloud_note)


class _Space:
    """Hands out a file's offsets around the maker note, which is valid only where it was."""

    def __init__(self, file: BinaryIO, start: int, note: Entry | None) -> None:
        self._next = start
        self.pinned = note if note and note.offset >= start else None
        if self.pinned:
            file.seek(self.pinned.offset)
            file.write(self.pinned.values.tobytes())

    def take(self, size: int, even: bool = False) -> int:
        if self.pinned and self._next + size + even > self.pinned.offset:
            self._next = max(self._next, self.pinned.offset + self.pinned.values.nbytes)
        start = self._next + (self._next % 2 if even else 0)
        self._next = start + size
        return start
