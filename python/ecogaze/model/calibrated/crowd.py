"""Eye movements in continuous time, planned a tick ahead for all observers at once.

Points are complex numbers x + iy in pixels, which halves the array operations.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..._base.arrays import Doubles, Floats
from ..._base.checks import Size
from ..._base.grids import blurring, grid_of
from ...geometry import FIXATION_RADIUS_DEG, FIXATION_RADIUS_SHARE
from ...saliency.attention.cues import TICK_S, Look, landscape_grid
from ..action import FIXATION, LONG_SACCADE, SHORT_SACCADE, choose_action, update_counts
from ..complexity import Complexity, complexity_of, measure_complexity
from ..forager import Setting
from ..patches import InterestPoints, Patches, find_patches, sample_points
from ..shift import as_complex, coordinates, reflect
from ..streams import Streams
from .lag import Lag
from .parameters import LEAST_FIXATION_S, CalibratedParameters
from .saccades import Cells, ShiftLaws, draw_cells, room

Points = NDArray[np.complex128]

# The main sequence: a saccade lasts 21 ms and 2.2 ms more for each degree.
_SACCADE_S, _SACCADE_S_PER_DEG = 0.021, 0.0022
_PURSUIT_SIGMA_CELLS = 1.5
_PURSUIT_POWER = 1.5  # of a place's value, in the odds of pursuing what is there
_TYPICAL_TIMES_MEAN, _TYPICAL_ORDER = 5.0, 0.24
_HELD_DEG_PER_S, _HELD_VALUE = 0.5, 2.0  # the speed and the value at which the hold is half
_MOVERS_AT_ONCE = 128  # their maps stay in the cache


def pixel_deg(setting: Setting) -> tuple[float, float]:
    """Return a pixel's width and height in degrees; without geometry, by its share of the frame."""
    assumed = math.hypot(*setting.size) * FIXATION_RADIUS_SHARE / FIXATION_RADIUS_DEG
    width_deg = 1 / (setting.stimulus.px_per_degree or assumed)
    return width_deg, width_deg / setting.stimulus.pixel_aspect


def cell_deg(setting: Setting) -> tuple[float, float]:
    """Return the width and height of a cell of the landscape in degrees."""
    width, height = np.multiply(pixel_deg(setting), setting.size) / landscape_grid(setting.size)
    return width, height


def survey(
    landscape: Floats, size: Size, given: CalibratedParameters, streams: Streams
) -> tuple[Patches, InterestPoints, Complexity]:
    """Return the landscape's patches, each observer's interest points and their complexity."""
    patches = find_patches(landscape[None], size, given.patches)
    points = sample_points(landscape[None], patches, size, given.patches, streams)
    return patches, points, measure_complexity(points, size, given.complexity)


def _pursued_flow(landscape: Floats, look: Look) -> Floats:
    """Return the [row, column, (x, y)] cells a second by which the best thing near each cell moves.

    Gaze beside a runner follows the runner, not the ground that it happens to be on.
    """
    weight = landscape * landscape
    sums = blurring(grid_of(weight), _PURSUIT_SIGMA_CELLS)(
        np.stack([weight * look.flow[..., 0], weight * look.flow[..., 1], weight])
    )
    flow: Floats = sums[:2] / (sums[2] * max(look.elapsed_s, TICK_S / 4))
    return flow.transpose(1, 2, 0)


def _log_value(landscape: Floats, column: Cells, row: Cells) -> Floats:
    """Return the logarithm of these cells' share of gaze, less that of a typical fixation's."""
    value: Floats = np.log(landscape[row, column] * (landscape.size / _TYPICAL_TIMES_MEAN))
    return value


@dataclass(frozen=True, eq=False)
class Course:
    """Everyone's gaze during the tick from `start_s`: a steady glide, and at most one saccade."""

    start_s: float
    origin: Points
    velocity: Points
    jump: Points
    onset_s: Doubles
    flight_s: Doubles
    kind: Cells

    def positions(self, time_s: float | Doubles) -> Points:
        """Return each observer's gaze at one time, or at each of a (times, 1) column."""
        done = np.minimum(np.maximum((time_s - self.onset_s) / self.flight_s, 0), 1)
        glide = self.velocity * np.minimum(np.maximum(time_s - self.start_s, 0), TICK_S)
        positions: Points = self.origin + glide + self.jump * (done * done * (3 - 2 * done))
        return positions

    def flying(self, since_s: float | Doubles, until_s: float | Doubles) -> NDArray[np.bool_]:
        """Return whose saccade is under way at some time between the two."""
        return (self.onset_s < until_s) & (self.onset_s + self.flight_s > since_s)


