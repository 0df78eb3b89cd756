"""The Cohen-Daubechies-Feauveau 9/7 wavelet transform, by lifting, as BIQME uses it."""

import numpy as np

from dehazelab.metrics.pixels import strips

_ALPHA, _BETA = -1.5861343420693648, -0.0529801185718856
_GAMMA, _DELTA = 0.8829110755411875, 0.4435068520511142
_GAIN = 1.1496043988602418

# The weights of an odd line's last three samples in an extra one whose detail is zero.
_EXTRAPOLATION = np.array(
    [_ALPHA * _BETA * _GAMMA, _BETA * _GAMMA, _ALPHA + _GAMMA + 3 * _ALPHA * _BETA * _GAMMA]
) * (-2 / (1 + 2 * _BETA * _GAMMA))


def cdf97(plane: np.ndarray, levels: int) -> np.ndarray:
    """The coefficients in the plane's own shape, each level's approximation at the top left."""
    block = coefficients = plane.astype(np.float64)
    for _ in range(levels):
        for lines in (block, block.T):
            for rows in strips(lines):
                lines[rows] = _lift(lines[rows])
        block = block[: (block.shape[0] + 1) // 2, : (block.shape[1] + 1) // 2]
    return coefficients


def _lift(lines: np.ndarray) -> np.ndarray:
    """Each row as its low band followed by its high band."""
    length = lines.shape[1]
    if length % 2:
        lines = np.column_stack([lines, lines[:, -3:] @ _EXTRAPOLATION])
    even, odd = lines[:, ::2], lines[:, 1::2]
    for predict, update in ((_ALPHA, _BETA), (_GAMMA, _DELTA)):
        odd = odd + predict * (even + np.hstack([even[:, 1:], even[:, -1:]]))
        even = even + update * (odd + np.hstack([odd[:, :1], odd[:, :-1]]))
    return np.hstack([even * _GAIN, odd / _GAIN])[:, :length]
