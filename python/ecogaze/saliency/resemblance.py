"""Saliency by self-resemblance (Seo & Milanfar 2009), and the foveation that precedes it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .. import _core, runtime
from .._base import checks
from .._base.arrays import Floats
from ..video import Frame

# Beyond this, products of gradients overflow single precision.
_LARGEST_VALUE = 1e9


@dataclass(frozen=True)
class Steering:
    """The constants of one self-resemblance measure.

    Attributes
    ----------
    sensitivity
        Exponent of the gradients' strength in a steering kernel's size.
    smoothing
        Width of a steering kernel, in cells.
    falloff
        Two features with cosine similarity ρ resemble each other by exp((ρ - 1) / falloff²).
    """

    sensitivity: float
    smoothing: float
    falloff: float

    def __post_init__(self) -> None:
        checks.number("sensitivity", self.sensitivity, 0, 0.5)
        checks.number("smoothing", self.smoothing, 0.1, 100)
        checks.number("falloff", self.falloff, 0.01, 100)

    @property
    def values(self) -> tuple[float, float, float]:
        """The constants in the order that the core takes."""
        return self.sensitivity, self.smoothing, self.falloff


SPACE_TIME = Steering(sensitivity=0.42, smoothing=1.0, falloff=0.7)
STATIC = Steering(sensitivity=0.008, smoothing=1.0, falloff=0.07)
# A space-time map with a smaller range holds no motion, only rounding noise.
MOTIONLESS_RANGE = 1e-6


def self_resemblance(
    volume: ArrayLike, steering: Steering = SPACE_TIME, threads: int | None = None
) -> Floats:
    """Return the space-time saliency of a [frame, row, column] volume, in the same shape.

    The volume is used as given; the gaze model scales it to unit standard deviation first. A
    cell's saliency is 1 / Σ exp((ρ - 1) / falloff²) over its 3x3x3 neighbourhood, ρ being the
    cosine similarity of steering kernels. It is 1/27 wherever nothing moves.

    Examples
    --------
    >>> volume = np.zeros((3, 20, 30))
    >>> volume[[0, 1, 2], 5, [20, 21, 22]] = 8
    >>> maps = self_resemblance(volume)
    >>> bool(maps[1, 5, 21] > 1.2 * maps[1, 15, 5])
    True
    """
    values = _finite("volume", volume)
    if values.ndim != 3 or min(values.shape) < 2:
        raise ValueError(
            f"volume must be [frame, row, column] with at least 2 of each, got {values.shape}"
        )
    count = runtime.thread_count(threads)
    return _core.model.self_resemblance(values, steering.values, 0, len(values), count)


def static_self_resemblance(
    image: ArrayLike, steering: Steering = STATIC, threads: int | None = None
) -> Floats:
    """Return the [row, column] saliency of a still picture, from 1/25 to 1.

    `image` is RGB [row, column, 3] or grey [row, column], from 0 to 255; it is measured in CIE Lab
    at its own size, with mirrored borders.
    """
    values = _finite("image", image)
    if values.ndim == 2:
        values = np.repeat(values[..., None], 3, axis=2)
    if values.ndim != 3 or values.shape[2] != 3:
        raise ValueError(f"image must be [row, column] or [row, column, 3], got {values.shape}")
    if values.min() < 0 or values.max() > 255.001:
        raise ValueError(f"image must be from 0 to 255, got {values.min():g} to {values.max():g}")
    count = runtime.thread_count(threads)
    return _core.model.static_self_resemblance(lab_channels(values), steering.values, count)


def foveate(
    image: ArrayLike,
    gaze: Sequence[float],
    sigma_px: float | None = None,
    threads: int | None = None,
) -> Floats:
    """Return a picture times exp(-d² / σ²), d being each pixel centre's distance from `gaze`.

    `image` is [row, column] or [row, column, channel]. σ defaults to an eighth of its shorter side.

    Examples
    --------
    >>> foveate(np.ones((1, 3)), gaze=(0.5, 0.5), sigma_px=1).round(2).tolist()[0][0]
    1.0
    """
    given = np.asarray(image)
    values = np.ascontiguousarray(given) if given.dtype == np.uint8 else _finite("image", given)
    if values.ndim not in (2, 3) or values.size == 0:
        raise ValueError(f"image must be [row, column] or with channels last, got {values.shape}")
    if np.shape(gaze) != (2,):
        raise ValueError(f"gaze must be (x, y), got {gaze!r}")
    rows, columns = values.shape[:2]
    return _core.model.foveate(
        values.reshape(1, rows, -1),
        math.prod(values.shape[2:]),
        (checks.number("gaze x", gaze[0]), checks.number("gaze y", gaze[1])),
        min(rows, columns) / 8 if sigma_px is None else checks.positive("sigma_px", sigma_px),
        runtime.thread_count(threads),
    ).reshape(values.shape)


def lab_channels(rgb: Floats) -> Floats:
    """Return the CIE Lab planes [channel, row, column] of an RGB picture from 0 to 255."""
    import cv2

    lab = cv2.cvtColor(rgb * np.float32(1 / 255), cv2.COLOR_RGB2Lab)
    return np.ascontiguousarray(lab.transpose(2, 0, 1), np.float32)


class FrameWindow:
    """The last three frames on a small grid; the first frame is repeated until there are three."""

    def __init__(self, grid: checks.Size) -> None:
        self._grid = grid
        self._volume: Floats | None = None

    def add(self, frame: Frame) -> Floats:
        """Take in the next frame and return the [frame, row, column] grey volume."""
        grey = frame.shrunk_grey(self._grid)[None]
        earlier = np.repeat(grey, 2, axis=0) if self._volume is None else self._volume[1:]
        self._volume = np.concatenate([earlier, grey])
        return self._volume


def is_frozen(volume: Floats) -> bool:
    """Return whether all frames of a volume are the same."""
    return bool((volume[1:] == volume[:-1]).all())


class SelfResemblance:
    """Whole-frame self-resemblance as a saliency source: space-time, or static without motion."""

    def __init__(self, grid: checks.Size = (64, 64)) -> None:
        self._grid = grid
        self._window = FrameWindow(grid)

    def step(self, frame: Frame) -> Floats:
        """Return the map centred on the frame before this one, less its minimum."""
        found = self._measure(frame)
        found -= found.min()
        return found

    def _measure(self, frame: Frame) -> Floats:
        volume = self._window.add(frame)
        if not is_frozen(volume):
            scaled = volume / volume.std()
            found: Floats = _core.model.self_resemblance(scaled, SPACE_TIME.values, 1, 1, 1)[0]
            if np.ptp(found) >= MOTIONLESS_RANGE:
                return found
        return static_self_resemblance(frame.shrunk_rgb(self._grid), threads=1)


def _finite(name: str, array: ArrayLike) -> Floats:
    given = np.asarray(array)
    if given.dtype.kind not in "biuf":
        raise TypeError(f"{name} must hold real numbers, got {given.dtype}")
    if given.size == 0:
        raise ValueError(f"{name} is empty: its shape is {given.shape}")
    if not -_LARGEST_VALUE <= float(given.min()) <= float(given.max()) <= _LARGEST_VALUE:
        raise ValueError(f"{name} must be finite and within ±{_LARGEST_VALUE:g}")
    return np.ascontiguousarray(given, np.float32)
