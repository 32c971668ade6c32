"""One stimulus and the files of those who watched it."""

import dataclasses
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from .. import eyes
from .._base import checks
from .._base.errors import naming
from .._data.clock import FrameClock
from .._data.gaze import Gaze
from .._data.stimulus import Stimulus
from .._data.trial import Trial
from ..eyes import Recording
from ..readers import Options
from ..readers.reading import files_of, read_recording
from ..video import Video, open_stimulus, open_video
from .opening import options_on
from .parts import Part
from .repeats import without_repeats

SIMULATED = "simulated"

Sources = Mapping[str, Mapping[Path, int | str]]


@dataclasses.dataclass(frozen=True, eq=False)
class Clip:
    """A stimulus and its recordings. It holds little but paths and settings, so it pickles cheaply.

    Attributes
    ----------
    name
        Unique within the dataset.
    group
        The subfolder, or the source of an EyeTrackUAV2 video; "" if there is none.
    sources
        By condition, the files and the name that each gives to its observer.
    video_path
        A video file, a folder of frames or a picture, if there is one.
    stated
        What the dataset says of the stimulus.
    options
        The caller's `readers.Options`.
    simulated
        The conditions that are of virtual observers. "simulated" always asks for the first.
    parts
        Its own rows of the files that are of other stimuli too.
    """

    name: str
    group: str
    sources: Sources = dataclasses.field(repr=False)
    video_path: Path | None = None
    stated: Stimulus = dataclasses.field(default_factory=Stimulus, repr=False)
    options: Mapping[str, Any] = dataclasses.field(default_factory=dict, repr=False)
    description_path: Path | None = dataclasses.field(default=None, repr=False)
    simulated: tuple[str, ...] = dataclasses.field(default=(), repr=False)
    parts: Mapping[Path, Part] = dataclasses.field(default_factory=dict, repr=False)

    @property
    def conditions(self) -> tuple[str, ...]:
        """The names of the viewings, the main one first and simulations last."""
        return tuple(self.sources)

    @property
    def recorded(self) -> tuple[str, ...]:
        """The conditions that are of people."""
        return tuple(name for name in self.sources if name not in self.simulated)

    @property
    def usual_conditions(self) -> tuple[str, ...]:
        """The conditions that count unless others are asked for: people's, if there are any."""
        return self.recorded or self.simulated

    def has(self, condition: str) -> bool:
        """Tell whether `condition` can be read."""
        return condition in self.sources or (condition == SIMULATED and bool(self.simulated))

    def condition_named(self, condition: str) -> str:
        """Return the one of `conditions` that is asked for by that name."""
        if condition not in self.sources and self.has(condition):
            return self.simulated[0]
        return checks.one_of(f"{self.name}'s condition", condition, self.conditions)

    @property
    def files(self) -> list[Path]:
        """Every file that the clip is read from."""
        others = [path for path in (self.video_path, self.description_path) if path]
        read = (
            file for files in self.sources.values() for path in files for file in files_of(path)
        )
        return list(dict.fromkeys([*others, *read]))

    @cached_property
    def stimulus(self) -> Stimulus:
        """The video's facts, at the caller's rate; failing those the caller's, or the dataset's."""
        stated = self.stated
        if self.options.get("screen_mm"):  # which gives the scale as each file is read
            stated = dataclasses.replace(stated, px_per_degree=None)
        given = Options(**self.options).completed(stated)
        rate = (
            given.fps if self.video_path and self.video_path.is_dir() else self.options.get("fps")
        )
        stimulus = open_stimulus(self.video_path, rate).completed(given)
        is_counted = stimulus.fps == self.stated.fps
        frames = self.stated.frames if is_counted and not stimulus.is_still else None
        is_still = stimulus.is_still if self.video_path else self.stated.is_still
        return dataclasses.replace(stimulus, frames=frames, is_still=is_still)

    @property
    def size(self) -> checks.Size:
        """The frame's (width, height): that of `stimulus`, or else the gaze's."""
        return self.stimulus.size or self._first_file.known_size

    @property
    def fps(self) -> float:
        """The frame rate, from the same places as `size`. A picture has none."""
        return self.stimulus.fps or self._first_file.known_fps

    @property
    def px_per_degree(self) -> float | None:
        """Stimulus pixels per degree, if anything tells."""
        return self.stimulus.px_per_degree or self._first_file.px_per_degree

    def video(self, threads: int | None = None) -> Video | None:
        """Open the video, if there is one."""
        return open_video(self.stimulus.video, threads=threads) if self.video_path else None

    def clock(self, gaze: Gaze | None = None) -> FrameClock:
        """Return the frames' times.

        With no video and no stated count, the frames are those that `gaze` covers. It is by
        default the first condition's, which must then be read.
        """
        if gaze is None:
            return self.stimulus.clock() or self.trial().clock
        return self.place(gaze).clock

    def trial(self, condition: str | None = None, eye: str | None = None) -> Trial:
        """Return `gaze` on the clip's stimulus."""
        return self.place(self.gaze(condition, eye), condition)

    def place(self, gaze: Gaze, condition: str | None = None) -> Trial:
        """Return gaze that is already read, such as one eye of a `recording`, on the stimulus."""
        return Trial(gaze, self.stimulus, f"{self.name} in {condition}" if condition else self.name)

    def recording(self, condition: str | None = None) -> Recording:
        """Read a condition's files once, for all choices of eye."""
        if not self.sources:
            raise ValueError(f"{self.name} has no recordings")
        chosen = self.conditions[0] if condition is None else self.condition_named(condition)
        files = self.sources[chosen]
        recordings = [
            self._read(path, name if len(files) > 1 or path in self.parts else "")
            for path, name in files.items()
        ]
        with naming(self.name):
            joined = eyes.join(without_repeats(dict(zip(files, recordings, strict=True))))
        told = f"{chosen} ({SIMULATED})" if chosen in {*self.simulated} - {SIMULATED} else chosen
        return joined.with_samples(metadata={**joined.samples.metadata, "condition": told})

    def gaze(self, condition: str | None = None, eye: str | None = None) -> Gaze:
        """Read one choice of eye; by default that of the options, or else as `read_gaze` does."""
        recording = self.recording(condition)
        with naming(self.name):
            return recording.gaze(eye or self.options.get("eye"))

    @cached_property
    def _first_file(self) -> Gaze:
        """What the first recording says of the stimulus, without its rows."""
        if not self.sources:
            return Gaze([], [], [])
        return self._read(next(iter(self.sources[self.conditions[0]]))).samples.take(np.arange(0))

    def _read(self, path: Path, name: int | str = "") -> Recording:
        """Read a file. Where several make up a condition, each has a `name` for its observer."""
        # All eyes are kept, whichever one the options choose.
        options: dict[str, Any] = options_on(self.stimulus, path, self.options) | {"eye": None}
        if part := self.parts.get(path):
            recording = part.read(options, None if name == "" else lambda _: name)
        else:
            recording = _named(read_recording(path, **options), name)
        Trial(recording.samples, name=path)  # so that a refusal names the file
        return recording


def _named(recording: Recording, name: int | str) -> Recording:
    observers = recording.samples.observers
    if name == "" or observers == [name]:
        return recording
    return recording.renamed(lambda own: name if len(observers) == 1 else f"{name}/{own}")
