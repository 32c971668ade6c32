"""One stimulus and the files of those who watched it."""

import dataclasses
import math
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from .. import eyes
from .._base import checks
from .._data.clock import FrameClock
from .._data.gaze import Gaze
from ..eyes import Recording
from ..readers.reading import check_one_viewing, files_of, read_recording
from ..video import Video, open_video

# Gaze that starts later is on the tracker's own clock, and would give hours of empty frames.
_LATEST_START_S = 600


def clock_of(gaze: Gaze, video: Video | None = None) -> FrameClock:
    """Return the video's clock, or else one at ``gaze.fps`` that lasts as long as the gaze.

    Gaze that is still on a tracker's own clock is refused.

    Examples
    --------
    >>> len(clock_of(Gaze([0, 0.95], [1, 1], [1, 1], fps=10)))
    10
    """
    if video is not None:
        return _reached(video.clock(), gaze)
    if gaze.fps is None:
        raise ValueError("the frame rate is unknown: give the video (--video) or fps (--fps)")
    last_s = float(gaze.time_s.max(initial=0))
    first_s = float(gaze.time_s.min(initial=last_s))
    if first_s > max(_LATEST_START_S, last_s - first_s):
        raise _late_start(first_s)
    # One frame too many, so that the clock's own rule says which is the last.
    ample = FrameClock.regular(gaze.fps, math.floor(min(last_s * gaze.fps, 1e18)) + 2)
    return FrameClock(ample.edges_s[: int(ample.frame_of(last_s)) + 2])


def _reached(clock: FrameClock, gaze: Gaze | None) -> FrameClock:
    """Return `clock`, unless it is over before the gaze starts."""
    if gaze is not None and len(gaze) and gaze.time_s.min() >= clock.edges_s[-1]:
        raise _late_start(gaze.time_s.min())
    return clock


def _late_start(first_s: float) -> ValueError:
    return ValueError(
        f"the gaze starts at {first_s:g} s, as if on the tracker's own clock; say when the video "
        "began with --start-s or --from-first-sample"
    )


@dataclasses.dataclass(frozen=True, eq=False)
class Clip:
    """A stimulus and its recordings. It holds only paths and settings, and so pickles cheaply.

    Attributes
    ----------
    name
        Unique within the dataset.
    group
        The subfolder, or the source of an EyeTrackUAV2 video; "" if there is none.
    sources
        By condition, the files and the name that each gives to its observer.
    video_path
        A video file or a folder of frames, if there is one.
    stated
        The ``size``, ``fps``, ``px_per_degree`` and ``frames`` that the dataset gives, if any.
    options
        The caller's `readers.Options`.
    """

    name: str
    group: str
    sources: Mapping[str, Mapping[Path, int | str]] = dataclasses.field(repr=False)
    video_path: Path | None = None
    stated: Mapping[str, Any] = dataclasses.field(default_factory=dict, repr=False)
    options: Mapping[str, Any] = dataclasses.field(default_factory=dict, repr=False)
    description_path: Path | None = dataclasses.field(default=None, repr=False)

    @property
    def conditions(self) -> tuple[str, ...]:
        """The names of the viewings, the main one first."""
        return tuple(self.sources)

    @property
    def files(self) -> list[Path]:
        """Every file that the clip is read from."""
        others = [path for path in (self.video_path, self.description_path) if path]
        read = (
            file for files in self.sources.values() for path in files for file in files_of(path)
        )
        return list(dict.fromkeys([*others, *read]))

    @property
    def size(self) -> checks.Size:
        """The frame's (width, height): the video's, the caller's, the dataset's or the gaze's."""
        size: checks.Size = self._needed("size", "--size")
        return size

    @property
    def fps(self) -> float:
        """The frame rate, from the same places as `size`."""
        return float(self._needed("fps", "--fps"))

    @property
    def px_per_degree(self) -> float | None:
        """Stimulus pixels per degree, if anything tells."""
        return self._stimulus.get("px_per_degree") or self._first_file.px_per_degree

    def video(self, threads: int | None = None) -> Video | None:
        """Open the video, if there is one."""
        if self.video_path is None:
            return None
        fps = self.options.get("fps") or self.stated.get("fps")
        return open_video(self.video_path, fps if self.video_path.is_dir() else None, None, threads)

    def clock(self, gaze: Gaze | None = None) -> FrameClock:
        """Return the frames' times.

        With no video and no stated count, the frames are those that `gaze` covers. It is by
        default the first condition's, which must then be read.
        """
        if video := self.video():
            return _reached(video.clock(), gaze)
        if self.stated.get("frames") and self.fps == self.stated.get("fps"):
            return _reached(FrameClock.regular(self.fps, self.stated["frames"]), gaze)
        return clock_of((self.gaze() if gaze is None else gaze).replace(fps=self.fps))

    def recording(self, condition: str | None = None) -> Recording:
        """Read a condition's files once, for all choices of eye."""
        if not self.sources:
            raise ValueError(f"{self.name} has no recordings")
        chosen = self.conditions[0] if condition is None else condition
        files = self.sources[checks.one_of(f"{self.name}'s condition", chosen, self.conditions)]
        recordings = [_named(self._read(path), name, len(files)) for path, name in files.items()]
        try:
            return eyes.join(recordings)
        except ValueError as error:
            raise ValueError(f"{self.name}: {error}") from None

    def gaze(self, condition: str | None = None, eye: str | None = None) -> Gaze:
        """Read one choice of eye; by default that of the options, or else as `read_gaze` does."""
        recording = self.recording(condition)
        try:
            return recording.gaze(eye or self.options.get("eye"))
        except ValueError as error:
            raise ValueError(f"{self.name}: {error}") from None

    @cached_property
    def _stimulus(self) -> dict[str, Any]:
        keys = ("size", "fps", "px_per_degree", "pixel_aspect")
        known = {key: self.options.get(key) or self.stated.get(key) for key in keys}
        if video := self.video():
            known |= {"size": video.size, "fps": video.fps, "pixel_aspect": video.pixel_aspect}
        return {key: value for key, value in known.items() if value is not None}

    @cached_property
    def _first_file(self) -> Gaze:
        """What the first recording says of the stimulus, without its rows."""
        if not self.sources:
            return Gaze([], [], [])
        return self._read(next(iter(self.sources[self.conditions[0]]))).samples.take(np.arange(0))

    def _needed(self, key: str, flag: str) -> Any:
        value = self._stimulus.get(key) or getattr(self._first_file, key)
        if value is None:
            raise ValueError(f"{self.name} has no video, so it needs {key} ({flag})")
        return value

    def _read(self, path: Path) -> Recording:
        # All eyes are kept, whichever one the options choose.
        recording = read_recording(path, **{**self.options, **self._stimulus, "eye": None})
        check_one_viewing(path, recording.samples)
        return recording


def _named(recording: Recording, name: int | str, files: int) -> Recording:
    """Name a file's observer after the file, where several files make up a condition."""
    observers = recording.samples.observers
    if files == 1 or observers == [name]:
        return recording
    return recording.renamed(lambda own: name if len(observers) == 1 else f"{name}/{own}")
