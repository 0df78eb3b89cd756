import itertools

import numpy as np
import pytest
from inference.fakes import Darken, darkener
from skimage import data

from dehazelab.errors import UserError
from dehazelab.inference.dehazer import Dehazer

SCENE = data.astronaut()[::8, ::8].astype(np.float32) / 255
OTHER = data.coffee()[:384:6, :384:6].astype(np.float32) / 255


def hazy(scene, transmission=0.5):
    return scene * transmission + 0.8 * (1 - transmission)


class Jittery(Darken):
    def __init__(self):
        super().__init__()
        self.errors = itertools.cycle([0.1, 0])

    def estimate(self, rgb):
        return {"veil": super().estimate(rgb)["veil"] + next(self.errors)}


def flicker(pipeline, **options):
    clear = list(Dehazer(pipeline, "jittery").stream([hazy(SCENE)] * 20, **options))
    return np.abs(np.diff(clear, axis=0)).mean()


def test_smoothing_steadies_a_jittery_estimate():
    assert flicker(Jittery(), smoothing=0) == pytest.approx(0.1, abs=0.001)
    assert flicker(Jittery()) < 0.01


def test_a_finished_image_is_never_averaged():
    pipeline = Jittery()
    pipeline.affine = False
    assert flicker(pipeline) == pytest.approx(0.1, abs=0.001)


def test_a_moving_object_leaves_no_trail():
    frames = [hazy(SCENE) for _ in range(8)]
    for step, frame in enumerate(frames):
        frame[20:28, 4 * step : 4 * step + 8] = 0
    for frame, clear in zip(frames, darkener().stream(frames), strict=True):
        assert np.allclose(clear, darkener()(frame), atol=1e-6)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (hazy(SCENE), hazy(OTHER)),
        (hazy(SCENE, 0.15), hazy(OTHER, 0.15)),
        (hazy(SCENE), hazy(SCENE)[:-1]),
    ],
    ids=["cut", "cut in dense haze", "new size"],
)
def test_the_past_is_forgotten(before, after):
    *_, last = darkener().stream([before, before, after])
    assert np.array_equal(last, darkener()(after))


def test_a_camera_is_read_one_frame_at_a_time_and_may_reuse_its_buffer():
    buffer = np.empty((8, 8, 3), np.uint8)

    def camera():
        for level in itertools.cycle([200, 40]):
            buffer[:] = level
            yield buffer

    stream = darkener().stream(camera())
    assert [(next(stream).max(), buffer.max()) for _ in range(2)] == [(100, 200), (20, 40)]


def test_smoothing_that_never_forgets_is_refused_at_once():
    with pytest.raises(UserError, match="Smoothing"):
        darkener().stream([], smoothing=1)
