"""A sheet of training samples, so that users see what a run learns from."""

import math

import numpy as np

from dehazelab.datamodules.batches import Collate, TrainingBatches
from dehazelab.datamodules.cache import Prepared, Pyramid
from dehazelab.datamodules.guide import Guide
from dehazelab.datamodules.recipe import Recipe
from dehazelab.images.sizes import shrink
from dehazelab.io.console import progress

_LONGEST_SIDE = 384
_GAP = 4


def draw_sheet(recipe: Recipe, seed: int, count: int) -> np.ndarray:
    """A run's first ``count`` samples as H×W×3 uint8, each input to the left of its target.

    Only the images that are drawn are decoded, and none is cached.
    """
    pyramid = Pyramid(tuple(recipe.sides), guide=None)
    sets = {
        name: [Prepared(each, pyramid, None) for each in recipe.catalog.examples(name, "train")]
        for name in recipe.datasets
    }
    batches = TrainingBatches(sets, recipe, Collate({"clear"}, Guide()), seed)
    tiles = []
    for position in progress(range(count), "Drawing samples"):
        sample = batches.sample(position)
        pair = np.hstack([sample[name].permute(1, 2, 0).numpy() for name in ("hazy", "clear")])
        pair = shrink(pair, max(recipe.crop) / _LONGEST_SIDE)
        tiles.append(np.pad(pair, [(_GAP, _GAP), (_GAP, _GAP), (0, 0)], constant_values=255))
    columns = max(round(math.sqrt(count / 1.5)), 1)
    tiles += [np.full_like(tiles[0], 255)] * (-count % columns)
    return np.vstack([np.hstack(tiles[n : n + columns]) for n in range(0, len(tiles), columns)])
