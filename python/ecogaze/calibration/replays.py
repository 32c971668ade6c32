"""What the fits of all folds share about one clip."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .._base.arrays import Doubles, Floats
from ..likeness import LONGEST_S
from ..model.calibrated.parameters import CalibratedParameters
from ..model.calibrated.prospects import Prospect
from ..saliency.attention.weights import Weights
from .measuring import MeasuredClip


@dataclass(frozen=True, eq=False)
class Ticks:
    """Each tick's start, landscape and first observer's event; and the scored prospects."""

    start_s: Doubles
    landscapes: list[Floats]
    events: list[NDArray[np.intp]]
    prospects: list[Prospect]


class Replays:
    """A clip on which eye movements near the `given` ones are tried, always with one seed.

    Attributes
    ----------
    slopes
        Kept here by `match_moves`.
    """

    def __init__(self, clip: MeasuredClip, given: CalibratedParameters, seed: int) -> None:
        self.clip, self.given, self._seed = clip, given, seed
        self.slopes: Doubles | None = None
        self._latest: tuple[Weights, Ticks] | None = None

    def ticks(self, parameters: CalibratedParameters) -> Ticks:
        """Return the ticks, which of all that is fitted depend on the landscape alone."""
        if self._latest is None or self._latest[0] != parameters.landscape:
            starts_s, landscapes, events, scored = [], [], [], []
            for tick in self.clip.prospects(parameters, self._seed):
                starts_s.append(tick.start_s)
                landscapes.append(tick.landscape)
                events.append(tick.complexity.event[:1])
                scored += [tick] * (tick.start_s < LONGEST_S)
            ticks = Ticks(np.array(starts_s), landscapes, events, scored)
            self._latest = parameters.landscape, ticks
        return self._latest[1]

    def paths(self, parameters: CalibratedParameters) -> Doubles:
        """Return simulated gaze at the times of the people's paths."""
        prospects = self.ticks(parameters).prospects
        return self.clip.replay(parameters, prospects, self.clip.panel.ticks_s)
