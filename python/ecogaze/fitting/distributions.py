"""Comparing and drawing distributions of amplitudes."""

import itertools
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._base.arrays import Doubles
from ..events.tracks import Rows
from ..likeness import distribution_gaps

# For larger samples the exact p-value is slow, and no different from the limiting one.
_MOST_EXACT_PAIRS = 100_000
_REARRANGEMENTS = 999
# Rearranged samples are compared at this many quantiles, and have at most this many observers.
_QUANTILES, _MOST_OBSERVERS = 100, 500


class KsTest(NamedTuple):
    """The largest gap between two cumulative distributions, and its p-value."""

    distance: float
    p_value: float


def ks_test(a: ArrayLike, b: ArrayLike) -> KsTest:
    """Return the two-sample Kolmogorov-Smirnov test; NaN if either sample is empty.

    Its p-value holds for independent values, which one observer's successive shifts are not.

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


def ks_distance(a: Doubles, b: Doubles) -> float:
    """Return the distance of `ks_test`, without the second that SciPy's statistics take to load."""
    return float(np.abs(distribution_gaps(np.sort(a), np.sort(b))).max())


def p_over_observers(a: Doubles, whose_a: Rows, b: Doubles, whose_b: Rows) -> float:
    """Return how often the K-S distance is as large when whole observers change samples.

    Observers are numbered from 0 in each sample. With n in one and 1 in the other, the least
    possible value is 1 / (n + 1).
    """
    levels = _levels(np.concatenate([a, b]))
    first, second = _counts(a, whose_a, levels), _counts(b, whose_b, levels)
    if len(first) > len(second):
        first, second = second, first
    counts, size = np.concatenate([first, second]), len(first)
    if not size or len(counts) < 3:
        return math.nan
    if math.comb(len(counts), size) <= _REARRANGEMENTS + 1:
        chosen = np.array(list(itertools.combinations(range(len(counts)), size)))
    else:
        order = np.tile(np.arange(len(counts)), (_REARRANGEMENTS, 1))
        chosen = np.vstack([order[0], np.random.default_rng(0).permuted(order, axis=1)])[:, :size]
    own = counts[chosen].sum(axis=1) if size == 1 else _membership(chosen, len(counts)) @ counts
    rest = counts.sum(axis=0) - own
    return _share_as_large(np.abs(own / own[:, -1:] - rest / rest[:, -1:]).max(axis=1))


def p_against_law(values: Doubles, group: Rows, draws: Doubles) -> float:
    """Return how often the K-S distance to a law is as large when groups' departures change sign.

    The groups are independent, and the values in each need not be. If the law was fitted to these
    values, the result errs on the large side.
    """
    levels = _levels(values)
    counts = _counts(values, group % _MOST_OBSERVERS, levels)
    expected = np.searchsorted(np.sort(draws), levels, side="right") / len(draws)
    departures = counts[:, :-1] - counts[:, -1:] * expected
    signs = np.random.default_rng(0).choice([-1.0, 1.0], (_REARRANGEMENTS + 1, len(counts)))
    signs[0] = 1
    return _share_as_large(np.abs(signs @ departures).max(axis=1))


def _membership(chosen: Rows, observers: int) -> Doubles:
    members = np.zeros((len(chosen), observers))
    np.put_along_axis(members, chosen, 1, axis=1)
    return members


def _levels(values: Doubles) -> Doubles:
    return np.unique(np.sort(values)[np.arange(1, _QUANTILES) * len(values) // _QUANTILES])


def _counts(values: Doubles, whose: Rows, levels: Doubles) -> Doubles:
    """Return for each observer with values how many are at most each level, and then all."""
    kept, width = whose < _MOST_OBSERVERS, len(levels) + 1
    cells = whose[kept] * width + np.searchsorted(levels, values[kept])
    rows = int(whose[kept].max(initial=0)) + 1
    counts = np.bincount(cells, minlength=rows * width).reshape(rows, width).cumsum(axis=1)
    return np.asarray(counts[counts[:, -1] > 0], np.float64)


def _share_as_large(distances: Doubles) -> float:
    """The first distance is the real one."""
    return float(np.mean(distances >= distances[0] * (1 - 1e-9)))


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
