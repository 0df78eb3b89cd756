"""An image in memory, and conversions between its channel layouts and depths."""

from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from typing import Any

import cv2
import numpy as np

from dehazelab.errors import require

MAX_PIXELS = 250_000_000
TOO_LARGE = f"It is over the limit of {MAX_PIXELS // 10**6} megapixels. Crop or shrink it."


@dataclass(frozen=True)
class Origin:
    """What a picture's file held that only a file of the same format can hold again.

    Args:
        format: The format's name, such as "JPEG".
        layout: How the pixels were stored, in a form that the format's own module knows.
        features: The names of the parts of ``layout`` that users would miss in another format.
        extras: Further metadata, by a name that users know. An empty name is not worth a warning.
        doubts: What had to be assumed in reading the file, as sentences.
    """

    format: str = ""
    layout: Any = None
    features: tuple[str, ...] = ()
    extras: dict[str, Any] = field(default_factory=dict)
    doubts: tuple[str, ...] = ()


@dataclass(frozen=True)
class Picture:
    """Upright pixels, and what their file said about them.

    Args:
        pixels: H×W×C, where C is 1 (grey), 2 (grey, alpha), 3 (RGB) or 4 (RGB, alpha).
            They are uint8 or uint16, except that a TIFF keeps whichever type it has.
        orientation: The EXIF turn that made the stored pixels upright.
        exif: The bytes of a TIFF header and its directories.
        iptc: The bytes of IPTC-IIM records.
        cicp: The colour primaries and transfer curve, numbered as in ITU-T H.273.
        declared_white: The value of white, if it was stated, as 4095 is for 12 bits in 16.
        nodata: The sample value that means "nothing here".
        hidden: H×W booleans, true where a mask says that there is no picture.
    """

    pixels: np.ndarray
    orientation: int = 1
    exif: bytes | None = None
    icc_profile: bytes | None = None
    dpi: tuple[float, float] | None = None
    xmp: bytes | None = None
    iptc: bytes | None = None
    cicp: tuple[int, int] | None = None
    declared_white: float | None = None
    nodata: float | None = None
    hidden: np.ndarray | None = None
    origin: Origin = Origin()

    @cached_property
    def excluded(self) -> np.ndarray | None:
        """H×W booleans, true where a pixel is hidden, transparent or without data; or None."""
        colour = colour_of(self.pixels)
        masks = [self.hidden, transparent(self.pixels)]
        if colour.dtype.kind == "f":
            masks.append(~np.isfinite(colour).all(2))
        if self.nodata is not None:
            # A real colour may have one channel at 0 or 255, but never at -9999.
            is_colour = self.nodata == 0 or (self.nodata > 0 and colour.dtype == np.uint8)
            bands = (colour[..., band] == self.nodata for band in range(colour.shape[2]))
            masks.append(reduce(np.logical_and if is_colour else np.logical_or, bands))
        present = [mask for mask in masks if mask is not None and mask.any()]
        return reduce(np.logical_or, present) if present else None

    @cached_property
    def brightest(self) -> float:
        """The highest sample of the colours that are part of the picture."""
        counted = True if self.excluded is None else ~self.excluded[..., None]
        return float(colour_of(self.pixels).max(initial=0, where=counted))

    @cached_property
    def white(self) -> float:
        """The value of white: as declared, else the type's own, else one that fits the values."""
        dtype = self.pixels.dtype
        if self.declared_white:
            return self.declared_white
        if dtype in (np.uint8, np.uint16):
            return np.iinfo(dtype).max
        if dtype.kind == "f" and self.brightest < 8:  # glints take reflectance well past 1
            return 1
        bits = max(8, int(self.brightest).bit_length())
        white = 2.0 ** (bits + bits % 2) - 1
        return white if dtype.kind == "f" else min(white, np.iinfo(dtype).max)

    @property
    def fills_its_type(self) -> bool:
        """Whether the pixels are uint8 or uint16 with white at the type's highest value."""
        dtype = self.pixels.dtype
        return dtype in (np.uint8, np.uint16) and self.white == np.iinfo(dtype).max

    def pixels_as(self, dtype: type[np.unsignedinteger]) -> np.ndarray:
        """The pixels with white at the highest value of uint8 or uint16."""
        if self.pixels.dtype == dtype and self.fills_its_type:
            return self.pixels
        return rescale(self.pixels, self.white, dtype)

    def without_metadata(self) -> Picture:
        """Only what a viewer needs to show the pixels rightly: orientation and colour space."""
        origin = replace(self.origin, extras={})
        return replace(self, exif=None, xmp=None, iptc=None, origin=origin)


def check_size(width: int, height: int) -> None:
    require(width * height <= MAX_PIXELS, TOO_LARGE)


def require_one_image(count: int) -> None:
    require(count <= 1, "It has several pages or frames. Save each as a file of its own.")


