"""Video with gaze or maps drawn over it, at the source's own size, pixel aspect and times."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, TypedDict, TypeVar, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._base import checks
from .._base.outputs import PathLike, check_outputs
from .._data.gaze import Gaze
from .._data.stimulus import Stimulus
from .._data.trial import Trial
from ..density.files import write_each
from ..density.frames import coarse_maps
from ..video import Video, open_video, write_video
from ..video.canvas import Canvas
from ..video.stimuli import as_trial, open_stimulus
from .blur import DEFAULT_GROWTH, blur_planes
from .heat import draw_heat_map, paint_heat
from .positions import positions_by_frame
from .trails import Trails

Item = TypeVar("Item")

STYLES = ("trails", "heat")
_CELLS_PER_SIGMA = 6  # enough for a heat map to look smooth once stretched


class WritingKeywords(TypedDict, total=False):
    """The options of `video.write_video` that the source does not settle."""

    crf: int
    preset: str
    threads: int | None
    progress: bool


def overlay(
    video: Any,
    gaze: Gaze | Trial,
    path: PathLike,
    style: str = "trails",
    *,
    trail_s: float = 0.3,
    sigma_px: float | None = None,
    **writing: Unpack[WritingKeywords],
) -> None:
    """Write a video with simulated or recorded gaze drawn on it, as H.264.

    Parameters
    ----------
    video
        Anything that `open_video` takes, except an iterator. Where it has no frame rate or
        duration of its own, those of `gaze` are used.
    gaze
        A `Gaze` or a `Trial`, in the video's pixels.
    path
        An .mp4, .mov or .mkv file.
    style
        "trails": a dot for each observer, whose path fades over `trail_s`. "heat": each frame's
        density map, with a σ of `sigma_px`; by default 0.5°, or a share of the diagonal.
    **writing
        `crf`, `preset`, `threads` and `progress`, as for `video.write_video`.

    Examples
    --------
    >>> frames = np.zeros((2, 48, 64), np.uint8)
    >>> gaze = ecogaze.Gaze([0, 0.1], [30, 32], [20, 24], size=(64, 48), fps=10)
    >>> overlay(frames, gaze, "out.mp4")
    >>> len(open_video("out.mp4").clock())
    2
    """
    checks.one_of("style", style, STYLES)
    watched = open_watched(video, gaze, threads=writing.get("threads"))
    gaze, clock = as_trial(gaze, watched).gaze, watched.clock()
    if style == "heat":
        _write(
            watched, coarse_maps(gaze, clock, sigma_px, _CELLS_PER_SIGMA), paint_heat, path, writing
        )
        return
    trail_s = checks.number("trail_s", trail_s, 0, 60)
    trails = Trails(len(gaze.observers), watched.size, watched.pixel_aspect, trail_s)
    _write(watched, positions_by_frame(gaze, clock), trails.draw, path, writing)


def heat_map(
    video: Any, maps: Iterable[ArrayLike], path: PathLike, **writing: Unpack[WritingKeywords]
) -> None:
    """Write a video with a map over each frame, as `draw_heat_map` draws it.

    Parameters
    ----------
    video
        Anything that `open_video` takes, or a `Stimulus` that was opened from it.
    maps
        A [row, column] array of any size for each frame.
    path, writing
        As for `overlay`. With a picture and its one map, `path` may be a .png file.

    Examples
    --------
    >>> frames = np.zeros((2, 48, 64), np.uint8)
    >>> heat_map(open_video(frames, fps=10), [np.eye(4)] * 2, "out.mp4")
    >>> open_video("out.mp4").size
    (64, 48)
    """
    if Path(path).suffix.lower() != ".png":
        video = video.video if isinstance(video, Stimulus) else video
        _write(open_video(video, threads=writing.get("threads")), maps, paint_heat, path, writing)
        return
    stimulus = open_stimulus(video)
    if not stimulus.is_still:
        raise ValueError(f"{path}: maps over a video need a video, such as .mp4")
    (values,) = maps
    check_outputs([path], [stimulus.video.path])
    write_each(lambda _: draw_heat_map(stimulus.video.frame(0), values), 1, path)


def foveated_view(
    video: Any,
    gaze: Gaze | Trial,
    path: PathLike,
    radius_px: float | None = None,
    growth: float = DEFAULT_GROWTH,
    **writing: Unpack[WritingKeywords],
) -> None:
    """Write a video that is sharp only where someone in `gaze` is looking, by `foveal_blur`.

    While all gaze is lost or off the frame the view stays where it was; it starts at the centre.

    Parameters
    ----------
    video, gaze, path, writing
        As for `overlay`. For one observer's view, pass that observer's rows.
    radius_px, growth
        As for `foveal_blur`.

    Examples
    --------
    >>> frames = np.zeros((2, 48, 64), np.uint8)
    >>> gaze = ecogaze.Gaze([0, 0.1], [30, 32], [20, 24], size=(64, 48), fps=10)
    >>> foveated_view(frames, gaze, "out.mp4", radius_px=8)
    >>> open_video("out.mp4").fps
    10.0
    """
    threads = writing.get("threads")
    watched = open_watched(video, gaze, threads=threads)
    positions = positions_by_frame(as_trial(gaze, watched).gaze, watched.clock())

    def blur(canvas: Canvas, points: NDArray[np.float64]) -> None:
        blur_planes(canvas.planes, points, radius_px, growth, watched.pixel_aspect, threads)

    _write(watched, _last_seen(positions, watched.size), blur, path, writing)


def open_watched(
    video: Any,
    gaze: Gaze | Trial,
    *,
    fps: float | None = None,
    duration_s: float | None = None,
    threads: int | None = None,
) -> Video:
    """Open a video as `open_video` does, taking any rate or duration that it lacks from `gaze`.

    Gaze that cannot be of this video is refused, as by `Trial`.
    """
    if not len(own := as_trial(gaze).gaze):
        raise ValueError("there is no gaze to draw")
    span_s = max(own.time_s.max(), 0) + 1e-3
    source = open_video(
        video, fps, duration_s, threads, default_fps=own.fps, default_duration_s=span_s
    )
    as_trial(gaze, source)
    return source


def _write(
    video: Video,
    items: Iterable[Item],
    draw: Callable[[Canvas, Item], None],
    path: PathLike,
    writing: WritingKeywords,
) -> None:
    def canvases() -> Iterator[Canvas]:
        remaining, count = iter(items), 0
        for count, frame in enumerate(video, 1):
            if (item := next(remaining, None)) is None:
                raise ValueError(
                    f"there are only {count - 1:,} maps, and the video has more frames"
                )
            canvas = Canvas.of(frame)
            draw(canvas, item)
            yield canvas
        if next(remaining, None) is not None:
            raise ValueError(f"there are more maps than the video's {count:,} frames")

    check_outputs([path], [video.path])
    clock = video.clock() if video.has_clock else None
    write_video(
        path, canvases(), video.fps, clock=clock, pixel_aspect=video.pixel_aspect, **writing
    )


def _last_seen(
    positions: Iterable[NDArray[np.float64]], size: checks.Size
) -> Iterator[NDArray[np.float64]]:
    points = np.array([size]) / 2
    for now in positions:
        on_frame = ((now >= 0) & (now <= size)).all(axis=1)
        points = now[on_frame] if on_frame.any() else points
        yield points
