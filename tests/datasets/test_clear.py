import cv2
import numpy as np
import pytest
from tiny_data import save, scene, to_uint8, write_clear_photos

from dehazelab.datasets.catalog import examples
from dehazelab.datasets.maps import fit_to_skyline
from dehazelab.errors import UserError


def photographs(path):
    return examples("clear", "all", None, path)


def test_photographs_alone_split_and_get_a_depth_that_recedes_upwards(tmp_path):
    write_clear_photos(tmp_path)
    splits = [examples("clear", split, None, tmp_path) for split in ("train", "val", "test")]
    assert sorted(e.name for split in splits for e in split) == [f"{n}.bmp" for n in range(8)]
    frames = splits[0][0].read()
    assert frames.hazy is None and frames.sky is None
    assert frames.depth[0].mean() > frames.depth[-1].mean()


@pytest.mark.parametrize(
    ("path", "photo", "depth", "sky"),
    [
        (".", "photos/park/{}.jpg", "depth/park/{}.png", "sky/park/{}.png"),
        ("photos", "photos/park/{}.jpg", "depth/park/{}.png", "sky/park/{}.png"),
        (".", "IMG_{}.JPG", "Depth maps/IMG_{}_depth.png", "sky_masks/img_{}.png"),
        (".", "{}.jpg", "{}_depth.png", "{}_sky.png"),
        (".", "{}/image.jpg", "{}/depth.png", "{}/sky_mask.png"),
    ],
)
def test_maps_are_found_beside_the_photographs_at_any_size(tmp_path, path, photo, depth, sky):
    for number in range(3):
        save(tmp_path / photo.format(number), scene(number)[0])
    sideways = np.linspace(0, 1, 32)[None].repeat(24, axis=0)
    save(tmp_path / depth.format(1), (sideways * 60000).astype(np.uint16))
    save(tmp_path / sky.format(2), (sideways.T[:24].repeat(2, axis=1) < 0.3).astype(np.uint8))
    plain, deep, open_air = (example.read() for example in photographs(tmp_path / path))
    assert plain.sky is None and deep.sky is None
    np.testing.assert_allclose(deep.depth[7], np.linspace(0, 1, 64), atol=0.02)
    assert open_air.sky[0].min() == 255 and open_air.sky[-1].max() == 0


def test_photographs_of_the_sky_are_not_masks(tmp_path):
    for name in ("sky/1.jpg", "city/1.jpg", "blue_sky.jpg", "ocean_depth.jpg"):
        save(tmp_path / name, scene(len(name))[0])
    assert [len(example.files) for example in photographs(tmp_path)] == [1] * 4


def test_depth_maps_of_no_photograph_are_named(tmp_path):
    write_clear_photos(tmp_path)
    save(tmp_path / "depth/other.png", to_uint8(scene(0)[1]))
    with pytest.raises(UserError, match=r"other\.png is the depth map of no photograph"):
        photographs(tmp_path)


def test_blurred_maps_are_fitted_to_the_skyline():
    sky = np.ones((200, 300), np.float32)
    sky[120:] = sky[50:, 100:160] = 0
    photo = np.where(sky[..., None], (120, 170, 240), (90, 70, 50)).astype(np.uint8)
    rough = cv2.GaussianBlur(np.roll(sky, 2, axis=1), (0, 0), 3)
    depth, fitted = fit_to_skyline(photo, 0.4 + 0.6 * rough, rough)
    assert np.abs(fitted - sky).mean() < np.abs(rough - sky).mean() / 10
    np.testing.assert_allclose(depth[sky == 0], 0.4, atol=0.05)
