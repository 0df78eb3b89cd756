"""What a camera adds to a hazy scene. Images are 3×H×W in [0, 1]."""

from functools import cache

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from dehazelab.datamodules.synthesis import Hazed, blend, normal, smooth_noise
from dehazelab.images.tensors import to_bytes, to_unit


def record(image: Tensor, noise: float, rng: Generator) -> Tensor:
    """Add the flaws that dehazing must not blow up: noise, blotches, banding and JPEG blocks.

    Args:
        image: The scene.
        noise: The largest standard deviation of the noise, in 8-bit levels.
        rng: The source of all chance.
    """
    grain = _grain(image.shape, rng)
    grain = torch.lerp(grain, grain[:1], rng.random())
    image = image.add(grain, alpha=noise / 255 * rng.random() ** 2)
    if rng.random() < 0.5:
        blotches = smooth_noise(rng, int(rng.integers(8, 96)), image, colour=0.8)
        image.add_(blotches, alpha=0.4 * noise / 255 * rng.random())
    if rng.random() < 0.08:
        bands = int(rng.integers(64, 128))
        image = image.mul_(bands).round_().div_(bands)
    if rng.random() < 0.5:
        bgr = cv2.merge(list(to_bytes(image).numpy()[::-1]))
        _, file = cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(50, 96))])
        planes = cv2.split(cv2.imdecode(file, cv2.IMREAD_COLOR_RGB))  # type: ignore[arg-type]
        image = to_unit(torch.from_numpy(np.stack(planes)))
    return image.clamp_(0, 1)


def overlay(hazed: Hazed, rng: Generator) -> Hazed:
    """Lay a banner, a letterbox or a small light over input and target alike.

    A model that has seen none takes black for a scene without haze, and white for the airlight.
    """
    height, width = hazed.hazy.shape[1:]
    cover = np.zeros((height, width), np.uint8)
    paint = np.full((height, width), rng.choice([0, 0, 0, 16, 255]), np.uint8)
    kind, across, share = rng.random(), rng.random() < 0.75, rng.uniform(0.02, 0.14)
    lines = cover if across else cover.T
    thickness = max(round(share * len(lines)), 1)
    if kind < 0.35:
        centre = int(rng.integers(width)), int(rng.integers(height))
        cv2.circle(cover, centre, max(round(share / 3 * min(height, width)), 1), 1, -1)
        paint[:] = 255
    elif kind < 0.55:
        lines[:thickness] = lines[-thickness:] = 1
    else:
        lines[:thickness] = 1
        if across and rng.random() < 0.5:
            text, ink = f"CAM {rng.integers(10**12)}", 255 - int(paint[0, 0])
            cv2.putText(paint, text, (width // 20, thickness * 3 // 4), 0, thickness / 45, ink)
        if rng.random() < 0.4:
            cover, paint = (np.roll(x, -thickness, 0 if across else 1) for x in (cover, paint))
    weight, colour = torch.from_numpy(cover).float(), to_unit(torch.from_numpy(paint))
    return hazed._replace(
        hazy=blend(hazed.hazy, colour, weight),
        clear=blend(hazed.clear, colour, weight),
        transmission=hazed.transmission.maximum(weight),
    )


def _grain(shape: torch.Size, rng: Generator) -> Tensor:
    """A random stretch of stored noise. Drawing it afresh would cost as much as the haze."""
    stored, count = _stored_noise(), shape.numel()
    if count >= len(stored):
        return normal(rng, *shape)
    start = int(rng.integers(len(stored) - count))
    return stored[start : start + count].view(shape)


@cache
def _stored_noise() -> Tensor:
    return normal(np.random.default_rng(0), 2**21)
