"""The last pass, which applies a ``HazeEstimate`` or ``Gains`` to an image's own pixels."""

from functools import lru_cache

import numpy as np
from numpy import float32, ndarray, uint64

from dehazelab.errors import require
from dehazelab.inference.engines.passes.kernels import (
    as_rows,
    bilinear_places,
    frozen,
    helper,
    kernel,
)
from dehazelab.inference.pixels import Maps, peak
from dehazelab.inference.threads import run_in_strips


def apply_estimate(rgb: ndarray, estimate: Maps, strength: float) -> ndarray:
    """Dehaze by the maps that ``estimate_fields`` makes of a ``HazeEstimate`` or of ``Gains``."""
    if "gain" in estimate:
        return apply_gains(rgb, estimate["gain"], estimate["offset"], strength)
    return _remove_haze(rgb, strength, **{name: frozen(x) for name, x in estimate.items()})


def _levels(image: ndarray, strength: float) -> tuple[float32, float32, float32]:
    """The strength, the value of white, and what rounds a value that is about to be stored."""
    return float32(strength), float32(peak(image.dtype)), float32(0.5 * (image.dtype.kind == "u"))


def _remove_haze(
    rgb: ndarray,
    strength: float,
    transmission: ndarray,
    stencil: ndarray,
    airlight: ndarray,
    floor: ndarray,
) -> ndarray:
    (height, width, _), cell, cells = rgb.shape, len(stencil), transmission.shape[2]
    require(
        stencil.shape in ((1, 1, 1, 1), (cell, cell, 3, 3))
        and (len(transmission), airlight.size) == (1, 3)
        and cell * transmission.shape[1] >= height
        and cell * cells >= width,
        "The shared pass takes one airlight, a transmission of one channel that covers the image, "
        "and a 3×3 stencil. Set runs_whole = False on the network.",
    )
    rows, clear = as_rows(rgb), np.empty(rgb.shape, rgb.dtype)
    light = np.tile(airlight.ravel() * float32(peak(rgb.dtype)), width)
    arguments = rows, clear.reshape(rows.shape), transmission[0], stencil, light, floor[0]

    def strip(first: int, last: int) -> None:
        sizes = (3, cells + 2), (cell, cells), cell * cells, 3 * width
        scratch = (np.empty(size, float32) for size in sizes)
        _divide_by_transmission(first, last, *arguments, *_levels(rgb, strength), *scratch)

    run_in_strips(strip, height, height * width)
    return clear


