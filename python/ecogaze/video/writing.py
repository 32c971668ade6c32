"""H.264 video from frames."""

import itertools
from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from .. import runtime
from .._base import checks
from .._base.outputs import PathLike, check_suffix, whole_file
from .._base.progress import track
from .._data.clock import FrameClock
from .canvas import Canvas
from .frame import Frame
from .sources import MAX_FPS

if TYPE_CHECKING:
    import av

_FORMATS = {".mp4": "mp4", ".m4v": "mp4", ".mov": "mov", ".mkv": "matroska"}
VIDEO_SUFFIXES = tuple(_FORMATS)
_PRESETS = ("ultrafast", "superfast", "veryfast", "faster", "fast", "medium", "slow", "slower")
_MAX_ENCODER_THREADS = 8
_TICKS_PER_S = 90_000
_MOST_TICKS = 2**30  # of one frame; MP4 holds twice as many


def check_video_path(path: PathLike) -> None:
    """Refuse, before any work, a name that `write_video` cannot write."""
    check_suffix(path, "a video", VIDEO_SUFFIXES)


def write_video(
    path: PathLike,
    frames: Iterable[Any],
    fps: float | None = None,
    *,
    clock: FrameClock | None = None,
    pixel_aspect: float = 1.0,
    crf: int = 23,
    preset: str = "ultrafast",
    threads: int | None = None,
    progress: bool = False,
) -> None:
    """Write frames as H.264 in an .mp4, .mov or .mkv file, which appears whole or not at all.

    Parameters
    ----------
    frames
        uint8 arrays of one size, RGB or grey; or `Frame` objects, which keep their times.
    fps, clock
        A constant rate, or each array's own time. One of them is needed.
    pixel_aspect
        A pixel's width over its height, when shown.
    crf, preset
        x264's quality, from 0 (lossless after conversion to YUV) to 51, and its effort: slower
        presets, such as "medium", make smaller files.
    """
    check_video_path(path)
    if fps is None:
        edges_s = checks.known(clock, "the frame rate", "fps or a clock").edges_s
        fps = (len(edges_s) - 1) / checks.positive("the clock's duration", np.ptp(edges_s))
    rate = Fraction(checks.number("fps", fps, 0.001, MAX_FPS)).limit_denominator(1001)
    aspect = Fraction(checks.number("pixel_aspect", pixel_aspect, 0.01, 100))
    options = {
        "crf": str(checks.whole_number("crf", crf, 0, 51)),
        "preset": checks.one_of("preset", preset, _PRESETS),
        "threads": str(min(runtime.thread_count(threads), _MAX_ENCODER_THREADS)),
    }
    total = getattr(frames, "frame_count", None) if clock is None else len(clock)
    shown = track(frames, progress, "writing", total)
    canvases = (_as_canvas(frame, index, fps, clock) for index, frame in enumerate(shown))
    first = next(canvases, None)
    if first is None:
        raise ValueError("there are no frames to write")

    import av

    with (
        whole_file(path) as draft,
        av.open(f"file:{draft}", "w", _FORMATS[Path(path).suffix.lower()]) as container,
    ):
        stream = _add_stream(container, first.encodable, rate, _tick(rate, clock), aspect, options)
        _encode(stream, itertools.chain([first], canvases), rate, clock)


def _as_canvas(frame: Any, index: int, fps: float, clock: FrameClock | None) -> Canvas:
    if isinstance(frame, Canvas):
        return frame
    if isinstance(frame, Frame):
        return Canvas.of(frame)
    if clock is not None and index >= len(clock):
        raise ValueError(f"there are more frames than the clock's {len(clock):,}")
    time_s = index / fps if clock is None else float(clock.edges_s[index])
    return Canvas.of(Frame.from_array(frame, index, time_s))


def _tick(rate: Fraction, clock: FrameClock | None) -> Fraction:
    """Return a time of which a frame at the constant rate lasts a whole number, if none is long."""
    ticks_per_s = rate.numerator * -(-_TICKS_PER_S // rate.numerator)
    longest_s = 1 if clock is None else max(1, np.diff(clock.edges_s).max())
    return Fraction(1, max(1, min(ticks_per_s, int(_MOST_TICKS / longest_s))))


def _add_stream(
    container: "av.container.OutputContainer",
    first: "av.VideoFrame",
    rate: Fraction,
    tick: Fraction,
    aspect: Fraction,
    options: dict[str, str],
) -> "av.VideoStream":
    import av

    stream = container.add_stream("libx264", rate, options, time_base=tick)
    encoder = stream.codec_context
    encoder.width, encoder.height, encoder.pix_fmt = first.width, first.height, first.format.name
    encoder.sample_aspect_ratio = aspect.limit_denominator(1000)
    encoder.thread_type = "FRAME"
    for tag in ("colorspace", "color_range", "color_primaries", "color_trc"):
        setattr(encoder, tag, getattr(first, tag))
    try:
        encoder.open()
    except av.ExternalError:
        size = f"{first.width}x{first.height}"
        raise OSError(f"the H.264 encoder cannot start at {size}; memory may be short") from None
    return stream


def _encode(
    stream: "av.VideoStream", canvases: Iterable[Canvas], rate: Fraction, clock: FrameClock | None
) -> None:
    encoder = stream.codec_context
    tick, size = encoder.time_base, (encoder.width, encoder.height)
    ticks_per_s = tick.denominator
    durations: dict[int | None, int] = {}

    def mux(frame: "av.VideoFrame | None") -> None:
        for packet in stream.encode(frame):
            packet.duration = durations.pop(packet.pts, round(ticks_per_s / rate))
            cast(Any, stream.container).mux(packet)

    origin_s, stamp = None, -1
    for index, canvas in enumerate(canvases):
        frame = canvas.encodable
        if (frame.width, frame.height) != size:
            sizes = (frame.width, frame.height, *size)
            raise ValueError("frame {} is {}x{}, but the first is {}x{}".format(index, *sizes))
        origin_s = canvas.time_s if origin_s is None else origin_s
        stamp = max(stamp + 1, round((canvas.time_s - origin_s) * ticks_per_s))
        if clock is not None and index < len(clock):
            durations[stamp] = round((clock.edges_s[index + 1] - canvas.time_s) * ticks_per_s)
        frame.pts, frame.time_base = stamp, tick
        mux(frame)
    mux(None)