@dataclass(frozen=True, eq=False)
class Decision:
    """The stages of one tick, from the landscape to the course. See `PaperStages`."""

    landscape: Floats
    patches: Patches
    points: InterestPoints
    complexity: Complexity
    counts: Doubles
    probabilities: Doubles
    course: Course


class Crowd:
    """The observers' eyes."""

    def __init__(
        self, parameters: CalibratedParameters, setting: Setting, seed: int, start_s: float = 0.0
    ) -> None:
        self._parameters, self._size, self._seed = parameters, setting.size, seed
        self._grid, self._pixel_deg = landscape_grid(setting.size), pixel_deg(setting)
        self._cell_px = np.divide(setting.size, self._grid)
        self._laws = ShiftLaws(parameters.saccade, self._grid, cell_deg(setting))
        self._lag = Lag(parameters.saccade.catching_up)
        self._ticks, observers, given = 0, setting.observers, parameters.fixation

        streams = Streams(seed, observers, 0)
        traits = streams.normal("traits", 4)
        self._median_s = given.median_s * np.exp(given.observer_spread * traits[:, 0])
        self._due_s = start_s + self._durations_s(given.spread * traits[:, 1], slice(None))
        start = as_complex(
            reflect((0.5 + given.start_spread * traits[:, 2:]) * self._size, self._size)
        )
        self._counts = np.full((observers, 3), parameters.action.prior, np.float64)
        self._before = np.full(observers, np.nan, np.complex128)
        self._value = np.full(observers, -np.inf, np.float32)  # of the place, on landing there
        self._pursuing = np.zeros(observers, bool)
        rest, long_ago_s = np.zeros_like(start), np.full(observers, start_s - 1)
        self._course = Course(
            start_s, start, rest, rest, long_ago_s, np.full(observers, _SACCADE_S),
            np.full(observers, SHORT_SACCADE),
        )  # fmt: skip

    def plan(self, start_s: float, landscape: Floats, look: Look, fresh: bool = True) -> Decision:
        """Decide what the eyes do in the next tick. `look` is not `fresh` if it was seen before."""
        given, size, observers = self._parameters, self._size, len(self._due_s)
        streams = Streams(self._seed, observers, self._ticks)
        self._ticks += 1

        patches, points, complexity = survey(landscape, size, given, streams)
        self._counts = update_counts(self._counts, complexity.event, TICK_S, given.action)
        probabilities, action = choose_action(self._counts, streams)

        course = self._carry_on(start_s)
        goal = self._inside(course.origin + course.jump)
        column, row = self._cells(goal)
        normal = streams.normal("fixation", 3)
        flow = _pursued_flow(landscape, look)
        course.velocity[:] = self._glide(flow[row, column], normal[:, :2])
        value = landscape * (landscape.size / _TYPICAL_TIMES_MEAN)
        odds = given.fixation.pursuit_odds * np.power(value, _PURSUIT_POWER, dtype=np.float32)
        held = self._hold(flow, value)
        wanted, haste = self._lag.step(landscape, TICK_S * flow, odds / (1 + odds), held)
        self._due_s += TICK_S * (held[row, column] * self._pursuing - haste[row, column])
        self._bring_saccades_forward(
            start_s, _log_value(landscape, column, row), look.cut and fresh, normal[:, 2]
        )

        landed = ~course.flying(start_s, math.inf)
        movers = np.flatnonzero(landed & (self._due_s < start_s + TICK_S) & (action != FIXATION))
        if len(movers):
            targets = self._targets(wanted, column, row, movers, action, streams)
            self._launch(course, movers, targets, action[movers])
            self._settle(course, movers, targets, landscape, streams)
            lead = flow[self._cells(targets)[::-1]] * self._cell_px * given.saccade.lead_s
            course.jump[movers] += as_complex(lead) * self._pursuing[movers]
        self._course = course
        return Decision(landscape, patches, points, complexity, self._counts, probabilities, course)

    def _carry_on(self, start_s: float) -> Course:
        """Return a course that only finishes the saccades which are under way."""
        last = self._course
        jump = last.jump * last.flying(start_s, math.inf)
        origin = self._inside(last.origin + last.velocity * TICK_S + (last.jump - jump))
        copies = last.onset_s.copy(), last.flight_s.copy(), last.kind.copy()
        return Course(start_s, origin, np.zeros_like(origin), jump, *copies)

    def _glide(self, flow: Floats, normal: Doubles) -> Points:
        """Return the velocity of pursuit and drift, in pixels a second."""
        given = self._parameters.fixation
        drift = np.divide(given.drift_deg / math.sqrt(TICK_S), self._pixel_deg)
        pursuit = flow * self._pursuing[:, None] * (self._cell_px * given.pursuit_gain)
        return as_complex(pursuit + normal * drift)

    def _hold(self, flow: Floats, value: Floats) -> Floats:
        """Return the share of time that does not count for those who pursue each cell."""
        across, down = np.multiply(self._cell_px, self._pixel_deg).tolist()
        speed = np.hypot(flow[..., 0] * across, flow[..., 1] * down)
        moving, good = speed / (speed + _HELD_DEG_PER_S), value**2 / (value**2 + _HELD_VALUE**2)
        held: Floats = self._parameters.fixation.pursuit_hold * moving * good
        return held

    def _bring_saccades_forward(
        self, now_s: float, value: Floats, cut: bool, normal: Doubles
    ) -> None:
        """Bring saccades forward after a cut, and where the landscape has sunk since landing."""
        given, last = self._parameters.fixation, self._course
        due_s = self._due_s - given.impatience * TICK_S * np.maximum(self._value - value, 0)
        if cut:
            due_s = np.minimum(due_s, now_s + given.reaction_s * np.exp(0.25 * normal))
            self._before[:], self._value[:] = np.nan, -np.inf
        self._due_s = np.maximum(due_s, last.onset_s + last.flight_s + LEAST_FIXATION_S)

    def _targets(
        self,
        landscape: Floats,
        column: Cells,
        row: Cells,
        movers: Cells,
        action: Cells,
        streams: Streams,
    ) -> Points:
        given, uniform = self._parameters.saccade, streams.uniform("target", 5)
        attraction = self._laws.attraction(landscape)
        cells = []
        for first in range(0, len(movers), _MOVERS_AT_ONCE):
            some = movers[first : first + _MOVERS_AT_ONCE]
            kind = (action[some] == LONG_SACCADE).astype(np.intp)
            weights = self._laws.from_cells(kind, column[some], row[some]) * attraction[kind]
            if given.crowding:
                weights *= room(landscape, column, row, some) ** given.crowding
            cells.append(np.column_stack(draw_cells(weights, uniform[some])))
        drawn = as_complex((np.concatenate(cells) + uniform[movers, 2:4]) * self._cell_px)
        before = self._before[movers]
        return np.where((uniform[movers, 4] < given.returns) & np.isfinite(before), before, drawn)

    def _launch(self, course: Course, movers: Cells, targets: Points, kind: Cells) -> None:
        """Add the movers' saccades to the course."""
        origin = course.origin[movers]
        jump = targets - origin - course.velocity[movers] * TICK_S
        amplitude_deg = np.hypot(jump.real * self._pixel_deg[0], jump.imag * self._pixel_deg[1])
        flight_s = _SACCADE_S + _SACCADE_S_PER_DEG * np.minimum(amplitude_deg, 90)
        onset_s = np.maximum(self._due_s[movers], course.start_s)
        course.jump[movers], course.kind[movers] = jump, kind
        course.onset_s[movers], course.flight_s[movers] = onset_s, flight_s
        self._before[movers] = origin

    def _settle(
        self, course: Course, movers: Cells, targets: Points, landscape: Floats, streams: Streams
    ) -> None:
        """Draw how long the movers will stay where they land, and whether they will pursue."""
        given = self._parameters.fixation
        self._value[movers] = value = _log_value(landscape, *self._cells(targets))
        order = complexity_of(landscape.reshape(1, -1), self._parameters.complexity).order
        stay = given.spread * streams.normal("stay")[movers, 0]
        stay_s = self._durations_s(stay + given.calm * (order - _TYPICAL_ORDER), movers)
        self._due_s[movers] = course.onset_s[movers] + course.flight_s[movers] + stay_s
        odds = given.pursuit_odds * np.exp(_PURSUIT_POWER * value)
        self._pursuing[movers] = streams.uniform("pursuit")[movers, 0] * (1 + odds) < odds

    def _durations_s(self, stay: Doubles, whose: Cells | slice) -> Doubles:
        return np.maximum(self._median_s[whose] * np.exp(stay), LEAST_FIXATION_S)

    def _cells(self, points: Points) -> tuple[Cells, Cells]:
        cells = (coordinates(points) / self._cell_px).astype(np.intp)
        column, row = np.minimum(cells, np.subtract(self._grid, 1)).T
        return column, row

    def _inside(self, points: Points) -> Points:
        return as_complex(reflect(coordinates(points), self._size))
