"""The image formats: how each is recognised, and what it can hold.

Each has a module, imported on first use, with two functions:

- ``read(file) -> Picture`` gives the pixels as they are stored, which may not be upright.
- ``write(file, picture, quality) -> list[str]`` takes a picture that has been fitted to the
  format, and names whatever it still had to leave out.
"""

import logging
import re
from importlib import import_module
from types import ModuleType
from typing import NamedTuple

# Their remarks on a file's harmless oddities would otherwise reach the terminal.
for _library in ("imagecodecs", "tifffile"):
    logging.getLogger(_library).addHandler(logging.NullHandler())


class Format(NamedTuple):
    name: str
    suffixes: tuple[str, ...]
    signature: bytes
    """A pattern for the first bytes of a file."""
    holds: tuple[str, ...] = ()
    longest_side: int = 2**31 - 1
    writable: bool = True

    @property
    def module(self) -> ModuleType:
        return import_module(f"{__name__}.{self.name.lower()}")


_METADATA = ("exif", "xmp", "icc_profile")
FORMATS = (
    Format(
        "JPEG", (".jpg", ".jpeg", ".jpe", ".jfif"), b"\xff\xd8\xff", (*_METADATA, "iptc"), 65500
    ),
    Format("PNG", (".png",), b"\x89PNG", (*_METADATA, "iptc", "cicp", "alpha", "depth")),
    Format(
        "TIFF", (".tif", ".tiff"), rb"II[*+]\0|MM\0[*+]", (*_METADATA, "iptc", "alpha", "depth")
    ),
    Format("WebP", (".webp",), b"RIFF....WEBP", (*_METADATA, "alpha"), 16383),
    Format("BMP", (".bmp",), b"BM", ("alpha",)),
    Format(
        "AVIF",
        (".avif",),
        b"....ftyp(avi[fs]|m[is]f1(....){1,6}?avi[fs])",
        (*_METADATA, "cicp", "alpha", "depth"),
        32768,
    ),
    Format("HEIC", (".heic", ".heif", ".hif"), b"....ftyp(he[iv][cxms]|m[is]f1)", writable=False),
)
BY_SUFFIX = {suffix: kind for kind in FORMATS for suffix in kind.suffixes}
WRITABLE = {suffix: kind for suffix, kind in BY_SUFFIX.items() if kind.writable}

SIGNATURE_BYTES = 64
RAW_SUFFIXES = (
    *(".3fr", ".arw", ".cr2", ".cr3", ".crw", ".dng", ".erf", ".gpr", ".iiq", ".mrw", ".nef"),
    *(".nrw", ".orf", ".pef", ".raf", ".rw2", ".rwl", ".sr2", ".srf", ".srw", ".x3f"),
)
RAW_SIGNATURE = re.compile(
    rb"II\*\0....CR\x02|....ftypcrx |II.{4}HEAPCCDR|FUJIFILMCCD-RAW|IIR[OS]|MMOR|IIU\0|FOVb|\0MRM",
    re.DOTALL,
)
RAW_ADVICE = "It is a camera raw file. Develop it first, to a 16-bit TIFF for example."


def recognise(start: bytes) -> Format | None:
    """The format of a file that begins with these ``SIGNATURE_BYTES``."""
    return next((kind for kind in FORMATS if re.match(kind.signature, start, re.DOTALL)), None)
