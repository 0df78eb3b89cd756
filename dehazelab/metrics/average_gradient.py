"""Average gradient."""

import numpy as np

from dehazelab.metrics.base import ImageMetric
from dehazelab.metrics.pixels import GREY_WEIGHTS, mix, strips


class AverageGradient(ImageMetric):
    """Σ √((Δx² + Δy²)/2) / ((H − 1)(W − 1)) on unrounded grey. The TGL-Net paper's column "IE".

    The sum covers every pixel; a forward difference is 0 in the last row or column.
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
