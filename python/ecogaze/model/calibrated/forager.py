"""The calibrated model: the paper's cycle, on a landscape and with eyes fitted to people."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ..._base.arrays import Doubles, Floats
from ...saliency.attention.cues import Look
from ...saliency.attention.source import Attention
from ...saliency.attention.weights import FITTED_SOURCES, Weights
from ...saliency.sources import has_centre_prior
from ..action import FIXATION
from ..forager import Moment, Setting
from ..shift import coordinates, reflect
from .crowd import Course, Crowd, Decision
from .parameters import CalibratedParameters
from .prospects import Prospect, Prospects
from .saccades import Cells


@dataclass(frozen=True, eq=False)
class CalibratedStages:
    """Every stage's result for one frame.

    Attributes
    ----------
    look, decision
        The latest measures of the picture, and the latest tick's stages.
    action
        Each observer's index into ACTIONS: a saccade if one was under way since the last frame.
    position
        The (x, y) gaze at this frame's time.
    """

    look: Look
    decision: Decision
    action: Cells
    position: Doubles

    @property
    def saliency(self) -> Floats:
        """The landscape as [1, row, column]: one map for all observers."""
        return self.decision.landscape[None]


class Viewers:
    """A crowd, and its course since the look before the last."""

    def __init__(self, parameters: CalibratedParameters, setting: Setting) -> None:
        self._parameters, self._setting, self._size = parameters, setting, setting.size
        self._crowd: Crowd | None = None
        self._courses: list[Course] = []

    def show(self, prospects: Iterable[Prospect]) -> Decision:
        """Plan these ticks, and return the stages of the last."""
        self._courses = self._courses[-1:]
        for prospect in prospects:
            self._crowd = self._crowd or Crowd(self._parameters, self._setting, prospect)
            decision = self._crowd.plan(prospect)
            self._courses.append(decision.course)
        return decision

    def trace(self, times_s: Doubles) -> tuple[Doubles, Cells]:
        """Return positions (observers, times, 2) and actions."""
        observers = len(self._courses[0].origin)
        points = np.empty((observers, len(times_s)), np.complex128)
        actions = np.empty(points.shape, np.intp)
        which = np.searchsorted([course.start_s for course in self._courses[1:]], times_s, "right")
        for index in set(which.tolist()):
            course, during = self._courses[index], which == index
            moments_s = times_s[during, None]
            points[:, during] = course.positions(moments_s).T
            flying = course.flying(moments_s, moments_s)
            actions[:, during] = np.where(flying, course.kind, FIXATION).T
        return reflect(coordinates(points), self._size), actions

    def at(self, since_s: float, time_s: float) -> tuple[Doubles, Cells]:
        """Return the positions at `time_s`, and the latest saccades since `since_s` as actions."""
        action = np.full(len(self._courses[0].origin), FIXATION)
        for course in self._courses:
            np.copyto(action, course.kind, where=course.flying(since_s, time_s))
        return reflect(coordinates(course.positions(time_s)), self._size), action


def attention_for(parameters: CalibratedParameters, setting: Setting) -> Attention:
    """Return the landscape of a fitted source, or the centre prior and motion for any other."""
    source = "attention" if setting.saliency is None else setting.saliency
    if source in FITTED_SOURCES:
        weights = parameters.landscapes[source]
    else:
        weights = Weights(cues={} if has_centre_prior(source) else parameters.landscape.cues)
    return Attention(
        setting.stimulus, weights, parameters.centre_weight, parameters.focus, parameters.deep_model
    )


class CalibratedForager:
    """Observers who fixate, pursue and make saccades on one landscape."""

    def __init__(self, parameters: CalibratedParameters, setting: Setting) -> None:
        self._parameters, self._setting = parameters, setting
        self._attention = attention_for(parameters, setting)
        is_own = setting.saliency is None or setting.saliency in FITTED_SOURCES
        self.source = self._attention if is_own else setting.source("attention")
        self._viewers = Viewers(parameters, setting)
        self._prospects: Prospects
        self._latest: tuple[Look, Decision] | None = None

    def step(self, moment: Moment) -> CalibratedStages:
        """Move every observer on to this frame's time."""
        frame = moment.frame
        if self._latest is None:
            self._prospects = Prospects(self._parameters, self._setting, moment.streams.seed)
        given = None if self.source is self._attention else self.source.step(frame)
        if look := self._attention.look(frame, given):
            ticks = self._prospects.show(self._attention.shares, look)
            self._latest = look, self._viewers.show(ticks)
        assert self._latest is not None
        position, action = self._viewers.at(frame.time_s - moment.elapsed_s, frame.time_s)
        return CalibratedStages(*self._latest, action, position)

    def trace(self, times_s: Doubles) -> tuple[Doubles, Cells]:
        """Return positions (observers, times, 2) and actions between the last two frames."""
        return self._viewers.trace(times_s)
