"""A mixture of Student-t laws by variational Bayes, which can find its number of components."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._base import checks
from ._base.arrays import Doubles, read_only
from ._base.standardise import standardise

MAX_COMPONENTS = 30

# Every start gets a few passes, and the most promising one runs until it settles.
_TRIAL_PASSES, _FINAL_PASSES = 15, 1000
_SETTLED_GAIN_PER_VALUE = 2e-7
# No law is exactly Student's, so with enough values any further component would gain a little.
_LEAST_GAIN, _LEAST_GAIN_PER_VALUE = 3.0, 0.002
_RANDOM_STARTS = 2
_START_DEGREES = 10.0
# A component that explains fewer values than this has died out.
_FEWEST_VALUES = 1.5


@dataclass(frozen=True, eq=False)
class Mixture:
    """The surviving components, by rising location.

    Attributes
    ----------
    weights
        Each component's share of the values; they sum to 1.
    locations, scales, degrees_of_freedom
        Its law, as ``scipy.stats.t(degrees_of_freedom, location, scale)``.
    """

    weights: Doubles
    locations: Doubles
    scales: Doubles
    degrees_of_freedom: Doubles

    def __len__(self) -> int:
        return len(self.weights)

    def log_densities(self, x: ArrayLike) -> Doubles:
        """Return the log of weight times density, with a last axis for the components."""
        degrees = self.degrees_of_freedom
        heights = [math.lgamma((each + 1) / 2) - math.lgamma(each / 2) for each in degrees]
        widths = self.scales * np.sqrt(degrees)
        distances = (np.asarray(x, np.float64)[..., None] - self.locations) / widths
        peaks = np.log(self.weights / widths / math.sqrt(math.pi)) + heights
        logs: Doubles = peaks - (degrees + 1) * np.log(np.hypot(1, distances))
        return logs

    def assign(self, x: ArrayLike) -> NDArray[np.intp]:
        """Return the index of each value's most probable component."""
        indices: NDArray[np.intp] = self.log_densities(x).argmax(axis=-1)
        return indices


class _Solution(NamedTuple):
    bound: float
    rows: Doubles  # count, location, scale and degrees of freedom of each component

    @property
    def survivors(self) -> Doubles:
        alive: Doubles = self.rows[self.rows[:, 0] >= _FEWEST_VALUES]
        return alive

    def merit(self) -> tuple[int, float]:
        return len(self.survivors), self.bound


def fit_student_t(
    x: ArrayLike, components: int | None = None, *, max_components: int = 10, seed: int | None = 1
) -> Mixture:
    """Fit a mixture of Student-t laws to values on a line.

    Parameters
    ----------
    x
        At least 10 finite values.
    components
        How many to fit; fewer come back only if the values cannot keep that many alive. By default,
        the number up to `max_components` beyond which the bound on the evidence gains little.
    seed
        For the random ones among the starting points.

    Returns
    -------
    Mixture
        Locations and scales are in the unit of `x`.

    Examples
    --------
    >>> x = np.random.default_rng(1).normal([[0], [20], [50]], 1, (3, 500)).ravel()
    >>> abs(fit_student_t(x).locations.round()).tolist()
    [0.0, 20.0, 50.0]
    """
    most = checks.whole_number("max_components", max_components, 1, MAX_COMPONENTS)
    if components is not None:
        most = checks.whole_number("components", components, 1, MAX_COMPONENTS)
    random = np.random.default_rng(checks.seed(seed))
    values, centre, spread = standardise(x, tail=0.1)
    bins = _bin(values)

    best = latest = _best_of(bins, [np.array([[len(values), 0, 1, _START_DEGREES]])])
    for count in range(2, most + 1):
        scattered = (_scatter(bins, count, random) for _ in range(_RANDOM_STARTS))
        latest = _best_of(bins, [*_splits(latest.survivors), *scattered])
        decisive = latest.bound > best.bound + _LEAST_GAIN + _LEAST_GAIN_PER_VALUE * len(values)
        if latest.merit() > best.merit() if components else decisive:
            best = latest
        elif components is None and count >= len(best.rows) + 2:
            break

    counts, locations, scales, degrees = best.survivors[best.survivors[:, 1].argsort()].T
    columns = counts / counts.sum(), centre + spread * locations, spread * scales, degrees
    return Mixture(*map(read_only, columns))


def _bin(values: Doubles) -> Doubles:
    """Return rows of count, mean and variance."""
    bins = _core.statistics.bin_values(values, min(64 + math.isqrt(2 * len(values)), 4096))
    # Rounded values stand for a whole step each, or every one of them would become a component.
    gaps = np.diff(values)
    bins[:, 2] += gaps.min(where=gaps > 0, initial=1) ** 2 / 12
    return bins


def _best_of(bins: Doubles, starts: list[Doubles]) -> _Solution:
    tolerance = _SETTLED_GAIN_PER_VALUE * bins[:, 0].sum()

    def refine(start: Doubles, passes: int) -> _Solution:
        return _Solution(*_core.statistics.refine_mixture(bins, start, passes, tolerance))

    trial = max((refine(start, _TRIAL_PASSES) for start in starts), key=_Solution.merit)
    return max(trial, refine(trial.rows, _FINAL_PASSES), key=_Solution.merit)


def _splits(rows: Doubles) -> Iterator[Doubles]:
    """Yield the mixture with each of its components in turn cut in two."""
    for index, (count, location, scale, _) in enumerate(rows):
        halves = [
            [count / 2, location + side * scale, scale / 2, _START_DEGREES] for side in (-1, 1)
        ]
        yield np.vstack([np.delete(rows, index, axis=0), halves])


def _scatter(bins: Doubles, count: int, random: np.random.Generator) -> Doubles:
    """Return components at values drawn far from each other, each as wide as its neighbourhood."""
    counts, means, variances = bins.T
    distances = np.ones((1, len(bins)))
    centres: list[float] = []
    for _ in range(count):
        odds = np.cumsum(counts * distances.min(axis=0))
        centres.append(means[odds.searchsorted(random.random() * odds[-1])])
        distances = np.abs(means - np.array(centres)[:, None])
    nearest = distances.argmin(axis=0)
    sizes = np.bincount(nearest, counts, count) + 1
    widths = np.bincount(nearest, counts * (distances.min(axis=0) + np.sqrt(variances)), count)
    scales = np.maximum(widths / sizes, 1e-3)
    return np.column_stack([sizes, centres, scales, np.full(count, _START_DEGREES)])
