"""A tiny data root that holds every dataset in its official layout."""

from collections.abc import Iterable
from pathlib import Path

import cv2
import h5py
import numpy as np
from PIL import Image
from scipy.io import savemat

HEIGHT, WIDTH, BORDER = 48, 64, 10
NYU_FRAMES = 30
NYU_TEST_FRAMES = (0, 1, 14, 15)


def scene(seed, height=HEIGHT, width=WIDTH):
    """A clear image with colour patches, shadows and texture, and its depth in (0, 1]."""
    random = np.random.default_rng(seed)

    def field(cells, channels, interpolation):
        noise = random.random((cells, cells, channels), np.float32)
        return cv2.resize(noise, (width, height), interpolation=interpolation)

    colour = 0.6 * field(4, 3, cv2.INTER_LINEAR) + 0.4 * field(7, 3, cv2.INTER_NEAREST)
    light = 0.2 + field(16, 1, cv2.INTER_LINEAR)[..., None]
    depth = np.linspace(1, 0.2, height)[:, None] + 0.4 * field(3, 1, cv2.INTER_LINEAR)
    return to_uint8(colour * light), (depth / depth.max()).astype(np.float32)


def haze(clear, depth, beta=1.0, airlight=0.85):
    transmission = np.exp(-beta * depth)[..., None]
    return to_uint8(clear / 255 * transmission + airlight * (1 - transmission))


def to_uint8(image):
    return np.rint(image.clip(0, 1) * 255).astype(np.uint8)


def with_border(image, value):
    return np.pad(
        image, [(BORDER, BORDER)] * 2 + [(0, 0)] * (image.ndim - 2), constant_values=value
    )


def save(path, pixels):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path, quality=95)


def write_pairs(folder: Path, hazy: str, clear: str, numbers: Iterable[int], seed: int = 0) -> None:
    """Write a pair for each number; ``hazy`` and ``clear`` are paths with ``{}`` for it."""
    for number in numbers:
        image, depth = scene(seed + number)
        save(folder / clear.format(number), image)
        save(folder / hazy.format(number), haze(image, depth, beta=0.8 + number % 5 / 10))


def write_nyu(folder: Path, count: int = NYU_FRAMES) -> None:
    folder.mkdir(parents=True)
    images, depths = zip(*(scene(5000 + frame) for frame in range(count)), strict=True)
    with h5py.File(folder / "nyu_depth_v2_labeled.mat", "w", userblock_size=512) as file:
        file["images"] = np.stack([with_border(image, 255).T for image in images])
        file["depths"] = np.stack([with_border(6 * depth, 9).T for depth in depths])
    train = np.setdiff1d(np.arange(count), NYU_TEST_FRAMES)
    lists = {"trainNdxs": train + 1, "testNdxs": np.add(NYU_TEST_FRAMES, 1)}
    savemat(folder / "splits.mat", lists, oned_as="column")


def write_prepared_nyu(folder: Path) -> None:
    for split, count, seed, key in (("train512", 12, 6000, "ato"), ("test512", 3, 6100, "atom")):
        (folder / split).mkdir(parents=True)
        for index in range(count):
            clear, depth = scene(seed + index)
            transmission = np.exp(-1.5 * depth)[..., None].repeat(3, axis=2)
            airlight = np.full_like(transmission, 0.7 + index / 50)
            with h5py.File(folder / split / f"{index}.h5", "w") as file:
                file["gt"], file["trans"], file[key] = clear / 255, transmission, airlight
                file["haze"] = clear / 255 * transmission + airlight * (1 - transmission)


