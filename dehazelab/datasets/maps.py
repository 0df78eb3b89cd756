"""Depth maps and sky masks: reading them, making them up, and fitting them to a photograph."""

from pathlib import Path

import cv2
import numpy as np

from dehazelab.errors import UserError
from dehazelab.images import list_files
from dehazelab.images.folders import SUFFIXES
from dehazelab.images.sizes import shrink

_FITTED_SIDE = 512
"""Maps are fitted to a copy with at most this short side, and enlarged."""


def list_maps(folder: Path, recursive: bool = False) -> list[Path]:
    """A folder's images and NumPy files."""
    files = list_files(folder, recursive)
    return [file for file in files if file.suffix.lower() in (*SUFFIXES, ".npy")]


def read_map(path: Path) -> np.ndarray:
    """One channel as H×W float32, in the file's own unit."""
    try:
        if path.suffix.lower() == ".npy":
            values = np.load(path).squeeze()
        else:
            values = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_ANYDEPTH)
    except OSError, ValueError, EOFError, cv2.error:
        values = None
    if values is None or values.ndim != 2:
        raise UserError(f"{path} is not a readable map of one channel. Replace or remove it.")
    values = values.astype(np.float32)
    if not (np.isfinite(values).all() and values.min() >= 0):
        raise UserError(f"{path} has negative or undefined values. Fill its holes.")
    return values


def made_up_depth(height: int, width: int, seed: int) -> np.ndarray:
    """Ground that recedes towards the top of the picture, with smooth hills on it."""
    hills = np.random.default_rng(seed).random((4, 4), np.float32)
    ground = np.linspace(1, 0.3, height, dtype=np.float32)[:, None]
    return ground + 0.5 * cv2.resize(hills, (width, height), interpolation=cv2.INTER_CUBIC)


def fit_to_skyline(
    photo: np.ndarray, depth: np.ndarray, sky: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Sharpen a rough sky mask by colour, and continue the ground's depth up to it and behind it.

    Estimated maps blur across a skyline. Haze made from them would glow around every roof, and a
    model would learn to draw the opposite halo around real ones.

    Args:
        photo: H×W×3 uint8.
        depth: H×W float32.
        sky: H×W float32 in [0, 1].

    Returns:
        The depth and the mask, in the same form.
    """
    size, factor = photo.shape[1::-1], min(photo.shape[:2]) / _FITTED_SIDE
    photo, depth, sky = (shrink(x, factor).astype(np.float32) for x in (photo, depth, sky))
    margin = np.ones((min(sky.shape) // 56 * 2 + 1,) * 2, np.uint8)
    above, below = (cv2.erode(sure.astype(np.float32), margin) for sure in (sky > 0.7, sky < 0.3))
    if above.any() and below.any():
        to_sky, to_ground = (
            np.linalg.norm(photo - _spread(photo, sure), axis=2) for sure in (above, below)
        )
        likeness = (to_ground + 6 * sky) / (to_sky + to_ground + 6)
        sky = np.maximum(above, (1 - below) * ((likeness - 0.45) / 0.35).clip(0, 1))
        ground = cv2.blur(below, margin.shape)
        depth = ground * depth + (1 - ground) * _spread(depth[..., None], below)[..., 0]
    return cv2.resize(depth, size), cv2.resize(sky, size)


def _spread(values: np.ndarray, known: np.ndarray) -> np.ndarray:
    """At each pixel, the mean of the nearby H×W×C ``values`` that are ``known``."""
    weighted = shrink(np.dstack([values * known[..., None], known]), 4)
    near, far = (cv2.GaussianBlur(weighted, (0, 0), sigma) for sigma in (1.5, 8))
    sums = near + 1e-2 * far + 1e-5 * weighted.mean((0, 1))
    return np.atleast_3d(cv2.resize(sums[..., :-1] / sums[..., -1:], known.shape[::-1]))
