"""Reading a TIFF: tifffile decodes the samples, and the tags say which of them are the picture."""

import re
from dataclasses import replace
from itertools import islice
from typing import Any, BinaryIO

import numpy as np
import tifffile

from dehazelab.errors import UserError, require
from dehazelab.images import exif
from dehazelab.images.directories import Directory, DirectoryReader, Tag
from dehazelab.images.formats import RAW_ADVICE
from dehazelab.images.formats.tiff.decoding import decode_samples, read_blocks
from dehazelab.images.formats.tiff.layout import (
    ALPHA,
    GEOREFERENCING,
    PREMULTIPLIED_ALPHA,
    STALE,
    STORAGE,
    Compression,
    Layout,
    Page,
    Photometric,
    opaque,
)
from dehazelab.images.picture import (
    Origin,
    Picture,
    check_size,
    plausible_dpi,
    require_one_image,
    straighten,
)

_MAX_BYTES = 4 * 10**9
_MAX_PAGES = 100  # overviews and masks never come near it
_DNG_VERSION, _RAW_PHOTOMETRICS = 50706, (32803, 34892)
_LAYERS, _PHOTOSHOP = 37724, 34377
_FIELDS = {Tag.XMP, Tag.IPTC, Tag.ICC_PROFILE, Tag.GDAL_METADATA, _PHOTOSHOP}
_CUT_SHORT = "It is damaged (it is cut short)."
_CLOUD_NOTE = re.compile(rb"GDAL_STRUCTURAL_METADATA_SIZE=(\d{6}) bytes\n")


def read(file: BinaryIO) -> Picture:
    with tifffile.TiffFile(file, name="image.tif") as tiff:
        sources: list[Any] = list(islice(tiff.pages, _MAX_PAGES))
        reader = DirectoryReader(file)
        pages = [Page(directory) for directory in islice(reader, len(sources))]
        _check(tiff, sources)
        main, tags = sources[0], pages[0].directory
        if _is_plain(main):
            layout = Layout(reader.dialect, pages, [])
            picture = _read_plain(file, layout, sources)
        else:
            picture = _read_converted(file, main)
    described = Directory(
        {
            t: e
            for t, e in tags.entries.items()
            if t not in STORAGE | STALE | GEOREFERENCING | _FIELDS
        },
        tags.children,
    )
    groups: dict[str, set[int]] = {
        "georeferencing": GEOREFERENCING,
        "GDAL's metadata": {Tag.GDAL_METADATA},
    }
    extras: dict[str, Any] = {
        name: Directory({tag: tags.entries[tag] for tag in present})
        for name, group in (groups | {"": {_PHOTOSHOP}}).items()
        if (present := group & tags.entries.keys())
    }
    # Within TIFF the tags are copied from here, where the maker note remembers its offset.
    extras[""] = Directory(described.entries | extras.get("", described).entries, tags.children)
    trivial = {Tag.X_RESOLUTION, Tag.Y_RESOLUTION, Tag.RESOLUTION_UNIT}
    has_exif = described.children or extras[""].entries.keys() - trivial
    return replace(
        picture,
        orientation=exif.valid_orientation(tags.number(Tag.ORIENTATION)),
        exif=exif.encode(described, reader.dialect.order) if has_exif else None,
        icc_profile=tags.raw(Tag.ICC_PROFILE),
        dpi=_read_dpi(tags),
        xmp=tags.raw(Tag.XMP),
        iptc=tags.raw(Tag.IPTC),
        origin=replace(picture.origin, extras=extras),
    )


def _check(tiff: tifffile.TiffFile, pages: list[Any]) -> None:
    require(bool(pages), _CUT_SHORT)  # many writers put the directory last
    main = pages[0]
    nested = list(main.pages or ())
    raw = _DNG_VERSION in main.tags or any(
        page.photometric in _RAW_PHOTOMETRICS for page in (*pages, *nested)
    )
    require(not raw, RAW_ADVICE)
    check_size(main.imagewidth, main.imagelength)
    larger = [page for page in (*pages, *nested) if page.imagewidth > main.imagewidth]
    further = [page for page in pages[1:] if not (page.is_reduced or page.is_mask)]
    require_one_image(main.imagedepth + len(larger) + len(further))
    require(
        main.dtype is not None and main.dtype.kind != "c",
        "Its samples are complex numbers, or of an unknown type. Save it with 8 or 16 bits.",
    )
    require(
        main.nbytes <= _MAX_BYTES,
        f"Its {main.samplesperpixel} bands are over the limit of {_MAX_BYTES // 10**9} GB. "
        "Crop it, or take out the colour bands.",
    )
    require(
        main.compression in tifffile.TIFF.DECOMPRESSORS,
        f"Its compression ({getattr(main.compression, 'name', main.compression)}) is not "
        "supported. Save it with Deflate or LZW.",
    )
    for page in pages:
        ends = map(sum, zip(page.dataoffsets, page.databytecounts, strict=True))
        require(max(ends) <= tiff.filehandle.size, _CUT_SHORT)


def _is_plain(page: Any) -> bool:
    """Whether the samples decode to grey or RGB."""
    if page.photometric == Photometric.YCBCR:
        return page.compression == Compression.JPEG
    return page.photometric <= Photometric.RGB and page.bitspersample > 1


