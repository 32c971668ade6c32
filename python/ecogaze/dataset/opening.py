"""From a recording and its video, as files or in memory, to a `Trial`."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Unpack

from .._base import checks, tables
from .._base.errors import FormatError, naming
from .._base.outputs import PathLike
from .._data.clock import FrameClock
from .._data.gaze import Gaze, concatenate
from .._data.gaze_file import find_sidecar
from .._data.stimulus import Stimulus
from .._data.trial import SAME_RATE, Trial
from ..eyes import Recording
from ..readers import Options, read_gaze
from ..readers.options import ReadingKeywordsWithEye
from ..video import NoTimingError, Video, open_stimulus
from .parts import Part, divide, is_name_of, not_shown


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
    gaze = read_on(stimulus, recording, options)
    if not len(gaze):
        raise FormatError(recording, "holds no samples")
    return Trial(gaze, stimulus, Path(recording), apart=apart)


def read_on(stimulus: Stimulus, path: PathLike, options: ReadingKeywordsWithEye) -> Gaze:
    """Read a recording of `stimulus`, whose facts stand in for the options of their names.

    Of a file with gaze on several stimuli, only this one's trials are read.
    """
    file, placed = Path(path), options_on(stimulus, Path(path), options)
    shown = getattr(stimulus.video, "path", None)
    if shown is None or options.get("trial") is not None:
        return read_gaze(path, **placed)

    parts = divide(file, placed, partial(is_name_of, stimulus=shown))
    own = [trial for name in parts if is_name_of(name, shown) for trial in parts[name].trials]
    if len(parts) < 2 and not (own and stimulus.is_still):
        return read_gaze(path, **placed)
    if not own:
        raise not_shown(file, shown.name, parts)
    with naming(file):
        return Part(own).read(placed).gaze(options.get("eye"))


def options_on(stimulus: Stimulus, path: Path, options: Mapping[str, Any]) -> dict[str, Any]:
    """Return the options with which to read a recording of `stimulus`."""
    checks.same_size({"--size": Options(**options).size, "the video": stimulus.size})
    facts = stimulus.facts()
    if (found := find_sidecar(path)) and found[1].get("fps"):
        facts.pop("fps", None)  # a gaze file keeps its own, for `Trial` to hold against the video's
    return {**options, **facts}


def named_after(gaze: Gaze, name: str) -> Gaze:
    """Return a file's gaze with its one person called `name`, or its several ``name/own``."""
    people = tables.encode(gaze.person)[1]

    def renamed(own: object) -> str:
        return f"{name}/{own}" if people[1:] else name + str(own).removeprefix(str(people[0]))

    return Recording(gaze).renamed(renamed).samples


def pool(trials: Sequence[Trial]) -> Gaze:
    """Return the gaze of several files' trials as one. A nameless observer gets the file's name.

    The frame sizes must agree, and the frame rates to within 1 %.
    """
    rates = sorted({each.gaze.fps for each in trials if each.gaze.fps})
    if rates and rates[-1] > (1 + SAME_RATE) * rates[0]:
        raise ValueError(
            f"the recordings are of videos at {rates[0]:g} and {rates[-1]:g} frames a second; "
            f"measure all at one rate with --fps {rates[0]:g}"
        )
    stems = [Path(each.name).stem for each in trials]
    names = stems if len(set(stems)) == len(stems) else [str(each.name) for each in trials]
    parts = [
        each.gaze.replace(observer=name) if trials[1:] and each.gaze.observers == [0] else each.gaze
        for name, each in zip(names, trials, strict=True)
    ]
    return concatenate(parts)


def clock_of(gaze: Gaze, video: Video | None = None) -> FrameClock:
    """Return the video's clock, or else one at ``gaze.fps`` that lasts as long as the gaze.

    Gaze that is still on a tracker's own clock is refused.

    Examples
    --------
    >>> len(clock_of(Gaze([0, 0.95], [1, 1], [1, 1], fps=10)))
    10
    """
    return Trial(gaze, clock=None if video is None else video.clock(), apart=True).clock