@kernel
def _divide_by_transmission(
    first: int,
    last: int,
    rows: ndarray,
    clear: ndarray,
    transmission: ndarray,
    stencil: ndarray,
    light: ndarray,
    floor: float32,
    strength: float32,
    white: float32,
    half: float32,
    near: ndarray,
    phases: ndarray,
    enlarged: ndarray,
    stretch: ndarray,
) -> None:
    """J = I + (I − A)·(1/t − 1), where ``stretch`` holds a row of the last factor."""
    cell, (height, cells) = len(stencil), transmission.shape
    for y in range(first, last):
        if stencil.shape[2] == 1:
            row, scale = transmission[y], stencil[0, 0, 0, 0]
            for x in range(cells):
                enlarged[x] = scale * row[x]
        else:
            if y == first or y % cell == 0:
                for i in range(3):
                    _repeat_edges(transmission[min(max(y // cell + i - 1, 0), height - 1)], near[i])
            _enlarge(near, stencil[y % cell], phases, enlarged)
        for x in range(len(stretch) // 3):
            extra = strength / max(enlarged[x], floor) - strength
            stretch[3 * x], stretch[3 * x + 1], stretch[3 * x + 2] = extra, extra, extra
        pixels, out = rows[y], clear[y]
        for i in range(len(stretch)):
            hazy = float32(pixels[i])
            out[i] = min(max(hazy + stretch[i] * (hazy - light[i]) + half, float32(0)), white)


@helper
def _repeat_edges(row: ndarray, padded: ndarray) -> None:
    for x in range(len(row)):
        padded[x + 1] = row[x]
    padded[0], padded[-1] = row[0], row[-1]


@helper
def _enlarge(near: ndarray, stencil: ndarray, phases: ndarray, enlarged: ndarray) -> None:
    """One row of pixels from the three rows of cells around it, a column of each cell at a time."""
    (cell, cells), above, level, below = phases.shape, near[0], near[1], near[2]
    for column in range(cell):
        k, phase = stencil[column], phases[column]
        a, b, c, d, e, f = k[0, 0], k[0, 1], k[0, 2], k[1, 0], k[1, 1], k[1, 2]
        g, h, i = k[2, 0], k[2, 1], k[2, 2]
        for x in range(cells):
            total = a * above[x] + b * above[x + 1] + c * above[x + 2]
            total += d * level[x] + e * level[x + 1] + f * level[x + 2]
            phase[x] = total + g * below[x] + h * below[x + 1] + i * below[x + 2]
    if cell == 5:  # TGL-Net's. Only with a constant stride is this vectorised.
        p0, p1, p2, p3, p4 = phases[0], phases[1], phases[2], phases[3], phases[4]
        for x in range(cells):
            enlarged[5 * x], enlarged[5 * x + 1], enlarged[5 * x + 2] = p0[x], p1[x], p2[x]
            enlarged[5 * x + 3], enlarged[5 * x + 4] = p3[x], p4[x]
    else:
        for x in range(len(enlarged)):
            enlarged[x] = phases[x % cell, x // cell]


def apply_gains(image: ndarray, gain: ndarray, offset: ndarray, strength: float = 1) -> ndarray:
    """gain·image + offset, clipped, for an H×W×C image and C×h×w maps that span it."""
    height, width, channels = image.shape
    require(
        gain.shape == offset.shape and len(gain) == channels,
        "The shared pass takes gains and offsets of one size, with three channels each. "
        "Set runs_whole = False on the network.",
    )
    rows, clear = as_rows(image), np.empty(image.shape, image.dtype)
    arguments = rows, clear.reshape(rows.shape), frozen(gain), frozen(offset)
    places = *_neighbours(height, gain.shape[1]), *_neighbours(width, gain.shape[2])

    def strip(first: int, last: int) -> None:
        gains, offsets = np.empty((2, 2, rows.shape[1]), float32)
        _multiply_and_add(
            first, last, *arguments, *places, *_levels(image, strength), gains, offsets
        )

    run_in_strips(strip, height, height * width)
    return clear


@lru_cache
def _neighbours(size: int, samples: int) -> tuple[ndarray, ndarray]:
    """For bilinear enlargement: the sample before each pixel, and the share of the one after."""
    share, before = np.modf(bilinear_places(size, samples))
    return frozen(before, np.int32), frozen(share)


@kernel
def _multiply_and_add(
    first: int,
    last: int,
    rows: ndarray,
    clear: ndarray,
    gain: ndarray,
    offset: ndarray,
    top: ndarray,
    down: ndarray,
    left: ndarray,
    across: ndarray,
    strength: float32,
    white: float32,
    half: float32,
    gains: ndarray,
    offsets: ndarray,
) -> None:
    """The two map rows that an image row lies between are kept enlarged, in slots by parity."""
    widened = -1
    for y in range(first, last):
        for n in range(max(top[y], widened + 1), top[y] + 2):
            widened, own = n, min(n, gain.shape[1] - 1)
            _widen(gain, own, left, across, strength, float32(1) - strength, gains[n % 2])
            _widen(offset, own, left, across, strength * white, half, offsets[n % 2])
        g0, g1 = gains[top[y] % 2], gains[1 - top[y] % 2]
        b0, b1 = offsets[top[y] % 2], offsets[1 - top[y] % 2]
        row, out, lower, upper = rows[y], clear[y], down[y], float32(1) - down[y]
        for i in range(len(row)):
            hazy = float32(row[i])
            value = upper * (g0[i] * hazy + b0[i]) + lower * (g1[i] * hazy + b1[i])
            out[i] = min(max(value, float32(0)), white)


@helper
def _widen(
    small: ndarray,
    row: int,
    left: ndarray,
    across: ndarray,
    scale: float32,
    shift: float32,
    wide: ndarray,
) -> None:
    channels, last = len(small), small.shape[2] - 1
    for c in range(channels):
        values = small[c, row]
        for x in range(len(across)):
            a, b = values[uint64(left[x])], values[uint64(min(left[x] + 1, last))]
            wide[uint64(channels * x + c)] = (a + across[x] * (b - a)) * scale + shift