def write_reside(folder: Path) -> None:
    for number in range(1, 7):
        clear, depth = scene(7000 + number)
        save(folder / f"ITS/clear/{number}.png", clear)
        for draw, airlight in ((1, 0.90179), (2, 0.75312)):
            hazy = haze(clear, depth, airlight=airlight)
            save(folder / f"ITS/hazy/{number}_{draw}_{airlight}.png", hazy)
        clear, depth = scene(7100 + number)
        save(folder / f"OTS/clear/{number + 4:04}.jpg", clear)
        for part, airlight in ((1, 0.8), (2, 1)):
            hazy = haze(clear, depth, airlight=airlight)
            save(folder / f"OTS/haze/part{part}/{number + 4:04}_{airlight}_0.2.jpg", hazy)
    for number in (1, 2):
        clear, depth = scene(7200 + number)
        save(folder / f"SOTS/indoor/gt/{1399 + number}.png", with_border(clear, 255))
        save(folder / f"SOTS/indoor/hazy/{1399 + number}_1.png", haze(clear, depth))
        clear, depth = scene(7300 + number)
        save(folder / f"SOTS/outdoor/gt/{number:04}.png", clear)
        save(folder / f"SOTS/outdoor/hazy/{number:04}_0.85_0.2.jpg", haze(clear, depth))


def write_haze4k(folder: Path, hazy: str = "haze", clear: str = "gt") -> None:
    for split, count, seed in (("train", 6, 7400), ("test", 2, 7500)):
        names = f"{hazy}/{{}}_0.68_0.66.png", f"{clear}/{{}}.png"
        write_pairs(folder / split, *names, range(1, count + 1), seed)
        save(folder / split / "trans/1.png", scene(0)[0][..., 0])


def write_foggy_cityscapes(folder: Path) -> None:
    for seed, (split, city) in enumerate([("train", "ulm"), ("val", "lindau"), ("test", "bonn")]):
        name = f"{split}/{city}/{city}_{{:06}}_000019_leftImg8bit"
        for beta in (0.005, 0.02):
            names = f"leftImg8bit_foggy/{name}_foggy_beta_{beta}.png", f"leftImg8bit/{name}.png"
            write_pairs(folder, *names, range(2), 7600 + 10 * seed)


def write_clear_photos(folder: Path, count: int = 8) -> None:
    """Photographs alone. The bytes decide the split, and a BMP's do not depend on the encoder."""
    for number in range(count):
        save(folder / f"{number}.bmp", scene(7700 + number)[0])


def write_ohaze(root: Path) -> None:
    folder = root / "O-HAZE" / "# O-HAZY NTIRE 2018"
    names = "hazy/{:02}_outdoor_hazy.jpg", "GT/{:02}_outdoor_GT.jpg"
    write_pairs(folder, *names, range(1, 46), seed=1000)
    for file in [*folder.glob("*/03_*"), *folder.glob("*/21_*")]:
        file.rename(file.with_suffix(".JPG"))


def write_datasets(root: Path) -> None:
    """Every dataset, with a user's pairs in ``own`` and hazy images alone in ``Internet-48``."""
    write_nyu(root / "NYU")
    write_prepared_nyu(root / "NYU-h5")
    write_reside(root / "RESIDE")
    write_haze4k(root / "Haze4K")
    write_foggy_cityscapes(root / "Foggy-Cityscapes")
    write_clear_photos(root / "my_photos")
    write_ohaze(root)
    write_pairs(
        root / "I-HAZE" / "# I-HAZY NTIRE 2018",
        "hazy/{:02}_indoor_hazy.jpg",
        "GT/{:02}_indoor_GT.jpg",
        [*range(1, 26), *range(31, 36)],  # as in the official archive
        seed=2000,
    )
    write_pairs(root / "Dense-Haze", "hazy/{:02}_hazy.png", "GT/{:02}_GT.png", range(1, 56), 3000)
    write_pairs(root / "NH-HAZE", "{:02}_hazy.png", "{:02}_GT.png", range(1, 56), seed=4000)
    # The clear files' bytes decide the split, and a BMP's do not depend on the encoder.
    write_pairs(root / "own", "hazy/IMG_{:03}.png", "clear/IMG_{:03}.bmp", range(1, 13), seed=8000)
    for folder, seed in (("Internet-48", 9000), ("LIVE-500", 9100)):
        for number in range(1, 5):
            save(root / folder / f"{number}.jpg", haze(*scene(seed + number)))
