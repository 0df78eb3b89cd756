"""What a user asks of every file in one command."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from dehazelab.errors import require
from dehazelab.images import read_picture
from dehazelab.images.picture import colour_of, transparent


@dataclass(frozen=True)
class Options:
    """The options of ``dehazelab dehaze`` that concern files.

    Args:
        strength: From 0, no change, to 1, the full effect.
        mask: An image that is white over the pixels to leave out.
        bits: How many bits of each sample are used, in images deeper than 8 bits.
        quality: From 1 to 100, for lossy encoders. None takes each one's default.
        format: The suffix, with its dot, of results in a folder or on standard output.
    """

    strength: float = 1.0
    overwrite: bool = False
    mask: Path | None = None
    bits: int | None = None
    quality: int | None = None
    format: str | None = None
    side_by_side: bool = False
    strip_metadata: bool = False

    @cached_property
    def masked(self) -> np.ndarray | None:
        """H×W booleans, true under the mask."""
        if self.mask is None:
            return None
        pixels = read_picture(self.mask).pixels
        levels = colour_of(pixels).max(2)
        if transparent(pixels) is not None:  # painted, in any colour, on a clear layer
            levels = pixels[..., -1]
        return levels > levels.max() / 2  # as good for 0 and 1 as for a JPEG's blurred edges

    def masked_in(self, size: tuple[int, ...], name: object) -> np.ndarray | None:
        """``masked``, which must have this width and height."""
        if self.masked is not None:
            height, width = self.masked.shape
            require(
                (width, height) == size,
                f"The mask {self.mask} is {width}×{height}, but {name} is {size[0]}×{size[1]}. "
                "Draw it at the size at which the input is shown.",
            )
        return self.masked
