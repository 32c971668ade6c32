"""Tests and intervals in which the observers, or the videos, are the sample."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from .._base.arrays import Doubles, mean_of_scored
from .._base.tables import Row

LEVEL = 0.05
# Values come from float32 sums, so a spread below this share of their size is rounding.
_ROUNDING = 1e-6


class Estimate(NamedTuple):
    """A measure of one viewing of one video, and how far each person pulls it.

    For a plain mean, the `deviations` are the people's own values less that mean.
    """

    value: float
    deviations: Mapping[str, float]

    @classmethod
    def of(cls, people: Iterable[Any], own: Doubles, value: float | None = None) -> "Estimate":
        """Return the mean of the people's values that are not NaN, or `value` in its place."""
        mean = float(mean_of_scored(own))
        pairs = zip(map(str, people), (own - mean).tolist(), strict=True)
        return cls(mean if value is None else value, {k: d for k, d in pairs if not math.isnan(d)})


def interval(videos: Sequence[Estimate]) -> tuple[float, float]:
    """Return the 95 % interval, over observers, of the videos' mean."""
    mean = float(np.mean([each.value for each in videos]))
    error, freedom = _standard_error([[*_pulls(videos).values()]])
    found = _t_test(mean, error, freedom, abs(mean))
    return found["low"], found["high"]


def over_observers(first: Sequence[Estimate], second: Sequence[Estimate], paired: bool) -> Row:
    """Return the test of the videos' mean difference, with its interval and Hedges' g.

    It is the paired t-test if all are in both conditions, and Welch's if none is. A person may miss
    any video or condition. If not `paired`, the same name in the two is two people.
    """
    one, other = _pulls(first), _pulls(second)
    both = [name for name in one if name in other] if paired else []
    groups = [[pull for name, pull in each.items() if name not in both] for each in (one, other)]
    error, freedom = _standard_error([*groups, [other[name] - one[name] for name in both]])
    means = [float(np.mean([each.value for each in videos])) for videos in (first, second)]
    difference = means[1] - means[0]
    found = _t_test(difference, error if one and other else math.nan, freedom, max(map(abs, means)))
    effect_size = math.nan
    if not math.isnan(found["p"]):
        squares = sum(
            len(s) * (len(s) - 1) * np.sum(np.square([*s.values()])) for s in (one, other)
        )
        pooled = len(one) + len(other) - 2
        effect_size = difference / math.sqrt(squares / pooled) * (1 - 3 / (4 * pooled - 1))
    people = len({name for each in (*first, *second) for name in each.deviations})
    if not paired:
        people = sum(
            len({n for each in videos for n in each.deviations}) for videos in (first, second)
        )
    return {**found, "effect_size": effect_size, "observers": people}


def over_videos(differences: Doubles, size: float, comparisons: int = 1) -> Row:
    """Return the paired t-test of values of about this `size`, with Bonferroni's correction."""
    count = len(differences)
    error = float(np.std(differences, ddof=1)) / math.sqrt(count) if count > 1 else math.nan
    return _t_test(float(np.mean(differences)), error, count - 1, size, comparisons)


def repeated_measures(values: Doubles) -> Row:
    """Return the ANOVA of [video, level] values, with Greenhouse and Geisser's correction."""
    from scipy import special

    videos = len(values)
    own = values - values.mean(axis=1, keepdims=True)
    residuals = own - own.mean(axis=0)
    effect, error = videos * np.sum(own.mean(axis=0) ** 2), np.sum(residuals**2)
    if error <= (_ROUNDING * np.abs(values).max()) ** 2 * values.size:
        return dict.fromkeys(("df_between", "df_within", "f", "p", "eta_squared"), math.nan)
    between = error**2 / np.sum((residuals.T @ residuals) ** 2)
    f, within = effect / error * (videos - 1), between * (videos - 1)
    p, share = special.fdtrc(between, within, f), effect / (effect + error)
    return {"df_between": between, "df_within": within, "f": f, "p": p, "eta_squared": share}


