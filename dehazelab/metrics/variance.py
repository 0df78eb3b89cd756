"""Grey-level variance."""

import numpy as np

from dehazelab.metrics.base import ImageMetric
from dehazelab.metrics.pixels import GREY_WEIGHTS, mix, strips


class Variance(ImageMetric):
    """The variance of the unrounded grey values, over 255. The TGL-Net paper's column "AG"."""

    def measure(self, image: np.ndarray) -> float:
        pixels = image[..., 0].size
        mean = sum(mix(image[rows], GREY_WEIGHTS).sum() for rows in strips(image)) / pixels
        squares = (np.square(mix(image[rows], GREY_WEIGHTS) - mean).sum() for rows in strips(image))
        return sum(squares) / pixels / 255
