"""The shipped eye movements."""

from collections.abc import Sequence

from ecogaze.calibration.measuring import MeasuredClip
from ecogaze.calibration.motor import fit_eye_movements
from ecogaze.calibration.replays import Replays
from ecogaze.model import CalibratedParameters
from ecogaze.model.calibrated.parameters import FixationParameters, SaccadeParameters

# Recordings of fixations hold no pursuit, so these are not fitted. They were chosen by trying them
# on the clips: to pursue as people do on those of lund2013, and to keep up with the landscape.
_FIXATION = FixationParameters(pursuit_odds=1.5, pursuit_hold=1.3, impatience=0, calm=0)
_SACCADE = SaccadeParameters(catching_up=3, lead_s=0.04)


def fit_eyes(clips: Sequence[MeasuredClip]) -> CalibratedParameters:
    """Return the parameters with their eye movements fitted to these clips."""
    start = CalibratedParameters(fixation=_FIXATION, saccade=_SACCADE)
    return fit_eye_movements([Replays(clip, start, n) for n, clip in enumerate(clips)], start)
