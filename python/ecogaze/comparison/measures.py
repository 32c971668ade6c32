"""The comparison's tables. Each function returns rows, or raises TooLittleData with its reason."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from .. import fitting, likeness
from .._base.arrays import Doubles
from .._base.tables import Row
from ..fitting.components import fit_law, law_columns
from .sides import COMPONENTS, FEWEST_VALUES, Side, Sides

# The mode's bins are 1 px wide in a 640x480 frame, as in the paper.
_MODE_BIN_SHARE = 1 / 800
_MOST_OBSERVERS_TESTED = 200
_SPLITS = 10  # the skill of a single split is at the mercy of who falls in which half
_Samples = tuple[str, Doubles, Doubles]
_FIGURES = ("skill", "cc", "moves_ks", "energy", "centre_energy")
_NO_LIKENESS = likeness.Likeness(math.nan, math.nan, math.nan, math.nan)


class TooLittleData(ValueError):
    """A measure cannot be taken; the message says what was missing."""


def likeness_rows(sides: Sides) -> Iterator[Row]:
    """Yield skill, cc and moves_ks."""

    def panel_of(side: Side) -> likeness.Panel:
        return likeness.Panel(side.gaze, duration_s=sides.clock.duration_s)

    try:
        panel = panel_of(sides.people)
        crowd = panel.score(sides.crowd.gaze)
    except ValueError as error:
        raise TooLittleData(str(error)) from None
    early = sides.people.part(sides.people.gaze.time_s <= likeness.LONGEST_S + likeness.TICK_S, "")
    splits = []
    for first, second in map(early.halves, range(_SPLITS)):
        with suppress(ValueError):  # too few people in this split
            splits.append(panel_of(second).score(first.gaze))
    halves = likeness.average(splits or [_NO_LIKENESS])
    scores = crowd, halves, panel.score_paths(panel.centre_cloud())
    for (side, _), score in zip(sides.pairs, scores, strict=True):
        yield {"gaze": side.name} | {name: getattr(score, name) for name in _FIGURES}


def amplitude_rows(sides: Sides) -> Iterator[Row]:
    """Yield the mean, median and mode of the shifts' amplitudes (the paper's Fig. 6)."""
    bin_px = _MODE_BIN_SHARE * math.hypot(*sides.size)
    for name, own, other in _samples(sides, "gaze shifts", lambda side: side.shifts.amplitude_px):
        fullest = _summary(own, lambda x: np.bincount((x / bin_px).astype(np.intp)).argmax())
        yield {
            "gaze": name,
            "shifts": len(own),
            "mean_px": _summary(own, np.mean),
            "median_px": _summary(own, np.median),
            "mode_px": (fullest + 0.5) * bin_px,
            **_ks_columns(own, other),
        }


def component_rows(sides: Sides) -> Iterator[Row]:
    """Yield each component's stable law and K-S test, every side being split on its own."""
    _require_components(sides)
    for number, component in enumerate(COMPONENTS):
        for name, own, other in _lineup(sides, partial(Side.amplitudes_in, component=number)):
            row = {"component": component, "gaze": name, "shifts": len(own)}
            row |= {"median_px": _summary(own, np.median), **law_columns(fit_law(own))}
            yield row | _ks_columns(own, other)


def observer_rows(sides: Sides) -> Iterator[Row]:
    """Yield K-S tests of each person's components against the whole crowd's."""
    _require_components(sides)
    people, shifts = sides.people, sides.people.shifts
    pooled = [np.sort(sides.crowd.amplitudes_in(number)) for number in range(len(COMPONENTS))]
    for observer in people.gaze.observers[:_MOST_OBSERVERS_TESTED]:
        theirs = np.flatnonzero(shifts.observer == observer)
        for number, component in enumerate(COMPONENTS):
            own = shifts.amplitude_px[theirs[people.component[theirs] == number]]
            row = {"observer": observer, "component": component, "shifts": len(own)}
            yield row | _ks_columns(own, pooled[number])


def fixation_rows(sides: Sides) -> Iterator[Row]:
    """Yield the fixations' durations."""
    for name, own, other in _samples(sides, "fixations", lambda side: side.fixations.duration_s):
        # Tested as whole numbers of samples, so that jitter in the times does not part equal ones.
        rate_hz = sides.people.pace.samples_hz
        yield {
            "gaze": name,
            "fixations": len(own),
            "mean_s": _summary(own, np.mean),
            "median_s": _summary(own, np.median),
            **_ks_columns((own * rate_hz).round(), (other * rate_hz).round()),
        }


def direction_rows(sides: Sides) -> Iterator[Row]:
    """Yield the shares of saccades in each quarter of the circle, and Kuiper's distance."""
    for name, own, other in _samples(sides, "saccades", lambda side: side.directions_deg):
        quarter = (own + 45) // 90 % 4
        shares = {
            direction: _summary(quarter == number, np.mean)
            for number, direction in enumerate(["right", "up", "left", "down"])
        }
        yield {"gaze": name, "saccades": len(own), **shares, "kuiper": _kuiper(own, other)}


def _lineup(sides: Sides, measure: Callable[[Side], Doubles]) -> list[_Samples]:
    """Return each row's name, its values, and the values that they are tested against."""
    scored = [(side.name, measure(side), measure(against)) for side, against in sides.pairs]
    return [(sides.people.name, measure(sides.people), np.empty(0)), *scored]


def _samples(sides: Sides, what: str, measure: Callable[[Side], Doubles]) -> list[_Samples]:
    for side in (sides.crowd, sides.people):
        if (count := len(measure(side))) < FEWEST_VALUES:
            raise TooLittleData(f"{side.name} has {count} {what}; {FEWEST_VALUES} are needed")
    return _lineup(sides, measure)


def _require_components(sides: Sides) -> None:
    for side in (sides.crowd, sides.people):
        if not (side.component >= 0).any():
            raise TooLittleData(
                f"the {len(side.shifts):,} gaze shifts of {side.name} are too few or too alike "
                "to split into three components"
            )


def _summary(values: Any, statistic: Callable[[Any], Any]) -> float:
    return float(statistic(values)) if len(values) >= FEWEST_VALUES else math.nan


def _ks_columns(own: Doubles, other: Doubles) -> Row:
    distance, p = fitting.ks_test(own, other if min(len(own), len(other)) >= FEWEST_VALUES else [])
    return {"ks": distance, "p": p}


def _kuiper(own: Doubles, other: Doubles) -> float:
    """Return the K-S distance's kin for a circle, which does not depend on where 0° is."""
    if min(len(own), len(other)) < FEWEST_VALUES:
        return math.nan
    return float(np.ptp(likeness.distribution_gaps(np.sort(own), np.sort(other))))
