"""TIFF, GeoTIFF and BigTIFF. A file is written again with its own layout, bands and tags."""

from dehazelab.images.formats.tiff.reader import read
from dehazelab.images.formats.tiff.writer import write

__all__ = ["read", "write"]
