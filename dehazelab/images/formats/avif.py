"""AVIF, through three bindings of libavif.

Pillow's reads the metadata and the orientation, but only 8 bits. imagecodecs decodes any depth,
but knows no metadata. OpenCV's alone writes both together.
"""

import struct
from typing import BinaryIO

import cv2
import imagecodecs
import numpy as np
from PIL import _avif

from dehazelab.errors import require
from dehazelab.images import exif
from dehazelab.images.picture import (
    Origin,
    Picture,
    check_size,
    require_one_image,
    rescale,
    swap_red_and_blue,
)

QUALITY = 90

_COLOUR_BOX = b"colrnclx"
_GAIN_MAP = "the HDR gain map"


def read(file: BinaryIO) -> Picture:
    data, threads = file.read(), cv2.getNumThreads()
    # Pillow's image class would re-encode the EXIF, which garbles its text.
    size, frames, _, profile, tags, orientation, xmp = _avif.AvifDecoder(data, "auto", 1).get_info()
    check_size(*size)
    require_one_image(frames)
    header = data[: data.find(b"mdat")]
    flags = header.partition(b"av1C")[2][2]
    bits = 8 if not flags & 0x40 else 12 if flags & 0x20 else 10
    colour = header.partition(_COLOUR_BOX)[2]
    pixels = np.atleast_3d(imagecodecs.avif_decode(data, numthreads=threads))
    return Picture(
        pixels,
        orientation,
        (tags or b"").removeprefix(exif.PREFIX) or None,
        profile or None,
        xmp=xmp or None,
        cicp=struct.unpack_from(">HH", colour) if colour else None,
        declared_white=2**bits - 1,
        origin=Origin("AVIF", bits, extras={_GAIN_MAP: True} if b"tmap" in header else {}),
    )


def write(file: BinaryIO, picture: Picture, quality: int | None) -> list[str]:
    pixels, bits, lost = picture.pixels, 8, list(picture.origin.extras)
    if pixels.dtype == np.uint16:
        bits = picture.origin.layout or 12
        pixels = rescale(pixels, picture.white, np.uint16, 2**bits - 1)
    metadata = {
        cv2.IMAGE_METADATA_EXIF: picture.exif,
        cv2.IMAGE_METADATA_XMP: picture.xmp,
        cv2.IMAGE_METADATA_ICCP: picture.icc_profile,
    }
    present = {name: np.frombuffer(value, np.uint8) for name, value in metadata.items() if value}
    settings = [cv2.IMWRITE_AVIF_QUALITY, quality or QUALITY, cv2.IMWRITE_AVIF_DEPTH, bits]
    encoded, array = cv2.imencodeWithMetadata(
        ".avif", swap_red_and_blue(pixels), [*present], [*present.values()], settings
    )
    require(encoded, "AVIF cannot hold this image. Use PNG or TIFF.")
    data = bytearray(array)
    if picture.cicp and (box := data.find(_COLOUR_BOX, 0, data.find(b"mdat"))) > 0:
        struct.pack_into(">HH", data, box + len(_COLOUR_BOX), *picture.cicp)  # OpenCV says sRGB
    file.write(data)
    return lost
