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
    from scipy import stats

    videos = len(values)
    own = values - values.mean(axis=1, keepdims=True)
    residuals = own - own.mean(axis=0)
    effect, error = videos * np.sum(own.mean(axis=0) ** 2), np.sum(residuals**2)
    if error <= (_ROUNDING * np.abs(values).max()) ** 2 * values.size:
        return dict.fromkeys(("df_between", "df_within", "f", "p", "eta_squared"), math.nan)
    between = error**2 / np.sum((residuals.T @ residuals) ** 2)
    f, within = effect / error * (videos - 1), between * (videos - 1)
    p, share = stats.f.sf(f, between, within), effect / (effect + error)
    return {"df_between": between, "df_within": within, "f": f, "p": p, "eta_squared": share}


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
