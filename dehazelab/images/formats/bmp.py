"""BMP."""

from typing import BinaryIO

import cv2

from dehazelab.images.picture import (
    Origin,
    Picture,
    has_alpha,
    plausible_dpi,
    swap_red_and_blue,
)
from dehazelab.images.pillow import from_pillow, open_image, to_pillow


def read(file: BinaryIO) -> Picture:
    image = open_image(file, "BMP")
    dpi = plausible_dpi(*image.info.get("dpi", (0, 0)))
    return Picture(from_pillow(image), dpi=dpi, origin=Origin("BMP"))


def write(file: BinaryIO, picture: Picture, quality: int | None) -> list[str]:
    if has_alpha(picture.pixels):  # Pillow would not declare it
        file.write(cv2.imencode(".bmp", swap_red_and_blue(picture.pixels))[1].data)
    else:
        to_pillow(picture.pixels).save(file, "BMP", dpi=picture.dpi or (96, 96))
    return []
