"""SSIM as gUNet, DehazeFormer and ConvIR report it."""

import numpy as np

from dehazelab.metrics.ssim import SSIM


class PooledSSIM(SSIM):
    """SSIM after average-pooling by max(1, round(min(H, W)/256)), which tends to raise it."""

    def measure(self, image: np.ndarray, reference: np.ndarray) -> float:
        factor = max(1, round(min(image.shape[:2]) / 256))
        return super().measure(_pool(image, factor), _pool(reference, factor))


def _pool(image: np.ndarray, factor: int) -> np.ndarray:
    """torch's adaptive average pooling to ⌊H/factor⌋×⌊W/factor⌋, with no full-size float copy."""
    for _axis in ("rows", "columns"):
        length, count = len(image), len(image) // factor
        bins = (image[n * length // count : -(-(n + 1) * length // count)] for n in range(count))
        image = np.stack([lines.mean(axis=0) for lines in bins], axis=1)
    return image
