"""NIQE, the natural image quality evaluator (Mittal, Soundararajan and Bovik 2013)."""

import math
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from scipy.io import loadmat
from scipy.special import gamma

from dehazelab.metrics.base import ImageMetric
from dehazelab.metrics.learned.model_files import ModelFiles, reading
from dehazelab.metrics.learned.scene_statistics import (
    MOMENT_RATIOS,
    SHAPES,
    halve,
    normalise_locally,
)
from dehazelab.metrics.pixels import grey_levels

PATCH = 96
FEATURES = 36

FILES = ModelFiles(
    "NIQE",
    {"modelparameters.mat": "fa2aa4d12dd9595c3fb6bf8b4e1a15c79d5d1469238d0901c88dead195be578d"},
    "http://live.ece.utexas.edu/research/quality/niqe_release.zip",
    "Publications must credit the LIVE laboratory of the University of Texas at Austin.",
)

_NEIGHBOURS = ((0, 1), (1, 0), (1, 1), (1, -1))


class NIQE(ImageMetric):
    """How far the statistics of the grey image's patches are from those of pristine photographs.

    It needs no reference. It starts at 0, lower is better, and an image needs two 96×96 patches.

    Args:
        root: The data root, whose ``metric-models`` folder may hold the authors' file.
        **options: Those of any torchmetrics ``Metric``.
    """

    needs_model = True
    smallest_side = PATCH

    def __init__(self, root: Path | None = None, **options: Any) -> None:
        super().__init__(**options)
        with FILES.found(root) as (path,), reading(path):
            variables = loadmat(path)
            self.mean = variables["mu_prisparam"].reshape(FEATURES)
            self.covariance = variables["cov_prisparam"].reshape(FEATURES, FEATURES)

    def measure(self, image: np.ndarray) -> float:
        patches = features(image)
        defined = patches[~np.isnan(patches).any(axis=1)]
        if len(defined) < 2:
            return math.nan
        # As in the authors' code, the mean also counts what is defined of the other patches.
        error = self.mean - np.nanmean(patches, axis=0)
        return math.sqrt(error @ np.linalg.pinv((self.covariance + np.cov(defined.T)) / 2) @ error)


def features(image: np.ndarray) -> np.ndarray:
    """A row of 36 for each whole patch: 18 at full size and 18 at half. Flat patches have NaN."""
    height, width = (side - side % PATCH for side in image.shape[:2])
    grey = grey_levels(np.ascontiguousarray(image[:height, :width]))
    return np.hstack([_scale_features(grey, PATCH), _scale_features(halve(grey), PATCH // 2)])


def _scale_features(grey: np.ndarray, side: int) -> np.ndarray:
    bands = []
    for top in range(0, len(grey), side):
        *_, normalised = normalise_locally(grey, slice(top, top + side), cv2.BORDER_REPLICATE)
        patches = normalised.reshape(side, -1, side).swapaxes(0, 1)
        shape, left, right = _fit(patches)
        columns = [shape, (left + right) / 2]
        for shift in _NEIGHBOURS:
            shape, left, right = _fit(patches * np.roll(patches, shift, axis=(1, 2)))
            columns += [shape, (right - left) * gamma(2 / shape) / gamma(1 / shape), left, right]
        bands.append(np.stack(columns, axis=1))
    return np.concatenate(bands)


def _fit(patches: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The shape and the two scales of an asymmetric generalised Gaussian, for each patch."""
    values = patches.reshape(len(patches), -1)
    squares = np.square(values)
    with np.errstate(invalid="ignore", divide="ignore"):
        left, right = (
            np.sqrt(np.vecdot(squares, side) / side.sum(axis=1))
            for side in (values < 0, values > 0)
        )
        skew = left / right
        ratio = np.abs(values).mean(axis=1) ** 2 / squares.mean(axis=1)
        ratio *= (skew**3 + 1) * (skew + 1) / (skew**2 + 1) ** 2
    shape = SHAPES[np.abs(1 / MOMENT_RATIOS - ratio[:, None]).argmin(axis=1)]
    scale = np.sqrt(gamma(1 / shape) / gamma(3 / shape))
    return shape, left * scale, right * scale
