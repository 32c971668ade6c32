"""Eye movements in continuous time, planned a tick ahead for all observers at once.

Points are complex numbers x + iy in pixels, which halves the array operations.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..._base.arrays import Doubles, Floats
from ...saliency.attention.cues import TICK_S, landscape_grid
from ..action import FIXATION, LONG_SACCADE, SHORT_SACCADE, choose_action, update_counts
from ..complexity import Complexity
from ..forager import Setting
from ..patches import InterestPoints, Patches
from ..shift import as_complex, coordinates, reflect
from ..streams import Streams
from .parameters import LEAST_FIXATION_S, CalibratedParameters
from .prospects import PURSUIT_POWER, Prospect, cell_deg, pixel_deg
from .saccades import Cells, ShiftLaws, draw_cells, room

Points = NDArray[np.complex128]

# The main sequence: a saccade lasts 21 ms and 2.2 ms more for each degree.
_SACCADE_S, _SACCADE_S_PER_DEG = 0.021, 0.0022
_MOVERS_AT_ONCE = 128  # their maps stay in the cache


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
    """The observers' eyes, from the start of the `first` tick."""

    def __init__(self, parameters: CalibratedParameters, setting: Setting, first: Prospect) -> None:
        self._parameters, self._size = parameters, setting.size
        self._grid, self._pixel_deg = landscape_grid(setting.size), pixel_deg(setting)
        self._cell_px = np.divide(setting.size, self._grid)
        self._laws = ShiftLaws(parameters.saccade, self._grid, cell_deg(setting))
        observers, given = setting.observers, parameters.fixation

        start_s, traits = first.start_s, first.streams.normal("traits", 4)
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

    def plan(self, prospect: Prospect) -> Decision:
        """Decide what the eyes do in the next tick."""
        given, start_s, streams = self._parameters, prospect.start_s, prospect.streams
        event, flow = prospect.complexity.event, prospect.flow
        self._counts = update_counts(self._counts, event, TICK_S, given.action)
        probabilities, action = choose_action(self._counts, streams)

        course, flying = self._carry_on(start_s)
        column, row = self._cells(self._inside(course.origin + course.jump))
        normal = streams.normal("fixation", 3)
        course.velocity[:] = self._glide(flow[row, column], normal[:, :2])
        self._due_s += TICK_S * (
            prospect.held[row, column] * self._pursuing - prospect.haste[row, column]
        )
        self._bring_saccades_forward(
            start_s, np.log(prospect.value[row, column]), prospect.cut, normal[:, 2]
        )

        (movers,) = (~flying & (self._due_s < start_s + TICK_S) & (action != FIXATION)).nonzero()
        if len(movers):
            targets = self._targets(prospect.wanted, column, row, movers, action, streams)
            landing = self._cells(targets)[::-1]
            self._launch(course, movers, targets, action[movers])
            self._settle(course, movers, np.log(prospect.value[landing]), prospect)
            lead = flow[landing] * self._cell_px * given.saccade.lead_s
            course.jump[movers] += as_complex(lead) * self._pursuing[movers]
        self._course = course
        return Decision(
            prospect.landscape, prospect.patches, prospect.points, prospect.complexity,
            self._counts, probabilities, course,
        )  # fmt: skip

    def _carry_on(self, start_s: float) -> tuple[Course, NDArray[np.bool_]]:
        """Return a course that only finishes the saccades which are under way, and whose are."""
        last = self._course
        flying = last.onset_s + last.flight_s > start_s
        jump = last.jump * flying
        origin = self._inside(last.origin + last.velocity * TICK_S + (last.jump - jump))
        copies = last.onset_s.copy(), last.flight_s.copy(), last.kind.copy()
        return Course(start_s, origin, np.zeros_like(origin), jump, *copies), flying

    def _glide(self, flow: Floats, normal: Doubles) -> Points:
        """Return the velocity of pursuit and drift, in pixels a second."""
        given = self._parameters.fixation
        drift = np.divide(given.drift_deg / math.sqrt(TICK_S), self._pixel_deg)
        pursuit = flow * self._pursuing[:, None] * (self._cell_px * given.pursuit_gain)
        return as_complex(pursuit + normal * drift)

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

    def _settle(self, course: Course, movers: Cells, value: Floats, prospect: Prospect) -> None:
        """Draw how long the movers will stay where they land, and whether they will pursue."""
        given, streams = self._parameters.fixation, prospect.streams
        self._value[movers] = value
        stay = given.spread * streams.normal("stay")[movers, 0]
        stay_s = self._durations_s(stay + given.calm * prospect.order, movers)
        self._due_s[movers] = course.onset_s[movers] + course.flight_s[movers] + stay_s
        odds = given.pursuit_odds * np.exp(PURSUIT_POWER * value)
        self._pursuing[movers] = streams.uniform("pursuit")[movers, 0] * (1 + odds) < odds

    def _durations_s(self, stay: Doubles, whose: Cells | slice) -> Doubles:
        return np.maximum(self._median_s[whose] * np.exp(stay), LEAST_FIXATION_S)

    def _cells(self, points: Points) -> tuple[Cells, Cells]:
        cells = (coordinates(points) / self._cell_px).astype(np.intp)
        column, row = np.minimum(cells, np.subtract(self._grid, 1)).T
        return column, row

    def _inside(self, points: Points) -> Points:
        return as_complex(reflect(coordinates(points), self._size))
