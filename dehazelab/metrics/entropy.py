"""Information entropy."""

import numpy as np

from dehazelab.metrics.base import ImageMetric
from dehazelab.metrics.pixels import entropy_bits, grey_levels


class Entropy(ImageMetric):
    """The entropy of the 8-bit grey image, from 0 to 8 bits. Not the TGL-Net paper's "IE"."""

    def measure(self, image: np.ndarray) -> float:
        return entropy_bits(grey_levels(image))
