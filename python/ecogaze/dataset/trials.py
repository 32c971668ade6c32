"""From a recording and its video, as files or in memory, to a `Trial`."""

from pathlib import Path
from typing import Any, Unpack

from .._base import checks
from .._base.errors import FormatError
from .._base.outputs import PathLike
from .._data.clock import FrameClock
from .._data.gaze import Gaze
from .._data.trial import Trial
from ..readers import Options, read_gaze
from ..readers.options import ReadingKeywordsWithEye
from ..video import NoTimingError, Video, open_stimulus


def open_trial(
    recording: PathLike,
    video: Any = None,
    *,
    apart: bool = False,
    **options: Unpack[ReadingKeywordsWithEye],
) -> Trial:
    """Read a recording and place it on what was watched, as every command does.

    Parameters
    ----------
    recording
        Any file that `read_gaze` reads.
    video
        A video, a picture or a `Stimulus`, as `open_stimulus` takes it. One that has no frame rate
        takes ``fps``, or else that of the recording.
    apart
        As for `Trial`.
    options
        The attributes of `readers.Options`, such as ``eye`` and ``placement``.

    Returns
    -------
    Trial
        Its gaze is in stimulus pixels, and in seconds from the first frame.

    Examples
    --------
    >>> _ = Path("gaze.csv").write_text("time_s,x,y\\n0,10,20\\n0.15,99,20\\n")
    >>> trial = open_trial("gaze.csv", ecogaze.Stimulus((64, 48), fps=10))
    >>> len(trial.clock), trial.on_frame.x.tolist()
    (2, [10.0, nan])
    """
    try:
        stimulus = open_stimulus(video, options.get("fps"))
    except NoTimingError:
        stimulus = open_stimulus(video, read_gaze(recording, **options).fps)
    checks.same_size({"--size": Options(**options).size, "the video": stimulus.size})
    gaze = read_gaze(recording, **{**options, **stimulus.facts()})
    if not len(gaze):
        raise FormatError(recording, "holds no samples")
    return Trial(gaze, stimulus, Path(recording), apart=apart)


def as_trial(
    gaze: Gaze | Trial, video: Any = None, name: PathLike = "", clock: FrameClock | None = None
) -> Trial:
    """Return the trial of an analysis's arguments; `video` is as for `open_stimulus`."""
    if isinstance(gaze, Trial):
        if video is None and clock is None:
            return gaze
        return as_trial(gaze.gaze, gaze.stimulus if video is None else video, gaze.name, clock)
    stimulus = open_stimulus(video, default_fps=checks.instance("gaze", gaze, Gaze).fps)
    return Trial(gaze, stimulus, name, clock=clock)


def clock_of(gaze: Gaze, video: Video | None = None) -> FrameClock:
    """Return the video's clock, or else one at ``gaze.fps`` that lasts as long as the gaze.

    Gaze that is still on a tracker's own clock is refused.

    Examples
    --------
    >>> len(clock_of(Gaze([0, 0.95], [1, 1], [1, 1], fps=10)))
    10
    """
    return Trial(gaze, clock=None if video is None else video.clock(), apart=True).clock
