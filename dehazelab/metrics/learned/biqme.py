"""BIQME, the blind image quality measure of enhanced images (Gu, Tao, Qiao and Lin 2018)."""

from pathlib import Path
from typing import Any

import cv2
import numpy as np

from dehazelab.metrics.base import ImageMetric
from dehazelab.metrics.learned.libsvm import Regressor
from dehazelab.metrics.learned.model_files import ModelFiles
from dehazelab.metrics.learned.phase_congruency import edge_strength
from dehazelab.metrics.learned.scene_statistics import (
    MOMENT_RATIOS,
    SHAPES,
    colour_statistics,
    contrast_energies,
    decimate,
    halve,
    normalise_locally,
)
from dehazelab.metrics.learned.wavelet import cdf97
from dehazelab.metrics.pixels import entropy_bits, grey_levels, round_half_up, strips

FEATURES = 17

FILES = ModelFiles(
    "BIQME",
    {"model": None, "range": None},
    "https://kegu.netlify.app/CODE/CODE_2018TNNLS.rar",
    "Its authors ask for a citation and grant no licence.",
)

_EXPOSURES = (1 / 3.5, 1 / 5.5, 1 / 7.5, 3.5, 5.5, 7.5)


class BIQME(ImageMetric):
    """Contrast, sharpness, brightness, colour and naturalness, regressed to about [0, 1].

    Args:
        root: The data root, whose ``metric-models`` folder may hold the authors' files.
        **options: Those of any torchmetrics ``Metric``.
    """

    needs_model = True
    smallest_side = 16

    def __init__(self, root: Path | None = None, **options: Any) -> None:
        super().__init__(**options)
        with FILES.found(root) as (model, ranges):
            self.regressor = Regressor.read(model, ranges, FEATURES)

    def measure(self, image: np.ndarray) -> float:
        return self.regressor(features(image))


def features(image: np.ndarray) -> np.ndarray:
    """The 17 features, in the regressor's order."""
    grey = grey_levels(image)
    return np.array(
        [
            _edge_entropy(grey),
            *_wavelet_energies(grey),
            *(entropy_bits(round_half_up(gain * np.arange(256))[grey]) for gain in _EXPOSURES),
            *map(np.mean, contrast_energies(image)),
            *colour_statistics(image),
            *_naturalness(grey),
        ]
    )


def _edge_entropy(grey: np.ndarray) -> float:
    """The entropy of the 40% of pixels on the strongest edges, at about 256 pixels a side."""
    factor = max(1, (min(grey.shape) + 128) // 256)
    small = decimate(grey, np.ones(factor), factor) / factor**2
    # Ties go to the earlier pixel in MATLAB's order, which is column by column.
    order = np.argsort(-edge_strength(small).ravel("F"), kind="stable")
    return entropy_bits(round_half_up(small).ravel("F")[order[: round(0.4 * small.size)]])


def _wavelet_energies(grey: np.ndarray) -> list[float]:
    coefficients = cdf97(grey, levels=3)
    energies = []
    for level in (2, 3):
        # The authors round these bounds down, although the transform rounds them up.
        (h1, w1), (h0, w0) = np.array(grey.shape) >> level, np.array(grey.shape) >> (level - 1)
        bands = coefficients[h1:h0, :w1], coefficients[:h1, w1:w0], coefficients[h1:h0, w1:w0]
        logs = np.log10([1 + np.square(band).mean() for band in bands])
        energies.append(float(logs @ [0.1, 0.1, 0.8]))
    return energies


def _naturalness(grey: np.ndarray) -> tuple[float, float]:
    """The shape and variance of a generalised Gaussian fitted to the normalised half image."""
    half = halve(grey)
    normalised = np.concatenate(
        [normalise_locally(half, rows, cv2.BORDER_CONSTANT)[2] for rows in strips(half)]
    )
    variance = np.square(normalised).mean()
    ratio = variance / np.abs(normalised).mean() ** 2 if variance else MOMENT_RATIOS[0]
    return SHAPES[np.abs(MOMENT_RATIOS - ratio).argmin()], variance
