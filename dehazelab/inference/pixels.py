"""Between an image's own number type and float32 in [0, 1]."""

import cv2
import numpy as np

type Maps = dict[str, np.ndarray]
"""Named float32 arrays. A locally affine model's are C×h×w and span the frame, or are constants,
and may be averaged between frames."""


def peak(dtype: np.dtype) -> float:
    """The value of white."""
    return float(np.iinfo(dtype).max) if dtype.kind == "u" else 1.0


def to_float(rgb: np.ndarray) -> np.ndarray:
    return np.divide(rgb, peak(rgb.dtype), dtype=np.float32)


def from_float(unit: np.ndarray, dtype: np.dtype) -> np.ndarray:
    """``unit``, which is used up, as ``dtype``."""
    unit.clip(0, 1, out=unit)
    if dtype.kind == "u":
        depth = cv2.CV_8U if dtype == np.uint8 else cv2.CV_16U
        return cv2.addWeighted(unit, peak(dtype), unit, 0, 0, dtype=depth).reshape(unit.shape)
    return unit.astype(dtype, order="C", copy=False)
