"""From whatever holds frames to a `Stimulus`, and to the `Trial` of gaze on it."""

from typing import Any

from .._base import checks
from .._data.clock import FrameClock
from .._data.gaze import Gaze
from .._data.stimulus import Stimulus
from .._data.trial import Trial
from .sources import StillError, open_video


def open_stimulus(
    source: Any, fps: float | None = None, *, default_fps: float | None = None
) -> Stimulus:
    """Return the `Stimulus` of a video or a picture.

    Parameters
    ----------
    source
        Anything that `open_video` takes; a picture needs no rate or duration. A `Stimulus` comes
        back as it is, and None gives one of which nothing is known.
    fps, default_fps
        As for `open_video`.

    Examples
    --------
    >>> picture = open_stimulus(np.zeros((48, 64, 3), np.uint8))
    >>> picture.size, picture.fps, picture.is_still
    ((64, 48), None, True)
    """
    if source is None or isinstance(source, Stimulus):
        return source or Stimulus()
    try:
        video = open_video(source, fps, skip_damaged=None, default_fps=default_fps)
    except StillError as still:
        return Stimulus(still.video.size, is_still=True, video=still.video)
    return Stimulus(video.size, video.fps, None, video.pixel_aspect, video=video)


def as_trial(gaze: Gaze | Trial, video: Any = None, clock: FrameClock | None = None) -> Trial:
    """Return the trial of an analysis's arguments; `video` is as for `open_stimulus`."""
    if not isinstance(gaze, Trial):
        stimulus = open_stimulus(video, default_fps=checks.instance("gaze", gaze, Gaze).fps)
        return Trial(gaze, stimulus, clock=clock)
    if video is None and clock is None:
        return gaze
    stimulus = gaze.stimulus if video is None else open_stimulus(video, default_fps=gaze.gaze.fps)
    return Trial(gaze.gaze, stimulus, gaze.name, clock=clock)
