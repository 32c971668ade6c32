"""Whatever holds frames, as one kind of video."""

import itertools
import math
import os
from collections.abc import Callable, Iterable, Iterator, Sized
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import runtime
from .._base import checks
from .._base.ahead import ahead, read_ahead
from .._base.errors import FormatError
from .._base.suffixes import IMAGE_SUFFIXES, STILL_SUFFIXES
from .._data.clock import MAX_FRAMES, FrameClock
from .decoding import VideoFile
from .folders import list_frames
from .frame import Frame
from .images import read_image
from .picture import Picture, is_array, is_one_picture, pixels_of

MAX_FPS = 100_000
# Enough to keep the decoder at work while a network reads a frame.
_MOST_FRAMES_AHEAD, _MOST_PIXELS_AHEAD = 32, 36_000_000


class NoTimingError(ValueError):
    """A source has no rate or duration of its own, and none was given."""


class StillError(NoTimingError):
    """The source is a picture, which `video` shows for one frame."""

    video: "Video"


@dataclass(frozen=True, eq=False)
class Video:
    """Frames that are read one at a time, by iterating; `open_video` makes one.

    It can be iterated any number of times, unless its source is an iterator.

    Attributes
    ----------
    size
        (width, height) in stored pixels, after rotation.
    fps
        The frame rate; where that varies, each frame's `time_s` tells more.
    pixel_aspect
        A pixel's width over its height, when shown.
    frame_count
        None where only reading tells it; ``len(video.clock())`` is always exact.
    path
        The file or folder, if any.
    """

    size: checks.Size
    fps: float
    frame_count: int | None
    path: Path | None
    # A file, or a function from a number of threads to the pictures.
    _source: VideoFile | Callable[[int], Iterable[Picture]] = field(repr=False)
    pixel_aspect: float = 1.0
    _threads: int | None = field(default=None, repr=False)
    _own_times: bool = field(default=False, repr=False)

    def __iter__(self) -> Iterator[Frame]:
        source, threads = self._source, runtime.thread_count(self._threads)
        timed = (
            ahead(source.pictures(threads), _frames_ahead(self.size, threads))
            if isinstance(source, VideoFile)
            else zip(source(threads), itertools.repeat(0.0))
        )
        for index, (picture, own_time_s) in enumerate(timed):
            if picture.size != self.size:
                sizes = (*picture.size, *self.size)
                reason = "frame {} is {}x{}, but the first is {}x{}".format(index, *sizes)
                raise ValueError(reason) if self.path is None else FormatError(self.path, reason)
            yield Frame(picture, index, own_time_s if self._own_times else index / self.fps)

    def frame(self, index: int) -> Frame:
        """Return one frame, by reading up to it."""
        wanted, count = checks.whole_number("frame", index, 0), 0
        for count, frame in enumerate(self, 1):  # noqa: B007
            if frame.index == wanted:
                return frame
        raise ValueError(f"there is no frame {wanted:,}: the video has {count:,}")

    def clock(self) -> FrameClock:
        """Return the times that iteration gives; a file is decoded only if nothing else tells."""
        if isinstance(self._source, VideoFile):
            own = self._source.clock(runtime.thread_count(self._threads))
            clock = own if self._own_times else FrameClock.regular(self.fps, len(own))
        elif self.frame_count is None:
            raise ValueError("an iterator's frames cannot be counted in advance; pass a list")
        else:
            clock = FrameClock.regular(self.fps, self.frame_count)
        return FrameClock(clock.edges_s, is_of_video=True)


def open_video(
    source: Any,
    fps: float | None = None,
    duration_s: float | None = None,
    threads: int | None = None,
    *,
    default_fps: float | None = None,
    default_duration_s: float | None = None,
) -> Video:
    """Open a video file, a still image, a folder of frames, an array or an iterable of frames.

    Parameters
    ----------
    source
        A path; a uint8 array [frame, row, column] or [frame, row, column, channel], also as a .npy
        file; an iterable of uint8 frames or image paths; or a `Video`.
    fps
        Needed where the source has no rate. For a video file it replaces the file's own times.
    duration_s
        How long a still image, as a file or an array, is shown.
    threads
        For decoding. By default, all cores.
    default_fps, default_duration_s
        These count only where the source needs one and none is given.

    Returns
    -------
    Video
        Its size, rate and pixel aspect are known; frames are read by iterating.

    Raises
    ------
    FormatError
        Here or while iterating, if a file is damaged or cut short. It says how far it read.

    Examples
    --------
    >>> video = open_video(np.zeros((3, 48, 64), np.uint8), fps=10)
    >>> video.size, [frame.time_s for frame in video]
    ((64, 48), [0.0, 0.1, 0.2])
    """
    timing = _Timing(fps, duration_s, default_fps, default_duration_s)
    if isinstance(source, str | os.PathLike):
        video = _from_path(Path(source), timing)
    elif isinstance(source, Video):
        video, rate = source, timing.moving_rate("the video", source.fps)
        if rate != source.fps:
            video = replace(source, fps=rate, _own_times=False)
    elif is_array(source):
        video = _from_array(pixels_of(source), timing)
    elif isinstance(source, Iterable):
        video = _from_frames(source, timing.moving_rate("a sequence of frames"))
    else:
        raise TypeError(f"source must be a path, an array or frames, got {type(source).__name__}")
    return video if threads is None else replace(video, _threads=runtime.thread_count(threads))


