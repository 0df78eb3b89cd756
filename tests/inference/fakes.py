import numpy as np

from dehazelab.inference.dehazer import Dehazer


class Darken:
    """A locally affine pipeline that takes away a share of each pixel's darkest channel."""

    affine = True

    def __init__(self, share=0.5):
        self.share = share

    def estimate(self, rgb):
        assert rgb.flags.c_contiguous and rgb.shape[2] == 3
        assert rgb.dtype in (np.uint8, np.uint16, np.float32)
        return {"veil": (self.share * rgb.min(2)[None] / white(rgb)).astype(np.float32)}

    def apply(self, rgb, estimate, strength):
        clear = (rgb - strength * estimate["veil"][0, ..., None] * white(rgb)).clip(0, white(rgb))
        return (clear if white(rgb) == 1 else clear.round()).astype(rgb.dtype)


def white(rgb):
    return 1 if rgb.dtype.kind == "f" else np.iinfo(rgb.dtype).max


def darkener(share=0.5):
    return Dehazer(Darken(share), "darken")


class Stretch:
    """Subtracts the whole picture's mean, so that any pixel it sees changes every other."""

    affine = False

    def estimate(self, rgb):
        return {"mean": rgb.mean()}

    def apply(self, rgb, estimate, strength):
        return (2.0 * rgb - estimate["mean"]).clip(0, white(rgb)).astype(rgb.dtype)


def stretcher():
    return Dehazer(Stretch(), "stretch")
