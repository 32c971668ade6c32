"""What the commands that make density maps share."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

import ecogaze

from .recording import load_dataset, load_gaze

if TYPE_CHECKING:
    from .._data.clock import FrameClock
    from .._data.gaze import Gaze
    from ..dataset import Clip
    from ..video import Video

_POINTS = click.Choice(["samples", "fixations"])
_MOST_NOTES = 6

condition = click.option("--condition", help="In a dataset, the viewing to use, such as TASK.")
centre_sigma = click.option(
    "--centre-sigma",
    "--center-sigma",
    "centre_sigma",
    type=float,
    metavar="SHARE",
    help="A Gaussian centre prior with this share of each side as σ.  [default: MIT's paraboloid]",
)


def map_options(rounded: bool = False) -> Callable[[Any], Any]:
    """Return the options that say how density maps are made."""
    added = [
        click.option("--sigma-px", type=float, help="The Gaussian's σ in pixels."),
        click.option(
            "--sigma-deg",
            type=float,
            help="σ in degrees.  [default: 0.5, or without geometry 0.022 of the diagonal]",
        ),
        click.option(
            "--maps-from",
            type=_POINTS,
            default="samples",
            show_default=True,
            help="What density maps are made of.",
        ),
        click.option(
            "--rounded/--unrounded",
            default=rounded,
            show_default=True,
            help="Round each map to 0-255, as EyeTrackUAV2 does.",
        ),
    ]

    def add(command: Any) -> Any:
        for option in reversed(added):
            command = option(command)
        return command

    return add


def points(default: str) -> Callable[[Any], Any]:
    """Return the --points option."""
    text = "Where NSS, the AUCs and information gain are taken."
    return click.option("--points", type=_POINTS, default=default, show_default=True, help=text)


class Viewing(NamedTuple):
    """A recording with its video, if any, and the frames' times."""

    gaze: "Gaze"
    video: "Video | None"
    clock: "FrameClock"


def load_viewing(
    recording: Path, video: Path | None, reading: dict[str, Any], *, is_still: bool
) -> Viewing:
    """Read a recording. On an image, or if `is_still` and no rate is known, it is one frame."""
    import numpy as np

    from ..dataset import clock_of

    if "videos" in reading:
        raise ValueError("--videos is for a folder of recordings; one recording takes --video")
    watched, on_image = None, video is not None and is_image(video)
    if video is not None:
        timing = (1, 1) if on_image else (reading.get("fps"), None)
        watched = ecogaze.open_video(video, *timing)
    gaze = load_gaze(recording, reading, watched)
    if on_image or (is_still and gaze.fps is None):
        click.echo("There is no frame rate, so all gaze counts as one frame.", err=True)
        return Viewing(
            gaze, watched, ecogaze.FrameClock(np.array([0, gaze.time_s.max(initial=0) + 1]))
        )
    return Viewing(gaze, watched, clock_of(gaze, watched))


def is_image(path: Path) -> bool:
    """Return whether the name is that of a still image."""
    from .._base.suffixes import STILL_SUFFIXES

    return path.suffix.lower() in {*STILL_SUFFIXES, ".png"}


def load_clips(
    folder: Path, video: Path | None, reading: dict[str, Any]
) -> "tuple[list[Clip], list[Path]]":
    """Return a folder's clips, and all of their files."""
    if video is not None:
        raise ValueError("--video is for one recording; a folder of them takes --videos")
    clips = load_dataset(folder, reading)
    return clips, [path for clip in clips for path in clip.files]


def finish(notes: Iterable[str], failures: Mapping[str, str]) -> None:
    """Print the notes, and fail if any video did."""
    from ..scoring.settings import LEFT_OUT

    distinct = list(dict.fromkeys(notes))
    left_out = [note for note in distinct if note.startswith(LEFT_OUT)]
    for note in [note for note in distinct if note not in left_out][:_MOST_NOTES] + left_out:
        click.echo(note, err=True)
    for name, reason in failures.items():
        click.echo(f"{name}: {reason}", err=True)
    if failures:
        raise click.ClickException(f"left out {len(failures)} of the videos; the rest is written")
