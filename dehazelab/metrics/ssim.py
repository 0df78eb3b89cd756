"""Structural similarity (Wang, Bovik, Sheikh and Simoncelli 2004)."""

import cv2
import numpy as np
from numba import njit

from dehazelab.metrics.base import ImageMetric

SIDE = 11
WINDOW = cv2.getGaussianKernel(SIDE, 1.5).ravel()
C1, C2 = (0.01 * 255) ** 2, (0.03 * 255) ** 2

_MARGIN = 3 * (SIDE - 1)  # the samples of an RGB row at which no window starts
_COLUMNS = 512  # samples filtered at a time, so that a window's rows stay in the CPU's cache


class SSIM(ImageMetric):
    """The mean over R, G and B, and over each 11×11 Gaussian window that lies inside the image."""

    needs_reference = True
    smallest_side = SIDE

    def measure(self, image: np.ndarray, reference: np.ndarray) -> float:
        rows = len(image)
        return _mean_similarity(image.reshape(rows, -1), reference.reshape(rows, -1))


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _mean_similarity(x: np.ndarray, y: np.ndarray) -> float:
    """One pass over two H×3W arrays, in float64: float32 loses the variance of bright haze."""
    height, width = x.shape[0], x.shape[1] - _MARGIN
    samples = np.empty((4, _COLUMNS + _MARGIN))
    recent = np.empty((4, SIDE, _COLUMNS))  # the last SIDE rows, filtered along the row
    means = np.empty((4, _COLUMNS))
    total = 0.0
    for left in range(0, width, _COLUMNS):
        count = min(_COLUMNS, width - left)
        for row in range(height):
            xs, ys = x[row, left:], y[row, left:]
            for i in range(count + _MARGIN):
                a, b = np.float64(xs[i]), np.float64(ys[i])
                samples[0, i], samples[1, i] = a, b
                samples[2, i], samples[3, i] = a * a + b * b, a * b
            for moment in range(4):
                _filter_row(samples[moment], recent[moment, row % SIDE, :count])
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
def _filter_row(samples: np.ndarray, out: np.ndarray) -> None:
    for i in range(len(out)):
        total = 0.0
        for k in range(SIDE):
            total += WINDOW[k] * samples[i + 3 * k]
        out[i] = total


@njit(cache=True, nogil=True, fastmath=True)
def _filter_columns(rows: np.ndarray, weights: np.ndarray, out: np.ndarray) -> None:
    for i in range(len(out)):
        total = 0.0
        for k in range(SIDE):
            total += weights[k] * rows[k, i]
        out[i] = total