def load_array(path: Path) -> NDArray[Any]:
    """Return a .npy file's array, which is read from disk as it is used."""
    try:
        return np.lib.format.open_memmap(path, mode="r")
    except ValueError as error:
        raise FormatError(path, f"is not a whole array of numbers ({error})") from None


class _Timing(NamedTuple):
    """What the caller said about time."""

    fps: float | None
    duration_s: float | None
    default_fps: float | None
    default_duration_s: float | None

    def moving_rate(self, name: object, own_fps: float | None = None) -> float:
        if self.duration_s is not None:
            raise ValueError(f"duration_s is only for a still image, which {name} is not")
        fps = (own_fps or self.default_fps) if self.fps is None else self.fps
        if fps is None:
            raise NoTimingError(f"{name} has no frame rate of its own: give fps (--fps)")
        return checks.positive("fps", fps, MAX_FPS)

    def still(self, picture: Picture, path: Path | None) -> Video:
        fps = self.default_fps if self.fps is None else self.fps
        duration_s = self.default_duration_s if self.duration_s is None else self.duration_s
        if duration_s is None or fps is None:
            error = StillError(
                f"{path or 'the array'} is a still image: give both duration_s and fps "
                "(--duration-s, --fps)"
            )
            error.video = _Timing(1, 1, None, None).still(picture, path)
            raise error
        fps = checks.positive("fps", fps, MAX_FPS)
        frames = checks.positive("duration_s", duration_s, MAX_FRAMES / fps) * fps
        count = max(1, math.ceil(frames - 1e-6))
        source = path.absolute() if path else picture
        return Video(picture.size, fps, count, path, partial(_repeated, source, count))


def _frames_ahead(size: checks.Size, threads: int) -> int:
    """Only for files: a pipe may never answer, and an iterator may reuse its array."""
    return 0 if threads == 1 else min(_MOST_FRAMES_AHEAD, _MOST_PIXELS_AHEAD // math.prod(size))


def _from_path(path: Path, timing: _Timing) -> Video:
    if path.is_dir():
        paths = list_frames(path, IMAGE_SUFFIXES)
        fps, size = timing.moving_rate(f"the folder {path}"), read_image(paths[0]).size
        return Video(size, fps, len(paths), path, partial(read_ahead, read_image, paths))
    if path.suffix.lower() == ".npy":
        frames = load_array(path)
        if frames.dtype != np.uint8:
            raise FormatError(path, f"frames must be uint8, got {frames.dtype}")
        return replace(_from_array(frames, timing), path=path)
    if path.suffix.lower() in STILL_SUFFIXES:
        return timing.still(read_image(path), path)
    file = VideoFile(path)
    if (file.is_image or timing.duration_s is not None) and len(file.clock(1)) == 1:
        return timing.still(read_image(path), path)
    fps, own_times = timing.moving_rate(path, file.fps), timing.fps is None and bool(file.fps)
    return Video(file.size, fps, file.frame_count, path, file, file.pixel_aspect, None, own_times)


def _from_array(array: NDArray[Any], timing: _Timing) -> Video:
    if is_one_picture(array):
        return timing.still(Picture.from_array(array), None)
    if array.ndim not in (3, 4):
        raise ValueError(f"frames must be [frame, row, column(, channel)], got shape {array.shape}")
    return _from_frames(array, timing.moving_rate("an array of frames"))


def _from_frames(frames: Iterable[Any], fps: float) -> Video:
    rest = iter(frames)
    first = list(itertools.islice(rest, 1))
    if not first:
        raise ValueError("there are no frames")
    size = _as_picture(first[0]).size
    if isinstance(frames, Sized) and not isinstance(frames, Iterator):
        return Video(size, fps, len(frames), None, partial(_as_pictures, frames))
    return Video(size, fps, None, None, partial(_once, [itertools.chain(first, rest)]))


def _as_picture(frame: Any) -> Picture:
    if isinstance(frame, Frame):
        return frame.picture
    if isinstance(frame, str | os.PathLike):
        return read_image(Path(frame))
    return Picture.from_array(frame)


def _as_pictures(frames: Iterable[Any], _threads: int) -> Iterator[Picture]:
    return map(_as_picture, frames)


def _once(unread: list[Iterable[Any]], threads: int) -> Iterator[Picture]:
    if not unread:
        raise ValueError("the frames came from an iterator, which has been used up; pass a list")
    return _as_pictures(unread.pop(), threads)


def _repeated(still: Picture | Path, count: int, _threads: int) -> Iterator[Picture]:
    """A file is read anew, so that thousands of stimuli take no memory, and pickle."""
    return itertools.repeat(read_image(still) if isinstance(still, Path) else still, count)
