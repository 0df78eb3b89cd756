"""Dehazing one still image, so that its visible colours change and nothing else does."""

import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from io import BytesIO
from pathlib import Path

import numpy as np

from dehazelab.errors import require
from dehazelab.images import Picture, read_picture
from dehazelab.images.cutout import Effect, apply_outside
from dehazelab.images.formats import WRITABLE, Format
from dehazelab.images.picture import (
    bands_of_rows,
    colour_of,
    keep_nodata,
    rescale,
    saturate,
    with_alpha_of,
)
from dehazelab.images.read import decode_picture
from dehazelab.images.write import encode_picture
from dehazelab.inference.files.inputs import Live, Pipe
from dehazelab.inference.files.options import Options
from dehazelab.inference.files.sidecars import updated_sidecar, with_sidecars
from dehazelab.inference.files.targets import Job
from dehazelab.io.atomic import atomic_path

_USUAL_BITS = (8, 10, 12, 14)


def dehaze_picture(dehaze: Effect, picture: Picture) -> Picture:
    """A picture with new colours, in its own range, and with its excluded pixels as they were.

    Args:
        dehaze: A ``Dehazer``, or any function like one on uint8 and uint16 arrays.
        picture: As ``read_picture`` gives it.
    """
    hazy = colour_of(picture.pixels)
    effect = dehaze if picture.fills_its_type else partial(_in_range, dehaze, picture.white)
    clear = apply_outside(picture.excluded, effect, hazy)
    keep_nodata(hazy, clear, picture.nodata)
    pixels = with_alpha_of(picture.pixels, clear)
    return replace(picture, pixels=pixels, declared_white=picture.white)


def _in_range(dehaze: Effect, white: float, samples: np.ndarray) -> np.ndarray:
    """Add the change that dehazing makes, so that values beyond black and white are not cut off."""
    hazy = rescale(samples, white, np.uint16)
    clear, result = dehaze(hazy), np.empty_like(samples)
    for rows in bands_of_rows(samples):
        change = np.subtract(clear[rows], hazy[rows], dtype=float) * (white / 65535)
        result[rows] = saturate(samples[rows] + change, samples.dtype)
    return result


def dehaze_photo(dehaze: Effect, job: Job, options: Options, warn: Callable[[str], None]) -> None:
    """Read, dehaze and write one image. ``warn`` gets sentences about it."""
    hazy = _prepare(_read(job), job, options, warn)
    result = dehaze_picture(dehaze, hazy)
    if options.side_by_side:
        result = _side_by_side(hazy, result)
    if options.strip_metadata:
        result = result.without_metadata()
    kind = _format(job, hazy)
    if options.quality and kind.name in ("PNG", "BMP"):
        warn(f"{kind.name} is lossless, so --quality has no effect.")
    if job.target is None:
        lost = encode_picture(encoded := BytesIO(), result, kind, options.quality)
        sys.stdout.buffer.write(encoded.getbuffer())
        sys.stdout.buffer.flush()
    else:
        with atomic_path(job.target) as partial_file, partial_file.open("wb") as file:
            lost = encode_picture(file, result, kind, options.quality)
            for sidecar, target in job.copies.items():
                with atomic_path(target) as copy:
                    copy.write_bytes(updated_sidecar(sidecar))
    if len(job.copies) < len(job.sidecars) and (options.side_by_side or not job.target):
        lost.append("its sidecar files")
    if lost:
        warn(f"The {kind.name} result is written without {', '.join(lost)}.")


def _read(job: Job) -> Picture:
    match job.source:
        case Path():
            return with_sidecars(read_picture(job.source), job.sidecars)
        case Pipe():
            return decode_picture(job.source.image(), str(job.source))
        case Live():
            return decode_picture(job.source.download(), str(job.source))


def _prepare(picture: Picture, job: Job, options: Options, warn: Callable[[str], None]) -> Picture:
    """The picture with the user's mask and range."""
    for doubt in picture.origin.doubts:
        warn(doubt)
    if (masked := options.masked_in(picture.pixels.shape[1::-1], job.source)) is not None:
        hidden = masked if picture.hidden is None else masked | picture.hidden
        picture = replace(picture, hidden=hidden)
    dtype = picture.pixels.dtype
    if dtype == np.uint8 or (picture.declared_white and not options.bits):
        return picture
    if options.bits:
        white = 2**options.bits - 1
        require(
            picture.brightest <= white,
            f"{job.source} has values up to {picture.brightest:g}, which do not fit in "
            f"--bits {options.bits}. Pass the number of bits that it really uses.",
        )
        limit = white if dtype.kind == "f" else np.iinfo(dtype).max
        return replace(picture, declared_white=min(white, limit))
    if dtype == np.uint16:
        if bits := next((n for n in _USUAL_BITS if 0 < picture.brightest < 2**n), None):
            warn(
                f"Its values fit in {bits} of its 16 bits, so it is dehazed as a very dark "
                f"picture. If it holds {bits}-bit data, pass --bits {bits}."
            )
    elif picture.white != 1:
        warn(
            f"It declares no range, so {picture.white:.0f} is taken as white. --bits sets another."
        )
    return picture


def _side_by_side(hazy: Picture, clear: Picture) -> Picture:
    """Twice as wide, it fits neither the old file's layout nor its place on a map."""
    return replace(
        clear,
        pixels=np.hstack([hazy.pixels, clear.pixels]),
        orientation=1,
        hidden=None,
        nodata=None,
        origin=replace(clear.origin, format=""),
    )


def _format(job: Job, picture: Picture) -> Format:
    """The format that was asked for; else the input's own, or JPEG in place of HEIC."""
    own = (kind for kind in WRITABLE.values() if kind.name == picture.origin.format)
    return WRITABLE[job.suffix] if job.suffix else next(own, WRITABLE[".jpg"])