def _read_plain(file: BinaryIO, layout: Layout, sources: list[Any]) -> Picture:
    main, tags = sources[0], layout.pages[0].directory
    hidden, kept = None, []
    for page, source in zip(layout.pages, sources, strict=True):
        if source.is_mask:
            page.blocks = read_blocks(file, source)
            if not source.is_reduced:
                hidden = ~decode_samples(file, source).any(2)
        elif (source.samplesperpixel, source.dtype) == (main.samplesperpixel, main.dtype):
            page.samples = decode_samples(file, source)
        else:
            continue
        kept.append(page)
    if main.subifds or len(kept) < len(sources):
        layout.unkept.append("previews")
    if _LAYERS in tags.entries:
        layout.unkept.append("Photoshop's layers")
    layout.pages, samples = kept, kept[0].samples
    assert samples is not None
    layout.bands, doubts = _choose_bands(main, tags.raw(Tag.GDAL_METADATA) or b"")
    layout.premultiplied = PREMULTIPLIED_ALPHA in main.extrasamples
    layout.cloud_note = _read_cloud_note(file, len(layout.dialect.header(0)))
    if main.compression == Compression.WEBP:
        layout.lossless = not any(
            b"VP8 " in block[:20] or b"ALPH" in block[:40] for block in read_blocks(file, main)
        )
    in_order = layout.bands == list(range(samples.shape[2]))
    pixels = samples if in_order else samples.take(layout.bands, axis=2)
    if layout.premultiplied:
        pixels = straighten(pixels, opaque(tags, pixels.dtype))
    nodata = _read_nodata(tags)
    features = {
        "extra bands": len(layout.bands) < samples.shape[2],
        "the mask": hidden is not None,
        "the no-data value": nodata is not None,
    }
    origin = Origin("TIFF", layout, tuple(filter(features.get, features)), doubts=doubts)
    picture = Picture(pixels, nodata=nodata, hidden=hidden, origin=origin)
    return replace(picture, declared_white=_declared_white(tags, picture))


def _read_converted(file: BinaryIO, page: Any) -> Picture:
    """A palette, CMYK, Lab or one bit a pixel: Pillow makes grey or RGB of it."""
    from dehazelab.images.pillow import from_pillow, open_image

    name = getattr(page.photometric, "name", str(page.photometric)).lower()
    name = {"separated": "CMYK"}.get(name, "one-bit" if page.bitspersample == 1 else name)
    file.seek(0)
    try:
        image = open_image(file, "TIFF")
    except OSError:
        raise UserError(f"This kind of {name} TIFF is not supported. Save it as RGB.") from None
    if image.mode == "P" and Tag.GDAL_NODATA in page.tags:
        image.info["transparency"] = int(page.nodata)
    orientation = exif.valid_orientation(page.tags.valueof(Tag.ORIENTATION))
    doubt = f"Its {name} colours become 8-bit grey or RGB, without overviews or masks."
    pixels = exif.turn_back(from_pillow(image), orientation)  # Pillow has turned them upright
    return Picture(pixels, origin=Origin("TIFF", doubts=(doubt,)))


def _choose_bands(page: Any, gdal_metadata: bytes) -> tuple[list[int], tuple[str, ...]]:
    """The bands of the colour and the alpha, and a sentence if they are a guess."""
    count, extra = page.samplesperpixel, page.extrasamples
    if count == 4 and page.photometric == Photometric.RGB and not extra:
        extra = (ALPHA,)  # OpenCV does not label it
    kinds = enumerate(extra, count - len(extra))
    alpha = [band for band, kind in kinds if kind in (PREMULTIPLIED_ALPHA, ALPHA)][:1]
    others = [band for band in range(count) if band not in alpha]
    for role in (b"colorinterp", b"description"):
        items = re.findall(rb'sample="(\d+)" role="%b">(\w+)<' % role, gdal_metadata)
        named = {name.lower(): int(band) for band, name in reversed(items) if int(band) < count}
        if {b"red", b"green", b"blue"} <= named.keys():
            colours = [named[b"red"], named[b"green"], named[b"blue"]]
            return colours + [band for band in alpha if band not in colours], ()
    doubt = "It does not say which bands are red, green and blue, so the first three are dehazed."
    guessed = len(others) > 3 and page.photometric < Photometric.RGB
    return others[: 3 if len(others) >= 3 else 1] + alpha, (doubt,) if guessed else ()


def _declared_white(tags: Directory, picture: Picture) -> float | None:
    dtype = picture.pixels.dtype
    if dtype.kind == "u" and tags.number(Tag.BITS) < 8 * dtype.itemsize:
        return opaque(tags, dtype)
    item = re.search(rb'<Item name="NBITS"[^>]*>(\d\d?)<', tags.raw(Tag.GDAL_METADATA) or b"")
    stated = tags.numbers(Tag.MAX_SAMPLE) or tags.numbers(Tag.S_MAX_SAMPLE)
    white = 2 ** int(item[1]) - 1 if item else max(stated[:3], default=0)
    # Some writers leave a default there which the samples contradict, or the type's own limit.
    return white if dtype != np.uint8 and 0 < white < 2**32 and picture.brightest <= white else None


def _read_nodata(tags: Directory) -> float | None:
    text = (tags.raw(Tag.GDAL_NODATA) or b"").strip(b"\0 ")
    return float(text.replace(b",", b".")) if text else None


def _read_dpi(tags: Directory) -> tuple[float, float] | None:
    per_inch = {2: 1, 3: 2.54}.get(tags.number(Tag.RESOLUTION_UNIT, 2), 0)
    x, y = ([*tags.numbers(tag), 1, 1] for tag in (Tag.X_RESOLUTION, Tag.Y_RESOLUTION))
    return plausible_dpi(x[0] / (x[1] or 1) * per_inch, y[0] / (y[1] or 1) * per_inch)


def _read_cloud_note(file: BinaryIO, offset: int) -> bytes:
    file.seek(offset)
    start = file.read(1000)
    found = _CLOUD_NOTE.match(start)
    return start[: found.end() + int(found[1])] if found else b""
