import numpy as np
import pytest
from skimage.color import deltaE_ciede2000, lab2rgb, lch2lab, rgb2lab

from dehazelab.metrics import create


def test_clipped_counts_pixels_with_any_channel_at_a_limit():
    image = np.full((10, 10, 3), 128, np.uint8)
    image[0, :, 0], image[1, :5] = 0, 255
    assert create("clipped").score(image) == 15


@pytest.mark.parametrize(("chroma", "turn"), [(20, 25), (35, 0), (20, -40)])
def test_hue_shift_is_the_turn_in_cielab_whatever_the_chroma(chroma, turn):
    hues = np.radians(np.arange(0, 360, 5))

    def wheel(chroma, hues):
        lch = np.stack(np.broadcast_arrays(65, chroma, hues), -1)[None]
        return np.rint(255 * lab2rgb(lch2lab(lch))).astype(np.uint8)

    shift = create("hue_shift").score(wheel(chroma, hues + np.radians(turn)), wheel(20, hues))
    assert shift == pytest.approx(abs(turn), abs=1)


def test_ciede2000_matches_scikit_image_on_the_whole_image(photo, thin_strips):
    hazy = photo // 2 + np.uint8([90, 100, 120])
    expected = deltaE_ciede2000(rgb2lab(photo), rgb2lab(hazy)).mean()
    assert create("ciede2000").score(hazy, photo) == pytest.approx(expected)
