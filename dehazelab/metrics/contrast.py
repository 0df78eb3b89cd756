"""The contrast of the grey image, with no reference. ``ImageMetric`` describes the inputs."""

import numpy as np

from dehazelab.metrics.base import ImageMetric
from dehazelab.metrics.pixels import GREY_WEIGHTS, entropy_bits, grey_levels, mix, strips


class AverageGradient(ImageMetric):
    """Σ √((Δx² + Δy²)/2) / ((H − 1)(W − 1)) on unrounded grey. The TGL-Net paper's column "IE".

    It is in grey levels of 0 to 255. The sum covers every pixel; a forward difference is 0 in the
    last row or column.
    """

    smallest_side = 2

    def measure(self, image: np.ndarray) -> float:
        height, width = image.shape[:2]
        total = 0.0
        for rows in strips(image):
            grey = mix(image[rows], GREY_WEIGHTS)
            below = mix(image[None, min(rows.stop, height - 1)], GREY_WEIGHTS)
            dx, dy = np.diff(grey, append=grey[:, -1:]), np.diff(grey, axis=0, append=below)
            total += np.sqrt((dx**2 + dy**2) / 2).sum()
        return total / ((height - 1) * (width - 1))


class Entropy(ImageMetric):
    """The entropy of the 8-bit grey image, from 0 to 8 bits. Not the TGL-Net paper's "IE"."""

    def measure(self, image: np.ndarray) -> float:
        return entropy_bits(grey_levels(image))


class Variance(ImageMetric):
    """The variance of the unrounded grey values, over 255. The TGL-Net paper's column "AG".

    It runs from 0 for a flat image to 63.75 for one that is half black and half white.
    """

    def measure(self, image: np.ndarray) -> float:
        pixels = image[..., 0].size
        mean = sum(mix(image[rows], GREY_WEIGHTS).sum() for rows in strips(image)) / pixels
        squares = (np.square(mix(image[rows], GREY_WEIGHTS) - mean).sum() for rows in strips(image))
        return sum(squares) / pixels / 255
