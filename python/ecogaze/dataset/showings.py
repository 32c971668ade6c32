"""One observer's gaze during one showing of one stimulus: a row of the table of trials."""

import dataclasses
import math
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base import tables
from .._base.arrays import Doubles
from .._data.clock import FrameClock
from .._data.gaze import EYE_OF, Gaze
from .._data.stimulus import Stimulus
from .._data.trial import Trial
from ..events import Fixations, eyemmv, listed
from ..events.tracks import bridging_gap_s, lists_fixations
from ..readers.grouping import tracks_of
from ..readers.splitting import RecordedTrial

TRIAL, STIMULUS, OFF = "trial", "stimulus", "off_stimulus"

# These belong to samples, even where they happen not to change during a trial.
_OF_SAMPLES = {
    "frame",
    "action",
    "label",
    "button",
    "pupil",
    "blink",
    "fixation",
    "duration_s",
    OFF,
}

# A longer step between two rows, in usual intervals, means that rows are missing.
_LONGEST_STEP = 1.5


@dataclasses.dataclass(frozen=True, eq=False)
class Showing:
    """One observer's gaze during one showing of one stimulus.

    Attributes
    ----------
    observer, trial, name
        Who watched, the trial's own number or name, and the stimulus's name.
    variables
        The trial's variables by name.
    stimulus, clock
        What was shown, and its frames' times if it has any.
    gaze
        The rows from the stimulus's onset to its end, in order of time.
    duration_s
        How long it was shown: until its trial ends, or else for the whole video.
    validation_deg
        The mean error of the tracker's last validation before it; NaN if there was none.
    """

    observer: Any
    trial: Any
    name: str
    variables: Mapping[str, Any]
    stimulus: Stimulus
    clock: FrameClock | None
    gaze: Gaze
    duration_s: float
    interval_s: float = dataclasses.field(repr=False)
    validation_deg: float = math.nan

    @property
    def key(self) -> tables.Row:
        """The columns that tell this showing from the others."""
        return {"observer": self.observer, TRIAL: self.trial, STIMULUS: self.name}

    @property
    def person(self) -> Any:
        """The observer, unless that is one of a person's two eyes."""
        return self.variables.get(EYE_OF, self.observer)

    @cached_property
    def spans_s(self) -> Doubles:
        """How long each row stands for: until the next, but one usual interval before a gap."""
        spans = np.append(np.diff(self.gaze.time_s), np.inf)[: len(self.gaze)]
        spans[spans > _LONGEST_STEP * self.interval_s] = self.interval_s
        return np.asarray(np.minimum(spans, self.duration_s - self.gaze.time_s))

    @cached_property
    def fixations(self) -> Fixations:
        """Those that the file lists, or else EyeMMV's."""
        gaze = self.gaze
        if lists_fixations(gaze):
            return listed(gaze)
        # They are one track, and many showings are worked on at once.
        one = gaze.replace(observer=None, columns={})
        return eyemmv(one, max_gap_s=bridging_gap_s(self.interval_s), threads=1)

    @cached_property
    def is_valid(self) -> NDArray[np.bool_]:
        """Whether the tracker saw each row's gaze, be it on the stimulus or off it."""
        seen = ~np.isnan(self.gaze.x)
        return seen | (self.gaze.columns[OFF] > 0) if OFF in self.gaze.columns else seen


def split(
    trial: Trial, recorded: RecordedTrial | None = None, observer: Any = None, name: str = ""
) -> Iterator[Showing]:
    """Yield the showings of gaze whose times count from the stimulus's onset in each trial.

    If it is one `recorded` trial, that has its number and variables, and the caller names its
    observer and stimulus.
    """
    stimulus, clock = trial.stimulus, trial.stimulus.clock()
    if not name and stimulus.video is not None and stimulus.video.path:
        name = stimulus.video.path.name
    for gaze in _viewings(trial.gaze, recorded is None):
        if (gaze.time_s[1:] < gaze.time_s[:-1]).any():
            gaze = gaze.take(np.argsort(gaze.time_s, kind="stable"))
        interval_s = gaze.interval_s or 0.0
        end_s = max(float(gaze.time_s[-1]) + interval_s, 0)
        if clock is not None:
            end_s = min(end_s, clock.duration_s) if TRIAL in gaze.columns else clock.duration_s
        (whose,), validation_deg = gaze.observer[:1].tolist(), math.nan
        if recorded is None:
            columns = (column for column in gaze.columns if column not in _OF_SAMPLES)
            own = {
                c: gaze.columns[c][:1].tolist()[0] for c in columns if _is_constant(gaze.columns[c])
            }
        else:
            own, validation_deg = (
                {**recorded.variables, TRIAL: recorded.trial},
                recorded.validation_deg or math.nan,
            )
            if EYE_OF in gaze.columns and EYE_OF not in own:  # each eye is an observer
                own[EYE_OF], whose = observer, f"{observer}:{whose.rpartition(':')[2]}"
            else:
                whose = observer
        number, called = own.pop(TRIAL, 0), str(own.pop(STIMULUS, ""))
        shown = gaze.take(slice(*np.searchsorted(gaze.time_s, [0, end_s])))
        yield Showing(
            whose,
            number,
            name or called,
            own,
            stimulus,
            clock,
            shown,
            end_s,
            interval_s,
            validation_deg,
        )


def _viewings(gaze: Gaze, has_trials: bool) -> Iterator[Gaze]:
    if not has_trials and EYE_OF not in gaze.columns:
        return iter([gaze] if len(gaze) else [])
    return map(gaze.take, tracks_of(gaze, columns=(TRIAL, STIMULUS) * has_trials).each())


def _is_constant(values: NDArray[Any]) -> bool:
    return bool((values == values[0]).all() or (values != values).all())