def independent_groups(values: Doubles) -> tuple[float, float]:
    """Return F and p of the one-way ANOVA that takes [video, level] values as separate groups."""
    from scipy import special

    error, freedom = _within_groups(values)
    with np.errstate(divide="ignore", invalid="ignore"):
        f = values.mean(axis=0).var(ddof=1) / error**2
    return float(f), float(special.fdtrc(values.shape[1] - 1, freedom, f))


def tukey_test(values: Doubles, differences: Doubles) -> tuple[Doubles, float]:
    """Return Tukey's p for differences of the levels' means, and the least one that it finds."""
    (error, freedom), levels = _within_groups(values), values.shape[1]
    low, high = 0.0, 100.0
    while high - low > 1e-9:
        middle = (low + high) / 2
        is_found = range_tail(middle, levels, freedom) < LEVEL
        low, high = (low, middle) if is_found else (middle, high)
    tails = [range_tail(abs(each) / error, levels, freedom) for each in differences]
    return np.array(tails), high * error


def range_tail(q: float, levels: int, freedom: int) -> float:
    """Return the chance that the studentised range exceeds `q`.

    Both integrands are smooth and vanish at the ends, so plain sums give ten digits. SciPy's
    ``tukey_hsd`` takes seconds for 15 levels.
    """
    from scipy.special import ndtr

    # The logarithm of the estimated standard deviation, and the largest of the means.
    reach = 7 / math.sqrt(freedom)
    log_s, z = np.linspace(-reach - 25 / freedom, min(reach, 2), 240), np.linspace(-7, 8, 76)
    of_s = np.exp(freedom * (log_s - np.expm1(2 * log_s) / 2))
    of_z = np.exp(-z * z / 2) * (below := ndtr(z)) ** (levels - 1)
    too_low = ndtr(z - q * np.exp(log_s)[:, None]) / below
    with np.errstate(divide="ignore"):
        tails = -np.expm1((levels - 1) * np.log1p(-np.minimum(too_low, 1)))
    return min(float(of_s @ tails @ of_z / (of_s.sum() * of_z.sum())), 1.0)


def _within_groups(values: Doubles) -> tuple[np.float64, int]:
    """Return the standard error of a level's mean, and its degrees of freedom."""
    videos, levels = values.shape
    return np.sqrt(values.var(axis=0, ddof=1).mean() / videos), levels * (videos - 1)


def _pulls(videos: Sequence[Estimate]) -> dict[Hashable, float]:
    """Return each person's pull on the videos' mean; the squares sum to its variance."""
    informative = [each.deviations for each in videos if len(each.deviations) > 1]
    pulls: dict[Hashable, float] = defaultdict(float)
    for deviations in informative:
        # A video that one person saw is taken to be as uncertain as the others.
        count = len(deviations)
        scale = math.sqrt(count * (count - 1) * len(videos) * len(informative))
        for name, deviation in deviations.items():
            pulls[name] += deviation / scale
    return dict(pulls)


def _standard_error(groups: Iterable[Sequence[float]]) -> tuple[float, float]:
    """Return it, with Satterthwaite's degrees of freedom, from separate groups' pulls."""
    parts = [(float(np.sum(np.square(pulls))), max(len(pulls) - 1, 1)) for pulls in groups]
    variance = sum(part for part, _ in parts)
    if not variance:
        return math.nan, math.nan
    return math.sqrt(variance), 1 / sum((part / variance) ** 2 / count for part, count in parts)


def _t_test(mean: float, error: float, freedom: float, size: float, comparisons: int = 1) -> Row:
    from scipy import special

    if not error > _ROUNDING * size:
        return dict.fromkeys(("low", "high", "p"), math.nan)
    half = error * special.stdtrit(freedom, 1 - LEVEL / 2 / comparisons)
    p = 2 * comparisons * special.stdtr(freedom, -abs(mean) / error)
    return {"low": mean - half, "high": mean + half, "p": min(p, 1.0)}
