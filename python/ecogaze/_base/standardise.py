"""The check and the robust scaling that a fit of a distribution starts from."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

MIN_VALUES = 10
# Beyond this many spreads every value is simply far, and squares stay finite even in float32.
_FARTHEST = 1e15


def standardise(x: ArrayLike, tail: float) -> tuple[NDArray[np.float64], float, float]:
    """Return `x` sorted and as (x - centre) / spread, then that centre and spread.

    The centre is the median, and the spread half the range without the share `tail` at each end.
    """
    values = np.asarray(x, np.float64)
    if values.ndim > 1 and values.size != max(values.shape):
        raise ValueError(f"x must be one list of values, got shape {values.shape}")
    if values.size < MIN_VALUES:
        raise ValueError(f"a fit needs at least {MIN_VALUES} values, got {values.size}")
    values = np.sort(values, axis=None)
    if not np.isfinite(values[[0, -1]]).all():
        raise ValueError("x must be finite; leave out NaN and infinite values")
    if values[0] == values[-1]:
        raise ValueError(f"a fit needs values that differ, but all are {values[0]:g}")
    outside, centre = int(tail * len(values)), float(values[len(values) // 2])
    spread = float(values[-1 - outside] / 2 - values[outside] / 2)
    with np.errstate(over="ignore"):
        values -= centre
        spread = spread or float(np.median(np.abs(values[values != 0])))
        values /= spread
    return values.clip(-_FARTHEST, _FARTHEST, out=values), centre, spread
