"""The small pictures that a run keeps of its test images."""

from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from dehazelab.evaluation.cases import Case
from dehazelab.images.sizes import shrink
from dehazelab.storage import atomic_path

LONGEST_SIDE = 640
LARGEST_ERROR = 0.25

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
