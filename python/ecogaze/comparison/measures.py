"""The comparison's tables. Each function returns rows, or raises TooLittleData with its reason."""

import math
from collections.abc import Callable, Iterator, Sized
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from .. import fitting, likeness
from .._base import tables
from .._base.arrays import Doubles
from .._base.tables import Row
from .._data.gaze import Gaze
from ..events.tracks import lists_fixations
from ..fitting.components import fit_law, law_columns
from ..fitting.distributions import p_over_observers
from .sides import COMPONENTS, FEWEST_VALUES, Sample, Side, Sides

# The mode's bins are 1 px wide in a 640x480 frame, as in the paper.
_MODE_BIN_SHARE = 1 / 800
_MOST_OBSERVERS_TESTED = 200
_SPLITS = 10  # the skill of a single split is at the mercy of who falls in which half
_NO_SAMPLE = Sample(np.empty(0), np.empty(0, np.int64))
_FIGURES = ("skill", "cc", "moves_ks", "energy", "centre_energy")
_NO_LIKENESS = likeness.Likeness(math.nan, math.nan, math.nan, math.nan)


class TooLittleData(ValueError):
    """A measure cannot be taken; the message says what was missing."""


def likeness_rows(sides: Sides) -> Iterator[Row]:
    """Yield skill, cc and moves_ks."""

    start_s = sides.clock.edges_s[0]

    def from_start(side: Side) -> Gaze:
        return side.gaze.replace(time_s=side.gaze.time_s - start_s) if start_s else side.gaze

    def panel_of(side: Side) -> likeness.Panel:
        return likeness.Panel(from_start(side), duration_s=sides.clock.duration_s - start_s)

    try:
        panel = panel_of(sides.people)
        crowd = panel.score(from_start(sides.crowd))
    except ValueError as error:
        raise TooLittleData(str(error)) from None
    last_s = start_s + likeness.LONGEST_S + likeness.TICK_S
    early = sides.people.part(sides.people.gaze.time_s <= last_s, "")
    splits = []
    for first, second in map(early.halves, range(_SPLITS)):
        with suppress(ValueError):  # too few people in this split
            splits.append(panel_of(second).score(from_start(first)))
    halves = likeness.average(splits or [_NO_LIKENESS])
    scores = crowd, halves, panel.score_paths(panel.centre_cloud())
    for (side, _), score in zip(sides.pairs, scores, strict=True):
        yield {"gaze": side.name} | {name: getattr(score, name) for name in _FIGURES}


def amplitude_rows(sides: Sides) -> Iterator[Row]:
    """Yield the mean, median and mode of the shifts' amplitudes (the paper's Fig. 6)."""
    bin_px = _MODE_BIN_SHARE * math.hypot(*sides.size)
    _require_samples(sides)
    _require(sides, "gaze shifts", lambda side: side.shifts)
    for name, own, other in _lineup(sides, lambda side: side.amplitudes):
        fullest = _summary(own.values, lambda x: np.bincount((x / bin_px).astype(np.intp)).argmax())
        yield {
            "gaze": name,
            "shifts": len(own.values),
            "mean_px": _summary(own.values, np.mean),
            "median_px": _summary(own.values, np.median),
            "mode_px": (fullest + 0.5) * bin_px,
            **_ks_columns(own, other),
        }


def component_rows(sides: Sides) -> Iterator[Row]:
    """Yield each component's stable law and K-S test, with all sides split where people are."""
    limits_px = _limits_px(sides)
    for number, component in enumerate(COMPONENTS):
        common = _lineup(sides, partial(Side.component, number=number, limits_px=limits_px))
        apart = _lineup(sides, partial(_own_component, number))
        for (name, own, other), (_, *own_splits) in zip(common, apart, strict=True):
            row = {"component": component, "gaze": name, "shifts": len(own.values)}
            row |= {
                "median_px": _summary(own.values, np.median),
                **law_columns(fit_law(own.values)),
            }
            distance, p = _ks_test(*own_splits)
            yield row | _ks_columns(own, other) | {"ks_as_in_paper": distance, "p_as_in_paper": p}


