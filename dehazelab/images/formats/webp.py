"""WebP, through Pillow. A lossless file stays lossless."""

from typing import BinaryIO

from dehazelab.images import exif
from dehazelab.images.picture import Origin, Picture, require_one_image
from dehazelab.images.pillow import from_pillow, open_image, to_pillow

QUALITY = 95


def read(file: BinaryIO) -> Picture:
    lossless = _is_lossless(file)
    file.seek(0)
    image = open_image(file, "WEBP")
    require_one_image(getattr(image, "n_frames", 1))
    tags = image.info.get("exif", b"").removeprefix(exif.PREFIX) or None
    return Picture(
        from_pillow(image),
        exif.read_orientation(tags),
        tags,
        image.info.get("icc_profile"),
        xmp=image.info.get("xmp"),
        origin=Origin("WebP", lossless),
    )


def write(file: BinaryIO, picture: Picture, quality: int | None) -> list[str]:
    to_pillow(picture.pixels).save(
        file,
        "WEBP",
        lossless=bool(picture.origin.layout) and quality is None,
        quality=quality or (25 if picture.origin.layout else QUALITY),  # if lossless, the effort
        exact=True,
        exif=picture.exif or b"",
        xmp=picture.xmp or b"",
        icc_profile=picture.icc_profile,
    )
    return []


def _is_lossless(file: BinaryIO) -> bool:
    file.seek(12)
    while (header := file.read(8)) and not header.startswith((b"VP8 ", b"VP8L")):
        size = int.from_bytes(header[4:], "little")
        file.seek(size + size % 2, 1)
    return header.startswith(b"VP8L")
