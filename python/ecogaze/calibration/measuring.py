"""A clip measured once, so that any parameters can be tried on it without its video."""

import dataclasses
import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .. import events
from .._base.arrays import Doubles, Floats
from .._base.checks import Size
from .._base.errors import naming
from .._data.clock import FrameClock
from .._data.stimulus import Stimulus
from .._data.trial import Whose, during
from ..dataset import Clip
from ..likeness import LONGEST_S, Likeness, Panel
from ..model.calibrated.forager import Viewers
from ..model.calibrated.parameters import CalibratedParameters
from ..model.calibrated.prospects import Prospect, Prospects
from ..model.forager import Setting
from ..saliency.attention.cues import TICK_S, CueMeter, Look
from ..saliency.attention.landscape import Landscape
from ..saliency.attention.networks import Readings

OBSERVERS = 30
# Eyes lag the picture: a look is to explain the gaze of this span after it.
_LAG_S = 0.25
_LONGEST_SACCADE_S = 0.15  # a longer time between fixations hides something else


@dataclass(frozen=True, eq=False)
class MeasuredClip:
    """The start of a clip, and the people who watched it.

    Attributes
    ----------
    looks
        The measures of the picture.
    moments
        The looks at which a network was read, with [row, column] counts of the gaze that followed.
    """

    name: str
    setting: Setting
    looks: Sequence[Look]
    moments: Sequence[tuple[Look, Floats]]
    panel: Panel
    fixations: events.Fixations
    whose: Whose

    @property
    def followed(self) -> NDArray[np.intp]:
        """The fixations from which a saccade led straight to the next."""
        found = self.fixations
        straight = found.start_s[1:] - found.end_s[:-1] < _LONGEST_SACCADE_S
        return np.flatnonzero(straight & (found.track[1:] == found.track[:-1]))

    def prospects(self, parameters: CalibratedParameters, seed: int) -> Iterator[Prospect]:
        """Yield each tick, on the landscape of the source that the clip was measured for."""
        weights = parameters.landscapes[str(self.setting.saliency)]
        landscape = Landscape(weights, parameters.centre_weight, parameters.focus)
        ticks = Prospects(parameters, self.setting, seed)
        for look in self.looks:
            yield from ticks.show(landscape.step(look), look)

    def replay(
        self, parameters: CalibratedParameters, prospects: Iterable[Prospect], times_s: Doubles
    ) -> Doubles:
        """Return the (observers, times, 2) gaze that `simulate` gives at these rising times."""
        viewers = Viewers(parameters, self.setting)
        viewers.show(itertools.takewhile(lambda tick: tick.start_s <= times_s[-1], prospects))
        return viewers.trace(times_s)[0]

    def score(self, parameters: CalibratedParameters, seed: int) -> Likeness:
        """Return the likeness of simulated observers to the people."""
        paths = self.replay(parameters, self.prospects(parameters, seed), self.panel.ticks_s)
        return self.panel.score_paths(paths)


def measure_clip(
    clip: Clip,
    parameters: CalibratedParameters,
    source: str = "attention",
    seconds: float = LONGEST_S,
    condition: str | None = None,
) -> MeasuredClip:
    """Measure a clip's first `seconds` with the networks that `parameters` name for a source."""
    trial = clip.trial(condition)
    if (video := trial.stimulus.video) is None:
        raise ValueError(f"{clip.name} has no video; --videos names the videos' folder")
    meter = CueMeter(
        trial.stimulus, Readings(parameters.landscapes[source].networks, parameters.deep_model)
    )
    frames = itertools.takewhile(lambda frame: frame.time_s < seconds, video)
    looks = list(filter(None, map(meter.step, frames)))
    if trial.stimulus.is_still:
        end_s = min(float(trial.gaze.time_s.max()), seconds)
        later_s = np.arange(TICK_S, end_s, TICK_S).tolist()
        looks += [dataclasses.replace(looks[0], time_s=time_s, features=None) for time_s in later_s]
    else:
        end_s = min(trial.clock.duration_s, seconds)

    gaze = during(trial.on_frame, FrameClock(np.array([0, end_s])))
    with naming(clip.name):
        panel = Panel(gaze, duration_s=end_s)
    seen = gaze.take(np.flatnonzero(np.isfinite(gaze.x)))
    # A picture's one map is to explain the whole viewing.
    lag_s = end_s if trial.stimulus.is_still else _LAG_S
    places = seen.points / gaze.known_size
    moments = [
        (
            look,
            count_points(
                places[np.abs(seen.time_s - look.time_s - lag_s / 2) <= lag_s / 2], meter.grid
            ),
        )
        for look in looks
        if look.features is not None
    ]
    setting = Setting(Stimulus(**gaze.facts()), OBSERVERS, source)
    return MeasuredClip(clip.name, setting, looks, moments, panel, events.eyemmv(gaze), trial.whose)


def count_points(points: Doubles, grid: Size) -> Floats:
    """Return [row, column] counts of (x, y) shares of the sides; one between cells is divided."""
    across, down = (
        (1 - np.abs((points[:, [axis]] * cells - 0.5).clip(0, cells - 1) - np.arange(cells))).clip(
            0
        )
        for axis, cells in enumerate(grid)
    )
    return np.asarray(down.T @ across, np.float32)
