import itertools

import cv2
import numpy as np
import pytest
from inference.fakes import Darken, darkener
from skimage import data

import dehazelab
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


def flicker(pipeline, pan=0, **options):
    """The mean change in a point of the scene between frames, as the camera pans."""
    scene = hazy(cv2.resize(SCENE, (192, 96), interpolation=cv2.INTER_CUBIC).clip(0, 1))
    frames = [scene[:, pan * step :][:, :96] for step in range(20)]
    clear = np.stack(list(Dehazer(pipeline, "jittery").stream(frames, **options)))
    return np.abs(clear[1:, :, : 96 - pan] - clear[:-1, :, pan:]).mean()


def test_smoothing_steadies_a_jittery_estimate():
    assert flicker(Jittery(), smoothing=0) == pytest.approx(0.1, abs=0.001)
    assert flicker(Jittery()) < 0.01


def test_the_average_follows_a_panning_camera():
    assert flicker(Jittery(), pan=3, smoothing=0) == pytest.approx(0.1, abs=0.001)
    assert flicker(Jittery(), pan=3) < 0.03


def test_a_jumping_airlight_is_steadied():
    pipeline, airlights = Darken(), itertools.cycle(np.float32([0.3, 0.2]))
    pipeline.estimate = lambda _: {"veil": np.full((1, 1, 1), next(airlights))}
    assert flicker(pipeline) < 0.01


def test_sensor_noise_no_longer_makes_the_dark_channel_prior_flicker():
    noise = np.random.default_rng(0).normal(0, 0.008, (16, 256, 256, 3))
    frames = hazy(data.astronaut()[::2, ::2] / 255) + noise

    def brightness_change(**options):
        clear = list(dehazelab.load("dcp").stream(frames, **options))
        return np.abs(np.diff(np.mean(clear, axis=(1, 2)), axis=0)).mean()

    assert brightness_change() < brightness_change(smoothing=0) / 2


def test_a_finished_image_is_never_averaged():
    pipeline = Jittery()
    pipeline.affine = False
    assert flicker(pipeline) == pytest.approx(0.1, abs=0.001)


def test_a_moving_object_leaves_no_trail():
    frames = [hazy(SCENE) for _ in range(8)]
    for step, frame in enumerate(frames):
        frame[20:28, 4 * step : 4 * step + 8] = 0
    for frame, clear in zip(frames, darkener().stream(frames), strict=True):
        # The object changes the veil by over 0.2.
        assert np.allclose(clear, darkener()(frame), atol=0.01)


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
