import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from inference.fakes import darkener, white
from PIL import Image

from dehazelab.errors import UserError

RGBA = np.random.default_rng(0).random((6, 9, 4))


def expected(pixels):
    """What ``darkener`` should make of H×W×C floats."""
    clear = pixels.copy()
    colour = clear[..., : 3 if pixels.shape[2] > 2 else 1]
    visible = pixels[..., -1:] > 0 if pixels.shape[2] in (2, 4) else 1
    colour -= visible * colour.min(2, keepdims=True) / 2
    return clear


@pytest.mark.parametrize("dtype", ["u1", "u2", ">u2", "f2", "f4", "f8"])
@pytest.mark.parametrize("channels", [0, 1, 2, 3, 4])
def test_arrays_keep_shape_dtype_and_alpha(dtype, channels):
    scale = white(np.empty(0, dtype))
    stored = (RGBA * scale).astype(dtype)
    stored.flags.writeable = False
    image = stored[::-1, ::2, slice(channels) if channels else 0]
    clear = darkener()(image)
    assert (clear.shape, clear.dtype) == (image.shape, image.dtype)
    assert np.allclose(
        np.atleast_3d(clear / scale), expected(np.atleast_3d(image / scale)), atol=3e-3
    )
    if channels in (2, 4):
        assert np.array_equal(clear[..., -1], image[..., -1])


def test_contiguous_rgb_is_copied_neither_in_nor_out():
    image, result = np.zeros((2, 4, 4, 3), np.uint8)
    dehazer = darkener()
    dehazer.pipeline.apply = lambda rgb, *_: result if np.shares_memory(rgb, image) else None
    assert np.shares_memory(dehazer(image), result)


def test_strength_runs_from_an_exact_copy_to_the_full_effect():
    copy = darkener()(RGBA, strength=0)
    assert np.array_equal(copy, RGBA) and not np.shares_memory(copy, RGBA)
    assert np.allclose(darkener()(RGBA, strength=0.5), (RGBA + expected(RGBA)) / 2, atol=1e-6)


@pytest.mark.parametrize(
    ("mode", "result"),
    [*((m, m) for m in ("L", "LA", "RGB", "RGBA")), ("P", "RGB"), ("CMYK", "RGB"), ("1", "L")],
)
def test_pillow_images_keep_their_metadata(mode, result):
    image = Image.fromarray((RGBA[..., :3] * 255).astype(np.uint8)).convert(mode)
    image.info["dpi"] = (300, 300)
    clear = darkener()(image)
    assert (clear.mode, clear.info["dpi"]) == (result, (300, 300))
    assert np.allclose(
        np.atleast_3d(clear), expected(np.atleast_3d(image.convert(result)) / 1), atol=1
    )


@pytest.mark.parametrize("value", [np.uint16(60000), np.float32(0.5)])
def test_deep_pillow_images_keep_their_depth(value):
    image = Image.fromarray(np.full((3, 3), value))
    clear = darkener()(image)
    assert clear.mode == image.mode and np.allclose(clear, value / 2)


@pytest.mark.parametrize("dtype", [torch.uint8, torch.bfloat16, torch.float16, torch.float64])
@pytest.mark.parametrize("batched", [False, True])
def test_tensors_come_back_as_tensors(dtype, batched):
    scale = 255 if dtype == torch.uint8 else 1
    pixels = np.stack([RGBA, RGBA[::-1]])[..., :3]
    wanted = torch.from_numpy(np.stack([expected(image) for image in pixels])).permute(0, 3, 1, 2)
    images = (torch.from_numpy(pixels).permute(0, 3, 1, 2) * scale).to(dtype)
    images.requires_grad_(dtype.is_floating_point)
    images, wanted = (images, wanted) if batched else (images[0], wanted[0])
    before = images.clone()
    clear = darkener()(images)
    assert (clear.dtype, clear.shape) == (dtype, images.shape)
    assert torch.allclose(clear.double() / scale, wanted, atol=0.01)
    assert torch.equal(images, before)


@pytest.mark.parametrize(
    ("image", "message"),
    [
        (RGBA * 255, "such as 255"),
        (RGBA - 0.5, r"\[0, 1\]"),
        (np.where(RGBA > 0.9, np.nan, RGBA), "NaN"),
        (RGBA.astype(np.int64), "int64"),
        (RGBA[:0], "H×W"),
        (RGBA.T, "H×W×C"),
        (RGBA[None], "H×W×C"),
        (torch.from_numpy(RGBA), "C×H×W"),
        ("photo.jpg", "not str"),
    ],
)
def test_a_wrong_image_is_explained(image, message):
    with pytest.raises(UserError, match=message):
        darkener()(image)


@pytest.mark.parametrize("strength", [-0.1, 80, float("nan")])
def test_strength_out_of_range_is_refused(strength):
    with pytest.raises(UserError, match="Strength"):
        darkener()(RGBA, strength)


def test_threads_do_not_mix_their_images():
    images = np.random.default_rng(0).random((32, 64, 64, 3))
    with ThreadPoolExecutor(4) as pool:
        for image, clear in zip(images, pool.map(darkener(), images), strict=True):
            assert np.allclose(clear, expected(image), atol=1e-6)


def test_photos_import_neither_torch_nor_pyav():
    code = "import sys, dehazelab.inference.files.batch\n"
    code += "sys.exit(bool({'torch', 'av', 'PIL', 'tifffile'} & {*sys.modules}))"
    subprocess.run([sys.executable, "-c", code], check=True)
