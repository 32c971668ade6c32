"""How alike two scanpaths are: MultiMatch, dynamic time warping and the Fréchet distance."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._base import checks
from ._data.gaze import Gaze
from .events import Fixations

Scanpath: TypeAlias = Fixations | Gaze | ArrayLike

# MultiMatch keeps a byte for each pair of saccades; the distances only take time.
MAX_MULTIMATCH_PAIRS = 20_000**2
MAX_DISTANCE_PAIRS = 100_000**2
_FARTHEST_PX = 1e100


class MultiMatch(NamedTuple):
    """Five similarities, each 1 for equal scanpaths."""

    vector: float
    direction: float
    length: float
    position: float
    duration: float


@dataclass(frozen=True)
class Grouping:
    """Which neighbouring saccades `multimatch` merges before it compares.

    Around a fixation shorter than `duration_s`, saccades merge if they turn by less than
    `angle_deg` or one is shorter than `amplitude_px`: by default a tenth of the diagonal.
    """

    angle_deg: float = 45.0
    duration_s: float = 0.3
    amplitude_px: float | None = None

    def __post_init__(self) -> None:
        checks.number("angle_deg", self.angle_deg, 0, 180)
        checks.number("duration_s", self.duration_s, 0)
        if self.amplitude_px is not None:
            checks.number("amplitude_px", self.amplitude_px, 0)


def multimatch(
    a: Scanpath, b: Scanpath, size: Sequence[int], grouping: Grouping | bool = False
) -> MultiMatch:
    """Compare two sequences of fixations by MultiMatch (Jarodzka et al. 2010).

    Parameters
    ----------
    a, b
        One observer's `Fixations`, or rows of (x, y, duration_s). With fewer than three
        fixations in either, all five results are NaN.
    size
        The (width, height) of the screen, whose diagonal scales the distances.
    grouping
        Whether to simplify the scanpaths first, or the thresholds for it.

    Returns
    -------
    MultiMatch
        Five similarities, each 1 for equal scanpaths.

    Examples
    --------
    >>> path = np.array([[0, 0, 0.2], [100, 0, 0.3], [100, 200, 0.2]])
    >>> multimatch(path, path + [30, 40, 0], size=(400, 300))
    MultiMatch(vector=1.0, direction=1.0, length=1.0, position=0.9, duration=1.0)
    """
    diagonal = math.hypot(*checks.frame_size(size))
    paths = _pair(a, b, 3, MAX_MULTIMATCH_PAIRS)
    if min(map(len, paths)) < 3:
        return MultiMatch(*[math.nan] * 5)
    thresholds = None
    if grouping:
        given = grouping if isinstance(grouping, Grouping) else Grouping()
        amplitude_px = diagonal / 10 if given.amplitude_px is None else given.amplitude_px
        thresholds = math.radians(given.angle_deg), given.duration_s, amplitude_px
    vector, angle, length, position, duration = _core.events.multimatch(*paths, thresholds)
    return MultiMatch(
        1 - vector / (2 * diagonal),
        1 - angle / math.pi,
        1 - length / diagonal,
        1 - position / diagonal,
        1 - duration,
    )


def dtw(a: Scanpath, b: Scanpath) -> float:
    """Return the dynamic time warping distance: the least sum of pixels between paired points.

    Parameters
    ----------
    a, b
        One observer's `Fixations` or `Gaze`, or rows that start with x and y. Lost points are left
        out.

    Returns
    -------
    float
        In pixels; NaN if either has no points.

    Examples
    --------
    >>> dtw([[0, 0], [10, 0]], [[0, 3], [0, 3], [10, 4]])
    10.0
    """
    return _distance(a, b, largest=False)


def frechet(a: Scanpath, b: Scanpath) -> float:
    """Return the discrete Fréchet distance: `dtw` with the largest distance in place of the sum.

    Parameters
    ----------
    a, b
        As for `dtw`.

    Returns
    -------
    float
        In pixels; NaN if either has no points.

    Examples
    --------
    >>> frechet([[0, 0], [10, 0]], [[0, 3], [0, 3], [10, 4]])
    4.0
    """
    return _distance(a, b, largest=True)


def _distance(a: Scanpath, b: Scanpath, largest: bool) -> float:
    paths = _pair(a, b, 2, MAX_DISTANCE_PAIRS)
    return _core.events.alignment_cost(*paths, largest) if all(map(len, paths)) else math.nan


def _pair(
    a: Scanpath, b: Scanpath, width: int, most_pairs: int
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    first, second = _rows("a", a, width), _rows("b", b, width)
    if len(first) * len(second) > most_pairs:
        raise ValueError(
            f"scanpaths of {len(first):,} and {len(second):,} points are above the limit of "
            f"{most_pairs:,} pairs; compare shorter parts"
        )
    return first, second


def _rows(name: str, path: Scanpath, width: int) -> NDArray[np.float64]:
    if isinstance(path, Fixations | Gaze):
        if (path.observer != path.observer[:1]).any():
            raise ValueError(f"{name} holds several observers; a scanpath is one observer's")
        columns = path.table() if isinstance(path, Fixations) else path.columns
        durations = [columns["duration_s"]] if "duration_s" in columns else []
        path = np.column_stack([path.x, path.y, *durations])
    rows = np.asarray(path, np.float64)
    if rows.size == 0:
        return np.empty((0, width))
    if rows.ndim != 2 or rows.shape[1] not in (width, 3):
        needed = "(x, y)" if width == 2 else "(x, y, duration_s)"
        raise ValueError(f"{name} must be fixations or rows of {needed}, got shape {rows.shape}")
    rows = rows[:, :width]
    if not np.abs(rows).max() < _FARTHEST_PX:
        rows = rows[~np.isnan(rows[:, :2]).any(axis=1)]
        if not (np.abs(rows) < _FARTHEST_PX).all():
            raise ValueError(f"{name} must hold finite values; NaN in x or y marks a lost point")
    if width == 3 and (rows[:, 2] < 0).any():
        raise ValueError(f"{name} has a negative duration")
    return np.ascontiguousarray(rows)
