"""Image sizes: making them smaller, comparing them and naming them."""

import math
from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np

from dehazelab.errors import UserError


def shrink(array: np.ndarray, factor: float) -> np.ndarray:
    """Average down by ``factor``. An array is never enlarged."""
    if factor <= 1:
        return array
    size = [max(round(side / factor), 1) for side in array.shape[1::-1]]
    return cv2.resize(array, size, interpolation=cv2.INTER_AREA)


def require_same_size(first: np.ndarray, second: np.ndarray, files: tuple[Path, ...]) -> None:
    if first.shape[:2] != second.shape[:2]:
        raise UserError(
            f"{files[0]} is {first.shape[1]}×{first.shape[0]} but {files[-1]} is "
            f"{second.shape[1]}×{second.shape[0]}. A pair must have one size: replace or remove it."
        )


def describe_sizes(sizes: Iterable[tuple[int, int]]) -> str:
    """Widths and heights: both, or of more than two the smallest and the largest."""
    names = [f"{w}x{h}" for w, h in sorted(set(sizes), key=lambda size: (math.prod(size), size))]
    return ", ".join(names) if len(names) <= 2 else f"{names[0]} to {names[-1]}"
