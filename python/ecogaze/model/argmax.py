"""The paper's baseline: Itti-Koch saliency, winner-take-all and inhibition of return."""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._base import checks
from .._base.arrays import Doubles, Floats
from .._base.grids import grid_for, grid_of, resizing
from .forager import Moment, Setting

# A larger map of the user's is shrunk to this many cells along the diagonal.
_LARGEST_DIAGONAL = 200


@dataclass(frozen=True)
class ArgmaxParameters:
    """The constants of the arg max model.

    Attributes
    ----------
    integration_s
        The time constant of the leaky neurons that sum up saliency and compete.
    dwell_s
        The shortest and longest wait from one inhibition to the next. Each is drawn evenly from
        between them, which is all that makes observers differ.
    inhibition_s, inhibition_radius
        For how long a place cannot win, and how far around it, as a share of the shorter side.
    short_saccade, long_saccade
        The shares of the diagonal from which a shift has these names in the ``action`` column.
    """

    model: ClassVar[str] = "argmax"

    integration_s: float = 0.1
    dwell_s: tuple[float, float] = (0.15, 0.35)
    inhibition_s: float = 0.7
    inhibition_radius: float = 1 / 6
    short_saccade: float = 0.045
    long_saccade: float = 0.18

    def __post_init__(self) -> None:
        checks.positive("integration_s", self.integration_s)
        shortest_s = checks.number("dwell_s", self.dwell_s[0], 0.02, 3600)
        checks.number("dwell_s", self.dwell_s[1], shortest_s, 3600)
        checks.number("inhibition_s", self.inhibition_s, 0, 10)
        checks.number("inhibition_radius", self.inhibition_radius, 0, 1)
        checks.number("short_saccade", self.short_saccade, 0, 1)
        checks.number("long_saccade", self.long_saccade, self.short_saccade, 1)


@dataclass(frozen=True, eq=False)
class ArgmaxStages:
    """Every stage's result for one frame.

    Attributes
    ----------
    saliency
        The neurons' potentials, one map for all observers, as [1, row, column].
    inhibited
        The (observers, places, 2) centres of inhibition, NaN where there is none.
    action, position
        Each observer's index into ACTIONS, and (x, y) gaze.
    """

    saliency: Floats
    inhibited: Doubles
    action: NDArray[np.intp]
    position: Doubles


class ArgmaxForager:
    """Observers who look, in every frame, at the most salient place that is not inhibited."""

    def __init__(self, parameters: ArgmaxParameters, setting: Setting) -> None:
        self._parameters, self._size = parameters, setting.size
        self.source = setting.source("itti-koch")
        observers = setting.observers
        places = math.ceil(parameters.inhibition_s / parameters.dwell_s[0]) + 1
        self._potentials = np.zeros((1, 0, 0), np.float32)
        self._gaze = np.full((observers, 2), np.divide(setting.size, 2))
        self._places = np.zeros((observers, places, 2))
        self._ages_s = np.full((observers, places), np.inf)
        self._wait_s = np.zeros(observers)

    def step(self, moment: Moment) -> ArgmaxStages:
        """Inhibit the places that have been attended for long enough, and take the winners."""
        given, previous = self._parameters, self._gaze
        landscape = self._integrate(self._perceive(moment), moment.elapsed_s)
        inhibited = self._inhibit(moment)
        self._gaze = previous.copy()
        if moment.streams.frame > 0:
            radius_px = given.inhibition_radius * min(self._size)
            _core.saliency.take_winners(landscape[0], self._size, inhibited, radius_px, self._gaze)
        shifts = np.hypot(*(self._gaze - previous).T) / math.hypot(*self._size)
        action = np.searchsorted([given.short_saccade, given.long_saccade], shifts)
        return ArgmaxStages(landscape, inhibited, action, self._gaze)

    def _perceive(self, moment: Moment) -> Floats:
        found = self.source.step(moment.frame)
        maps, grid = np.ascontiguousarray(found[None]), grid_of(found)
        if math.hypot(*grid) <= _LARGEST_DIAGONAL:
            return maps
        # An even background must stay exactly even, or rounding errors would win.
        return resizing(grid, grid_for(grid, _LARGEST_DIAGONAL))(maps - maps.min())

    def _integrate(self, maps: Floats, elapsed_s: float) -> Floats:
        earlier = self._potentials if self._potentials.shape == maps.shape else maps
        kept = math.exp(-elapsed_s / self._parameters.integration_s)
        self._potentials = maps + kept * (earlier - maps)
        return self._potentials

    def _inhibit(self, moment: Moment) -> Doubles:
        """Age the inhibited places, add those whose dwell is over, and return all in force."""
        self._ages_s += moment.elapsed_s
        self._wait_s -= moment.elapsed_s
        due = np.flatnonzero(self._wait_s <= 0)
        if moment.streams.frame > 0:
            oldest = self._ages_s[due].argmax(axis=1)
            self._places[due, oldest], self._ages_s[due, oldest] = self._gaze[due], 0
        # The time overrun is carried over, so that the mean dwell is the same at any frame rate.
        shortest_s, longest_s = self._parameters.dwell_s
        dwell_s = shortest_s + (longest_s - shortest_s) * moment.streams.uniform("dwell")[due, 0]
        self._wait_s[due] = np.maximum(self._wait_s[due] + dwell_s, 0)
        in_force = self._ages_s < self._parameters.inhibition_s
        return np.where(in_force[..., None], self._places, np.nan)
