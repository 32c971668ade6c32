"""The sets of gaze in a comparison, and what is measured once on each."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import events, fitting, likeness
from .._base import tables
from .._base.arrays import Doubles
from .._base.checks import Size
from .._data.clock import FrameClock
from .._data.gaze import Gaze
from .._data.stimulus import Stimulus
from .._data.trial import Trial, drop_outside, during
from ..events.fixations import MIN_DURATION_S, usual_fixations
from ..events.tracks import lists_fixations
from ..fitting.components import component_limits
from ..video.span import Span

COMPONENTS = ("short steps", "medium steps", "long steps")
# Fewer values than this say nothing about a distribution.
FEWEST_VALUES = 10
HALVES = "people against people"
CENTRE_CLOUD = "centre cloud"
_MOST_CLOUD_OBSERVERS = 200
_PICTURE_HZ = 30  # a picture has no frames, so gaze on it is read at this rate
_SAME_RATE = 0.9  # a rate counts as slower than another below this share of it


@dataclass(frozen=True)
class Pace:
    """The rates at which all sides are read, since amplitudes and durations depend on them."""

    shifts_hz: float
    samples_hz: float


class Sample(NamedTuple):
    """Values, and the number of the person behind each."""

    values: Doubles
    person: NDArray[np.int64]

    def take(self, rows: NDArray[Any]) -> "Sample":
        """Return some of them."""
        return Sample(self.values[rows], self.person[rows])


class Side:
    """One named set of gaze. `gaze` is as given."""

    def __init__(self, name: str, gaze: Gaze, clock: FrameClock, pace: Pace) -> None:
        self.name, self.gaze, self.clock, self.pace = name, gaze, clock, pace

    @cached_property
    def seen(self) -> Gaze:
        """What fell on the frames of `clock`."""
        return during(drop_outside(self.gaze), self.clock)

    @cached_property
    def shifts(self) -> fitting.Shifts:
        """The steps from frame to frame, whatever their labels."""
        shifts = fitting.measure_shifts(self.seen, self.pace.shifts_hz, labelled=False)
        # Equal steps on a grid must not be told apart by rounding errors.
        return replace(shifts, amplitude_px=shifts.amplitude_px.round(6))

    @cached_property
    def limits_px(self) -> list[float]:
        """Where its own mixture parts the COMPONENTS; empty unless the shifts split in three."""
        amplitudes, count = self.shifts.amplitude_px, len(COMPONENTS)
        with suppress(ValueError):  # too few or too alike for a mixture
            limits = component_limits(amplitudes, count, seed=1)
            found = np.unique(np.searchsorted(limits, amplitudes))
            if len(amplitudes) >= FEWEST_VALUES * count and len(found) == count:
                return limits
        return []

    @cached_property
    def amplitudes(self) -> Sample:
        """The shifts' lengths."""
        return self._sample(self.shifts.amplitude_px, self.shifts.observer)

    @cached_property
    def durations(self) -> Sample:
        """The fixations' durations."""
        return self._sample(self.fixations.duration_s, self.fixations.observer)

    def component(self, number: int, limits_px: Sequence[float]) -> Sample:
        """Return the amplitudes in one of the ranges between `limits_px`; none without limits."""
        inside = np.searchsorted(limits_px, self.amplitudes.values) == number
        return self.amplitudes.take(inside & bool(limits_px))

    @cached_property
    def people(self) -> dict[Any, int]:
        """A number for each observer, which a person's two eyes share."""
        starts = tables.run_starts(self.gaze.observer)
        codes, _ = tables.encode(self.gaze.person[starts])
        return dict(zip(self.gaze.observer[starts].tolist(), codes.tolist(), strict=True))

    def _sample(self, values: Doubles, observer: NDArray[Any]) -> Sample:
        return Sample(values, tables.recode(observer, self.people.get, np.int64))

    @cached_property
    def fixations(self) -> events.Fixations:
        """A table's fixations, or EyeMMV's in samples that are thinned to the common pace."""
        gaze = self.seen
        is_faster = self.pace.samples_hz < _SAME_RATE / (gaze.interval_s or math.inf)
        if is_faster and not lists_fixations(gaze):
            rows = np.flatnonzero(np.isfinite(gaze.x))
            ticks = np.floor(gaze.time_s[rows] * self.pace.samples_hz + 1e-3)
            keys = tables.encode(gaze.observer)[0][rows] * (ticks.max(initial=0) + 1) + ticks
            gaze = gaze.take(rows[np.unique(keys, return_index=True)[1]])
        # The limit lies between two whole numbers of samples, where no jitter in times crosses it.
        samples = math.floor(MIN_DURATION_S * self.pace.samples_hz + 0.01) + 0.5
        return usual_fixations(gaze, round(samples / self.pace.samples_hz, 5))

    @cached_property
    def directions_deg(self) -> Doubles:
        """The directions of the moves between fixations: 0 is right, and 90 up."""
        moves = events.moves(self.fixations)
        from_down: Doubles = moves.angle_deg[~moves.across_gap & (moves.amplitude_px > 0)]
        return np.asarray((from_down - 90) % 360, np.float64)

    def halves(self, seed: int = 0) -> tuple["Side", "Side"]:
        """Return the observers in two groups drawn at random, the first no larger."""
        codes, names = tables.encode(self.gaze.person)
        drawn = np.random.default_rng(seed).permutation(np.argsort(np.array(names, str)))
        first = np.isin(codes, drawn[: len(drawn) // 2])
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
    map_clock: FrameClock  # the same, except that all gaze on a picture makes one map

    @property
    def pairs(self) -> list[tuple[Side, Side]]:
        """Each side that gets a score, with the side that it is scored against."""
        return [(self.crowd, self.people), self.halves, (self.centre, self.people)]


def arrange(gazes: Sequence[Gaze], names: Sequence[str], stimulus: Stimulus) -> Sides:
    """Return a crowd's and the people's gaze on one stimulus as sides, with the baselines.

    Those are the people's halves, and a centre cloud as large as the crowd.
    """
    trials = [Trial(gaze, stimulus, name) for gaze, name in zip(gazes, names, strict=True)]
    size, whole = stimulus.known_size, min((t.clock for t in trials), key=lambda c: c.duration_s)
    for gaze in () if stimulus.is_still else gazes:
        # What was simulated on a span is compared on that span.
        whole = Span.of_record(gaze.metadata).of_clock(whole, "the other gaze")
    fps = (stimulus.fps or _PICTURE_HZ) if stimulus.is_still else stimulus.known_fps
    steps = math.ceil(whole.duration_s * fps - 1e-6)
    clock = FrameClock.regular(fps, steps) if stimulus.is_still else whole
    # Shifts span a frame, unless the slowest side's samples are further apart.
    slowest_hz = min(1 / step_s if (step_s := gaze.interval_s) else fps for gaze in gazes)
    pace = Pace(slowest_hz if slowest_hz < _SAME_RATE * fps else fps, slowest_hz)
    crowd, people = (Side(n, each.gaze, clock, pace) for n, each in zip(names, trials, strict=True))
    for side in (crowd, people):
        if not (side.seen.x >= 0).any():
            raise ValueError(
                f"{side.name} has no gaze on the {size[0]}x{size[1]} frame "
                f"from {clock.edges_s[0]:.4g} to {clock.duration_s:.4g} s"
            )
    observers = min(len(crowd.gaze.observers), _MOST_CLOUD_OBSERVERS)
    x, y = likeness.centre_cloud(size, observers, len(clock)).reshape(-1, 2).T
    time_s, observer = np.tile(clock.start_s, observers), np.arange(observers).repeat(len(clock))
    centre = Side(CENTRE_CLOUD, Gaze(time_s, x, y, observer, **people.gaze.facts()), clock, pace)
    return Sides(crowd, people, people.halves(), centre, size, clock, whole)
