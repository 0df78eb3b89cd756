"""A built-in dataset, from photographs that are installed with scikit-image."""

import zlib
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import ClassVar

import numpy as np
from scipy.ndimage import distance_transform_edt

from dehazelab.datasets.example import Example, Frames, Split
from dehazelab.datasets.maps import made_up_depth
from dehazelab.datasets.source import Contents, Source
from dehazelab.images import read_rgb

# A photograph, then its disparity if it has one. The others of skimage.data are downloads.
_SCENES: dict[str, list[tuple[str, ...]]] = {
    "train": [
        ("motorcycle_left.png", "motorcycle_disp.npz"),
        ("astronaut.png",),
        ("camera.png",),
        ("ihc.png",),
        ("grass.png",),
    ],
    "val": [("chelsea.png",)],
    "test": [("coffee.png",), ("rocket.jpg",)],
}
_VIEWS = 4
_VIEW_SIDE = 0.9


@dataclass(frozen=True)
class View(Example):
    """A crop from one corner of a photograph, with measured depth or its own made-up depth."""

    corner: int
    synthetic: ClassVar[bool] = True

    def read(self) -> Frames:
        photo, *disparity = self.files
        clear = read_rgb(photo)
        height, width = clear.shape[:2]
        if disparity:
            depth = _stereo_depth(disparity[0])
        else:
            depth = made_up_depth(height, width, seed=zlib.crc32(self.name.encode()))
        rows, columns = int(height * _VIEW_SIDE), int(width * _VIEW_SIDE)
        top, left = self.corner // 2 * (height - rows), self.corner % 2 * (width - columns)
        window = np.s_[top : top + rows, left : left + columns]
        return Frames(clear=clear[window].copy(), depth=depth[window] / depth[window].max())


@dataclass(frozen=True, kw_only=True)
class Sample(Source):
    def locate(self, root: Path | None, path: Path | None) -> Path:
        return sample_folder()

    def scan(self, location: Path) -> Contents:
        return Contents(
            {
                split: Split(
                    [view for scene in scenes for view in _views(location, scene)],
                    "built-in sample with synthetic haze",
                )
                for split, scenes in _SCENES.items()
            }
        )


def sample_folder() -> Path:
    return Path(str(files("skimage") / "data"))


def _views(folder: Path, names: tuple[str, ...]) -> list[Example]:
    paths = tuple(folder / name for name in names)
    scene = paths[0].stem
    return [View(f"{scene}_{n}", f"sample/{scene}", paths, n) for n in range(_VIEWS)]


def _stereo_depth(path: Path) -> np.ndarray:
    """Depth is inverse to disparity. An occluded pixel takes its nearest measured neighbour's."""
    with np.load(path) as archive:
        disparity = archive["arr_0"]
    nearest = distance_transform_edt(
        ~np.isfinite(disparity), return_distances=False, return_indices=True
    )
    return (1 / disparity[tuple(nearest)]).astype(np.float32)
