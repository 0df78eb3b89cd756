"""The first pass, from an image's own pixels to what a network estimates the haze from."""

import math
from functools import lru_cache

import numpy as np
from numpy import float32, ndarray, uint64

from dehazelab.inference.engines.passes.kernels import (
    as_rows,
    bilinear_places,
    frozen,
    helper,
    kernel,
)
from dehazelab.inference.pixels import peak
from dehazelab.inference.threads import run_in_strips

_NEVER_HIGHEST = float32(-1e30)


def thumbnail(rgb: ndarray, side: int, finest: int) -> ndarray:
    """``Thumbnail(side)`` of an H×W×3 image, as side×side×3."""
    (tops, down), (lefts, across) = (_taps(size, side, finest) for size in rgb.shape[:2])
    rows, small = as_rows(rgb), np.empty((side, side, 3), float32)
    taps = tops, frozen(down / peak(rgb.dtype)), lefts, across

    def strip(first: int, last: int) -> None:
        _resample(first, last, rows, small, *taps, np.empty(rows.shape[1], float32))

    run_in_strips(strip, side, rgb.size // 3)
    return small


@lru_cache
def _taps(size: int, side: int, finest: int) -> tuple[ndarray, ndarray]:
    """Along one axis, the first pixel that each sample reads, and its weights from there on."""
    block = math.ceil(size / finest)
    blocks = size // block
    places = bilinear_places(side, blocks)
    before = np.minimum(np.floor(places), max(blocks - 2, 0))
    shares = np.stack([1 - (places - before), places - before], 1)[:, :blocks]
    return frozen(before * block, np.int64), frozen(np.repeat(shares, block, 1) / block)


@kernel
def _resample(
    first: int,
    last: int,
    rows: ndarray,
    small: ndarray,
    tops: ndarray,
    down: ndarray,
    lefts: ndarray,
    across: ndarray,
    mixed: ndarray,
) -> None:
    for y in range(first, last):
        for i in range(len(mixed)):
            mixed[i] = 0
        for tap in range(down.shape[1]):
            row, weight = rows[tops[y] + tap], down[y, tap]
            for i in range(len(mixed)):
                mixed[i] += weight * float32(row[i])
        for x in range(len(lefts)):
            red = green = blue = float32(0)
            for tap in range(across.shape[1]):
                weight, at = across[x, tap], 3 * (lefts[x] + tap)
                red += weight * mixed[uint64(at)]
                green += weight * mixed[uint64(at + 1)]
                blue += weight * mixed[uint64(at + 2)]
            small[y, x, 0], small[y, x, 1], small[y, x, 2] = red, green, blue


def conv_pool(rgb: ndarray, weight: ndarray) -> ndarray:
    """``ConvPool(5)`` of an H×W×3 image, as h×w×3."""
    height, width = (math.ceil(side / 5) for side in rgb.shape[:2])
    rows, pooled = as_rows(rgb), np.empty((height, width, 3), float32)
    scaled = frozen(np.reshape(weight, (3, 3, 3, 3)) / peak(rgb.dtype))

    def strip(first: int, last: int) -> None:
        # Three image rows at a time, a plane for each colour, inside a frame of zeros.
        planes = np.zeros((3, 3, rgb.shape[1] + 2), float32)
        # A row of cells after the convolution. What lies outside the image never wins the maximum.
        filtered = np.full((5, 3, 5 * width), _NEVER_HIGHEST)
        _conv_pool(
            first, last, rows, scaled, pooled, planes, filtered, np.empty(5 * width, float32)
        )

    run_in_strips(strip, height, rgb.size // 3)
    return pooled


@kernel
def _conv_pool(
    first: int,
    last: int,
    rows: ndarray,
    weight: ndarray,
    pooled: ndarray,
    planes: ndarray,
    filtered: ndarray,
    highest: ndarray,
) -> None:
    height, width = rows.shape[0], rows.shape[1] // 3
    for y in range(5 * first - 2, 5 * last):
        is_inside = float32(0 <= y + 1 < height)
        _split_colours(rows[min(max(y + 1, 0), height - 1)], is_inside, planes[(y + 1) % 3])
        if y < 5 * first:
            continue
        start = float32(0) if y < height else _NEVER_HIGHEST
        for output in range(3):
            total = filtered[y % 5, output]
            for x in range(width):
                total[x] = start
        for c in range(3):
            for i in range(3):
                _add_filtered(filtered[y % 5], planes[(y + i - 1) % 3, c], weight[:, c, i])
        if y % 5 == 4:
            for output in range(3):
                _pool(filtered, output, highest, pooled[y // 5, :, output])


@helper
def _split_colours(row: ndarray, scale: float32, planes: ndarray) -> None:
    red, green, blue = planes[0], planes[1], planes[2]
    for x in range(len(row) // 3):
        red[x + 1] = scale * float32(row[3 * x])
        green[x + 1] = scale * float32(row[3 * x + 1])
        blue[x + 1] = scale * float32(row[3 * x + 2])


@helper
def _add_filtered(totals: ndarray, row: ndarray, k: ndarray) -> None:
    """All three outputs at once, so that each pixel is loaded once for nine products."""
    a, b, c, d, e, f = k[0, 0], k[0, 1], k[0, 2], k[1, 0], k[1, 1], k[1, 2]
    g, h, i = k[2, 0], k[2, 1], k[2, 2]
    first, second, third = totals[0], totals[1], totals[2]
    for x in range(len(row) - 2):
        left, middle, right = row[x], row[x + 1], row[x + 2]
        first[x] += a * left + b * middle + c * right
        second[x] += d * left + e * middle + f * right
        third[x] += g * left + h * middle + i * right


@helper
def _pool(rows: ndarray, c: int, high: ndarray, pooled: ndarray) -> None:
    r0, r1, r2, r3, r4 = rows[0, c], rows[1, c], rows[2, c], rows[3, c], rows[4, c]
    for x in range(len(high)):
        high[x] = max(r0[x], r1[x], r2[x], r3[x], r4[x])
    for n in range(len(pooled)):
        x = 5 * n
        pooled[n] = max(high[x], high[x + 1], high[x + 2], high[x + 3], high[x + 4])


def weigh_colours(rgb: ndarray, weights: tuple[float, float, float]) -> ndarray:
    """The weighted sum of an H×W×3 image's colours, as H×W float32 with white at 1."""
    rows, plane = as_rows(rgb), np.empty(rgb.shape[:2], float32)
    scaled = frozen(np.array(weights) / peak(rgb.dtype))
    run_in_strips(lambda *strip: _weigh(*strip, rows, plane, scaled), len(rgb), plane.size)
    return plane


@kernel
def _weigh(first: int, last: int, rows: ndarray, plane: ndarray, weights: ndarray) -> None:
    r, g, b = weights[0], weights[1], weights[2]
    for y in range(first, last):
        row, out = rows[y], plane[y]
        for x in range(len(out)):
            out[x] = (
                r * float32(row[3 * x]) + g * float32(row[3 * x + 1]) + b * float32(row[3 * x + 2])
            )
