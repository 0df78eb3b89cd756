"""Haze as cameras see it, made from a clear photograph. Images are 3×H×W in [0, 1], maps 1×H×W.

A model learns its look from the targets made here. A target is the scene as a photographer would
want it: cleared as far as the haze lets anything through, and well exposed under the same sky.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from dehazelab.datamodules import camera
from dehazelab.datamodules.synthesis import (
    Hazed,
    Scene,
    blend,
    normal,
    smooth_noise,
    within,
)
from dehazelab.errors import require
from dehazelab.haze import transmission_through

_YELLOW = torch.tensor([0.6, 0.2, -1.0]).view(3, 1, 1)
_BLUE = torch.tensor([-0.8, 0.0, 0.7]).view(3, 1, 1)
_RAYLEIGH = torch.tensor([-1.0, 0.0, 1.3]).view(3, 1, 1)
"""How fine particles scatter each colour, against green."""
_LAMPS = torch.tensor([[1, 0.6, 0.2], [1, 0.75, 0.4], [1, 1, 0.95], [0.65, 0.8, 1], [0.8, 1, 0.8]])
"""Sodium, halogen, white, LED and mercury light."""
_EXPOSED_SKY = 0.91
"""The brightness that a dim airlight is exposed up to."""


@dataclass
class Weather:
    """Haze from none to dense, dim or bright, tinted and uneven, by day and by night.

    Args:
        density: The range of optical depth, −ln t, at the far end of the scene, drawn on a log
            scale.
        airlight: The range of the airlight's brightness by day.
        tint: The spread of the airlight's log colour, mostly between blue and yellow.
        uneven: The spread of the log density across the image, and of the sky's glow.
        clear_share: How often there is no haze, which teaches a model to leave clear photographs
            alone.
        lift: The most optical depth that the target is rid of. What denser haze hides cannot be
            recovered, and a model that is asked for it paints the average of all scenes: mud.
        night_share: How often the haze is lit by lamps.
        overlay_share: How often a banner, a letterbox or a small light lies over the picture.
        noise: The largest standard deviation of the camera's noise, in 8-bit levels.
    """

    density: list[float]
    airlight: list[float]
    tint: float
    uneven: float
    clear_share: float
    lift: float
    night_share: float = 0.08
    overlay_share: float = 0.18
    noise: float = 3.5

    def __post_init__(self) -> None:
        require(
            min([*self.density, *self.airlight, self.lift]) > 0
            and bool(self.density and self.airlight),
            "data.weather: density and airlight are ranges above 0, and lift is above 0.",
        )
        shares = self.clear_share, self.night_share, self.overlay_share
        require(
            all(0 <= share <= 1 for share in shares) and self.noise >= 0,
            "data.weather: each share is from 0 to 1, and noise is 0 or more.",
        )

    def draw(self, scene: Scene, rng: Generator) -> Hazed:
        """One hazy picture and its target."""
        clear, depth, sky = scene
        if rng.random() < self.clear_share:
            hazed = Hazed(clear, clear, torch.ones_like(depth), torch.ones(3, 1, 1))
        else:
            make = self._night if rng.random() < self.night_share else self._day
            hazed = make(clear, depth, torch.zeros_like(depth) if sky is None else sky, rng)
            if self.noise:
                hazed = hazed._replace(hazy=camera.record(hazed.hazy, self.noise, rng))
        return camera.overlay(hazed, rng) if rng.random() < self.overlay_share else hazed

    def _day(self, clear: Tensor, depth: Tensor, sky: Tensor, rng: Generator) -> Hazed:
        photographed = bool(sky.mean() > 0.02)
        if not photographed and rng.random() < 0.3:
            sky = _skyline(depth, rng)
        optical = self._optical_depth(depth, sky, rng)
        transmission = transmission_through(optical, 1)
        overcast = min(2.5 * (1 - float(_ground(transmission, sky).mean())), 1)
        warmth = rng.normal(-0.1)
        cast = abs(warmth) * (_YELLOW if warmth > 0 else _BLUE) + normal(rng, 3, 1, 1) / 6
        colour = torch.exp(self.tint * rng.random() * (cast - cast.max()))
        level = max(within(rng, self.airlight), within(rng, self.airlight))
        # The picture is composed at the target's exposure, and the input is dimmed at the end.
        exposure = max(_EXPOSED_SKY / level, 1) ** min(0.3 + overcast, 1)
        airlight = self._glow(depth, rng).mul_(level * exposure * colour).clamp_(max=1)

        # Dim weather wants a brighter result, and a glaring veil a darker one.
        scene = _develop(clear, sky, brightness=0.28 + 0.25 * (1 - level))
        if rng.random() < 0.5:
            scene = _soften(scene, rng)
        # The haze lights the scene. Half of its colour stays in the target, so that hues hold.
        light = colour ** (0.5 * overcast * rng.random())
        scene *= light
        dull = _dull(scene, overcast, rng) * light
        through = transmission
        if rng.random() < 0.35:
            through = transmission_through(optical, 1 + rng.uniform(0, 0.22) * _RAYLEIGH)
        if rng.random() < 0.4:
            # Light adds up before the camera's tone curve, which flattens the shadows most.
            linear = through * (2 - through)
            hazy = blend(airlight * airlight, dull * dull, linear).sqrt_()
        else:
            hazy = blend(airlight, dull, through)
        lifted = optical * (1 + (optical / self.lift).square().square()).rsqrt().sqrt()
        target = blend(airlight, scene, (lifted - optical).exp_())

        if sky.max() > 0:
            above = _sky(clear, airlight, rng) if photographed else airlight
            hazy, target = blend(hazy, above, sky), blend(target, above, sky)
        return Hazed(hazy / exposure, target.clamp_(0, 1), transmission * (1 - sky), level * colour)

    def _night(self, clear: Tensor, depth: Tensor, sky: Tensor, rng: Generator) -> Hazed:
        """Lamps light both the scene and the haze. Some glow stays, or the night would go black."""
        rows, columns = (torch.linspace(0, 1, side) for side in depth.shape[1:])
        colours = _LAMPS[rng.integers(len(_LAMPS), size=2)].view(2, 3, 1, 1)
        colours = colours ** rng.uniform(0.5, 2)
        ambient = rng.uniform(0.08, 0.45) * colours[0] ** rng.uniform(0.5, 1)
        light = ambient.expand_as(clear).clone()
        bulbs = torch.zeros_like(depth)
        for _ in range(rng.integers(1, 6)):
            down, across = rows[:, None] - rng.uniform(0, 0.7), columns - rng.random()
            distance = down.square() + across.square()
            halo = (distance / rng.uniform(0.04, 0.25) ** 2).add_(1).reciprocal_()
            light.addcmul_(halo, rng.uniform(0.3, 0.9) * colours[int(rng.random() < 0.3)])
            bulbs += (1.5 - distance / rng.uniform(0.005, 0.02) ** 2).clamp_(0, 1)
        light = light.tanh_()
        scene = (
            _develop(clear, sky, brightness=0.34)
            * (1 - sky)
            * (0.8 * light + rng.uniform(0.1, 0.45))
        )
        optical = rng.uniform(0.6, 2.2) * (0.5 + 0.5 * torch.maximum(depth, sky))
        transmission = transmission_through(optical, 1)
        hazy, target = (
            blend(light, scene, through).add_(bulbs).clamp_(0, 1)
            for through in (transmission, transmission_through(optical, 0.2 + 0.15 * sky))
        )
        return Hazed(hazy, target, transmission, light.mean((1, 2), keepdim=True))

    def _glow(self, like: Tensor, rng: Generator) -> Tensor:
        """A factor on the airlight. A model that has seen only even skies darkens real ones."""
        glow = smooth_noise(rng, 3, like, colour=0.15).mul_(self.uneven * rng.random() / 2)
        if rng.random() < 0.35:
            # Soft, dark shapes are clouds or dirt on the lens, and not a scene to bring out.
            smudges = smooth_noise(rng, int(rng.integers(6, 28)), like) - rng.uniform(0, 1.5)
            glow.sub_(smudges.clamp_(min=0), alpha=rng.uniform(0.01, 0.05))
        # With height, a sky gets brighter or darker, and often bluer.
        bottom = -7 * rng.random() ** 2
        height = torch.linspace(1, bottom, like.shape[1]).clamp_(min=0)[:, None]
        slope = rng.normal(0, 0.1) + max(rng.normal(0.03, 0.25), 0) * _BLUE
        return glow.add_(1 + slope * height)

    def _optical_depth(self, depth: Tensor, sky: Tensor, rng: Generator) -> Tensor:
        # Outdoors the ground recedes upwards, whatever a rough map says.
        ramp = torch.linspace(1, 0, depth.shape[1])[:, None]
        far = torch.lerp(depth, ramp, rng.uniform(0.1, 0.8))
        near_end, far_end = _ground(far, sky).aminmax()
        far = ((far - near_end) / (far_end - near_end + 1e-6)).clamp_(0, 1)
        nearest = max(rng.uniform(-0.1, 0.8), 0)
        spread = nearest + (1 - nearest) * torch.lerp(far, far * far, rng.random())
        optical = math.exp(within(rng, [math.log(x) for x in self.density])) * spread
        if rng.random() < 0.4:
            # A horizon: the ground fades out, and all above it is featureless.
            beyond = torch.lerp(far, ramp, rng.uniform(0.3, 1)) - rng.uniform(0.4, 0.85)
            optical += 3 * (beyond / rng.uniform(0.08, 0.35)).clamp_(0, 2).square_()
        if rng.random() < 0.3:
            # A clear foreground. Without it, one dark leaf would say that there is no haze.
            edge = _ground(far, sky).quantile(rng.uniform(0.05, 0.45))
            optical *= ((far - edge) / rng.uniform(0.02, 0.3)).clamp_(rng.uniform(0, 0.3), 1)
        return optical * (self.uneven * rng.random() * smooth_noise(rng, 4, depth)).exp_()


TEST_WEATHER = Weather([0.4, 4.5], [0.35, 1.0], tint=0.24, uneven=0.25, clear_share=0, lift=2.4)
"""No setting changes it, so that any two runs can be compared. It always has haze: an image
without any can score an infinite PSNR, and would drown the others."""


def _ground(image: Tensor, sky: Tensor) -> Tensor:
    """C×n: a few hundred pixels that are not sky, which is enough for statistics."""
    step = max(min(sky.shape[1:]) // 28, 1)
    pixels, ground = image[:, ::step, ::step].flatten(1), sky[0, ::step, ::step].flatten() < 0.5
    return pixels[:, ground] if ground.sum() > 20 else pixels


def _develop(clear: Tensor, sky: Tensor, brightness: float) -> Tensor:
    """Stretch the levels, since a flat target teaches timidity, and bend towards ``brightness``."""
    pixels = _ground(clear, sky)
    black = min(float(pixels.amin(0).quantile(0.02)) - 0.015, 0.25)
    white = max(float(pixels.amax(0).quantile(0.99)) / 0.95, 0.7)
    mean = min(max((float(pixels.mean()) - black) / (white - black), 0.05), 0.9)
    wanted = (mean + brightness) / 2
    bend = min(max((mean - wanted) / (mean * (1 - mean)), -0.9), 0.7)
    scene = (clear - black).div_(white - black).clamp_(0, 1)
    return scene.lerp_(scene * scene, bend)


def _dull(scene: Tensor, overcast: float, rng: Generator) -> Tensor:
    """The scene under a veiled sun: darker, and less saturated."""
    grey = scene.mean(0, keepdim=True)
    shade = 1 - overcast * rng.uniform(-0.05, 0.1) - overcast * rng.uniform(0, 0.15) * (1 - grey)
    return torch.lerp(scene, grey, overcast * rng.uniform(0, 0.12)).mul_(shade)


def _soften(scene: Tensor, rng: Generator) -> Tensor:
    """Many lenses are soft. A model that has seen only crisp targets sharpens everything."""
    planes = [cv2.blur(plane, (3, 3)) for plane in scene.numpy()]
    return scene.lerp_(torch.from_numpy(np.stack(planes)), rng.uniform(0.3, 1))


def _skyline(like: Tensor, rng: Generator) -> Tensor:
    """A made-up sky behind towers or hills. Most hazy pictures have one, and few others do."""
    height, width = like.shape[1:]
    roofs = rng.standard_normal((1, rng.integers(4, 24)), np.float32)
    shape = cv2.INTER_NEAREST if rng.random() < 0.6 else cv2.INTER_CUBIC
    line = torch.from_numpy(cv2.resize(roofs, (width, 1), interpolation=shape))
    line = height * (rng.uniform(0.15, 0.6) + rng.uniform(0.02, 0.15) * line)
    return (line - torch.arange(height)[:, None]).clamp_(0, 1)[None]


def _sky(clear: Tensor, airlight: Tensor, rng: Generator) -> Tensor:
    """Mostly the airlight alone. Where haze thins with height, the photograph's sky shows."""
    if rng.random() < 0.6:
        return airlight
    height = torch.linspace(1, -rng.uniform(0, 1.5), clear.shape[1]).clamp_(min=0.1)[:, None]
    return blend(airlight, clear, rng.uniform(0.2, 0.9) * height)
