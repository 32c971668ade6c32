"""A generated scene to try the product on: a bay with a balloon, a boat and birds."""

import itertools
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import rendering
from ._base.outputs import PathLike, Writer, check_outputs, writing_as
from ._data.gaze_file import is_simulation, sidecar_path, write_gaze
from ._demo_experiment import write_experiment
from .model import Simulator, simulate
from .video import open_video, write_video

__all__ = ["FPS", "SIZE", "run_demo", "scene_frames", "write_experiment"]

SIZE = WIDTH, HEIGHT = 960, 540
FPS = 30
DURATION_S = 8

_HORIZON = 340
_SUBPIXEL_BITS = 4

Rgb = NDArray[np.uint8]
Colour = tuple[int, int, int]


def run_demo(
    folder: PathLike,
    observers: int = 12,
    seed: int = 1,
    model: str | None = None,
    progress: bool = False,
    *,
    force: bool = False,
) -> list[Path]:
    """Write the scene, simulated gaze on it, an overlay and a plot; return those files.

    They replace only those of an earlier demo, unless `force` is true.
    """
    names = ("scene.mp4", "gaze.csv", "overlay.mp4", "scanpaths.png")
    paths = scene, gaze_file, overlay, plot = [Path(folder) / name for name in names]
    Simulator(SIZE, FPS, observers, seed, model)  # refuses bad settings before anything is written
    with writing_as(Writer("demo", force, is_simulation)):
        check_outputs([*paths, sidecar_path(gaze_file)])
        write_video(scene, scene_frames(), FPS, crf=18, preset="superfast", progress=progress)
        video = open_video(scene)
        gaze = simulate(video, observers, seed, model, progress=progress).gaze
        write_gaze(gaze, gaze_file)
        rendering.overlay(video, gaze, overlay, progress=progress)
        few = gaze.take(gaze.observer < 4)
        rendering.save_figure(rendering.scanpath_plot(few, video, DURATION_S * FPS // 2), plot)
    return paths


def scene_frames() -> Iterator[Rgb]:
    """Yield the scene's RGB frames, of `SIZE` at `FPS`.

    Returns
    -------
    Iterator
        A uint8 [row, column, 3] array for each frame of eight seconds.

    Examples
    --------
    >>> next(scene_frames()).shape
    (540, 960, 3)
    """
    backdrop = _backdrop()
    for index in range(DURATION_S * FPS):
        time_s, picture = index / FPS, backdrop.copy()
        _balloon(picture, 200 + 34 * time_s, 235 - 17 * time_s + 5 * math.sin(1.3 * time_s))
        _boat(
            picture,
            840 - 62 * time_s,
            440 + 3 * math.sin(2.2 * time_s),
            0.05 * math.sin(2 * time_s),
        )
        for bird, (behind, below) in enumerate([(0, 0), (38, 20), (46, -18)]):
            x, y = 1180 - 105 * time_s + behind, 190 + below + 22 * math.sin(0.8 * time_s)
            _bird(picture, x, y, math.sin(11 * time_s + 2 * bird))
        yield picture


def _backdrop() -> Rgb:
    heights = (0, 0.7 * _HORIZON, _HORIZON - 1, _HORIZON, HEIGHT)
    shades = [(86, 146, 212), (184, 208, 228), (250, 222, 188), (112, 164, 190), (30, 84, 130)]
    rows, columns = np.mgrid[:HEIGHT, :WIDTH]
    light = np.dstack([np.interp(rows, heights, channel) for channel in np.transpose(shades)])

    def lighten(share: NDArray[Any], colour: Colour) -> None:
        light[...] += share.clip(0, 1)[..., None] * (colour - light)

    lighten(np.exp(-np.hypot(columns - 760, rows - 250) / 70) * 1.2, (255, 246, 214))
    for left, y, length in [(120, 70, 120), (540, 60, 160), (860, 115, 100)]:
        lighten(
            0.6 * np.exp(-(((columns - left) / length) ** 2) - ((rows - y) / 16) ** 2), (255,) * 3
        )
    ripples = cv2.resize(np.random.default_rng(0).random((HEIGHT // 3, WIDTH // 40)), SIZE)
    glitter = 0.12 + 0.4 * np.exp(-(((columns - 760) / 70) ** 2))
    lighten((rows > _HORIZON) * ripples**2 * glitter, (255, 240, 214))

    picture: Rgb = light.astype(np.uint8)
    x = np.linspace(0, WIDTH, 97)
    for height, reach, phase, colour in [
        (110, 900, 0, (140, 160, 190)),
        (70, 560, 2, (92, 128, 146)),
    ]:
        ridge = 1 + 0.25 * np.sin(x / 70 + phase) + 0.08 * np.sin(x / 23 + phase)
        tops = _HORIZON - height * ridge * (1 - x / reach).clip(0)
        _fill(picture, [(0, _HORIZON), *np.column_stack([x, tops])[x <= reach + 10]], colour)
    return picture


def _balloon(picture: Rgb, x: float, y: float) -> None:
    angle = np.linspace(0, 0.93 * np.pi, 24)
    half_width = 44 * np.sin(angle) * (1 - 0.3 * (angle / np.pi) ** 3)
    down = y - 46 * np.cos(angle) + 14 * (angle / np.pi) ** 3
    for side in (-1, 1):
        _line(picture, [(x + 6 * side, y + 54), (x + 5 * side, y + 70)], (70, 50, 40), 1)
    _fill(picture, np.add([(-7, 68), (7, 68), (5, 79), (-5, 79)], (x, y)), (120, 78, 44))
    colours = itertools.cycle([(226, 62, 54), (255, 214, 92)])
    for share, colour in zip((1, 0.68, 0.26), colours, strict=False):
        sides = np.concatenate([half_width, -half_width[::-1]]) * share
        _fill(picture, np.column_stack([x + sides, np.concatenate([down, down[::-1]])]), colour)


def _boat(picture: Rgb, x: float, y: float, roll: float) -> None:
    turn = np.array([(math.cos(roll), math.sin(roll)), (-math.sin(roll), math.cos(roll))])
    parts = [
        ([(2, -92), (2, -12), (46, -12)], (252, 250, 244)),
        ([(-3, -80), (-3, -12), (-42, -12)], (255, 170, 70)),
        ([(-54, -8), (48, -8), (38, 9), (-36, 9)], (150, 40, 44)),
    ]
    for corners, colour in parts:
        _fill(picture, corners @ turn + (x, y), colour)


def _bird(picture: Rgb, x: float, y: float, flap: float) -> None:
    wings = [(-14, 7 * flap - 1), (-6, 3 * flap - 4), (0, 0), (6, 3 * flap - 4), (14, 7 * flap - 1)]
    _line(picture, np.add(wings, (x, y)), (40, 44, 60), 2)


def _fill(picture: Rgb, corners: ArrayLike, colour: Colour) -> None:
    cv2.fillPoly(picture, [_fixed_point(corners)], colour, cv2.LINE_AA, _SUBPIXEL_BITS)


def _line(picture: Rgb, points: ArrayLike, colour: Colour, width: int) -> None:
    cv2.polylines(
        picture, [_fixed_point(points)], False, colour, width, cv2.LINE_AA, _SUBPIXEL_BITS
    )


def _fixed_point(points: ArrayLike) -> NDArray[np.int32]:
    return np.array(np.round(np.multiply(points, 1 << _SUBPIXEL_BITS)), np.int32)
