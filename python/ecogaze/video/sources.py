"""Whatever holds frames, as one kind of video."""

import itertools
import math
import os
from collections.abc import Iterable, Iterator, Sized
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import runtime
from .._base import checks
from .._base.addresses import refuse_url
from .._base.ahead import read_ahead
from .._base.errors import FormatError
from .._base.outputs import PathLike
from .._base.suffixes import IMAGE_SUFFIXES, STILL_SUFFIXES
from .._data.clock import MAX_FRAMES
from .arrivals import Arrivals, is_decoded, picture_of, rate_of
from .decoding import VideoFile
from .folders import list_frames
from .frame import Frame
from .images import read_image
from .inputs import FileInput, Input, input_of, is_file_object
from .picture import Picture, is_array, is_one_picture, pixels_of
from .reading import OFFER
from .video import Findings, Video

MAX_FPS = 100_000


class NoTimingError(ValueError):
    """A source has no rate or duration of its own, and none was given."""


class StillError(NoTimingError):
    """The source is a picture, which `video` shows for one frame."""

    video: Video


def open_video(
    source: Any,
    fps: float | None = None,
    duration_s: float | None = None,
    threads: int | None = None,
    *,
    from_s: float | None = None,
    to_s: float | None = None,
    skip_damaged: bool | None = False,
    copy_in: PathLike | None = None,
    default_fps: float | None = None,
    default_duration_s: float | None = None,
) -> Video:
    """Open a video file, a still image, a folder of frames, an array or an iterable of frames.

    Parameters
    ----------
    source
        A path; a binary file object, such as a pipe; a uint8 array [frame, row, column] or [frame,
        row, column, channel], also as a .npy file; an iterable of uint8 frames, PyAV frames or
        image paths; or a `Video`. An iterable's frames are stretched to the first one's size.
    fps
        Needed where the source has no rate. For a video file it replaces the file's own times;
        PyAV frames keep theirs.
    duration_s
        How long a still image, as a file or an array, is shown.
    threads
        For decoding. By default, all cores.
    from_s, to_s
        Read only the frames that appear from `from_s` until before `to_s`. Their numbers and times
        still count from the video's first frame.
    skip_damaged
        Go on past lost packets, a cut-off end and a change of size, which `Video.gaps` then lists.
        None is as False, but the error does not name this option.
    copy_in
        A folder for a temporary copy of a pipe, so that it can be read more than once.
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
        video = _from_path(Path(source), timing, skip_damaged)
    elif isinstance(source, Video):
        video = _from_video(source, timing, skip_damaged)
    elif is_array(source):
        video = _from_array(pixels_of(source), timing)
    elif is_file_object(source):
        video = _from_input(input_of(source, copy_in), None, timing, skip_damaged)
    elif isinstance(source, Iterable):
        video = _from_frames(source, timing, "a sequence of frames")
    else:
        raise TypeError(f"source must be a path, an array or frames, got {type(source).__name__}")
    if (span := video.span.narrowed(from_s, to_s)) != video.span:
        video = replace(video, span=span, _found=Findings())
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


def _from_path(path: Path, timing: _Timing, skip_damaged: bool | None) -> Video:
    refuse_url(path)
    if path.is_dir():
        paths = list_frames(path, IMAGE_SUFFIXES)
        fps, size = timing.moving_rate(f"the folder {path}"), read_image(paths[0]).size
        frames = partial(_of_folder, paths, skip_damaged)
        return Video(size, fps, len(paths), path, frames, _skip_damaged=skip_damaged)
    if path.suffix.lower() == ".npy":
        array = load_array(path)
        if array.dtype != np.uint8:
            raise FormatError(path, f"frames must be uint8, got {array.dtype}")
        return replace(_from_array(array, timing), path=path)
    if path.suffix.lower() in STILL_SUFFIXES:
        return timing.still(read_image(path), path)
    return _from_input(FileInput(path), path, timing, skip_damaged)


def _from_input(
    source: Input, path: Path | None, timing: _Timing, skip_damaged: bool | None
) -> Video:
    file = VideoFile(source, skip_damaged)
    if (file.is_image or timing.duration_s is not None) and (picture := file.only_picture()):
        return timing.still(picture, path)
    fps = timing.moving_rate(source.name, file.fps)
    own_times = timing.fps is None and bool(file.fps)
    video = Video(file.size, fps, file.frame_count, path, file, file.pixel_aspect)
    return replace(video, _own_times=own_times, _skip_damaged=skip_damaged)


def _from_video(video: Video, timing: _Timing, skip_damaged: bool | None) -> Video:
    if skip_damaged and not video._skip_damaged and isinstance(video._source, VideoFile):
        raise ValueError("the video is open already; give skip_damaged to open_video")
    rate = timing.moving_rate("the video", video.fps)
    if rate == video.fps:
        return video
    return replace(video, fps=rate, _own_times=False, _found=Findings())


def _from_array(array: NDArray[Any], timing: _Timing) -> Video:
    if is_one_picture(array):
        return timing.still(Picture.from_array(array), None)
    if array.ndim not in (3, 4):
        raise ValueError(f"frames must be [frame, row, column(, channel)], got shape {array.shape}")
    return _from_frames(array, timing, "an array of frames")


def _from_frames(frames: Iterable[Any], timing: _Timing, name: str) -> Video:
    rest = iter(frames)
    first = list(itertools.islice(rest, 1))
    fps = timing.moving_rate(name, rate_of(first[0]) if first else None)
    if not first:
        raise ValueError("there are no frames")
    size, own_times = _as_picture(first[0]).size, is_decoded(first[0])
    if isinstance(frames, Sized) and not isinstance(frames, Iterator):
        count, source = len(frames), partial(_of_items, frames, fps)
    else:
        count, source = None, partial(_once, [itertools.chain(first, rest)], fps)
    return Video(size, fps, count, None, source, _own_times=own_times)


def _as_picture(frame: Any) -> Picture:
    if isinstance(frame, str | os.PathLike):
        refuse_url(frame)
        return read_image(Path(frame))
    return picture_of(frame)


def _of_items(items: Iterable[Any], fps: float, _threads: int, _first: int) -> Iterator[Frame]:
    arrivals = Arrivals(fps)
    for item in items:
        yield arrivals.take(item if is_decoded(item) else Frame(_as_picture(item), is_timed=False))


def _once(unread: list[Iterable[Any]], fps: float, threads: int, first: int) -> Iterator[Frame]:
    if not unread:
        raise ValueError("the frames came from an iterator, which has been used up; pass a list")
    return _of_items(unread.pop(), fps, threads, first)


def _of_folder(
    paths: list[Path], skip_damaged: bool | None, threads: int, first: int
) -> Iterator[Frame]:
    def read(index: int) -> Frame | None:
        try:
            return Frame(read_image(paths[index]), index)
        except FormatError as error:
            if skip_damaged:
                return None
            raise FormatError(error.path, error.reason + OFFER * (skip_damaged is False)) from None

    yield from filter(None, read_ahead(read, range(first, len(paths)), threads))


def _repeated(still: Picture | Path, count: int, _threads: int, first: int) -> Iterator[Frame]:
    """A file is read anew, so that thousands of stimuli take no memory, and pickle."""
    picture = read_image(still) if isinstance(still, Path) else still
    return (Frame(picture, index) for index in range(first, count))
