"""The full-resolution passes of the affine models, fused so that each reads the pixels once.

Graph engines do these badly: with three channels, their time goes to moving memory. Each pass
mirrors a torch definition (``ConvPool``, ``Veil.apply``, ``Gains.apply``) and is tested against it.
Inner loops run over whole rows of plain arrays, which is what the compiler vectorises.
"""

import math

import numpy as np
from numba import njit
from numpy import float32, ndarray

from dehazelab.inference.pipeline import Maps
from dehazelab.inference.pixels import peak
from dehazelab.inference.strips import run_in_strips

_compiled = njit(nogil=True, cache=True, fastmath=True, error_model="numpy")


def _frozen(array: ndarray) -> ndarray:
    """Read-only and writable arrays would each get a compilation of their own."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view


def _rows(rgb: ndarray) -> ndarray:
    return _frozen(rgb.reshape(len(rgb), -1))


def conv_pool(rgb: ndarray, weight: ndarray, cell: int) -> ndarray:
    """``ConvPool`` of an H×W×3 image, as h×w×3."""
    height, width = (math.ceil(side / cell) for side in rgb.shape[:2])
    pooled = np.empty((height, width, 3), float32)
    scaled = weight / float32(peak(rgb.dtype))
    run_in_strips(_conv_pool, height, rgb.size // 3, _rows(rgb), scaled, cell, pooled)
    return pooled


def apply_estimate(rgb: ndarray, estimate: Maps, strength: float) -> ndarray:
    """Dehaze by the fields of a ``Veil`` (and its ``floor``) or of ``Gains``, without batch axes."""
    result = np.empty_like(rgb)
    levels = float32(strength), float32(peak(rgb.dtype)), float32(0.5 * (rgb.dtype.kind == "u"))
    names = ("gain", "offset") if "gain" in estimate else ("transmission", "airlight", "floor")
    kernel = _apply_gains if "gain" in estimate else _apply_veil
    maps = (_frozen(estimate[name]) for name in names)
    rows = result.reshape(len(rgb), -1)
    run_in_strips(kernel, len(rgb), rgb.size // 3, _rows(rgb), rows, *maps, *levels)
    return result


@_compiled
def _conv_pool(
    first: int, last: int, rows: ndarray, weight: ndarray, cell: int, pooled: ndarray
) -> None:
    height, width = rows.shape[0], rows.shape[1] // 3
    # Three image rows at a time, a plane for each colour, inside a frame of zeros.
    planes = np.zeros((3, 3, width + 2), float32)
    total = np.empty(width, float32)
    highest = np.empty((3, width), float32)
    for y in range(first * cell - 2, min(last * cell, height)):
        red, green, blue = planes[(y + 1) % 3, 0], planes[(y + 1) % 3, 1], planes[(y + 1) % 3, 2]
        if 0 <= y + 1 < height:
            row = rows[y + 1]
            for x in range(width):
                red[x + 1], green[x + 1], blue[x + 1] = row[3 * x], row[3 * x + 1], row[3 * x + 2]
        else:
            planes[(y + 1) % 3].fill(0)
        if y < first * cell:
            continue
        if y % cell == 0:
            highest.fill(-1e30)
        for output in range(3):
            total.fill(0)
            for c in range(3):
                above, here, below = (
                    planes[(y - 1) % 3, c],
                    planes[y % 3, c],
                    planes[(y + 1) % 3, c],
                )
                _add_filtered(total, above, here, below, weight[output, c])
            best = highest[output]
            for x in range(width):
                best[x] = max(best[x], total[x])
            if y % cell == cell - 1 or y == height - 1:
                _pool_row(best, cell, pooled[y // cell, :, output])


@_compiled
def _add_filtered(total: ndarray, up: ndarray, here: ndarray, down: ndarray, k: ndarray) -> None:
    a, b, c, d, e, f = k[0, 0], k[0, 1], k[0, 2], k[1, 0], k[1, 1], k[1, 2]
    g, h, i = k[2, 0], k[2, 1], k[2, 2]
    for x in range(len(total)):
        total[x] += (
            (a * up[x] + b * up[x + 1] + c * up[x + 2])
            + (d * here[x] + e * here[x + 1] + f * here[x + 2])
            + (g * down[x] + h * down[x + 1] + i * down[x + 2])
        )


@_compiled
def _pool_row(row: ndarray, cell: int, pooled: ndarray) -> None:
    for n in range(len(pooled)):
        best = row[np.uint64(n * cell)]
        for x in range(np.uint64(n * cell + 1), np.uint64(min(n * cell + cell, len(row)))):
            best = max(best, row[x])
        pooled[n] = best


@_compiled
def _apply_veil(
    first: int,
    last: int,
    rows: ndarray,
    result: ndarray,
    transmission: ndarray,
    airlight: ndarray,
    floor: ndarray,
    strength: float32,
    white: float32,
    half: float32,
) -> None:
    cell, cells = round(math.sqrt(transmission.shape[0])), transmission.shape[2]
    width, lowest = rows.shape[1] // 3, floor[0]
    joined = np.empty(cells * cell, float32)
    extra = np.empty(3 * width, float32)
    light = np.empty(3 * width, float32)
    for i in range(3 * width):
        light[i] = airlight[i % 3, 0, 0] * white
    for y in range(first, last):
        for phase in range(cell):
            source = transmission[y % cell * cell + phase, y // cell]
            for n in range(cells):
                joined[np.uint64(n * cell + phase)] = source[n]
        for x in range(width):
            gain = strength / max(joined[x], lowest) - strength
            extra[3 * x], extra[3 * x + 1], extra[3 * x + 2] = gain, gain, gain
        row, out = rows[y], result[y]
        for i in range(3 * width):
            hazy = float32(row[i])
            out[i] = min(max(hazy + extra[i] * (hazy - light[i]) + half, float32(0)), white)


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
    """For bilinear enlargement: the samples on either side of each pixel, and the second's share."""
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
