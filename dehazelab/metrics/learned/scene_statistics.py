"""The statistics of natural scenes that FADE, NIQE and BIQME use as features."""

from collections.abc import Iterator

import cv2
import numpy as np
from numba import njit
from scipy.special import gamma

from dehazelab.metrics.pixels import mix

# Shapes of the generalised Gaussian, and the E[x²]/E[|x|]² of each.
SHAPES = np.arange(200, 10_001) / 1000
MOMENT_RATIOS = gamma(1 / SHAPES) * gamma(3 / SHAPES) / gamma(2 / SHAPES) ** 2

_BICUBIC_HALVING = np.array([-3, -9, 29, 111, 111, 29, -9, -3]) / 256
_RADIUS = 3
_WINDOW = cv2.getGaussianKernel(2 * _RADIUS + 1, 7 / 6)

# The RGB weights and the noise threshold of the grey, yellow-blue and red-green planes.
_OPPONENT_PLANES = (
    ((0.299, 0.587, 0.114), 255 * 9.225496406318721e-4),
    ((0.5, 0.5, -1.0), 255 * 8.969246659629488e-4),
    ((1.0, -1.0, 0.0), 255 * 2.069284034165411e-4),
)


def _second_derivative_of_gaussian(sigma: float = 3.25) -> np.ndarray:
    u = np.arange(-3 * sigma, 3 * sigma)  # 20 taps, off-centre, as the authors sample it
    taps = (u**2 - sigma**2) * np.exp(-(u**2) / (2 * sigma**2))
    taps -= taps.mean()
    return taps / (u**2 * taps / 2).sum()


_TAPS = _second_derivative_of_gaussian()
_LENGTH = len(_TAPS)
_REACH = _LENGTH // 2


def normalise_locally(
    plane: np.ndarray, rows: slice, border: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The local mean μ, the deviation σ and (P − μ)/(σ + 1), for some rows of a plane P."""
    top = max(rows.start - _RADIUS, 0)
    block = plane[top : rows.stop + _RADIUS].astype(np.float64)
    inner = slice(rows.start - top, rows.stop - top)
    mean, square = (
        cv2.sepFilter2D(power, -1, _WINDOW, _WINDOW, borderType=border)[inner]
        for power in (block, block**2)
    )
    deviation = np.sqrt(np.abs(square - mean**2))
    residual = block[inner] - mean
    # A flat region leaves rounding noise here, whose sign would decide which patches FADE keeps.
    residual[np.abs(residual) < 1e-9] = 0
    return mean, deviation, residual / (deviation + 1)


def decimate(grey: np.ndarray, taps: np.ndarray, step: int) -> np.ndarray:
    """Filter both axes, mirroring the edges, and keep every ``step``-th sample unrounded."""
    anchor = ((len(taps) - 1) // 2,) * 2
    smooth = cv2.sepFilter2D(
        grey, cv2.CV_64F, taps, taps, anchor=anchor, borderType=cv2.BORDER_REFLECT
    )
    return smooth[::step, ::step].copy()


def halve(grey: np.ndarray) -> np.ndarray:
    """MATLAB's ``imresize(grey, 0.5)``."""
    return decimate(grey, _BICUBIC_HALVING, 2)


def contrast_energies(image: np.ndarray) -> Iterator[np.ndarray]:
    """The H×W contrast energy (Groen et al. 2013) of each opponent plane in turn."""
    return (_contrast_energy(image, *plane) for plane in _OPPONENT_PLANES)


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _contrast_energy(
    image: np.ndarray, weights: tuple[float, float, float], threshold: float
) -> np.ndarray:
    height, width = image.shape[:2]
    energy = np.empty((height, width))
    recent = np.empty((_LENGTH, width + 2 * _REACH))  # the last rows read, padded
    dx, dy = np.empty(width), np.empty(width)
    peak = 0.0
    for row in range(1 - _REACH, height + _REACH):
        # The authors pad by repeating each end strip in its own order, not by mirroring it.
        source = row + _REACH if row < 0 else row - _REACH if row >= height else row
        line = mix(image[source], weights)
        recent[row % _LENGTH] = np.concatenate((line[:_REACH], line, line[-_REACH:]))
        y = row - _REACH
        if y < 0:
            continue
        dx[:], dy[:] = 0, 0
        for k in range(_LENGTH):
            along, across = recent[y % _LENGTH, _LENGTH - k :], recent[(row - k) % _LENGTH, _REACH:]
            for x in range(width):
                dx[x] += _TAPS[k] * along[x]
                dy[x] += _TAPS[k] * across[x]
        for x in range(width):
            energy[y, x] = np.sqrt(dx[x] ** 2 + dy[x] ** 2)
            peak = max(peak, energy[y, x])
    if peak > 0:
        contrast = energy.ravel()
        for i in range(len(contrast)):
            response = peak * contrast[i] / (contrast[i] + 0.1 * peak) - threshold
            contrast[i] = response if response > 1e-7 else 0.0
    return energy


@njit(cache=True, nogil=True)
def colour_statistics(image: np.ndarray) -> tuple[float, float, float]:
    """The mean dark channel, the mean saturation and Hasler and Süsstrunk's colourfulness."""
    height, width = image.shape[:2]
    dark = saturation = rg = yb = squares = 0.0
    for y in range(height):
        for x in range(width):
            r, g, b = float(image[y, x, 0]), float(image[y, x, 1]), float(image[y, x, 2])
            low, high = min(r, g, b), max(r, g, b)
            dark += low
            saturation += (high - low) / max(high, 1.0)
            rg += r - g
            yb += (r + g) / 2 - b
            squares += (r - g) ** 2 + ((r + g) / 2 - b) ** 2
    n = height * width
    cast = (rg / n) ** 2 + (yb / n) ** 2
    spread = max(squares - n * cast, 0.0) / (n - 1)
    return dark / n / 255, saturation / n, np.sqrt(spread) + 0.3 * np.sqrt(cast)
