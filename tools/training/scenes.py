"""Drawn footage of what the recorded clips lack: small movers under a drone, and titles.

As with `drawings`, the gaze on these is made up.
"""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from .drawings import colour, lone_thing, paint, shape, texture
from .photographs import Photograph

FPS, FRAMES = 10, 14
MOVER_SHARE = 0.8
_SIZE = (512, 288)
_POINTS = 100

# Each frame, with the (x, y) gaze on it in shares of its sides.
Footage = Iterator[tuple[NDArray[np.uint8], NDArray[np.float64]]]


def scene(index: int, grounds: Sequence[Photograph]) -> Footage:
    """Return the scene of this number. `grounds` are photographs of places, to fly over."""
    random = np.random.default_rng(index)
    if index % 5 == 0:
        return _swaying(lone_thing(random), random)
    return _flight(_ground(grounds, random), random)


def _ground(grounds: Sequence[Photograph], random: Generator) -> NDArray[np.float32]:
    if random.random() < 0.4:
        return grounds[random.integers(len(grounds))].rgb.astype(np.float32)
    return texture(random)


def _filmed(rgb: NDArray[np.floating], random: Generator, noise: float) -> NDArray[np.uint8]:
    grain = noise * random.standard_normal(rgb.shape[:2], np.float32)[..., None]
    return (rgb + grain).clip(0, 255).astype(np.uint8)


def _flight(ground: NDArray[np.float32], random: Generator) -> Footage:
    """A camera pans, turns and climbs over ground on which one or two small things move."""
    size, diagonal = np.array(_SIZE), np.hypot(*_SIZE)
    pan = (
        _heading(random)
        * size[0]
        / FPS
        * random.choice([0, 0.03, 0.1, 0.2, 0.4])
        * random.uniform(0.5, 1.3)
    )
    turn, climb = random.normal(0, (0.3, 0.003)) * (random.random() < 0.5)
    movers = []
    for _ in range(random.choice([1, 1, 1, 2])):
        stamp = shape(
            random, round(diagonal * np.exp(random.uniform(np.log(0.011), np.log(0.035))))
        )
        over_ground = (
            _heading(random) * diagonal / FPS * np.exp(random.uniform(np.log(0.02), np.log(0.25)))
        )
        followed = np.hypot(*pan) > 1 and (np.hypot(*pan) > 8 or random.random() < 0.5)
        velocity = over_ground / 3 if followed else over_ground - pan
        middle = random.uniform(0.1, 0.9, 2) * size
        ink = ground.mean(axis=(0, 1)) + random.choice([-1, 1]) * random.uniform(30, 90)
        movers.append(
            (
                stamp,
                middle - velocity * FRAMES / 2,
                velocity,
                colour(random) if random.random() < 0.5 else ink,
            )
        )
    noise = random.choice([0, 1, 3])
    for index in range(FRAMES):
        view = cv2.getRotationMatrix2D(size / 2, turn * index, 1 + climb * index)
        view[:, 2] += pan * index
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        rgb = cv2.warpAffine(ground, view, _SIZE, flags=flags, borderMode=cv2.BORDER_REFLECT)
        places = []
        for stamp, start, velocity, ink in movers:
            corner = start + velocity * index
            if (corner >= 0).all() and (corner + len(stamp) + 1 < size).all():
                nudge = np.float32([[1, 0, corner[0] % 1], [0, 1, corner[1] % 1]])
                paint(
                    rgb,
                    cv2.warpAffine(stamp, nudge, (len(stamp) + 1,) * 2),
                    corner.astype(int),
                    ink,
                )
                places.append(corner + len(stamp) / 2)
        points = np.empty((0, 2))
        if places and index >= 2:
            on_movers = random.choice(places, _POINTS) + random.normal(
                0, 0.012 * diagonal, (_POINTS, 2)
            )
            elsewhere = random.normal(0.5, 0.18, (_POINTS, 2))
            points = np.where(
                random.random((_POINTS, 1)) < MOVER_SHARE, on_movers / size, elsewhere
            )
        yield _filmed(rgb, random, noise), points.clip(0, 0.999)


def _heading(random: Generator) -> NDArray[np.float64]:
    angle = random.uniform(0, 2 * np.pi)
    return np.array([np.cos(angle), 0.6 * np.sin(angle)])


def _swaying(picture: Photograph, random: Generator) -> Footage:
    """A picture with film grain, which stands or drifts."""
    drift, noise = random.normal(0, 1, 2) * random.integers(2), random.choice([1, 4])
    for index in range(FRAMES):
        shift = np.column_stack([np.eye(2), drift * index])
        rgb = cv2.warpAffine(picture.rgb, shift, picture.size, borderMode=cv2.BORDER_REPLICATE)
        points = picture.points + drift * index / picture.size
        yield _filmed(rgb, random, noise), points.clip(0, 0.999)
