"""The sets of gaze in a comparison, and what is measured once on each."""

import math
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from .. import events, fitting, likeness
from .._base import tables
from .._base.arrays import Doubles
from .._base.checks import Size
from .._data.clock import FrameClock
from .._data.gaze import Gaze
from ..events.fixations import MIN_DURATION_S
from ..geometry import drop_outside

COMPONENTS = ("fixation and pursuit", "short saccades", "long saccades")
# Fewer values than this say nothing about a distribution.
FEWEST_VALUES = 10
HALVES = "people against people"
CENTRE_CLOUD = "centre cloud"
_MOST_CLOUD_OBSERVERS = 200
_SAME_RATE = 0.9  # a rate counts as slower than another below this share of it


@dataclass(frozen=True)
class Pace:
    """The rates at which all sides are read, since amplitudes and durations depend on them."""

    shifts_hz: float
    samples_hz: float


def common_pace(gazes: list[Gaze], fps: float) -> Pace:
    """Return the slowest side's pace; shifts span a frame unless its samples are further apart."""
    slowest_hz = min(_sampling_hz(gaze, fps) for gaze in gazes)
    return Pace(slowest_hz if slowest_hz < _SAME_RATE * fps else fps, slowest_hz)


def _sampling_hz(gaze: Gaze, otherwise_hz: float) -> float:
    """Return the usual rate of the first observer with two samples."""
    for _, rows in gaze.by_observer():
        if len(periods_s := np.diff(np.unique(rows.time_s))):
            return float(1 / periods_s[periods_s < 1.5 * np.median(periods_s)].mean())
    return otherwise_hz


class Side:
    """One named set of gaze. `gaze` is as given; `seen` is what fell on the frames of `clock`."""

    def __init__(self, name: str, gaze: Gaze, clock: FrameClock, pace: Pace) -> None:
        self.name, self.gaze, self.clock, self.pace = name, gaze, clock, pace
        during = clock.frame_of(gaze.time_s) >= 0
        self.seen = drop_outside(gaze if during.all() else gaze.take(during))

    @cached_property
    def shifts(self) -> fitting.Shifts:
        """The steps from frame to frame, whatever their labels."""
        shifts = fitting.measure_shifts(self.seen, self.pace.shifts_hz, labelled=False)
        # Equal steps on a grid must not be told apart by rounding errors.
        return replace(shifts, amplitude_px=shifts.amplitude_px.round(6))

    @cached_property
    def component(self) -> NDArray[np.intp]:
        """Each shift's index into COMPONENTS; all -1 where the shifts do not split in three."""
        amplitudes = self.shifts.amplitude_px
        with suppress(ValueError):  # too few or too alike for a mixture
            index = fitting.split_components(amplitudes, len(COMPONENTS))
            if len(index) >= FEWEST_VALUES * len(COMPONENTS) and len(np.unique(index)) == len(
                COMPONENTS
            ):
                return index
        return np.full(len(amplitudes), -1)

    def amplitudes_in(self, component: int) -> Doubles:
        """Return the amplitudes of one component's shifts."""
        amplitudes: Doubles = self.shifts.amplitude_px[self.component == component]
        return amplitudes

    @cached_property
    def fixations(self) -> events.Fixations:
        """The fixations, by EyeMMV, in samples that are thinned to the common pace."""
        gaze = self.seen
        if self.pace.samples_hz < _SAME_RATE * _sampling_hz(gaze, 0):
            rows = np.flatnonzero(np.isfinite(gaze.x))
            ticks = np.floor(gaze.time_s[rows] * self.pace.samples_hz + 1e-3)
            keys = tables.encode(gaze.observer)[0][rows] * (ticks.max(initial=0) + 1) + ticks
            gaze = gaze.take(rows[np.unique(keys, return_index=True)[1]])
        # The limit lies between two whole numbers of samples, where no jitter in times crosses it.
        samples = math.floor(MIN_DURATION_S * self.pace.samples_hz + 0.01) + 0.5
        return events.eyemmv(gaze, min_duration_s=round(samples / self.pace.samples_hz, 5))

    @cached_property
    def directions_deg(self) -> Doubles:
        """The directions of the saccades between fixations: 0 is right, and 90 up."""
        saccades = events.saccades(self.fixations)
        from_down: Doubles = saccades.angle_deg[~saccades.across_gap & (saccades.amplitude_px > 0)]
        return np.asarray((from_down - 90) % 360, np.float64)

    def halves(self, seed: int = 0) -> tuple["Side", "Side"]:
        """Return the observers in two groups drawn at random, the first no larger."""
        # The two eyes of one person stay together.
        person_of = {name: re.sub(":(left|right)$", "", str(name)) for name in self.gaze.observers}
        persons = np.random.default_rng(seed).permutation(sorted(set(person_of.values())))
        drawn = set(persons[: len(persons) // 2])
        first = np.isin(
            self.gaze.observer, [name for name in person_of if person_of[name] in drawn]
        )
        return self.part(first, HALVES), self.part(~first, HALVES)

    def part(self, rows: NDArray[np.bool_], name: str) -> "Side":
        """Return some of the rows as a side of their own."""
        return Side(name, self.gaze.take(rows), self.clock, self.pace)


@dataclass(frozen=True)
class Sides:
    """The gaze that is judged, the people that it is judged against, and the two baselines."""

    crowd: Side
    people: Side
    halves: tuple[Side, Side]
    centre: Side
    size: Size
    clock: FrameClock

    @property
    def pairs(self) -> list[tuple[Side, Side]]:
        """Each side that gets a score, with the side that it is scored against."""
        return [(self.crowd, self.people), self.halves, (self.centre, self.people)]


def arrange(crowd: Side, people: Side, size: Size) -> Sides:
    """Add the baselines: the people's halves, and a centre cloud as large as the crowd."""
    clock = people.clock
    observers = min(len(crowd.gaze.observers), _MOST_CLOUD_OBSERVERS)
    x, y = likeness.centre_cloud(size, observers, len(clock)).reshape(-1, 2).T
    cloud = people.gaze.replace(
        time_s=np.tile(clock.start_s, observers),
        x=x,
        y=y,
        observer=np.arange(observers).repeat(len(clock)),
        columns={},
    )
    centre = Side(CENTRE_CLOUD, cloud, clock, people.pace)
    return Sides(crowd, people, people.halves(), centre, size, clock)
