"""Image files to arrays and back."""

from dehazelab.images.folders import SUFFIXES, find_images, list_files, list_images
from dehazelab.images.picture import Picture
from dehazelab.images.read import read_picture, read_rgb
from dehazelab.images.write import write_picture, write_rgb

__all__ = [
    "SUFFIXES",
    "Picture",
    "find_images",
    "list_files",
    "list_images",
    "read_picture",
    "read_rgb",
    "write_picture",
    "write_rgb",
]
