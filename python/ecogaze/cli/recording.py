"""The options for reading recordings, and the one loader that every command uses."""

import functools
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from . import options

if TYPE_CHECKING:
    from .._data.gaze import Gaze
    from ..dataset import Clip
    from ..video import Video

Command = Callable[..., Any]


def _numbers(text: str, count: int, example: str) -> list[float]:
    try:
        numbers = [float(part) for part in text.lower().replace("x", ",").split(",")]
    except ValueError:
        numbers = []
    if len(numbers) != count:
        raise click.BadParameter(f"expected {example}, got {text!r}")
    return numbers


def _placement(text: str) -> str | list[float]:
    word = text.lower().replace("centered", "centred")
    return word if word.isalpha() else _numbers(text, 4, "a word or LEFT,TOP,W,H")


def _columns(_context: Any, _option: Any, pairs: Sequence[str]) -> dict[str, str] | None:
    if bad := [pair for pair in pairs if "=" not in pair]:
        raise click.BadParameter(f"expected ROLE=NAME, got {bad[0]!r}")
    return dict(pair.split("=", 1) for pair in pairs) or None


# Each is named as the attribute of `readers.Options`.
_OPTIONS = {
    "eye": options.eye,
    "size": options.size,
    "fps": options.fps,
    "px_per_degree": options.px_per_degree,
    "format": click.option(
        "--format",
        metavar="NAME",
        help="eyelink, tobii, smi, pupil-labs, gazepoint, bids, gazecom, crcns, eyetrackuav1, "
        "eyetrackuav2 or table.  [default: from the content]",
    ),
    "display": click.option("--display", type=options.SIZE, help="The screen's size in pixels."),
    "placement": click.option(
        "--placement",
        type=_placement,
        metavar="HOW",
        help="Where the stimulus was on the screen: centred, fit, stretch or LEFT,TOP,W,H.",
    ),
    "screen_mm": click.option(
        "--screen-mm",
        type=lambda text: _numbers(text, 2, "a width and height such as 527x296"),
        metavar="WxH",
        help="The screen's size, which with --distance-mm gives degrees.",
    ),
    "distance_mm": click.option("--distance-mm", type=float, help="From the eyes to the screen."),
    "dominant_eye": click.option("--dominant-eye", metavar="SIDE", help="left or right."),
    "trial": click.option("--trial", help="Keep only this block, trial or stimulus."),
    "start_message": click.option("--start-message", help="Start a trial at each such message."),
    "end_message": click.option("--end-message", help="End it at the next such message."),
    "start_s": click.option("--start-s", type=float, help="When the stimulus began."),
    "from_first_sample": click.option(
        "--from-first-sample", flag_value=True, default=None, help="It began at the first sample."
    ),
    "columns": click.option(
        "--column",
        "columns",
        multiple=True,
        callback=_columns,
        metavar="ROLE=NAME",
        help="A table's column for time, x, y, observer, start, duration and so on.",
    ),
    "time_unit": click.option("--time-unit", metavar="UNIT", help="s, ms, us or ns, in a table."),
    "position_unit": click.option("--position-unit", metavar="UNIT", help="px or fraction."),
    "lost_value": click.option("--lost-value", type=float, help="A table's mark for lost gaze."),
    "min_confidence": click.option(
        "--min-confidence", type=float, help="For Pupil Labs.  [default: 0.6]"
    ),
}
_VIDEOS = click.option("--videos", type=options.INPUT, help="The videos' folder, if another.")


def recording_options(command: Command) -> Command:
    """Add the options for reading; the command gets those that were given as `reading`."""
    return _gathered(command, _OPTIONS)


def dataset_options(command: Command) -> Command:
    """Add the same and --videos."""
    return _gathered(command, {"videos": _VIDEOS, **_OPTIONS})


def _gathered(command: Command, added: dict[str, Any]) -> Command:
    @functools.wraps(command)
    def with_reading(**arguments: Any) -> Any:
        given = {name: arguments.pop(name) for name in added}
        return command(reading={k: v for k, v in given.items() if v is not None}, **arguments)

    for option in reversed(added.values()):
        option(with_reading)
    return with_reading


def recording_files(path: Path) -> list[Path]:
    """Return a recording and its JSON files, which no output may replace."""
    from ..readers.reading import files_of

    return files_of(path)


def open_watched(
    video: Path | None, reading: dict[str, Any], threads: int | None = None
) -> "Video | None":
    """Open --video, if it was given, at any --fps."""
    from ..video import open_video

    return None if video is None else open_video(video, reading.get("fps"), threads=threads)


def read_with_notes(path: Path, reading: dict[str, Any], video: "Video | None" = None) -> "Gaze":
    """Read a recording of `video`, and print whatever the reader had to infer."""
    from ..readers import read_gaze

    settings = dict(reading)
    if video is not None:
        if settings.setdefault("size", video.size) != video.size:
            raise ValueError("--size differs from the video's {}x{}".format(*video.size))
        settings |= {"fps": video.fps, "pixel_aspect": video.pixel_aspect}
    gaze = read_gaze(path, **settings)
    for note in gaze.metadata.get("notes", ()):
        click.echo(f"{path}: {note}", err=True)
    return gaze


def load_gaze(path: Path, reading: dict[str, Any], video: "Video | None" = None) -> "Gaze":
    """Read a recording for analysis, refusing one that cannot be of one viewing of `video`."""
    from ..dataset import open_trial

    trial = open_trial(path, video, **reading)
    for note in [*trial.notes, *trial.left_out]:
        click.echo(note, err=True)
    return trial.gaze


def load_pooled(paths: Sequence[Path], reading: dict[str, Any], video: "Video | None") -> "Gaze":
    """Read several recordings as one. A file's nameless observer is named after the file."""
    from .._data.gaze import concatenate

    files = list({path.resolve(): path for path in paths}.values())
    names = [path.stem for path in files]
    if len(set(names)) < len(names):
        names = [str(path) for path in files]
    parts = [load_gaze(path, reading, video) for path in files]
    # Containers round a rate, as 29.97 or 30; other differences would change the steps' lengths.
    rates = sorted({part.fps for part in parts if part.fps})
    if rates and rates[-1] > 1.01 * rates[0]:
        raise ValueError(
            f"the recordings are of videos at {rates[0]:g} and {rates[-1]:g} frames a second; "
            f"measure all at one rate with --fps {rates[0]:g}"
        )
    return concatenate(
        [
            part.replace(observer=name) if len(parts) > 1 and part.observers == [0] else part
            for name, part in zip(names, parts, strict=True)
        ]
    )


def load_dataset(folder: Path, reading: dict[str, Any]) -> "list[Clip]":
    """Return the clips of a folder."""
    from ..dataset import open_dataset

    return open_dataset(folder, **reading)
