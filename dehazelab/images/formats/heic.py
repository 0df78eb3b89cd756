"""HEIC, read through libheif. It is not written, since its encoder is under the GPL."""

from typing import BinaryIO

import cv2
import numpy as np
import pi_heif

from dehazelab.images import exif
from dehazelab.images.picture import Origin, Picture, check_size, straighten


def read(file: BinaryIO) -> Picture:
    pi_heif.options.DECODE_THREADS = cv2.getNumThreads()
    images = pi_heif.open_heif(file, convert_hdr_to_8bit=False, hdr_to_16bit=False)
    check_size(*images.size)
    info, pixels = images.info, np.atleast_3d(np.array(images))
    white = 2 ** info["bit_depth"] - 1
    nclx = info.get("nclx_profile")
    tags = info["exif"] or b""
    extras = {
        "further images": len(images) > 1,
        "the depth map": info["depth_images"],
        "auxiliary images (such as an HDR gain map)": info.get("aux"),
    }
    # libheif has turned the pixels upright, as the container says. EXIF's tag only repeats that.
    return Picture(
        straighten(pixels, white) if images.premultiplied_alpha else pixels,
        exif=tags.partition(exif.PREFIX)[2] or tags or None,
        icc_profile=info.get("icc_profile"),
        xmp=info.get("xmp"),
        cicp=nclx and (nclx["color_primaries"], nclx["transfer_characteristics"]),
        declared_white=white,
        origin=Origin("HEIC", extras={name: True for name, there in extras.items() if there}),
    )
