"""The CIE's colour difference of 2000."""

import numpy as np
from skimage.color import deltaE_ciede2000, rgb2lab

from dehazelab.metrics.base import ImageMetric
from dehazelab.metrics.pixels import strips


class CIEDE2000(ImageMetric):
    """The mean ΔE₀₀ of the pixels, read as sRGB under D65."""

    needs_reference = True

    def measure(self, image: np.ndarray, reference: np.ndarray) -> float:
        total = sum(
            deltaE_ciede2000(rgb2lab(reference[rows]), rgb2lab(image[rows])).sum()
            for rows in strips(image)
        )
        return total / image[..., 0].size
