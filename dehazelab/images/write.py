"""Encoding image files. The suffix decides the format."""

from pathlib import Path

import numpy as np
from PIL import Image

from dehazelab.errors import choose
from dehazelab.images.folders import SUFFIXES
from dehazelab.images.picture import Picture
from dehazelab.storage import atomic_path


def write_rgb(path: Path, rgb: np.ndarray) -> None:
    write_picture(path, Picture(rgb))


def write_picture(path: Path, picture: Picture) -> None:
    kind = choose(SUFFIXES, path.suffix.lower(), "image suffix")
    with atomic_path(path) as partial:
        Image.fromarray(picture.pixels).save(partial, kind, quality=95)
