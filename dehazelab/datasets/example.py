"""One item of a dataset: what it is called, which scene it shows and how it is decoded."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import cv2
import numpy as np

from dehazelab.images import read_rgb
from dehazelab.images.sizes import require_same_size

# NYU's frames, and SOTS-indoor's clear images that come from them, have a white border.
BORDER = 10


@dataclass
class Frames:
    """What a dataset knows of one example."""

    hazy: np.ndarray | None = None  # H×W×3 uint8
    clear: np.ndarray | None = None  # H×W×3 uint8
    depth: np.ndarray | None = None  # H×W float32, d / max d
    sky: np.ndarray | None = None  # H×W uint8, 255 in the sky
    transmission: np.ndarray | None = None  # H×W float32
    airlight: np.ndarray | None = None  # 3 float32


@dataclass(frozen=True)
class Example(ABC):
    """Holds no pixels and no open file, so it is safe in threads and in forked workers."""

    name: str  # unique in its set
    origin: str  # the scene, the same in every set and copy that holds it
    files: tuple[Path, ...]  # all that ``read`` opens; examples may share them

    paired: ClassVar[bool] = True  # has a clear image
    synthetic: ClassVar[bool] = False  # has clear and depth, and its haze is still to be made
    weathered: ClassVar[bool] = False  # that haze is ``data.weather``, not ``data.haze``

    @abstractmethod
    def read(self) -> Frames:
        """Decode it. A corrupt or mis-sized file is a UserError that names the file."""


@dataclass(frozen=True)
class Split:
    """Examples, and in words how they were chosen."""

    examples: list[Example]
    description: str


@dataclass(frozen=True)
class HazyPhoto(Example):
    """A hazy image with no ground truth."""

    paired: ClassVar[bool] = False

    def read(self) -> Frames:
        return Frames(hazy=read_rgb(self.files[0]))


@dataclass(frozen=True)
class ImagePair(Example):
    """A hazy file and its clear file."""

    airlight: float | None = None
    bordered: bool = False  # the clear file may still have the border that the hazy one lost

    def read(self) -> Frames:
        hazy, clear = map(read_rgb, self.files)
        if self.bordered and clear.shape != hazy.shape and crop_border(clear).shape == hazy.shape:
            clear = crop_border(clear)
        require_same_size(hazy, clear, self.files)
        airlight = None if self.airlight is None else np.full(3, self.airlight, np.float32)
        return Frames(hazy=hazy, clear=clear, airlight=airlight)


def crop_border(image: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(image[BORDER:-BORDER, BORDER:-BORDER])


def signature(picture: np.ndarray) -> np.ndarray:
    """A thumbnail of zero mean and unit length, so that a dot product is a correlation."""
    thumbnail = cv2.resize(picture, (16, 16), interpolation=cv2.INTER_AREA).astype(np.float32)
    centred = (thumbnail - thumbnail.mean(axis=(0, 1))).ravel()
    return centred / max(float(np.linalg.norm(centred)), 1e-6)
