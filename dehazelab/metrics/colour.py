"""What a method does to colours. ``ImageMetric`` gives the shapes and ranges of the inputs."""

import numpy as np
from skimage.color import deltaE_ciede2000, rgb2lab

from dehazelab.metrics.base import ImageMetric
from dehazelab.metrics.pixels import strips


class CIEDE2000(ImageMetric):
    """The mean colour difference ΔE₀₀ from the reference, reading pixels as sRGB under D65.

    It runs from 0 for identical images to about 100.
    """

    needs_reference = True

    def measure(self, image: np.ndarray, reference: np.ndarray) -> float:
        total = sum(
            deltaE_ciede2000(rgb2lab(reference[rows]), rgb2lab(image[rows])).sum()
            for rows in strips(image)
        )
        return total / image[..., 0].size


class HueShift(ImageMetric):
    """The mean change of CIELAB hue from the reference, from 0 to 180 degrees.

    Grey has no hue, so each pixel counts by the lesser of its two chromas. With the hazy input as
    the reference, it needs no ground truth.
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


class Clipped(ImageMetric):
    """The percentage of pixels that have a channel at 0 or 255. It needs no reference.

    These are the crushed shadows and blown highlights that a contrast score rewards.
    """

    def measure(self, image: np.ndarray) -> float:
        count = sum(((image[r] == 0) | (image[r] == 255)).any(2).sum() for r in strips(image))
        return 100 * count / image[..., 0].size
