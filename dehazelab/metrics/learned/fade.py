"""FADE, the fog aware density evaluator (Choi, You and Bovik 2015)."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import cv2
import numpy as np
from numba import njit
from scipy.io import loadmat

from dehazelab.metrics.base import ImageMetric
from dehazelab.metrics.learned.model_files import ModelFiles, reading
from dehazelab.metrics.learned.scene_statistics import (
    colour_statistics,
    contrast_energies,
    normalise_locally,
)
from dehazelab.metrics.pixels import entropy_bits, grey_levels, strips

PATCH = 8
FEATURES = 12

FILES = ModelFiles(
    "FADE",
    {
        "natural_fogfree_image_features_ps8.mat": (
            "9a1812bcb2318908d864a53163e32cb430e92dddb88579ea02ee944f020d69cb"
        ),
        "natural_foggy_image_features_ps8.mat": (
            "1de98cec133b367f6d2d9cfa039a2d53892a1606ea9f4b216d5b08f73b346afd"
        ),
    },
    "http://live.ece.utexas.edu/research/fog/FADE_release.zip",
    "Publications must credit the LIVE laboratory of the University of Texas at Austin.",
)


class FADE(ImageMetric):
    """Perceived fog: how far the patches are from fog-free ones, over how far from foggy ones.

    It needs no reference. It starts at 0 and rises with the fog's density.

    Args:
        root: The data root, whose ``metric-models`` folder may hold the authors' files.
        **options: Those of any torchmetrics ``Metric``.
    """

    needs_model = True
    smallest_side = 2 * PATCH

    def __init__(self, root: Path | None = None, **options: Any) -> None:
        super().__init__(**options)
        with FILES.found(root) as (fog_free, foggy):
            self.fog_free = Gaussian.read(fog_free, "fogfree")
            self.foggy = Gaussian.read(foggy, "foggy")

    def measure(self, image: np.ndarray) -> float:
        patches = features(image)
        if not len(patches):
            return math.nan
        return self.fog_free.mean_distance(patches) / (self.foggy.mean_distance(patches) + 1)


@dataclass(frozen=True)
class Gaussian:
    """The distribution of the features over a corpus."""

    mean: np.ndarray
    precision: np.ndarray

    @classmethod
    def read(cls, path: Path, corpus: str) -> Self:
        with reading(path):
            variables = loadmat(path)
            mean, covariance = variables[f"mu_{corpus}param"], variables[f"cov_{corpus}param"]
            return cls(mean.reshape(FEATURES), np.linalg.inv(covariance))

    def mean_distance(self, patches: np.ndarray) -> float:
        """The Mahalanobis distance under (Σ + v·𝟙𝟙ᵀ)/2, v being the variance across a patch's
        own features. The Sherman-Morrison formula spares an inverse for each patch."""
        v = patches.var(axis=1, ddof=1)
        error = self.mean - patches
        weighted = error @ self.precision
        correction = v * weighted.sum(axis=1) ** 2 / (1 + v * self.precision.sum())
        return np.sqrt(2 * (np.vecdot(weighted, error) - correction)).mean()


def features(image: np.ndarray) -> np.ndarray:
    """A row of 12 for each whole 8×8 patch in which all 12 are defined."""
    down, across = image.shape[0] // PATCH, image.shape[1] // PATCH
    image = np.ascontiguousarray(image[: down * PATCH, : across * PATCH])
    values = np.empty((down, across, FEATURES))
    values[..., 5:8] = np.dstack(list(map(_patch_means, contrast_energies(image))))

    grey = grey_levels(image)
    # Each row pairs with the one above it, and the top row with the bottom one.
    *_, above = normalise_locally(grey, slice(len(grey) - 1, len(grey)), cv2.BORDER_REPLICATE)
    for rows in strips(grey, PATCH):
        mean, deviation, normalised = normalise_locally(grey, rows, cv2.BORDER_REPLICATE)
        products = normalised * np.concatenate([above, normalised[:-1]])
        above = normalised[-1:]
        strip = values[rows.start // PATCH : rows.stop // PATCH]
        strip[..., 3] = _patch_means(deviation)
        with np.errstate(invalid="ignore"):  # 0/0 on pure black drops the patch
            strip[..., 4] = _patch_means(deviation / mean)
        _fill_statistics(strip, image[rows], grey[rows], normalised, products)
    return np.log1p(values[~np.isnan(values).any(axis=2)])


def _patch_means(plane: np.ndarray) -> np.ndarray:
    rows = plane.reshape(-1, PATCH, plane.shape[1]).mean(axis=1)
    return rows.reshape(len(rows), -1, PATCH).mean(axis=2)


@njit(cache=True, nogil=True)
def _fill_statistics(
    values: np.ndarray,
    image: np.ndarray,
    grey: np.ndarray,
    normalised: np.ndarray,
    products: np.ndarray,
) -> None:
    for row, column in np.ndindex(values.shape[:2]):
        y, x = row * PATCH, column * PATCH
        patch, out = (slice(y, y + PATCH), slice(x, x + PATCH)), values[row, column]
        out[0] = _variance_between(normalised[patch], -np.inf, np.inf)
        out[1] = _variance_between(products[patch], 0.0, np.inf)
        out[2] = _variance_between(products[patch], -np.inf, 0.0)
        out[8] = entropy_bits(grey[patch])
        out[9], out[10], out[11] = colour_statistics(image[patch])


@njit(cache=True, nogil=True)
def _variance_between(patch: np.ndarray, low: float, high: float) -> float:
    """The sample variance of the values in [low, high]: 0 for one of them, NaN for none."""
    count, total, squares = 0, 0.0, 0.0
    for y in range(PATCH):
        for x in range(PATCH):
            inside = (low <= patch[y, x]) & (patch[y, x] <= high)
            count += inside
            total += inside * patch[y, x]
            squares += inside * patch[y, x] ** 2
    return (squares - total**2 / count) / max(count - 1, 1) if count else np.nan
