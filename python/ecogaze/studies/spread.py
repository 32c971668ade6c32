"""How near the centre and each other the observers of one viewing look."""

import math

import numpy as np
from numpy.typing import NDArray

from .._base.arrays import Doubles, mean_of_scored
from ..density import FrameMaps, FramePoints
from .inference import Estimate
from .pictures import small_map

_FEWEST_PANELS = 20
_UNIFORM_CELLS = 200


def centre_distance(points: FramePoints) -> Estimate:
    """Return the observers' mean distance from the middle, as a share of the diagonal."""
    sums, counts = (
        np.bincount(points.observer, weights, len(points.observers))
        for weights in (np.abs(_offsets(points)), None)
    )
    return Estimate.of(points.observers, sums / np.where(counts, counts, np.nan))


def centrality(points: FramePoints) -> Estimate:
    """Return 1 for gaze at the very middle, 0 for uniform gaze, and less for gaze at the edges."""
    x, y = (np.linspace(0, side / 2, 2 * _UNIFORM_CELLS + 1)[1::2] for side in points.size)
    uniform = float(np.hypot(x, y[:, None]).mean()) / math.hypot(*points.size)
    distance, deviations = centre_distance(points)
    return Estimate(1 - distance / uniform, {k: -d / uniform for k, d in deviations.items()})


def lookers(points: FramePoints) -> NDArray[np.bool_]:
    """Return which observers have any point."""
    return np.bincount(points.observer, minlength=len(points.observers)) > 0


def panels(points: FramePoints, size: int, frames: int = 1) -> NDArray[np.bool_]:
    """Return [frame, panel, observer]: random choices of `size` observers, if there are more."""
    looked = lookers(points)
    count = 1 if size == looked.sum() else math.ceil(_FEWEST_PANELS / frames)
    chosen = np.zeros((frames, count, len(looked)), bool)
    firsts = np.tile(np.arange(looked.sum()) < size, (frames, count, 1))
    chosen[..., looked] = np.random.default_rng(0).permuted(firsts, axis=2)
    return chosen


def dispersion(points: FramePoints, panel_size: int) -> Estimate:
    """Return the RMS distance of a frame's gaze from its mean, among `panel_size` observers."""
    offsets, shape = _offsets(points), (len(points), len(points.observers))
    cells = np.repeat(np.arange(len(points)) * shape[1], points.counts) + points.observer
    parts = None, offsets.real, offsets.imag, np.abs(offsets) ** 2
    sums = np.array([np.bincount(cells, part, math.prod(shape)).reshape(shape) for part in parts])

    def mean_spread(totals: Doubles) -> Doubles:
        x, y, squares = totals[1:] / np.where(totals[0] > 0.5, totals[0], np.nan)
        return mean_of_scored(np.sqrt((squares - x * x - y * y).clip(min=0)))

    chosen = panels(points, panel_size, len(points))
    value = mean_of_scored(mean_spread(np.einsum("sfo,fdo->sfd", sums, chosen)))
    return _jackknifed(points, float(value), mean_spread(sums.sum(axis=2, keepdims=True) - sums))


def coverage(maps: FrameMaps, panel_size: int) -> Estimate:
    """Return the share of the frame that `panel_size` observers' average map fills."""
    points = maps.points
    weights = 1 / np.repeat(points.counts, points.counts)
    order = np.argsort(points.observer, kind="stable")
    ends = np.bincount(points.observer, minlength=len(points.observers)).cumsum()
    own = np.array(
        [
            small_map(maps.gaussian.density(points.pixels[rows], weights[rows], False)).ravel()
            * weights[rows].sum()
            for rows in np.split(order, ends[:-1])
        ],
        np.float32,
    )

    def filled(values: NDArray[np.float32]) -> float:
        shares = values[values > 0] / values[values > 0].sum(dtype=np.float64)
        return math.exp(-shares @ np.log(shares)) / len(values) if len(shares) else math.nan

    chosen = panels(points, panel_size)[0]
    value, total = mean_of_scored([filled(own[panel].sum(axis=0)) for panel in chosen]), own.sum(0)
    return _jackknifed(points, float(value), np.array([filled(total - each) for each in own]))


def _jackknifed(points: FramePoints, value: float, without_each: Doubles) -> Estimate:
    looked = lookers(points)
    own = np.where(looked, (1 - looked.sum()) * without_each, np.nan)
    return Estimate.of(points.observers, own, value)


def _offsets(points: FramePoints) -> NDArray[np.complex128]:
    """Return each point from the middle as x + iy, in diagonals, so that any sizes compare."""
    (width, height), (y, x) = points.size, np.divmod(points.pixels, points.size[0])
    offsets = x + (1 - width) / 2 + 1j * (y + (1 - height) / 2)
    return np.asarray(offsets / math.hypot(width, height), np.complex128)
