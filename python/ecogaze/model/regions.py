"""Connected components and ellipse fits on arrays: the kernels from which patches are made."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _core, runtime
from .._base.arrays import read_only


@dataclass(frozen=True, eq=False)
class Components:
    """The 8-connected components of a mask.

    Attributes
    ----------
    labels
        Like the mask: 0 for the background, then 1, 2, ... in the order of each component's first
        pixel. Row i of the other columns describes label i + 1.
    area
        In pixels.
    box
        (left, top, right, bottom), without the last two.
    centre
        Mean (x, y), where the first pixel's centre is (0.5, 0.5).
    """

    labels: NDArray[np.int32]
    area: NDArray[np.int64]
    box: NDArray[np.int64]
    centre: NDArray[np.float64]

    def __len__(self) -> int:
        return len(self.area)


@dataclass(frozen=True)
class Ellipse:
    """An ellipse; `angle_deg`, from 0 to 180, turns from +x towards +y to reach its major axis."""

    x: float
    y: float
    semi_major: float
    semi_minor: float
    angle_deg: float


def label(mask: ArrayLike, threads: int | None = None) -> Components:
    """Find the 8-connected components of a [row, column] mask, whose pixels other than 0 are set.

    Examples
    --------
    >>> label([[1, 0, 0, 1], [0, 1, 0, 1]]).labels.tolist()
    [[1, 0, 0, 2], [0, 1, 0, 2]]
    """
    cells = np.asarray(mask)
    if cells.dtype.kind not in "biuf":
        raise TypeError(f"mask must hold numbers or booleans, got {cells.dtype}")
    if cells.ndim != 2:
        raise ValueError(f"mask must be [row, column], got shape {cells.shape}")
    if cells.dtype.kind == "f" and np.isnan(cells).any():
        raise ValueError("mask must not hold NaN")
    cells = np.ascontiguousarray(cells if cells.itemsize == 1 else cells != 0).view(np.uint8)
    labels, fields = _core.model.label(cells, runtime.thread_count(threads))
    fields = read_only(fields)
    centre = fields[:, 5:].T / (2.0 * fields[:, 0])
    return Components(read_only(labels), fields[:, 0], fields[:, 1:5], read_only(centre).T)


def fit_ellipse(points: ArrayLike) -> Ellipse:
    """Fit an ellipse to five or more (x, y) points by Halir and Flusser's direct least squares.

    Examples
    --------
    >>> fit = fit_ellipse([(0, 1), (4, 1), (2, 0), (2, 2), (3.2, 1.8)])
    >>> round(fit.x, 6), round(fit.semi_major, 6), round(fit.semi_minor, 6)
    (2.0, 2.0, 1.0)
    """
    xy = np.ascontiguousarray(points, np.float64)
    if xy.ndim != 2 or xy.shape[1] != 2 or len(xy) < 5:
        raise ValueError(f"points must be (count, 2) with at least 5 rows, got shape {xy.shape}")
    fit = _core.model.fit_ellipse(xy)
    if fit is None:
        cause = "they lie on a line" if np.isfinite(xy).all() else "some are not finite"
        raise ValueError(f"no ellipse fits the points: {cause}")
    x, y, xx, cross, yy = fit
    mean, gap = (xx + yy) / 2, math.hypot((xx - yy) / 2, cross)
    angle_deg = math.degrees(math.atan2(2 * cross, xx - yy) / 2) % 180
    return Ellipse(x, y, math.sqrt(mean + gap), math.sqrt(max(mean - gap, 0)), angle_deg)
