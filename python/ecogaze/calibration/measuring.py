"""A clip measured once, so that any parameters can be tried on it without its video."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .. import events
from .._base.arrays import Doubles, Floats
from .._data.clock import FrameClock
from .._data.stimulus import Stimulus
from .._data.trial import during
from ..dataset import Clip
from ..likeness import Likeness, Panel
from ..model.calibrated.forager import Viewers
from ..model.calibrated.parameters import CalibratedParameters
from ..model.forager import Setting
from ..saliency.attention.cues import Appearance, CueMeter, Look, landscape_grid
from ..saliency.attention.landscape import Landscape
from ..saliency.attention.weights import Weights

OBSERVERS = 30
# Eyes lag the picture: a look is to explain the gaze of this span after it.
_LAG_S = (0.0, 0.3)


@dataclass(frozen=True, eq=False)
class MeasuredClip:
    """The start of a clip, and the people who watched it.

    Attributes
    ----------
    looks, followed
        The measures of the picture, and for each the [row, column] counts of gaze that followed.
    """

    name: str
    setting: Setting
    looks: Sequence[Look]
    followed: Sequence[Floats]
    panel: Panel
    fixations: events.Fixations

    def landscapes(self, parameters: CalibratedParameters, weights: Weights) -> list[Floats]:
        """Return the landscape at each look."""
        landscape = Landscape(weights, parameters.centre_weight, parameters.focus)
        return [landscape.step(look) for look in self.looks]

    def look_at(self, times_s: Doubles) -> NDArray[np.intp]:
        """Return the index of the latest look at each time."""
        return np.searchsorted([look.time_s for look in self.looks[1:]], times_s, "right")

    def replay(
        self,
        parameters: CalibratedParameters,
        landscapes: Sequence[Floats],
        times_s: Doubles,
        seed: int,
    ) -> Doubles:
        """Return the (observers, times, 2) gaze that `simulate` gives at these rising times."""
        viewers = Viewers(parameters, self.setting, seed, self.looks[0].time_s)
        # A look settles the gaze up to its own time, and the last also that of its tick.
        spans = np.split(times_s, times_s.searchsorted([look.time_s for look in self.looks[:-1]]))
        paths = []
        for landscape, look, span_s in zip(landscapes, self.looks, spans, strict=True):
            viewers.show(landscape, look)
            paths.append(viewers.trace(span_s)[0])
        return np.concatenate(paths, axis=1)

    def score(self, parameters: CalibratedParameters, weights: Weights, seed: int) -> Likeness:
        """Return the likeness of simulated observers to the people."""
        landscapes = self.landscapes(parameters, weights)
        return self.panel.score_paths(self.replay(parameters, landscapes, self.panel.ticks_s, seed))


def measure_clip(
    clip: Clip, appearance: Appearance, seconds: float, condition: str | None = None
) -> MeasuredClip:
    """Measure a clip's first `seconds`."""
    video = clip.video()
    if video is None:
        raise ValueError(f"{clip.name} has no video; --videos names the videos' folder")
    meter = CueMeter(video.size, appearance)
    looks, end_s = [], 0.0
    for frame in itertools.takewhile(lambda frame: frame.time_s < seconds, video):
        end_s = min(frame.time_s + 1 / video.fps, seconds)
        if look := meter.step(frame):
            looks.append(look)

    gaze = during(clip.trial(condition).on_frame, FrameClock(np.array([0, end_s])))
    try:
        panel = Panel(gaze, duration_s=end_s)
    except ValueError as error:
        raise ValueError(f"{clip.name}: {error}") from None

    columns, rows = landscape_grid(video.size)
    seen = np.flatnonzero(np.isfinite(gaze.x + gaze.y))
    seen = seen[gaze.time_s[seen].argsort()]
    column = np.minimum(gaze.x[seen] * (columns / video.size[0]), columns - 1).astype(np.intp)
    row = np.minimum(gaze.y[seen] * (rows / video.size[1]), rows - 1).astype(np.intp)
    cell = row * columns + column
    spans = gaze.time_s[seen].searchsorted([np.add(look.time_s, _LAG_S) for look in looks])
    followed = [
        np.bincount(cell[slice(*span)], minlength=rows * columns).reshape(rows, -1).astype("f4")
        for span in spans
    ]
    setting = Setting(Stimulus(**gaze.facts()), OBSERVERS)
    return MeasuredClip(clip.name, setting, looks, followed, panel, events.eyemmv(gaze))
