"""The full-resolution passes of the affine models, fused so that each reads the pixels once.

Graph engines do these badly: with three channels, their time goes to moving memory. Each pass
mirrors a reducer, ``HazeEstimate.apply`` or ``Gains.apply``, and is tested against it.
"""

import math
from functools import lru_cache
from itertools import product

import numpy as np
from numpy import float32, ndarray

from dehazelab.errors import require
from dehazelab.inference.engines.jit import (
    Array,
    Lanes,
    Value,
    deinterleave,
    interleave,
    kernel,
    lanes,
    loop,
    maximum,
    minimum,
    when,
)
from dehazelab.inference.pixels import Maps, peak
from dehazelab.inference.threads import run_in_strips

_NEVER_HIGHEST = -1e30


def _rows(image: ndarray) -> ndarray:
    return np.ascontiguousarray(image).reshape(len(image), -1)


def _floats(array: ndarray) -> ndarray:
    return np.ascontiguousarray(array, float32)


def _levels(image: ndarray) -> tuple[float, float]:
    """The value of white, and what rounds a value that is about to be stored."""
    return peak(image.dtype), 0.5 if image.dtype.kind == "u" else 0.0


def conv_pool(rgb: ndarray, weight: ndarray, cell: int = 5) -> ndarray:
    """``ConvPool(cell)`` of an H×W×3 image, as h×w×3."""
    height, width = (math.ceil(side / cell) for side in rgb.shape[:2])
    rows, pooled = _rows(rgb), np.empty((height, width, 3), float32)
    scaled = _floats(weight.reshape(3, 3, 3, 3) / peak(rgb.dtype))

    def strip(first: int, last: int) -> None:
        planes = np.zeros((cell + 2, 3, rgb.shape[1] + 2), float32)
        highest = np.full((3, cell * width), _NEVER_HIGHEST, float32)
        _conv_pool(first, last, rows, scaled, _rows(pooled), planes, highest, cell=cell)

    run_in_strips(strip, height, rgb.size // 3)
    return pooled


@kernel
def _conv_pool(
    first: Value,
    last: Value,
    rows: Array,
    weight: Array,
    pooled: Array,
    planes: Array,
    highest: Array,
    *,
    cell: int,
) -> None:
    height, width = rows.shape[0], rows.shape[1] // 3
    for n in loop(first, last):
        # The rows that a row of cells reads, a plane for each colour, inside a frame of zeros.
        for y in loop(n * cell - 1, (n + 1) * cell + 1):
            nearest = minimum(maximum(y, 0), height - 1)
            is_inside = maximum(minimum(minimum(y + 1, height - y), 1), 0).to_float()
            for x in lanes(width):
                for c, colour in enumerate(deinterleave(rows[nearest, x.times(3)], 3)):
                    planes[y - n * cell + 1, c, x + 1] = colour * is_inside
        past_the_end = [maximum(n * cell + y + 1 - height, 0).to_float() for y in range(cell)]
        for x in lanes(width):
            # All the cell's rows and outputs at once, so that each load serves many products.
            sums = [[past * _NEVER_HIGHEST for past in past_the_end] for _ in range(3)]
            for c, j in product(range(3), range(3)):
                column = [planes[y, c, x + j] for y in range(cell + 2)]
                for output, i in product(range(3), range(3)):
                    tap = weight[output, c, i, j]
                    sums[output] = [s + tap * column[y + i] for y, s in enumerate(sums[output])]
            for output in range(3):
                highest[output, x] = maximum(*sums[output])
        for x in lanes(pooled.shape[1] // 3):
            cells = (deinterleave(highest[output, x.times(cell)], cell) for output in range(3))
            pooled[n, x.times(3)] = interleave([maximum(*columns) for columns in cells])


def thumbnail(rgb: ndarray, side: int, finest: int) -> ndarray:
    """``Thumbnail(side)`` of an H×W×3 image, as side×side×3."""
    (tops, down), (lefts, across) = (_thumbnail_taps(n, side, finest) for n in rgb.shape[:2])
    rows, small = _rows(rgb), np.zeros((side, side, 3), float32)
    taps = tops, down / float32(peak(rgb.dtype)), lefts, across

    def strip(first: int, last: int) -> None:
        _resample(first, last, rows, _rows(small), *taps, np.empty(rows.shape[1], float32))

    run_in_strips(strip, side, rgb.size // 3)
    return small


@lru_cache
def _thumbnail_taps(size: int, side: int, finest: int) -> tuple[ndarray, ndarray]:
    """Along one axis, the first pixel that each sample reads, and its weights from there on."""
    block = math.ceil(size / finest)
    blocks = size // block
    places = _places(side, blocks)
    before = np.minimum(np.floor(places), max(blocks - 2, 0))
    shares = np.stack([1 - (places - before), places - before], 1)[:, :blocks]
    return _floats(before * block), _floats(np.repeat(shares, block, 1) / block)


@kernel
def _resample(
    first: Value,
    last: Value,
    rows: Array,
    small: Array,
    tops: Array,
    down: Array,
    lefts: Array,
    across: Array,
    mixed: Array,
) -> None:
    """Adds to ``small``, by way of ``mixed``, which is a weighted sum of the image's rows."""
    for y in loop(first, last):
        for x in lanes(mixed.shape[0]):
            mixed[x] = rows[tops[y].to_index(), x] * down[y, 0]
        for tap in loop(1, down.shape[1]):
            row, weight = tops[y].to_index() + tap, down[y, tap]
            for x in lanes(mixed.shape[0]):
                mixed[x] += rows[row, x] * weight
        for tap in loop(0, across.shape[1]):
            for n in loop(0, lefts.shape[0]):
                pixel = Lanes(lefts[n].to_index() + tap, 1).times(3)
                small[y, Lanes(n, 1).times(3)] += mixed[pixel] * across[n, tap]


def apply_estimate(rgb: ndarray, estimate: Maps, strength: float) -> ndarray:
    """Dehaze by the maps that ``estimate_fields`` makes of a ``HazeEstimate`` or of ``Gains``."""
    if "gain" in estimate:
        return apply_gains(rgb, estimate["gain"], estimate["offset"], strength)
    return _remove_haze(rgb, strength, **{name: _floats(x) for name, x in estimate.items()})


def _remove_haze(
    rgb: ndarray,
    strength: float,
    transmission: ndarray,
    stencil: ndarray,
    airlight: ndarray,
    floor: ndarray,
) -> ndarray:
    cell, _, size, _ = stencil.shape
    require(
        len(transmission) == 1
        and airlight.size == 3
        and all(cell * transmission.shape[n + 1] >= rgb.shape[n] for n in range(2)),
        "The shared pass takes one airlight, and a transmission of one channel that covers the "
        "image. Set runs_whole = False on the network.",
    )
    cells = np.pad(transmission[0], size // 2, "edge") if size > 1 else transmission[0]
    rows, clear = _rows(rgb), np.empty(rgb.shape, rgb.dtype)
    light = np.tile(airlight.ravel() * float32(peak(rgb.dtype)), rgb.shape[1])
    numbers = float(strength), float(floor[0]), *_levels(rgb)

    def strip(first: int, last: int) -> None:
        stretch = np.empty(cell * transmission.shape[2], float32)
        arrays = rows, _rows(clear), cells, stencil, light, stretch
        _divide_by_transmission(first, last, *arrays, *numbers, cell=cell, size=size)

    run_in_strips(strip, len(rgb), rgb.size // 3)
    return clear


@kernel
def _divide_by_transmission(
    first: Value,
    last: Value,
    rows: Array,
    clear: Array,
    cells: Array,
    stencil: Array,
    light: Array,
    stretch: Array,
    strength: Value,
    floor: Value,
    white: Value,
    half: Value,
    *,
    cell: int,
    size: int,
) -> None:
    """J = I + (I − A)·(1/t − 1), where ``stretch`` holds a row of the last factor."""
    taps = list(product(range(size), range(size)))
    for y in loop(first, last):
        top, phase = y // cell, y % cell
        for x in lanes(stretch.shape[0] // cell):
            near = {(i, j): cells[top + i, x + j] for i, j in taps}
            columns = [sum(stencil[phase, n, *at] * near[at] for at in taps) for n in range(cell)]
            stretch[x.times(cell)] = interleave(
                [strength / maximum(transmission, floor) - strength for transmission in columns]
            )
        for x in lanes(rows.shape[1] // 3):
            hazy = rows[y, x.times(3)]
            value = hazy + half + interleave([stretch[x]] * 3) * (hazy - light[x.times(3)])
            clear[y, x.times(3)] = minimum(maximum(value, 0), white)


def apply_gains(image: ndarray, gain: ndarray, offset: ndarray, strength: float = 1) -> ndarray:
    """gain·image + offset, clipped, for an H×W×C image and C×h×w maps that span it."""
    require(
        gain.shape == offset.shape and len(gain) == image.shape[2],
        "The shared pass takes gains and offsets of one size, with three channels each. "
        "Set runs_whole = False on the network.",
    )
    (white, half), height, width = _levels(image), *image.shape[:2]
    maps = np.stack([strength * gain + (1 - strength), strength * white * offset + half], -1)
    # A last row and column to interpolate towards, and each place's gains beside its offsets.
    maps = np.pad(maps.transpose(1, 2, 3, 0), [(0, 1), (0, 1), (0, 0), (0, 0)], "edge")
    small = _floats(maps).reshape(len(maps), -1)
    places = _places(height, gain.shape[1]), _places(width, gain.shape[2])
    rows, clear = _rows(image), np.empty(image.shape, image.dtype)

    def strip(first: int, last: int) -> None:
        wide, held = np.empty((2, 2, rows.shape[1]), float32), np.full(2, -1, float32)
        arrays = rows, _rows(clear), small, *places, wide, held
        _multiply_and_add(first, last, *arrays, white, channels=image.shape[2])

    run_in_strips(strip, height, height * width)
    return clear


def _places(size: int, small: int) -> ndarray:
    """Where bilinear resizing puts each of ``size`` pixels among ``small`` samples."""
    return _floats(np.clip((np.arange(size) + 0.5) * small / size - 0.5, 0, small - 1))


@kernel
def _multiply_and_add(
    first: Value,
    last: Value,
    rows: Array,
    clear: Array,
    small: Array,
    down: Array,
    across: Array,
    wide: Array,
    held: Array,
    white: Value,
    *,
    channels: int,
) -> None:
    """``wide`` keeps the two map rows around an image row, enlarged, in slots by their parity."""
    for y in loop(first, last):
        top = down[y].to_index()
        for n in loop(top, top + 2):
            with when(n.to_float() > held[n % 2]):
                held[n % 2] = n.to_float()
                for x in loop(0, across.shape[0]):
                    left = across[x].to_index()
                    share = across[x] - left.to_float()
                    for which in range(2):
                        a, b = (
                            small[n, Lanes(2 * (left + side) + which, 1).times(channels)]
                            for side in range(2)
                        )
                        wide[n % 2, which, Lanes(x, 1).times(channels)] = a + share * (b - a)
        upper, lower, share = top % 2, (top + 1) % 2, down[y] - top.to_float()
        for x in lanes(rows.shape[1]):
            hazy = rows[y, x]
            a, b = (wide[slot, 0, x] * hazy + wide[slot, 1, x] for slot in (upper, lower))
            clear[y, x] = minimum(maximum(a + share * (b - a), 0), white)


def weigh_colours(rgb: ndarray, weights: tuple[float, float, float]) -> ndarray:
    """The weighted sum of an H×W×3 image's colours, as H×W float32 with white at 1."""
    rows, plane = _rows(rgb), np.empty(rgb.shape[:2], float32)
    scaled = _floats(np.array(weights) / peak(rgb.dtype))
    run_in_strips(lambda *strip: _weigh(*strip, rows, plane, scaled), len(rgb), plane.size)
    return plane


@kernel
def _weigh(first: Value, last: Value, rows: Array, plane: Array, weights: Array) -> None:
    for y in loop(first, last):
        for x in lanes(plane.shape[1]):
            colours = deinterleave(rows[y, x.times(3)], 3)
            plane[y, x] = sum(weights[c] * colour for c, colour in enumerate(colours))
