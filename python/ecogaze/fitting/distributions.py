"""Comparing and drawing distributions of amplitudes."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

# For larger samples the exact p-value is slow, and no different from the limiting one.
_MOST_EXACT_PAIRS = 100_000


class KsTest(NamedTuple):
    """The largest gap between two cumulative distributions, and its p-value."""

    distance: float
    p_value: float


def ks_test(a: ArrayLike, b: ArrayLike) -> KsTest:
    """Return the two-sample Kolmogorov-Smirnov test; NaN if either sample is empty.

    Examples
    --------
    >>> ks_test([1, 2, 3, 4], [3, 4, 5, 6]).distance
    0.5
    """
    from scipy import stats

    first, second = np.asarray(a, np.float64), np.asarray(b, np.float64)
    if not (first.size and second.size):
        return KsTest(np.nan, np.nan)
    exact = first.size * second.size <= _MOST_EXACT_PAIRS
    result = stats.ks_2samp(first, second, method="auto" if exact else "asymp")
    return KsTest(float(result.statistic), float(result.pvalue))


def ccdf(values: ArrayLike, points: int = 300) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return positive values x and P(X ≥ x), at up to about `points` places for a log-log plot.

    Examples
    --------
    >>> [column.tolist() for column in ccdf([0, 1, 1, 4])]
    [[1.0, 4.0], [0.75, 0.25]]
    """
    ordered = np.sort(np.asarray(values, np.float64), axis=None)
    if len(ordered) > points:
        even = np.linspace(1, len(ordered), points // 2)
        from_top = np.concatenate([even, np.geomspace(1, len(ordered), points // 2)])
        x = np.unique(ordered[-from_top.round().astype(int)])
    else:
        x = np.unique(ordered)
    x = x[x > 0]
    return x, 1 - np.searchsorted(ordered, x) / max(len(ordered), 1)