def has_alpha(pixels: np.ndarray) -> bool:
    return pixels.shape[2] in (2, 4)


def colour_of(pixels: np.ndarray) -> np.ndarray:
    """A view of H×W×C pixels without their alpha."""
    return pixels[..., :-1] if has_alpha(pixels) else pixels


def transparent(pixels: np.ndarray) -> np.ndarray | None:
    """H×W booleans, true where alpha is 0; or None if it is nowhere 0."""
    return pixels[..., -1] == 0 if has_alpha(pixels) and not pixels[..., -1].all() else None


def to_rgb(pixels: np.ndarray) -> np.ndarray:
    """The colour of H×W×C pixels as contiguous RGB, copied only if it is not that already."""
    if pixels.shape[2] == 3:
        return np.ascontiguousarray(pixels)
    if pixels.shape[2] == 4:
        return cv2.cvtColor(pixels, cv2.COLOR_RGBA2RGB)
    return cv2.cvtColor(pixels[..., 0], cv2.COLOR_GRAY2RGB)


def from_rgb(rgb: np.ndarray, like: np.ndarray) -> np.ndarray:
    """Undo ``to_rgb``: these colours with the channels, dtype and alpha of ``like``."""
    colour = rgb if like.shape[2] > 2 else cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)[..., None]
    return with_alpha_of(like, colour).astype(like.dtype, copy=False)


def with_alpha_of(pixels: np.ndarray, colour: np.ndarray) -> np.ndarray:
    return np.concatenate([colour, pixels[..., -1:]], axis=2) if has_alpha(pixels) else colour


def bands_of_rows(pixels: np.ndarray) -> list[slice]:
    """Slices of about a million samples, so that arithmetic in floats needs little memory."""
    rows = max(1, 2**20 // pixels[0].size)
    return [slice(top, top + rows) for top in range(0, len(pixels), rows)]


def rescale(pixels: np.ndarray, white: float, dtype: Any, to: int | None = None) -> np.ndarray:
    """Unsigned pixels in which ``white`` has become ``to``, by default the type's highest value."""
    to = to or np.iinfo(dtype).max
    scaled = np.empty(pixels.shape, dtype)
    for rows in bands_of_rows(pixels):
        values = np.fmin(np.fmax(pixels[rows], 0, dtype=float), white)  # NaN becomes 0
        scaled[rows] = np.rint(values * (to / white))
    return scaled


def keep_nodata(before: np.ndarray, after: np.ndarray, nodata: float | None) -> None:
    """Edit ``after`` so that exactly the same samples as in ``before`` equal ``nodata``."""
    if nodata is None:
        return
    strays = after == nodata
    away = before[strays]
    if after.dtype.kind == "f":
        after[strays] = np.nextafter(after[strays], away)
    else:
        after[strays] = nodata + np.sign(away - nodata)
    np.copyto(after, before, where=before == nodata)


def profile_for(profile: bytes | None, space: str) -> bytes | None:
    """The ICC profile if it describes this colour space: "GRAY", "RGB" or "CMYK"."""
    return profile if profile and profile[16:20].strip() == space.encode() else None


def colour_space(pixels: np.ndarray) -> str:
    return "RGB" if pixels.shape[2] > 2 else "GRAY"


def swap_red_and_blue(pixels: np.ndarray) -> np.ndarray:
    """Go between our channel order and that of OpenCV's codecs."""
    if pixels.shape[2] == 1:
        return pixels
    return cv2.cvtColor(pixels, cv2.COLOR_RGBA2BGRA if has_alpha(pixels) else cv2.COLOR_RGB2BGR)


def plausible_dpi(x: float, y: float) -> tuple[float, float] | None:
    return (float(x), float(y)) if all(1 < dpi < 2**16 for dpi in (x, y)) else None


def straighten(pixels: np.ndarray, opaque: float) -> np.ndarray:
    """Pixels whose colour was premultiplied by alpha, with that undone."""
    return _scale_colour(pixels, opaque / np.maximum(pixels[..., -1:], 1e-9, dtype=np.float32))


def premultiply(pixels: np.ndarray, opaque: float) -> np.ndarray:
    return _scale_colour(pixels, np.divide(pixels[..., -1:], opaque, dtype=np.float32))


def _scale_colour(pixels: np.ndarray, factor: np.ndarray) -> np.ndarray:
    return with_alpha_of(pixels, saturate(colour_of(pixels) * factor, pixels.dtype))


def saturate(values: np.ndarray, dtype: np.dtype) -> np.ndarray:
    """Floats as the nearest values of ``dtype``."""
    if dtype.kind != "f":
        values = np.rint(values).clip(np.iinfo(dtype).min, np.iinfo(dtype).max)
    return values.astype(dtype, copy=False)
