"""PSNR and SSIM in the forms that papers report. ``ImageMetric`` describes the inputs."""

import math

import cv2
import numpy as np
from numba import njit

from dehazelab.metrics.base import ImageMetric
from dehazelab.metrics.pixels import luma

SIDE = 11
WINDOW = cv2.getGaussianKernel(SIDE, 1.5).ravel()
C1, C2 = (0.01 * 255) ** 2, (0.03 * 255) ** 2

_COLUMNS = 512  # samples filtered at a time, so that a window's rows stay in the CPU's cache


class PSNR(ImageMetric):
    """10·log₁₀(255²/MSE) over all three channels, in dB. Infinite for identical images."""

    needs_reference = True

    def measure(self, image: np.ndarray, reference: np.ndarray) -> float:
        error = cv2.norm(image, reference, cv2.NORM_L2SQR) / image.size
        return 10 * math.log10(255**2 / error) if error else math.inf


class LumaPSNR(PSNR):
    """PSNR of the Y of YCbCr, which is BasicSR's ``test_y_channel``. No border is cropped."""

    def measure(self, image: np.ndarray, reference: np.ndarray) -> float:
        return super().measure(luma(image), luma(reference))


class SSIM(ImageMetric):
    """Structural similarity (Wang, Bovik, Sheikh and Simoncelli 2004), from −1 to 1.

    It is the mean over R, G and B, and over each 11×11 Gaussian window inside the image.
    """

    needs_reference = True
    smallest_side = SIDE

    def measure(self, image: np.ndarray, reference: np.ndarray) -> float:
        rows, _, channels = image.shape
        return _mean_similarity(image.reshape(rows, -1), reference.reshape(rows, -1), channels)


class LumaSSIM(SSIM):
    """SSIM of the Y of YCbCr, which is BasicSR's ``test_y_channel``. No border is cropped."""

    def measure(self, image: np.ndarray, reference: np.ndarray) -> float:
        return super().measure(luma(image), luma(reference))


class PooledSSIM(SSIM):
    """SSIM as gUNet, DehazeFormer and ConvIR report it.

    They first average-pool by max(1, round(min(H, W)/256)), which tends to raise it.
    """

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


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _mean_similarity(x: np.ndarray, y: np.ndarray, channels: int) -> float:
    """One pass over two H×CW arrays, in float64: float32 loses the variance of bright haze."""
    margin = channels * (SIDE - 1)  # the samples of a row at which no window starts
    height, width = x.shape[0], x.shape[1] - margin
    samples = np.empty((4, _COLUMNS + margin))
    recent = np.empty((4, SIDE, _COLUMNS))  # the last SIDE rows, filtered along the row
    means = np.empty((4, _COLUMNS))
    total = 0.0
    for left in range(0, width, _COLUMNS):
        count = min(_COLUMNS, width - left)
        for row in range(height):
            xs, ys = x[row, left:], y[row, left:]
            for i in range(count + margin):
                a, b = np.float64(xs[i]), np.float64(ys[i])
                samples[0, i], samples[1, i] = a, b
                samples[2, i], samples[3, i] = a * a + b * b, a * b
            for moment in range(4):
                _filter_row(samples[moment], channels, recent[moment, row % SIDE, :count])
            if row < SIDE - 1:
                continue
            weights = np.roll(WINDOW, row + 1)
            for moment in range(4):
                _filter_columns(recent[moment], weights, means[moment, :count])
            for i in range(count):
                product, squares = means[0, i] * means[1, i], means[0, i] ** 2 + means[1, i] ** 2
                covariance, variances = means[3, i] - product, means[2, i] - squares
                numerator = (2 * product + C1) * (2 * covariance + C2)
                total += numerator / ((squares + C1) * (variances + C2))
    return total / ((height - SIDE + 1) * width)


@njit(cache=True, nogil=True, fastmath=True)
def _filter_row(samples: np.ndarray, channels: int, out: np.ndarray) -> None:
    step = np.uintp(channels)  # an index that cannot be negative lets the loop be vectorised
    for i in range(len(out)):
        total = 0.0
        for k in range(SIDE):
            total += WINDOW[k] * samples[np.uintp(i) + step * np.uintp(k)]
        out[i] = total


@njit(cache=True, nogil=True, fastmath=True)
def _filter_columns(rows: np.ndarray, weights: np.ndarray, out: np.ndarray) -> None:
    for i in range(len(out)):
        total = 0.0
        for k in range(SIDE):
            total += weights[k] * rows[k, i]
        out[i] = total
