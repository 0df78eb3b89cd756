"""Encoding image files. The suffix decides the format, which keeps all that it can hold."""

from dataclasses import replace
from pathlib import Path
from typing import BinaryIO, Literal

import imagecodecs
import numpy as np

from dehazelab.errors import choose, require
from dehazelab.images import exif
from dehazelab.images.formats import WRITABLE, Format
from dehazelab.images.formats.jpeg import redraw_preview
from dehazelab.images.picture import (
    Origin,
    Picture,
    colour_of,
    colour_space,
    has_alpha,
    profile_for,
    to_rgb,
    with_alpha_of,
)
from dehazelab.io import console
from dehazelab.io.atomic import atomic_path

_FIELDS = {"exif": "EXIF", "xmp": "XMP", "iptc": "IPTC", "icc_profile": "the colour profile"}
# By their numbers in ITU-T H.273.
_SRGB_PRIMARIES = (1, 2, 5, 6)
_PROFILES: dict[int, Literal["rec2020", "displayp3"]] = {9: "rec2020", 12: "displayp3"}
_ORDINARY_CURVES = (1, 2, 4, 6, 13, 14, 15)


def write_rgb(path: Path, rgb: np.ndarray) -> None:
    """Write an H×W×3 array of uint8 or uint16, atomically."""
    write_picture(path, Picture(rgb))


def write_picture(path: Path, picture: Picture) -> None:
    """Write pixels and metadata, atomically, with a warning of what the format cannot hold."""
    kind = choose(WRITABLE, path.suffix.lower(), "image suffix")
    with atomic_path(path) as partial, partial.open("wb") as file:
        lost = encode_picture(file, picture, kind)
    if lost:
        console.warn(f"{path} is written without {', '.join(lost)}.")


def encode_picture(
    file: BinaryIO, picture: Picture, kind: Format, quality: int | None = None
) -> list[str]:
    """Write to a file that can seek, and name what had to be left out.

    ``quality`` runs from 1 to 100, and matters only to lossy encoders.
    """
    require(
        max(picture.pixels.shape) <= kind.longest_side,
        f"{kind.name} holds {kind.longest_side} pixels a side, and the image has more. Use PNG.",
    )
    lost: list[str] = []
    for fit in (_fit_samples, _fit_colour_space, _fit_orientation, _fit_metadata):
        picture = fit(picture, kind, lost)
    return list(dict.fromkeys(lost + kind.module.write(file, picture, quality)))


def _fit_samples(picture: Picture, kind: Format, lost: list[str]) -> Picture:
    pixels, deep = picture.pixels, picture.pixels.itemsize > 1
    if kind.name != "TIFF" and not (
        deep and "depth" in kind.holds and kind.name == picture.origin.format
    ):
        pixels = picture.pixels_as(np.uint16 if deep and "depth" in kind.holds else np.uint8)
        picture = replace(picture, declared_white=None, nodata=None)
        if deep and "depth" not in kind.holds:
            lost.append("its depth beyond 8 bits")
        elif picture.pixels.dtype.kind != "u" or picture.pixels.itemsize > 2:
            lost.append(f"its {picture.pixels.dtype} samples")
    elif kind.name != picture.origin.format and picture.origin.format in ("JPEG", "AVIF", "HEIC"):
        # Viewers ignore a TIFF's declared range, and would show 10 bits as nearly black.
        pixels = picture.pixels_as(np.uint16 if deep else np.uint8)
        picture = replace(picture, declared_white=None)
    if has_alpha(pixels) and "alpha" not in kind.holds:
        if pixels[..., -1].min() < 255:
            lost.append("transparency")
        pixels = np.ascontiguousarray(colour_of(pixels))
    grey_with_alpha = pixels.shape[2] == 2 and kind.name not in ("PNG", "TIFF")
    if grey_with_alpha or (pixels.shape[2] == 1 and kind.name == "WebP"):
        pixels = with_alpha_of(pixels, to_rgb(pixels))
    return replace(picture, pixels=pixels)


def _fit_colour_space(picture: Picture, kind: Format, lost: list[str]) -> Picture:
    profile = picture.icc_profile
    if picture.cicp and not profile and "cicp" not in kind.holds:
        primaries, curve = picture.cicp
        if curve not in _ORDINARY_CURVES or primaries not in (*_SRGB_PRIMARIES, *_PROFILES):
            lost.append("its HDR or colour signalling (PNG and AVIF keep it)")
        elif primaries in _PROFILES:
            profile = imagecodecs.cms_profile(_PROFILES[primaries])
    return replace(picture, icc_profile=profile_for(profile, colour_space(picture.pixels)))


def _fit_orientation(picture: Picture, kind: Format, lost: list[str]) -> Picture:
    """Viewers honour a JPEG's tag, but not always another format's, so none is given one anew."""
    stays = kind.name == "JPEG" or kind.name == picture.origin.format != "AVIF"
    orientation = picture.orientation if stays else 1
    tags, hidden = exif.with_orientation(picture.exif, orientation), picture.hidden
    stored = replace(
        picture,
        pixels=exif.turn_back(picture.pixels, orientation),
        hidden=None if hidden is None else exif.turn_back(hidden[..., None], orientation)[..., 0],
        orientation=orientation,
        xmp=exif.xmp_with_orientation(picture.xmp, orientation),
    )
    if tags and (span := exif.thumbnail_span(tags)):
        thumbnail = redraw_preview(tags[span], stored.pixels_as(np.uint8))
        tags = tags[: span.start] + thumbnail + tags[span.stop :]
    return replace(stored, exif=tags)


def _fit_metadata(picture: Picture, kind: Format, lost: list[str]) -> Picture:
    lost += [
        name for key, name in _FIELDS.items() if getattr(picture, key) and key not in kind.holds
    ]
    if kind.name == picture.origin.format:
        return picture
    lost += [*picture.origin.features, *filter(None, picture.origin.extras)]
    return replace(picture, origin=Origin())
