"""Blur that grows with the distance from the gaze, as acuity falls in the periphery."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _core, runtime
from .._base import checks

DEFAULT_GROWTH = 0.03


def foveal_blur(
    image: ArrayLike,
    gaze: ArrayLike,
    radius_px: float | None = None,
    growth: float = DEFAULT_GROWTH,
    *,
    pixel_aspect: float = 1.0,
    threads: int | None = None,
) -> NDArray[Any]:
    """Return a picture that is untouched around the gaze and ever more blurred away from it.

    At a distance d from the nearest gaze point, the blur has σ = growth × (d − radius_px) pixels.

    Parameters
    ----------
    image
        [row, column] or [row, column, channel], with up to 4 channels. uint8 gives uint8, and
        floating point gives float32.
    gaze
        One (x, y), or several as (points, 2). Lost ones, which are NaN, are passed over.
    radius_px
        By default an eighth of the shorter side, as the paper's fovea.
    pixel_aspect
        A pixel's width over its height, which keeps the fovea round when shown.

    Returns
    -------
    ndarray
        A new picture of the same shape.

    Examples
    --------
    >>> stripes = np.tile(np.array([0, 200], np.uint8), (64, 128))
    >>> blurred = foveal_blur(stripes, gaze=(10, 32))
    >>> blurred[32, 10:12].tolist(), blurred[32, 200:202].tolist()
    ([0, 200], [100, 100])
    """
    pixels = np.asarray(image)
    if pixels.dtype != np.uint8 and pixels.dtype.kind != "f":
        raise TypeError(f"image must be uint8 or floating point, got {pixels.dtype}")
    if pixels.ndim not in (2, 3):
        raise ValueError(f"image must be [row, column(, channel)], got shape {pixels.shape}")
    checks.frame_size(pixels.shape[1::-1], "image")
    with np.errstate(over="ignore"):
        blurred = pixels.astype(np.uint8 if pixels.dtype == np.uint8 else np.float32, order="C")
    if blurred.dtype != np.uint8 and not np.isfinite(blurred).all():
        raise ValueError("image must be finite, but it holds NaN or infinity")
    points = np.ascontiguousarray(np.atleast_2d(gaze), np.float64)
    if points.shape[1:] != (2,):
        raise ValueError(f"gaze must be (x, y) or (points, 2), got shape {np.shape(gaze)}")
    if not np.isfinite(points).all(axis=1).any():
        raise ValueError("gaze holds no point that is finite")
    blur_planes([blurred], points, radius_px, growth, pixel_aspect, threads)
    return blurred


def blur_planes(
    planes: Sequence[NDArray[Any]],
    points: NDArray[np.float64],
    radius_px: float | None,
    growth: float,
    pixel_aspect: float,
    threads: int | None,
) -> None:
    """Blur a picture's planes in place; those after the first may be subsampled."""
    _core.video.foveal_blur(
        planes,
        points,
        min(planes[0].shape[:2]) / 8
        if radius_px is None
        else checks.number("radius_px", radius_px),
        checks.number("growth", growth),
        checks.number("pixel_aspect", pixel_aspect),
        runtime.thread_count(threads),
    )
