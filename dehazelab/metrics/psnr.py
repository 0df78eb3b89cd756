"""Peak signal-to-noise ratio."""

import math

import cv2
import numpy as np

from dehazelab.metrics.base import ImageMetric


class PSNR(ImageMetric):
    """10·log₁₀(255²/MSE) over all three channels, in dB. Infinite for identical images."""

    needs_reference = True

    def measure(self, image: np.ndarray, reference: np.ndarray) -> float:
        error = cv2.norm(image, reference, cv2.NORM_L2SQR) / image.size
        return 10 * math.log10(255**2 / error) if error else math.inf
