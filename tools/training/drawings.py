"""Titles, lone shapes and subtitles, which the photographs lack.

Nobody's gaze was recorded on these. Their fixations are made up, from the shares below.
"""

import string
from collections.abc import Sequence
from pathlib import Path

import cv2
import matplotlib
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from .photographs import Photograph

LONE_SHARE, SUBTITLE_SHARE, TICKER_SHARE = 0.95, 0.5, 0.2
_POINTS = 200
_FONTS = sorted(Path(matplotlib.get_data_path(), "fonts/ttf").glob("DejaVu*[sfodk].ttf"))
_FONT_PX = 48
_SIZES = [(512, 288), (512, 384)]


def drawings(photographs: Sequence[Photograph], count: int, seed: int) -> list[Photograph]:
    """Return lone things on plain grounds, and captioned copies of the photographs, in turn."""
    random = np.random.default_rng(seed)
    return [
        captioned(photographs[random.integers(len(photographs))], random)
        if index % 2
        else lone_thing(random)
        for index in range(count)
    ]


def lone_thing(random: Generator) -> Photograph:
    """Return a word or a shape somewhere on a plain ground."""
    width, height = size = _SIZES[random.integers(len(_SIZES))]
    ground, ink = colour(random), colour(random)
    while np.abs(ground - ink).max() < 70:
        ink = colour(random)
    if random.random() < 0.5:
        stamp = _lettering(random, words=random.integers(1, 3), height_px=random.uniform(10, 45))
    else:
        stamp = shape(random, round(np.exp(random.uniform(np.log(8), np.log(90)))))
    stamp = stamp[:, : width - 8]
    corner = (random.random(2) * np.subtract(size, stamp.shape[::-1])).astype(int)
    rgb = np.full((height, width, 3), ground) + random.normal(0, 1, (height, width, 3)) * (
        random.choice([0, 0, 3])
    )
    paint(rgb, stamp, corner, ink)
    elsewhere = random.normal(0.5, 0.15, (_POINTS, 2))
    return _looked_at(rgb, stamp, corner, LONE_SHARE, elsewhere, 0)


