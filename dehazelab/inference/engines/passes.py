"""The full-resolution passes of the affine models, fused so that each reads the pixels once.

Graph engines do these badly: with three channels, their time goes to moving memory. Each pass
mirrors ``ConvPool``, ``HazeEstimate.apply`` or ``Gains.apply``, and is tested against it.
Inner loops run over whole rows of plain arrays, which is what the compiler vectorises.
"""

import math

import numpy as np
from numba import njit
from numpy import float32, ndarray

from dehazelab.inference.engines.strips import run_in_strips
from dehazelab.inference.pipeline import Maps
from dehazelab.inference.pixels import peak

_compiled = njit(nogil=True, cache=True, fastmath=True, error_model="numpy")


def _frozen(array: ndarray) -> ndarray:
    """Read-only and writable arrays would each get a compilation of their own."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view


def _rows(rgb: ndarray) -> ndarray:
    return _frozen(rgb.reshape(len(rgb), -1))


def conv_pool(rgb: ndarray, weight: ndarray) -> ndarray:
    """``ConvPool(5)`` of an H×W×3 image, as h×w×3."""
    height, width = (math.ceil(side / 5) for side in rgb.shape[:2])
    pooled = np.empty((height, width, 3), float32)
    scaled = weight / float32(peak(rgb.dtype))
    run_in_strips(_conv_pool, height, rgb.size // 3, _rows(rgb), scaled, pooled)
    return pooled


def apply_estimate(rgb: ndarray, estimate: Maps, strength: float) -> ndarray:
    """Dehaze by the maps that ``estimate_fields`` makes of a ``HazeEstimate`` or of ``Gains``."""
    result = np.empty_like(rgb)
    levels = float32(strength), float32(peak(rgb.dtype)), float32(0.5 * (rgb.dtype.kind == "u"))
    kernel, names = (
        (_apply_gains, ["gain", "offset"])
        if "gain" in estimate
        else (_apply_veil, ["transmission", "stencil", "airlight", "floor"])
    )
    maps = (_frozen(estimate[name]) for name in names)
    rows = result.reshape(len(rgb), -1)
    run_in_strips(kernel, len(rgb), rgb.size // 3, _rows(rgb), rows, *maps, *levels)
    return result


@_compiled
def _conv_pool(first: int, last: int, rows: ndarray, weight: ndarray, pooled: ndarray) -> None:
    height, width = rows.shape[0], rows.shape[1] // 3
    # Three image rows at a time, a plane for each colour, inside a frame of zeros.
    planes = np.zeros((3, 3, width + 2), float32)
    # A row of cells after the convolution. What lies outside the image never wins the maximum.
    filtered = np.full((5, 3, 5 * pooled.shape[1]), -1e30, float32)
    highest = np.empty(filtered.shape[2], float32)
    for y in range(5 * first - 2, 5 * last):
        if 0 <= y + 1 < height:
            _split_colours(rows[y + 1], planes[(y + 1) % 3])
        else:
            planes[(y + 1) % 3].fill(0)
        if y < 5 * first:
            continue
        for output in range(3):
            filtered[y % 5, output, :width].fill(0 if y < height else -1e30)
        for c in range(3):
            for i in range(3):
                _add_filtered(filtered[y % 5], planes[(y + i - 1) % 3, c], weight[:, c, i])
        if y % 5 == 4:
            for output in range(3):
                _pool(filtered, output, highest, pooled[y // 5, :, output])


@_compiled
def _split_colours(row: ndarray, planes: ndarray) -> None:
    red, green, blue = planes[0], planes[1], planes[2]
    for x in range(len(row) // 3):
        red[x + 1], green[x + 1], blue[x + 1] = row[3 * x], row[3 * x + 1], row[3 * x + 2]


@_compiled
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


@_compiled
def _pool(rows: ndarray, c: int, high: ndarray, pooled: ndarray) -> None:
    r0, r1, r2, r3, r4 = rows[0, c], rows[1, c], rows[2, c], rows[3, c], rows[4, c]
    for x in range(len(high)):
        high[x] = max(r0[x], r1[x], r2[x], r3[x], r4[x])
    for n in range(len(pooled)):
        x = 5 * n
        pooled[n] = max(high[x], high[x + 1], high[x + 2], high[x + 3], high[x + 4])


@_compiled
def _apply_veil(
    first: int,
    last: int,
    rows: ndarray,
    result: ndarray,
    transmission: ndarray,
    stencil: ndarray,
    airlight: ndarray,
    floor: ndarray,
    strength: float32,
    white: float32,
    half: float32,
) -> None:
    width, lowest = rows.shape[1] // 3, floor[0]
    cell, (_, height, cells) = len(stencil), transmission.shape
    near = np.empty((3, cells + 2), float32)
    phase, enlarged = np.empty(cells, float32), np.empty(cells * cell, float32)
    extra, light = np.empty(3 * width, float32), np.empty(3 * width, float32)
    for i in range(3 * width):
        light[i] = airlight[i % 3, 0, 0] * white
    for y in range(first, last):
        if y == first or y % cell == 0:
            for i in range(3):
                _repeat_edges(transmission[0, min(max(y // cell + i - 1, 0), height - 1)], near[i])
        for column in range(cell):
            _filter(near, stencil[y % cell, column], phase)
            for n in range(cells):
                enlarged[np.uint64(n * cell + column)] = phase[n]
        for x in range(width):
            gain = strength / max(enlarged[x], lowest) - strength
            extra[3 * x], extra[3 * x + 1], extra[3 * x + 2] = gain, gain, gain
        row, out = rows[y], result[y]
        for i in range(3 * width):
            hazy = float32(row[i])
            out[i] = min(max(hazy + extra[i] * (hazy - light[i]) + half, float32(0)), white)


@_compiled
def _repeat_edges(row: ndarray, padded: ndarray) -> None:
    for x in range(len(row)):
        padded[x + 1] = row[x]
    padded[0], padded[-1] = row[0], row[-1]


@_compiled
def _filter(rows: ndarray, k: ndarray, filtered: ndarray) -> None:
    filtered.fill(0)
    for i in range(3):
        row, a, b, c = rows[i], k[i, 0], k[i, 1], k[i, 2]
        for x in range(len(filtered)):
            filtered[x] += a * row[x] + b * row[x + 1] + c * row[x + 2]


@_compiled
def _apply_gains(
    first: int,
    last: int,
    rows: ndarray,
    result: ndarray,
    gain: ndarray,
    offset: ndarray,
    strength: float32,
    white: float32,
    half: float32,
) -> None:
    height, length = rows.shape
    left, right, across = _neighbours(length // 3, gain.shape[2])
    top, bottom, down = _neighbours(height, gain.shape[1])
    # The two map rows that the image row lies between, enlarged, in slots by their parity.
    gains, offsets = np.empty((2, length), float32), np.empty((2, length), float32)
    held = np.full(2, -1)
    for y in range(first, last):
        for n in (top[y], bottom[y]):
            if held[n % 2] != n:
                held[n % 2] = n
                _widen(gain, n, left, right, across, strength, 1 - strength, gains[n % 2])
                _widen(offset, n, left, right, across, strength * white, half, offsets[n % 2])
        g0, g1 = gains[top[y] % 2], gains[bottom[y] % 2]
        b0, b1 = offsets[top[y] % 2], offsets[bottom[y] % 2]
        row, out, lower, upper = rows[y], result[y], down[y], float32(1) - down[y]
        for i in range(length):
            hazy = float32(row[i])
            clear = upper * (g0[i] * hazy + b0[i]) + lower * (g1[i] * hazy + b1[i])
            out[i] = min(max(clear, float32(0)), white)


@_compiled
def _neighbours(size: int, small: int) -> tuple[ndarray, ndarray, ndarray]:
    """For bilinear enlargement: the samples either side of each pixel, and the second's share."""
    before, after, share = (
        np.empty(size, np.int32),
        np.empty(size, np.int32),
        np.empty(size, float32),
    )
    for i in range(size):
        position = max((i + 0.5) * small / size - 0.5, 0.0)
        before[i], after[i] = int(position), min(int(position) + 1, small - 1)
        share[i] = position - before[i]
    return before, after, share


@_compiled
def _widen(
    small: ndarray,
    row: int,
    left: ndarray,
    right: ndarray,
    across: ndarray,
    scale: float32,
    shift: float32,
    wide: ndarray,
) -> None:
    for c in range(3):
        values = small[c, row]
        for x in range(len(across)):
            a, b = values[np.uint32(left[x])], values[np.uint32(right[x])]
            wide[np.uint64(3 * x + c)] = (a + across[x] * (b - a)) * scale + float32(shift)
