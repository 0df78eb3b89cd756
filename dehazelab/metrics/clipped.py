"""Crushed shadows and blown highlights, which a contrast score rewards."""

import numpy as np

from dehazelab.metrics.base import ImageMetric
from dehazelab.metrics.pixels import strips


class Clipped(ImageMetric):
    """The percentage of pixels that have a channel at 0 or 255."""

    def measure(self, image: np.ndarray) -> float:
        count = sum(((image[r] == 0) | (image[r] == 255)).any(2).sum() for r in strips(image))
        return 100 * count / image[..., 0].size
