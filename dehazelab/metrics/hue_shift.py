"""How far colours have turned. Against the hazy input, it needs no ground truth."""

import numpy as np
from skimage.color import rgb2lab

from dehazelab.metrics.base import ImageMetric
from dehazelab.metrics.pixels import strips


class HueShift(ImageMetric):
    """The mean change of CIELAB hue in degrees.

    Grey has no hue, so each pixel counts by the lesser of its two chromas.
    """

    needs_reference = True

    def measure(self, image: np.ndarray, reference: np.ndarray) -> float:
        turned = total = 0.0
        for rows in strips(image):
            after, before = (rgb2lab(x[rows]) @ [0, 1, 1j] for x in (image, reference))
            weights = np.minimum(abs(after), abs(before))
            turned += (weights * abs(np.angle(after * before.conj(), deg=True))).sum()
            total += weights.sum()
        return turned / total if total else np.nan
