"""The Ecological Sampling model as published (Boccignone & Ferraro 2014), stage by stage."""

from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from .._base.arrays import Doubles
from .action import FIXATION, ActionParameters, choose_action, update_counts
from .complexity import Complexity, ComplexityParameters, measure_complexity
from .forager import Moment, Setting
from .landscape import FoveatedLandscape, LandscapeParameters
from .patches import InterestPoints, Patches, PatchParameters, find_patches, sample_points
from .shift import Attractors, ShiftParameters, choose_attractors, drift, noise, reflect

_OWN_SOURCE = "self-resemblance"  # which is foveated for each observer


@dataclass(frozen=True)
class PaperParameters:
    """Every constant of the published model, grouped by stage."""

    model: ClassVar[str] = "paper"

    landscape: LandscapeParameters = field(default_factory=LandscapeParameters)
    patches: PatchParameters = field(default_factory=PatchParameters)
    complexity: ComplexityParameters = field(default_factory=ComplexityParameters)
    action: ActionParameters = field(default_factory=ActionParameters)
    shift: ShiftParameters = field(default_factory=ShiftParameters)


@dataclass(frozen=True, eq=False)
class PaperStages:
    """Every stage's result for one frame. The first axis of each array is the observer.

    Attributes
    ----------
    previous
        The (x, y) gaze before this frame, at which the frames were foveated.
    saliency, patches
        Each observer's [row, column] map and its patches. With another source of saliency than
        the paper's there is one map, for all.
    motionless
        Whose map is the static measure, as nothing moved in their fovea.
    points, complexity
        The interest points and their configuration.
    counts, probabilities, action
        The Dirichlet counts, the π drawn from them and the index into ACTIONS drawn from that.
    attractors, drift, noise
        The parts of the shift, in pixels, before reflection at the borders.
    position
        The gaze for this frame.
    """

    previous: Doubles
    saliency: NDArray[np.float32]
    motionless: NDArray[np.bool_]
    patches: Patches
    points: InterestPoints
    complexity: Complexity
    counts: Doubles
    probabilities: Doubles
    action: NDArray[np.intp]
    attractors: Attractors
    drift: Doubles
    noise: Doubles
    position: Doubles


class PaperForager:
    """Observers who follow the paper's perception-action cycle, one shift a frame."""

    def __init__(self, parameters: PaperParameters, setting: Setting) -> None:
        self._parameters, self._size = parameters, setting.size
        self._landscape = FoveatedLandscape(parameters.landscape, setting.size)
        self.source = (
            None if setting.saliency in (None, _OWN_SOURCE) else setting.source(_OWN_SOURCE)
        )
        self._gaze = np.full((setting.observers, 2), np.divide(setting.size, 2))
        self._counts = np.full((setting.observers, 3), parameters.action.prior, np.float64)

    def step(self, moment: Moment) -> PaperStages:
        """Sample the habitat (Eq. 2), an action (Eq. 3) and where to look next (Eq. 4)."""
        given, size, gaze = self._parameters, self._size, self._gaze
        elapsed_s, streams = moment.elapsed_s, moment.streams

        maps, motionless = self._perceive(moment)
        patches = find_patches(maps, size, given.patches)
        points = sample_points(maps, patches, size, given.patches, streams)

        complexity = measure_complexity(points, size, given.complexity)
        if streams.frame > 0:
            self._counts = update_counts(self._counts, complexity.event, elapsed_s, given.action)
        probabilities, action = choose_action(self._counts, streams)
        if streams.frame == 0:
            action[:] = FIXATION

        attractors = choose_attractors(gaze, action, patches, points, given.shift.attractors)
        pull = drift(gaze, attractors, elapsed_s, given.shift.pull_per_s)
        jolt = noise(action, size, elapsed_s, given.shift, streams)
        self._gaze = reflect(gaze + pull + jolt, size)

        return PaperStages(
            gaze, maps, motionless, patches, points, complexity,
            self._counts, probabilities, action, attractors, pull, jolt, self._gaze,
        )  # fmt: skip

    def _perceive(self, moment: Moment) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
        if self.source is None:
            return self._landscape.step(moment.frame, self._gaze)
        common = self.source.step(moment.frame)
        return np.ascontiguousarray(common[None]), np.zeros(len(self._gaze), bool)
