"""Video with gaze or maps drawn over it, at the source's own size, pixel aspect and times."""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._base import checks
from .._base.outputs import PathLike, check_outputs
from .._data.clock import FrameClock
from .._data.gaze import Gaze
from ..video import Video, check_video_path, open_video, write_video
from ..video.canvas import Canvas
from .blur import DEFAULT_GROWTH, blur_planes
from .heat import paint_heat
from .positions import positions_by_frame
from .trails import Trails

Item = TypeVar("Item")

STYLES = ("trails", "heat")
_CELLS_PER_SIGMA = 6  # enough for a heat map to look smooth once stretched


def overlay(
    video: Any,
    gaze: Gaze,
    path: PathLike,
    style: str = "trails",
    *,
    trail_s: float = 0.3,
    sigma_px: float | None = None,
    **writing: Any,
) -> None:
    """Write a video with simulated or recorded gaze drawn on it, as H.264.

    Parameters
    ----------
    video
        Anything that `open_video` takes, except an iterator. Where it has no frame rate or
        duration of its own, those of `gaze` are used.
    style
        "trails": a dot for each observer, whose path fades over `trail_s`. "heat": each frame's
        density map, with a σ of `sigma_px`; by default 0.5°, or a share of the diagonal.
    **writing
        `crf`, `preset`, `threads` and `progress`, as for `video.write_video`.
    """
    checks.one_of("style", style, STYLES)
    watched, clock = _watched(video, gaze, path, writing.get("threads"))
    if style == "heat":
        _write(
            watched, _density_maps(gaze, watched.size, clock, sigma_px), paint_heat, path, writing
        )
        return
    trail_s = checks.number("trail_s", trail_s, 0, 60)
    trails = Trails(len(gaze.observers), watched.size, watched.pixel_aspect, trail_s)
    _write(watched, positions_by_frame(gaze, clock), trails.draw, path, writing)


def heat_map(video: Any, maps: Iterable[ArrayLike], path: PathLike, **writing: Any) -> None:
    """Write a video with a map over each frame, as `draw_heat_map` draws it.

    `maps` holds a [row, column] array of any size for each frame. The rest is as for `overlay`.
    """
    source = open_video(video, threads=writing.get("threads"))
    _check_output(path, source)
    _write(source, maps, paint_heat, path, writing)


def foveated_view(
    video: Any,
    gaze: Gaze,
    path: PathLike,
    radius_px: float | None = None,
    growth: float = DEFAULT_GROWTH,
    **writing: Any,
) -> None:
    """Write a video that is sharp only where someone in `gaze` is looking, by `foveal_blur`.

    For one observer's view, pass that observer's rows. While all gaze is lost or off the frame the
    view stays where it was; it starts at the centre. The rest is as for `overlay`.
    """
    threads = writing.get("threads")
    watched, clock = _watched(video, gaze, path, threads)

    def blur(canvas: Canvas, points: NDArray[np.float64]) -> None:
        blur_planes(canvas.planes, points, radius_px, growth, watched.pixel_aspect, threads)

    _write(watched, _last_seen(positions_by_frame(gaze, clock), watched.size), blur, path, writing)


def open_watched(video: Any, gaze: Gaze, **opening: Any) -> Video:
    """Open a video as `open_video` does, taking any rate or duration that it lacks from `gaze`."""
    if not isinstance(gaze, Gaze):
        raise TypeError(f"gaze must be a Gaze, such as run.gaze; got {type(gaze).__name__}")
    if not len(gaze):
        raise ValueError("there is no gaze to draw")
    span_s = max(gaze.time_s.max(), 0) + 1e-3
    source = open_video(video, **opening, default_fps=gaze.fps, default_duration_s=span_s)
    if gaze.size not in (None, source.size):
        sizes = (*(gaze.size or ()), *source.size)
        raise ValueError("the gaze is for frames of {}x{}, but the video is {}x{}".format(*sizes))
    return source


def _watched(
    video: Any, gaze: Gaze, path: PathLike, threads: int | None
) -> tuple[Video, FrameClock]:
    source = open_watched(video, gaze, threads=threads)
    _check_output(path, source)
    clock = source.clock()
    if not (clock.frame_of(gaze.time_s) >= 0).any():
        raise ValueError(
            f"the gaze runs from {gaze.time_s.min():g} to {gaze.time_s.max():g} s, "
            f"and none of it falls in the video's {clock.duration_s:g} s"
        )
    return source, clock


def _check_output(path: PathLike, source: Video) -> None:
    check_video_path(path)
    check_outputs([path], [source.path])


def _write(
    video: Video,
    items: Iterable[Item],
    draw: Callable[[Canvas, Item], None],
    path: PathLike,
    writing: dict[str, Any],
) -> None:
    def canvases() -> Iterator[Canvas]:
        remaining, count = iter(items), 0
        for count, frame in enumerate(video, 1):
            item = next(remaining, None)
            if item is None:
                raise ValueError(
                    f"there are only {count - 1:,} maps, and the video has more frames"
                )
            canvas = Canvas.of(frame)
            draw(canvas, item)
            yield canvas
        if next(remaining, None) is not None:
            raise ValueError(f"there are more maps than the video's {count:,} frames")

    clock = None if video.path is None else video.clock()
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


def _density_maps(
    gaze: Gaze, size: checks.Size, clock: FrameClock, sigma_px: float | None
) -> Iterable[ArrayLike]:
    """Return the density maps on a grid no finer than the picture needs."""
    from .. import density

    sigma_px = density.single.sigma_of(gaze, size, sigma_px).px
    shrinkage = min(1.0, _CELLS_PER_SIGMA / sigma_px)
    columns, rows = (math.ceil(side * shrinkage) for side in size)
    on_grid = Gaze(
        gaze.time_s, gaze.x * (columns / size[0]), gaze.y * (rows / size[1]), gaze.observer
    )
    return density.frame_maps(on_grid, clock, size=(columns, rows), sigma_px=sigma_px * shrinkage)
