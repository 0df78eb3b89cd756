"""Between a frame's planes and RGB arrays.

Each chroma sample is repeated over the pixels that it covers, and those are averaged on the way
back. The two steps are exact inverses, so colour stays where it was whatever its siting. They
are also several times as fast as FFmpeg's conversions, of which the quick one darkens by a level.
"""

from functools import cache

import av
import cv2
import numpy as np
from av.video.reformatter import ColorRange

# The shares of red and blue in brightness, by FFmpeg's AVColorSpace.
_BT601, _BT709, _BT2020 = (0.299, 0.114), (0.2126, 0.0722), (0.2627, 0.0593)
_WEIGHTS = {1: _BT709, 4: (0.3, 0.11), 5: _BT601, 6: _BT601, 7: (0.212, 0.087), 9: _BT2020}
_WEIGHTS[10] = _BT2020


def bits(format: av.VideoFormat) -> int:
    return format.components[0].bits


def has_alpha(format: av.VideoFormat) -> bool:
    return not format.has_palette and any(part.is_alpha for part in format.components)


def subsampling(format: av.VideoFormat) -> tuple[int, int]:
    """How many pixels a chroma sample covers, across and down."""
    return 16 // format.chroma_width(16), 16 // format.chroma_height(16)


def is_supported(format: av.VideoFormat) -> bool:
    """Whether it is RGB, or has a plane for each of its components."""
    planes = {part.plane for part in format.components}
    simple = not (format.is_big_endian or format.has_palette or format.is_bit_stream)
    return format.is_rgb or (simple and len(planes) == len(format.components))


def read_pixels(frame: av.VideoFrame) -> np.ndarray:
    """H×W×3 RGB, or H×W×4 with alpha: uint8, or uint16 for a frame of over 8 bits."""
    if frame.format.is_rgb:
        return np.array(frame.to_ndarray(format=_packed(frame.format)))
    luma, *others = _planes(frame)
    if len(others) < 2:
        chroma = [np.full_like(luma, 2 ** (bits(frame.format) - 1))] * 2
    else:
        chroma = [_repeat(plane, frame, luma.shape) for plane in others[:2]]
    rgb = cv2.transform(cv2.merge([luma, *chroma]), _matrices(frame)[0])
    return np.dstack([rgb, others[-1]]) if has_alpha(frame.format) else rgb


def write_pixels(frame: av.VideoFrame, pixels: np.ndarray) -> None:
    """Undo ``read_pixels`` into a frame, which keeps its flags and side data."""
    frame.make_writable()
    if frame.format.is_rgb:
        packed = av.VideoFrame.from_ndarray(pixels, _packed(frame.format))
        packed.reformat_to(frame)
        return
    luma, *others = _planes(frame)
    luma[:], *chroma = cv2.split(cv2.transform(pixels[..., :3], _matrices(frame)[1]))
    if has_alpha(frame.format):
        others.pop()[:] = pixels[..., 3]
    for plane, full in zip(others, chroma, strict=False):
        _average(full, frame, plane)


def _packed(format: av.VideoFormat) -> str:
    names = ("rgb48le", "rgba64le") if bits(format) > 8 else ("rgb24", "rgba")
    return names[has_alpha(format)]


def _planes(frame: av.VideoFrame) -> list[np.ndarray]:
    dtype = np.dtype(np.uint16 if bits(frame.format) > 8 else np.uint8)
    return [
        np.ndarray((plane.height, plane.width), dtype, plane, 0, (plane.line_size, dtype.itemsize))
        for plane in frame.planes
    ]


def _fields(frame: av.VideoFrame) -> list[slice]:
    """Interlaced chroma rows belong to the two fields in turn."""
    apart = frame.interlaced_frame and frame.height % 4 == 0
    return [slice(0, None, 2), slice(1, None, 2)] if apart else [slice(None)]


def _repeat(plane: np.ndarray, frame: av.VideoFrame, shape: tuple[int, ...]) -> np.ndarray:
    across, down = subsampling(frame.format)
    full = np.empty((down * len(plane), across * plane.shape[1]), plane.dtype)
    for rows in _fields(frame):
        size = full[rows].shape[::-1]
        cv2.resize(plane[rows], size, full[rows], interpolation=cv2.INTER_NEAREST)
    return full[: shape[0], : shape[1]]


def _average(full: np.ndarray, frame: av.VideoFrame, plane: np.ndarray) -> None:
    across, down = subsampling(frame.format)
    below, right = -len(full) % down, -full.shape[1] % across
    if below or right:
        full = cv2.copyMakeBorder(full, 0, below, 0, right, cv2.BORDER_REPLICATE)
    for rows in _fields(frame):
        plane[rows] = cv2.resize(full[rows], plane[rows].shape[::-1], interpolation=cv2.INTER_AREA)


def is_full_range(frame: av.VideoFrame) -> bool:
    is_grey = len(frame.format.components) < 3
    return frame.color_range == ColorRange.JPEG or (is_grey and not frame.color_range)


def _matrices(frame: av.VideoFrame) -> tuple[np.ndarray, np.ndarray]:
    # Players take untagged high-definition video for BT.709.
    weights = _WEIGHTS.get(frame.colorspace, _BT709 if frame.height >= 720 else _BT601)
    return _affine_maps(weights, bits(frame.format), is_full_range(frame))


@cache
def _affine_maps(
    weights: tuple[float, float], depth: int, full_range: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The 3×4 maps from stored YCbCr to RGB, and back."""
    red, blue = weights
    luma = np.array([red, 1 - red - blue, blue])
    rows = np.array([luma, ([0, 0, 1] - luma) / (2 - 2 * blue), ([1, 0, 0] - luma) / (2 - 2 * red)])
    step, white = 2 ** (depth - 8), 65535 if depth > 8 else 255
    spans = np.full(3, 2**depth - 1) if full_range else np.array([219, 224, 224]) * step
    to_stored = np.eye(4)
    to_stored[:3, :3] = rows * spans[:, None] / white
    to_stored[:3, 3] = np.array([0 if full_range else 16, 128, 128]) * step
    return np.linalg.inv(to_stored)[:3], to_stored[:3]
