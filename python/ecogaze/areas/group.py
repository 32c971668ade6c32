"""The measures of a group on one stimulus. Each person counts once, however often they saw it."""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from .._base import tables
from .._base.arrays import Doubles, mean_of_scored
from .._base.tables import Row
from .chance import attention_maps, centre_maps, chances
from .looks import Looks, Rules, transitions

_MAPS = {"centre": centre_maps, "attention": attention_maps}
_CONFIDENCE = 0.95
_TIME_COLUMNS = ("area", "time_s", "observers", "share", "low", "high")


def share_rows(group: Sequence[Looks], rules: Rules) -> Iterator[Row]:
    """Yield for each area the share who looked and the share of time, and both by chance."""
    areas, stimulus = group[0].areas, group[0].stimulus
    measured = {
        name: np.array([[row[name] for row in each.rows] for each in group], float)
        for name in ("visits", "dwell_share", "dwell_s", "first_look_s")
    }
    looked, dwelt = (
        {"looked_share": np.sign(measured["visits"])},
        {"dwell_share": measured["dwell_share"]},
    )
    steps = max(len(each.valid_s) for each in group)
    for name, maps_of in _MAPS.items():
        maps = maps_of(stimulus, (np.arange(steps) + 0.5) * rules.step_s)
        by_step = chances(maps, steps, stimulus, areas, rules)
        fixated = (np.minimum(each.fixations_s // rules.step_s, steps - 1) for each in group)
        missed = np.array([(1 - by_step[:, own.astype(int)]).prod(axis=1) for own in fixated])
        looked[f"looked_by_{name}"] = np.where(np.isnan(by_step[:, 0]), np.nan, 1 - missed)
        dwelt[f"dwell_share_by_{name}"] = np.array(
            [np.average(by_step[:, : len(e.valid_s)], 1, e.valid_s) for e in group]
        )
    by_person = {name: _by_person(group, values) for name, values in (looked | dwelt).items()}
    means = {name: mean_of_scored(values) for name, values in by_person.items()}
    means["mean_dwell_s"] = mean_of_scored(_by_person(group, measured["dwell_s"]))
    means["mean_first_look_s"] = mean_of_scored(_by_person(group, measured["first_look_s"]))
    for number, area in enumerate(areas):
        own = {name: values[number] for name, values in means.items()}
        yield {"area": area.name, "observers": len(by_person["looked_share"]), **own}


def transition_rows(group: Sequence[Looks]) -> Iterator[Row]:
    """Yield for each two areas how often gaze went from one to the other."""
    names = [area.name for area in group[0].areas]
    counts = Counter(pair for each in group for pair in transitions(each))
    leaving = Counter(origin for origin, _ in counts.elements())
    for origin, target in itertools.permutations(range(len(names)), 2):
        count = counts[origin, target]
        share = count / leaving[origin] if leaving[origin] else np.nan
        yield {"from_area": names[origin], "to_area": names[target], "count": count, "share": share}


def time_rows(group: Sequence[Looks], step_s: float) -> Iterator[Row]:
    """Yield for each area and step the mean share of valid time inside, with Student's interval."""
    from scipy.special import stdtrit

    names, steps = [area.name for area in group[0].areas], max(len(e.valid_s) for e in group)
    shares = np.full((len(group), len(names), steps), np.nan)
    for own, each in zip(shares, group, strict=True):
        own[:, : len(each.valid_s)] = each.inside_s / np.where(each.valid_s, each.valid_s, np.nan)
    people = _by_person(group, shares.reshape(len(group), -1))
    counts, mean = (~np.isnan(people)).sum(axis=0), mean_of_scored(people)
    freedom = np.where(counts > 1, counts - 1, np.nan)
    error = np.sqrt(mean_of_scored((people - mean) ** 2) / freedom)
    reach = error * stdtrit(freedom, (1 + _CONFIDENCE) / 2)
    columns = counts, mean, np.maximum(mean - reach, 0), np.minimum(mean + reach, 1)
    places = itertools.product(names, np.arange(steps) * step_s)
    for place, *values in zip(places, *(each.tolist() for each in columns), strict=True):
        yield dict(zip(_TIME_COLUMNS, (*place, *values), strict=True))


def _by_person(group: Sequence[Looks], values: Doubles) -> Doubles:
    codes, people = tables.encode(np.array([each.person for each in group], object))
    return np.array([mean_of_scored(values[codes == code]) for code in range(len(people))])