def observer_rows(sides: Sides) -> Iterator[Row]:
    """Yield K-S tests of each person's components against the whole crowd's."""
    limits_px, people = _limits_px(sides), sides.people
    numbers = range(len(COMPONENTS))
    ours, crowds = (
        [side.component(n, limits_px) for n in numbers] for side in (people, sides.crowd)
    )
    crowds = [each.take(np.argsort(each.values)) for each in crowds]
    _, names = tables.encode(people.gaze.person)
    for person, name in enumerate(names[:_MOST_OBSERVERS_TESTED]):
        for component, everyone, crowd in zip(COMPONENTS, ours, crowds, strict=True):
            own = everyone.take(everyone.person == person)
            row = {"observer": name, "component": component, "shifts": len(own.values)}
            yield row | _ks_columns(own, crowd)


def fixation_rows(sides: Sides) -> Iterator[Row]:
    """Yield the fixations' durations."""
    _require(sides, "fixations", lambda side: side.fixations)
    rate_hz = sides.people.pace.samples_hz
    for name, own, other in _lineup(sides, lambda side: side.durations):
        # Tested as whole numbers of samples, so that jitter in the times does not part equal ones.
        counted = (Sample((each.values * rate_hz).round(), each.person) for each in (own, other))
        yield {
            "gaze": name,
            "fixations": len(own.values),
            "mean_s": _summary(own.values, np.mean),
            "median_s": _summary(own.values, np.median),
            **_ks_columns(*counted),
        }


def direction_rows(sides: Sides) -> Iterator[Row]:
    """Yield the shares of moves in each quarter of the circle, and Kuiper's distance."""
    _require(sides, "moves between fixations", lambda side: side.directions_deg)
    for side, against in [(sides.people, None), *sides.pairs]:
        own = side.directions_deg
        quarter = (own + 45) // 90 % 4
        shares = {
            direction: _summary(quarter == number, np.mean)
            for number, direction in enumerate(["right", "up", "left", "down"])
        }
        kuiper = _kuiper(own, against.directions_deg) if against else math.nan
        yield {"gaze": side.name, "moves": len(own), **shares, "kuiper": kuiper}


def _lineup(sides: Sides, measure: Callable[[Side], Sample]) -> list[tuple[str, Sample, Sample]]:
    """Return each row's name, its values, and the values that they are tested against."""
    scored = [(side.name, measure(side), measure(against)) for side, against in sides.pairs]
    return [(sides.people.name, measure(sides.people), _NO_SAMPLE), *scored]


def _own_component(number: int, side: Side) -> Sample:
    return side.component(number, side.limits_px)


def _require(sides: Sides, what: str, measure: Callable[[Side], Sized]) -> None:
    for side in (sides.crowd, sides.people):
        if (count := len(measure(side))) < FEWEST_VALUES:
            raise TooLittleData(f"{side.name} has {count} {what}; {FEWEST_VALUES} are needed")


def _require_samples(sides: Sides) -> None:
    for side in (sides.crowd, sides.people):
        if lists_fixations(side.gaze):
            raise TooLittleData(
                f"{side.name} lists fixations, and has no steps from frame to frame"
            )


def _limits_px(sides: Sides) -> list[float]:
    _require_samples(sides)
    if not (people := sides.people).limits_px:
        raise TooLittleData(
            f"the {len(people.shifts):,} gaze shifts of {people.name} are too few or too alike "
            "to split into three components"
        )
    return people.limits_px


def _summary(values: Any, statistic: Callable[[Any], Any]) -> float:
    return float(statistic(values)) if len(values) >= FEWEST_VALUES else math.nan


def _ks_test(own: Sample, other: Sample) -> fitting.KsTest:
    are_enough = min(len(own.values), len(other.values)) >= FEWEST_VALUES
    return fitting.ks_test(own.values, other.values if are_enough else [])


def _ks_columns(own: Sample, other: Sample) -> Row:
    distance, as_in_paper = _ks_test(own, other)
    p = math.nan if math.isnan(distance) else p_over_observers(*own, *other)
    return {"ks": distance, "p": p, "p_as_in_paper": as_in_paper}


def _kuiper(own: Doubles, other: Doubles) -> float:
    """Return the K-S distance's kin for a circle, which does not depend on where 0° is."""
    if min(len(own), len(other)) < FEWEST_VALUES:
        return math.nan
    return float(np.ptp(likeness.distribution_gaps(np.sort(own), np.sort(other))))
