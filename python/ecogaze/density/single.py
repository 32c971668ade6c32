"""One map at a time."""

import math
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _core, geometry
from .._base import checks
from .._base.checks import Size
from .._base.maps import Map, Pixels, frame_of_points, locate_points, resize, size_of

SIGMA_DEG = 0.5
SIGMA_SHARE = 0.022
# Below this, the scale that takes a peak to 255 is beyond float32.
_FAINTEST_PEAK = 1e-30

# Checking a stimulus anew would take a third of a small map's time.
_stimulus = lru_cache(maxsize=16)(geometry.Stimulus)


def density_map(
    points: Any,
    size: Size | None = None,
    sigma_px: float | None = None,
    *,
    sigma_deg: float | None = None,
    weights: ArrayLike | None = None,
    rounded: bool = False,
) -> Map:
    """Return the density of points as a float32 [row, column] map that sums to 1.

    A point counts in pixel (floor x, floor y). Its Gaussian reaches 3σ along each axis, and is
    exactly zero beyond. Points that are NaN or off the frame are left out; with none left, the map
    is all zeros.

    Parameters
    ----------
    points
        Rows of (x, y), a `Gaze`, fixations, or a data frame with columns x and y.
    size
        (width, height). A `Gaze` that knows its frame needs none, and takes no other.
    sigma_px, sigma_deg
        By default 0.5° if the `Gaze` has a scale, else 0.022 of the frame's diagonal.
    weights
        One for each point, such as the durations of fixations.
    rounded
        Scale to a peak of 255 and round to whole numbers, as EyeTrackUAV2 does.

    Returns
    -------
    ndarray
        float32 [row, column], of the frame's size.

    Examples
    --------
    >>> found = density_map([(30.7, 10.2)], size=(64, 48), sigma_px=2)
    >>> found.shape, divmod(int(found.argmax()), 64), round(float(found.sum()), 5)
    ((48, 64), (10, 30), 1.0)
    """
    frame = frame_size_of(points, size)
    sigma = sigma_of(points, frame, sigma_px, sigma_deg).px
    pixels, inside = locate_points(points, frame)
    amounts = None if weights is None else _as_weights(weights, len(inside))[inside]
    if len(pixels) > frame[0] * frame[1] // 16:  # then counting is quicker than the core's sorting
        totals = np.bincount(pixels, amounts)
        pixels = np.flatnonzero(totals != 0).astype(np.int32)
        amounts = totals[pixels].astype(float)
    return gaussian(frame, sigma).density(pixels, amounts, rounded)


def fixation_map(points: Any, size: Size | None = None) -> NDArray[np.bool_]:
    """Return a [row, column] map that is true in each pixel that holds a point.

    Examples
    --------
    >>> fixation_map([(1.5, 0.5), (9, 9)], size=(3, 1)).tolist()
    [[False, True, False]]
    """
    frame = frame_size_of(points, size)
    return marked(locate_points(points, frame)[0], frame)


def average_maps(maps: Iterable[ArrayLike], size: Size | None = None) -> Map:
    """Return the mean of density maps, such as several videos' averages; it sums to 1.

    Each is stretched to `size`, by default the first one's, and counts equally unless it is empty.

    Examples
    --------
    >>> average_maps([[[1, 0]], [[0, 9]], [[0, 0]]]).tolist()
    [[0.5, 0.5]]
    """
    total = None
    for values, summary in map(_as_density, maps):
        size = size_of(values) if size is None else checks.frame_size(size)
        total = np.zeros(size[::-1]) if total is None else total
        if size != size_of(values):
            values, summary = _as_density(resize(values, size).clip(min=0))
        if summary.high > 0:
            _core.maps.add_scaled(values, 1 / (summary.mean * values.size), total)
    if total is None:
        raise ValueError("there are no maps to average")
    total *= 1 / (total.sum() or 1)
    return total.astype(np.float32)


def to_bytes(values: ArrayLike) -> NDArray[np.uint8]:
    """Return a density or fixation map as 0-255, with its peak at 255.

    Examples
    --------
    >>> to_bytes([[0, 0.1, 0.4]]).tolist()
    [[0, 64, 255]]
    """
    cells, summary = _as_density(values)
    if 0 < summary.high < _FAINTEST_PEAK:
        return to_bytes(cells.astype(float) / summary.high)
    return _core.maps.scale_to_bytes(cells, 255 / (summary.high or 1))


def marked(pixels: Pixels, size: Size) -> NDArray[np.bool_]:
    """Return a map that is true at `pixels`."""
    found = np.zeros(size[::-1], np.bool_)
    found.reshape(-1)[pixels] = True
    return found


@lru_cache(maxsize=16)
def gaussian(size: Size, sigma_px: float) -> _core.maps.Gaussian:
    """Return the core's Gaussian for frames of this size."""
    return _core.maps.Gaussian(*size, sigma_px)


def frame_size_of(points: Any, size: Size | None) -> Size:
    """Return `size`, or else the frame size that the points carry."""
    return frame_of_points(points, size) or geometry.Stimulus().known_size


def sigma_of(
    points: Any, size: Size, sigma_px: float | None, sigma_deg: float | None = None
) -> geometry.Length:
    """Return σ in pixels, from the points' own scale if it is not given in pixels."""
    stimulus = _stimulus(size, px_per_degree=getattr(points, "px_per_degree", None))
    return geometry.length(
        stimulus, "σ", px=sigma_px, deg=sigma_deg, default_deg=SIGMA_DEG, default_share=SIGMA_SHARE
    )


def _as_weights(weights: ArrayLike, count: int) -> NDArray[np.float64]:
    amounts = np.asarray(weights, np.float64)
    if amounts.shape != (count,):
        raise ValueError(f"weights must be one for each of {count:,} points, got {amounts.shape}")
    if not (np.isfinite(amounts) & (amounts >= 0)).all():
        raise ValueError("weights must be finite and not negative")
    return amounts / (amounts.max(initial=0) or 1)


def _as_density(values: ArrayLike) -> tuple[Map, _core.maps.Summary]:
    cells = np.require(values, np.float32, ["C", "A", "E"])
    if cells.ndim != 2 or cells.size == 0:
        raise ValueError(f"a map must be [row, column], got shape {cells.shape}")
    summary = _core.maps.Summary(cells)
    if summary.low < 0 or not math.isfinite(summary.mean):
        raise ValueError("a density map must be finite and not negative")
    return cells, summary