def captioned(photograph: Photograph, random: Generator, tickers: float = 0.2) -> Photograph:
    """Return the photograph with a subtitle, or, by the chance `tickers`, with a ticker."""
    (width, height), rgb = photograph.size, photograph.rgb.astype(np.float64)
    ticker = random.random() < tickers
    words = 12 if ticker else random.integers(2, 8)
    stamp = _lettering(random, words, height * random.uniform(0.03, 0.06))[:, : width - 16]
    rows, columns = stamp.shape
    margin = 0 if ticker else round(height * random.uniform(0.02, 0.13))
    corner = np.array([(width - columns) // 2, height - rows - margin])
    if ticker:
        rgb[-rows:] = colour(random) * 0.5
    elif (style := random.random()) < 0.3:
        paint(rgb, np.full_like(stamp, random.uniform(0.5, 1)), corner, np.zeros(3))
    elif style < 0.75:
        paint(rgb, cv2.dilate(stamp, np.ones((3, 3))), corner, np.zeros(3))
    paint(rgb, stamp, corner, np.array([255, 255, random.choice([255, 255, 255, 0])]))
    share = TICKER_SHARE if ticker else SUBTITLE_SHARE
    return _looked_at(rgb, stamp, corner, share, photograph.points, photograph.collection)


def labelled(rgb: NDArray[np.uint8], random: Generator) -> NDArray[np.uint8]:
    """Return a picture with writing that is no subtitle: logos, counters and rows of controls."""
    canvas, (height, width) = rgb.astype(np.float64), rgb.shape[:2]
    for _ in range(random.integers(1, 4)):
        small = random.random() < 0.5
        height_px = height * (
            random.uniform(0.012, 0.022) if small else random.uniform(0.025, 0.06)
        )
        stamp = _lettering(random, random.integers(1, 20 if small else 4), height_px)
        stamp = stamp[:, : width - 8 if small else round(width * 0.4)]
        room = np.subtract((width, height), stamp.shape[::-1])
        inset = random.uniform(0, 1 if small else 0.12)
        corner = (room * (random.choice([inset, 1 - inset]), 1 - random.random() ** 3)).astype(int)
        if random.random() < 0.4:
            paint(canvas, np.ones_like(stamp), corner, colour(random))
        paint(canvas, stamp, corner, colour(random))
    return canvas.astype(np.uint8)


def texture(random: Generator) -> NDArray[np.float32]:
    """Return RGB noise of three grains."""
    grains = np.exp(random.uniform(np.log(1.5), np.log(40), 3))
    layers = (
        cv2.resize(
            random.normal(0, 1, (*np.int_(np.divide((500, 900), grain)), 3)),
            (900, 500),
            interpolation=cv2.INTER_CUBIC,
        )
        for grain in grains
    )
    noise = sum(layer * random.uniform(3, 22) for layer in layers)
    noise += random.choice([0, 0.7, 1]) * (noise.mean(axis=2, keepdims=True) * 1.7 - noise)
    return np.float32(noise + random.uniform(70, 160, 3) - random.uniform(0, 50))


def colour(random: Generator) -> NDArray[np.float64]:
    """Return black, white, a grey or any colour."""
    return [np.zeros(3), np.full(3, 255.0), np.full(3, random.uniform(0, 255)),
            random.uniform(0, 255, 3), random.uniform(0, 255, 3)][random.integers(5)]  # fmt: skip


def shape(random: Generator, side_px: int) -> NDArray[np.float32]:
    """Return how much of each pixel of a square a disc, a box or a triangle covers."""
    large = np.zeros((128, 128), np.uint8)
    corners = [3, 4, 4, 40, 40][random.integers(5)]
    angles = (np.arange(corners) / corners + random.choice([0.125, random.random()])) * 2 * np.pi
    outline = 64 + 63 * np.column_stack([np.cos(angles), np.sin(angles)])
    cv2.fillPoly(large, [outline.astype(np.int32)], 255)
    return cv2.resize(large, (side_px, side_px), interpolation=cv2.INTER_AREA) / np.float32(255)


def paint(
    rgb: NDArray[np.float64], stamp: NDArray[np.float32], corner: Sequence[int], ink: NDArray
) -> None:
    """Lay `ink` on the picture through `stamp`, whose top left is at the (x, y) corner."""
    under = rgb[corner[1] : corner[1] + len(stamp), corner[0] : corner[0] + stamp.shape[1]]
    under += stamp[..., None] * (ink - under)


def _lettering(random: Generator, words: int, height_px: float) -> NDArray[np.float32]:
    letters = list(string.ascii_lowercase + "aeeiou" * 2)
    text = " ".join("".join(random.choice(letters, random.integers(2, 8))) for _ in range(words))
    text = text.upper() if random.random() < 0.3 else text.capitalize()
    font = ImageFont.truetype(random.choice(_FONTS), _FONT_PX)
    _, _, width, height = font.getbbox(text + "g")
    large = Image.new("L", (int(width) + 4, int(height) + 4))
    ImageDraw.Draw(large).text((_FONT_PX // 4, 0), text, 255, font)
    scale = 1.3 * height_px / _FONT_PX
    small = cv2.resize(np.asarray(large), None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return small / np.float32(255)


def _looked_at(
    rgb: NDArray[np.float64],
    stamp: NDArray[np.float32],
    corner: NDArray[np.int_],
    share: float,
    elsewhere: NDArray[np.floating],
    collection: int,
) -> Photograph:
    random = np.random.default_rng(corner)
    count = round(share * _POINTS)
    within = random.beta(2, 2, (count, 2)) * stamp.shape[::-1] + random.normal(0, 4, (count, 2))
    points = [(corner + within) / rgb.shape[1::-1], random.choice(elsewhere, _POINTS - count)]
    shares = np.concatenate(points).clip(0, 0.999).astype(np.float32)
    return Photograph(rgb.clip(0, 255).astype(np.uint8), shares, collection)
