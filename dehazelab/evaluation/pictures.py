"""The small pictures that a run keeps of its test images."""

import math
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from dehazelab.evaluation.cases import Case
from dehazelab.images.folders import evenly_spaced
from dehazelab.images.sizes import shrink
from dehazelab.io.atomic import atomic_path
from dehazelab.runs.folder import Run, Scores

LONGEST_SIDE = 640
LARGEST_ERROR = 0.25

_SPACED, _WORST = 8, 3

Pictures = dict[str, np.ndarray]


def _coloured(unit: np.ndarray, colours: int) -> np.ndarray:
    return cv2.applyColorMap((255 * unit.clip(0, 1)).astype(np.uint8), colours)[..., ::-1]


def make_pictures(case: Case, output: np.ndarray, transmission: np.ndarray | None) -> Pictures:
    factor = max(output.shape) / LONGEST_SIDE
    pictures = {"hazy": shrink(case.hazy, factor), "output": shrink(output, factor)}
    if case.clear is not None:
        error = shrink(cv2.absdiff(output, case.clear), factor).mean(2) / 255
        pictures["clear"] = shrink(case.clear, factor)
        pictures["error"] = _coloured(error / LARGEST_ERROR, cv2.COLORMAP_INFERNO)
    if transmission is not None:
        pictures["transmission"] = _coloured(shrink(transmission, factor), cv2.COLORMAP_VIRIDIS)
    return pictures


def save_pictures(folder: Path, pictures: Pictures) -> None:
    for kind, picture in pictures.items():
        with atomic_path(folder / f"{kind}.jpg") as partial:
            Image.fromarray(picture).save(partial, quality=80)  # a report embeds hundreds


class PictureKeeper:
    """Keeps pictures of evenly spaced images, which every run shares, and of the run's worst."""

    def __init__(self, run: Run, test_set: str, count: int) -> None:
        self.run, self.test_set = run, test_set
        self.spaced = evenly_spaced(range(count), _SPACED)
        self.worst: list[tuple[float, str, Pictures]] = []

    def offer(
        self,
        index: int,
        case: Case,
        output: np.ndarray,
        transmission: np.ndarray | None,
        scores: Scores,
    ) -> None:
        psnr = scores.get("psnr", math.inf)
        if index in self.spaced:
            pictures = make_pictures(case, output, transmission)
            save_pictures(self.run.sample_folder(self.test_set, case.name), pictures)
        elif psnr < (self.worst[-1][0] if len(self.worst) == _WORST else math.inf):
            entry = psnr, case.name, make_pictures(case, output, transmission)
            self.worst = sorted([*self.worst, entry], key=lambda kept: kept[0])[:_WORST]

    def save(self) -> None:
        for _, image, pictures in self.worst:
            save_pictures(self.run.sample_folder(self.test_set, image), pictures)
