"""Image files to arrays and back."""

from dehazelab.images.folders import SUFFIXES, list_files, list_images
from dehazelab.images.picture import Picture
from dehazelab.images.read import MAX_PIXELS, read_picture, read_rgb
from dehazelab.images.write import write_picture, write_rgb

__all__ = [
    "MAX_PIXELS",
    "SUFFIXES",
    "Picture",
    "list_files",
    "list_images",
    "read_picture",
    "read_rgb",
    "write_picture",
    "write_rgb",
]
