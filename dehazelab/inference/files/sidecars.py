"""The files beside an image that hold its place on a map, its mask or its XMP."""

import re
from dataclasses import replace
from pathlib import Path

from dehazelab.images import Picture, read_picture
from dehazelab.images.picture import colour_of

_AFTER_THE_NAME = (".aux.xml", ".msk", ".xmp")
_AFTER_THE_STEM = (".wld", ".prj", ".rpb", "_rpc.txt", ".imd", ".xmp")
_STATISTICS = re.compile(
    rb'\s*<MDI key="STATISTICS_\w+">[^<]*</MDI>|\s*<Histograms>.*?</Histograms>', re.DOTALL
)


def find_sidecars(source: Path, target: Path) -> dict[Path, Path]:
    """Each sidecar that ``source`` has, and its name beside ``target``."""
    found = {}
    for (stem, ending), new in zip(_names(source), _names(target), strict=True):
        for case in (str.lower, str.upper):
            if (path := source.with_name(stem + case(ending))).is_file():
                found[path] = target.with_name(new[0] + case(new[1]))
                break
    return found


def _names(image: Path) -> list[tuple[str, str]]:
    suffix = image.suffix or ".?"
    world_files = (f"{suffix[:2]}{suffix[-1]}w", f"{suffix}w")  # such as .tfw and .tifw
    by_stem = [(image.stem, ending) for ending in (*world_files, *_AFTER_THE_STEM)]
    return by_stem + [(image.name, ending) for ending in _AFTER_THE_NAME]


def with_sidecars(picture: Picture, sidecars: list[Path]) -> Picture:
    """The picture with the mask and the no-data value that GDAL keeps beside it."""
    for path in sidecars:
        if path.suffix.lower() == ".msk" and picture.hidden is None and picture.orientation == 1:
            hidden = ~colour_of(read_picture(path).pixels).any(2)
            if hidden.shape == picture.pixels.shape[:2]:
                picture = replace(picture, hidden=hidden)
        elif path.suffix.lower() == ".xml" and (
            value := re.search(
                rb"<NoDataValue[^>]*>(nan|-?\d[\d.]*(?:[eE][-+]?\d+)?)<", path.read_bytes()
            )
        ):
            picture = replace(picture, nodata=float(value[1]))
    return picture


def updated_sidecar(path: Path) -> bytes:
    """A sidecar's content, without GDAL's statistics of the old colours."""
    content = path.read_bytes()
    return _STATISTICS.sub(b"", content) if path.suffix.lower() == ".xml" else content
