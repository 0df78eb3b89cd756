"""Large images, a tile at a time, at their own resolution."""

import math
from collections.abc import Callable, Iterator
from itertools import product

import numpy as np

from dehazelab.inference.pixels import Maps

TILE = 1536
"""A tile's side. An image of no more pixels than a tile goes in whole. The widest
networks need about 2 GB for one."""
_WIDEST_MARGIN, _LOCAL_FADE = 128, 32
"""A deep network sees further, but too faintly to be worth the tiles that it would take."""
_GLOBAL_MARGIN, _GLOBAL_FADE = 32, 384
"""A global network treats each tile differently, so its tiles fade into each other slowly."""
PATCH_CONTEXT = 16
"""A network that sees no further than this loses little to the margins of small patches."""
_PATCH, _PATCH_STEP = (240, 480), 20
"""The largest patch, whose sides are multiples of the step so that columns can be folded."""


def _spans(
    size: int, tile: int, multiple: int, margin: int, fade: int
) -> list[tuple[slice, np.ndarray]]:
    """Evenly spread tiles along one axis, each with its weights, which sum to 1 over the tiles."""
    if size <= tile:
        return [(slice(0, size), np.ones(size, np.float32))]
    overlap = 2 * margin + fade
    count = math.ceil((size - overlap) / (tile - overlap))
    stride = math.ceil((size - overlap) / count / multiple) * multiple
    spans, total = [], np.zeros(size, np.float32)
    for start in range(0, size - overlap, stride):
        span = slice(start, min(start + stride + overlap, size))
        ramp = (np.arange(span.stop - start, dtype=np.float32) + 0.5 - margin).clip(0, fade) / fade
        weights = (
            np.ones_like(ramp) * (ramp if start else 1) * (ramp[::-1] if span.stop < size else 1)
        )
        total[span] += weights
        spans.append((span, weights))
    return [(span, weights / total[span]) for span, weights in spans]


def patches(size: int, most: int, margin: int) -> list[tuple[slice, slice]]:
    """Along one axis, spans of one length that overlap by two margins, and each one's part to keep.

    The length is a multiple of ``_PATCH_STEP`` unless it is the whole axis.
    """
    if size <= most:
        return [(slice(0, size), slice(0, size))]
    count = math.ceil((size - 2 * margin) / (most - 2 * margin))
    length = math.ceil(((size - 2 * margin) / count + 2 * margin) / _PATCH_STEP) * _PATCH_STEP
    starts = [(size - length) * n // (count - 1) for n in range(count)]
    return [
        (slice(start, start + length), slice(margin if start else 0, length)) for start in starts
    ]


def run_in_patches(
    run: Callable[[np.ndarray], np.ndarray], rgb: np.ndarray, context: int
) -> np.ndarray:
    """``run(rgb)``, exactly, from patches that stay in the CPU's cache and all have one size."""
    result = np.empty_like(rgb)
    spans = (patches(size, most, context) for size, most in zip(rgb.shape, _PATCH, strict=False))
    # Each patch overwrites the spoilt margin of the one before.
    for (rows, kept_rows), (columns, kept_columns) in product(*spans):
        result[rows, columns][kept_rows, kept_columns] = run(rgb[rows, columns])[
            kept_rows, kept_columns
        ]
    return result


def fits_whole(height: int, width: int, tile: int = TILE) -> bool:
    return height * width <= tile * tile


def tiles(
    height: int, width: int, multiple: int, context: int | None, tile: int = TILE
) -> Iterator[tuple[slice, slice, np.ndarray]]:
    """Each tile's rows and columns, and its h×w weights in the joined image."""
    margin, fade = _GLOBAL_MARGIN, _GLOBAL_FADE
    if context is not None:
        margin, fade = min(context, _WIDEST_MARGIN), _LOCAL_FADE
    tile = max(tile, 3 * margin + 2 * fade)
    for rows, down in _spans(height, tile, multiple, margin, fade):
        for columns, across in _spans(width, tile, multiple, margin, fade):
            yield rows, columns, down[:, None] * across


def run_tiled(
    run: Callable[[np.ndarray], Maps],
    rgb: np.ndarray,
    multiple: int,
    context: int | None,
    tile: int = TILE,
) -> Maps:
    """``run`` maps an H×W×3 image to H×W×C float32 arrays. An image that fits goes in whole."""
    height, width = rgb.shape[:2]
    if fits_whole(height, width, tile):
        return run(rgb)
    joined: Maps = {}
    for rows, columns, weights in tiles(height, width, multiple, context, tile):
        for name, part in run(rgb[rows, columns]).items():
            if name not in joined:
                joined[name] = np.zeros((height, width, part.shape[2]), np.float32)
            joined[name][rows, columns] += part * weights[..., None]
    return joined
