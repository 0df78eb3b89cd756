"""The pictures that a run keeps of its test images, for the dashboard and the figure."""

import io
import math
from collections import defaultdict
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

import cv2
import numpy as np
from PIL import Image

from dehazelab.images.folders import evenly_spaced
from dehazelab.images.sizes import shrink
from dehazelab.io.atomic import atomic_path
from dehazelab.runs.folder import Run, Scores

if TYPE_CHECKING:
    from dehazelab.datamodules.cases import Case

LONGEST_SIDE = 1024
_WHOLE_SET, _SPACED, _WORST = 50, 8, 5


class ColourScale(NamedTuple):
    """How a map's values, from 0 to ``top``, are coloured."""

    top: float
    colour_map: int

    def paint(self, values: np.ndarray) -> np.ndarray:
        levels = (255 * (values / self.top).clip(0, 1)).astype(np.uint8)
        return cv2.applyColorMap(levels, self.colour_map)[..., ::-1]


SCALES = {
    "error": ColourScale(0.25, cv2.COLORMAP_INFERNO),
    "transmission": ColourScale(1.0, cv2.COLORMAP_VIRIDIS),
}


class PictureKeeper:
    """Keeps pictures of every image of a small test set. Of a large one it keeps evenly spaced
    images, which all runs share, and the run's worst by each metric.

    Args:
        run: Where the pictures go.
        test_set: The set's name.
        count: How many images will be offered.
        higher_is_better: The metrics by which an image can be among the worst.
    """

    def __init__(
        self,
        run: Run,
        test_set: str,
        count: int,
        higher_is_better: Mapping[str, bool],
    ) -> None:
        self.run, self.test_set, self.higher_is_better = run, test_set, higher_is_better
        self.shared = evenly_spaced(range(count), count if count <= _WHOLE_SET else _SPACED)
        self.worst: dict[str, list[tuple[float, str]]] = defaultdict(list)
        self.waiting: dict[str, dict[str, bytes]] = {}

    def offer(
        self,
        index: int,
        case: Case,
        output: np.ndarray,
        transmission: np.ndarray | None,
        scores: Scores,
    ) -> None:
        if index in self.shared:
            self._write(case.name, _jpegs(case, output, transmission))
            return
        for metric in self.higher_is_better.keys() & scores.keys():
            merit = scores[metric] if self.higher_is_better[metric] else -scores[metric]
            entry = -math.inf if math.isnan(merit) else merit, case.name
            self.worst[metric] = sorted([*self.worst[metric], entry])[:_WORST]
        kept = {image for entries in self.worst.values() for _, image in entries}
        self.waiting = {image: files for image, files in self.waiting.items() if image in kept}
        if case.name in kept:
            self.waiting[case.name] = _jpegs(case, output, transmission)

    def save(self) -> None:
        """Write the worst images, once all have been offered."""
        for image, files in self.waiting.items():
            self._write(image, files)

    def _write(self, image: str, files: dict[str, bytes]) -> None:
        for kind, content in files.items():
            with atomic_path(self.run.sample_folder(self.test_set, image) / f"{kind}.jpg") as file:
                file.write_bytes(content)


def _jpegs(case: Case, output: np.ndarray, transmission: np.ndarray | None) -> dict[str, bytes]:
    factor = max(output.shape) / LONGEST_SIDE
    pictures = {"hazy": shrink(case.hazy, factor), "output": shrink(output, factor)}
    if case.clear is not None:
        error = shrink(cv2.absdiff(output, case.clear), factor).mean(2) / 255
        pictures["clear"] = shrink(case.clear, factor)
        pictures["error"] = SCALES["error"].paint(error)
    if transmission is not None:
        pictures["transmission"] = SCALES["transmission"].paint(shrink(transmission, factor))
    # The figure for a paper enlarges details of the photographs, but not of the maps.
    return {kind: _jpeg(rgb, 75 if kind in SCALES else 90) for kind, rgb in pictures.items()}


def _jpeg(rgb: np.ndarray, quality: int) -> bytes:
    file = io.BytesIO()
    Image.fromarray(rgb).save(file, "JPEG", quality=quality)
    return file.getvalue()
