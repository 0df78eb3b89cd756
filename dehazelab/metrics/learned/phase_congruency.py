"""Phase congruency (Kovesi 2003), with the settings that BIQME uses."""

import numpy as np
from scipy.fft import fft2, ifft2

_SCALES = 2.1 ** np.arange(4)
_WAVELENGTHS = 3 * _SCALES
_ORIENTATIONS = np.arange(6) * np.pi / 6
_EPSILON = 1e-4

# From the median amplitude at the finest scale to the mean plus two deviations of the noise in
# all scales, for Rayleigh noise.
_NOISE = (1 / _SCALES).sum() * (np.sqrt(np.pi / 2) + 2 * np.sqrt(2 - np.pi / 2)) / np.log(4) ** 0.5


def edge_strength(plane: np.ndarray) -> np.ndarray:
    """The largest moment of phase congruency over the orientations, at each pixel."""
    fy, fx = _frequencies(plane.shape[0])[:, None], _frequencies(plane.shape[1])
    radius, angle = np.hypot(fx, fy), np.arctan2(-fy, fx)
    with np.errstate(divide="ignore"):  # log 0 gives the mean its gain of 0
        octaves = np.log(radius * _WAVELENGTHS[:, None, None]) / np.log(0.55)
    bands = fft2(plane) * np.exp(-(octaves**2) / 2) / (1 + (radius / 0.45) ** 30)

    total, directed = np.zeros(plane.shape), np.zeros(plane.shape, complex)
    for orientation in _ORIENTATIONS:
        distance = np.abs((angle - orientation + np.pi) % (2 * np.pi) - np.pi)
        sector = (1 + np.cos(np.minimum(3 * distance, np.pi))) / 2
        squared = _congruency(ifft2(bands * sector)) ** 2
        total += squared
        directed += squared * np.exp(2j * orientation)
    return (total + np.abs(directed)) / len(_ORIENTATIONS)


def _frequencies(length: int) -> np.ndarray:
    """They reach ±0.5 on an odd axis too."""
    return np.fft.fftfreq(length) * length / (length - length % 2)


def _congruency(responses: np.ndarray) -> np.ndarray:
    """How well the complex responses of one orientation agree in phase across the scales."""
    amplitudes = np.abs(responses)
    amplitude, response = amplitudes.sum(axis=0), responses.sum(axis=0)
    aligned = responses * np.conj(response / (np.abs(response) + _EPSILON))
    energy = (aligned.real - np.abs(aligned.imag)).sum(axis=0) - _NOISE * np.median(amplitudes[0])
    spread = (amplitude / (amplitudes.max(axis=0) + _EPSILON) - 1) / (len(_SCALES) - 1)
    divisor = amplitude * (1 + np.exp(10 * (0.5 - spread)))
    return np.divide(energy, divisor, out=np.zeros_like(energy), where=energy > 0)
