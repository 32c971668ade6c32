"""Frames with their times, whatever holds them."""

from array import array
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from .. import runtime
from .._base import checks
from .._base.errors import FormatError
from .._data.clock import FrameClock
from .decoding import VideoFile
from .frame import Frame
from .gaps import Ends, Gap, GapLog
from .reading import OFFER
from .span import WHOLE, Span

# From a number of threads and the first frame that is wanted to the frames, or at least those.
Frames = Callable[[int, int], Iterable[Frame]]


@dataclass(eq=False)
class Findings:
    """What passes over a video have found. Each value is replaced whole, for other threads."""

    clock: FrameClock | None = None
    log: GapLog | None = None


@dataclass(frozen=True, eq=False)
class Video:
    """Frames that are read one at a time, by iterating; `open_video` makes one.

    It can be iterated any number of times, unless its source is an iterator or a pipe.

    Attributes
    ----------
    size
        (width, height) in stored pixels, after rotation.
    fps
        The frame rate; where that varies, each frame's `time_s` tells more.
    pixel_aspect
        A pixel's width over its height, when shown.
    path
        The file or folder, if any.
    span
        The `from_s` and `to_s` between which frames are read.
    """

    size: checks.Size
    fps: float
    _count: int | None = field(repr=False)
    path: Path | None
    _source: VideoFile | Frames = field(repr=False)
    pixel_aspect: float = 1.0
    _threads: int | None = field(default=None, repr=False)
    _own_times: bool = field(default=False, repr=False)
    span: Span = field(default=WHOLE, repr=False)
    _skip_damaged: bool | None = field(default=None, repr=False)
    _found: Findings = field(default_factory=Findings, repr=False)

    @property
    def frame_count(self) -> int | None:
        """How many frames iteration gives; None where only reading tells it."""
        is_known = not self._skip_damaged and (self.span == WHOLE or not self._own_times)
        return self.expected_frames if is_known and self._count else None

    @property
    def expected_frames(self) -> int | None:
        """About how many frames there are, if anything tells; for a progress bar."""
        if self.span == WHOLE or self._count is None:
            return self._count
        return len(self.span.frames(self.fps, self._count))

    @property
    def gaps(self) -> tuple[Gap, ...]:
        """What `skip_damaged` has passed over, as far as the frames have been read."""
        return self._found.log.gaps if self._found.log else ()

    @property
    def has_clock(self) -> bool:
        """Whether `clock` can answer. An iterator or a pipe must first be read to its end."""
        source = self._source
        can_repeat = source.input.can_repeat if isinstance(source, VideoFile) else self._count
        return self._found.clock is not None or bool(can_repeat)

    @property
    def _name(self) -> Path | str:
        source = self._source
        return source.input.name if isinstance(source, VideoFile) else self.path or "the video"

    def __iter__(self) -> Generator[Frame]:
        span, ends, known = self.span, Ends(), self._found.clock
        log = GapLog(self.fps, span)
        if known is None or self._found.log is None:
            self._found.log = log
        numbers, times_s = array("q"), array("d")
        with closing(self._frames(ends)) as frames:
            for frame in frames:
                if self._skip_damaged:
                    log.add(frame, frame.size != self.size, ends)
                if span.is_after(frame.time_s):
                    ends = Ends(end_s=frame.time_s)
                    break
                if not span.is_before(frame.time_s):
                    numbers.append(frame.index)
                    times_s.append(frame.time_s)
                    yield frame if frame.size == self.size else self._fitted(frame)
        if not numbers:
            span.refuse_empty(self._name, ends.end_s)
        if self._skip_damaged:
            log.end(ends)
        is_plain = numbers[-1] == len(numbers) - 1
        edges_s = np.append(times_s, ends.end_s)
        self._found.clock = FrameClock(
            edges_s, span == WHOLE, None if is_plain else np.array(numbers)
        )

    def frame(self, index: int) -> Frame:
        """Return one frame, by reading up to it."""
        wanted, count = checks.whole_number("frame", index, 0), 0
        for count, frame in enumerate(self, 1):  # noqa: B007
            if frame.index == wanted:
                return frame
        last = f", up to frame {frame.index:,}" * (frame.index >= count)
        raise ValueError(f"there is no frame {wanted:,}: the video has {count:,}{last}")

    def clock(self) -> FrameClock:
        """Return the times that iteration gives; a file is decoded only if nothing else tells."""
        if not self.has_clock:
            raise ValueError(
                "the frames of an iterator or a pipe cannot be counted in advance; pass a list or "
                "a file"
            )
        if self._found.clock is None and (whole := self._clock_without_reading()) is not None:
            self._found.clock = self.span.of_clock(FrameClock(whole.edges_s, True), self._name)
        if self._found.clock is None:
            for _ in self:
                pass
        assert self._found.clock is not None
        return self._found.clock

    def stop(self) -> None:
        """End a pipe here, from any thread or a signal handler; iteration then ends as usual."""
        if isinstance(self._source, VideoFile):
            self._source.input.stop()

    def record(self) -> dict[str, Any]:
        """Return what a result should say of a reading that was not of the whole, for its JSON."""
        is_stopped = isinstance(self._source, VideoFile) and self._source.input.is_stopped
        found = {"gaps": [asdict(gap) for gap in self.gaps], "stopped": is_stopped}
        return self.span.facts() | {name: value for name, value in found.items() if value}

    def _clock_without_reading(self) -> FrameClock | None:
        if not isinstance(self._source, VideoFile):
            is_regular = not (self._own_times or self._skip_damaged)
            return FrameClock.regular(self.fps, self._count or 0) if is_regular else None
        own = self._source.clock_of_packets()
        return own if own is None or self._own_times else FrameClock.regular(self.fps, len(own))

    def _frames(self, ends: Ends) -> Generator[Frame]:
        """Yield the source's frames on this video's clock; some before the span may be left out."""
        source, from_s = self._source, self.span.from_s
        threads = runtime.thread_count(self._threads)

        def is_early(number: int, own_s: float) -> bool:
            return (own_s if self._own_times else number / self.fps) <= from_s

        if isinstance(source, VideoFile):
            frames: Iterable[Frame] = source.frames(threads, ends, is_early if from_s else None)
        else:
            frames = source(threads, self.span.frames(self.fps, self._count).start)
        last = None
        try:
            for frame in frames:
                last = frame if self._own_times else replace(frame, time_s=frame.index / self.fps)
                yield last
        finally:
            if isinstance(frames, Generator):
                frames.close()
        count = last.index + 1 if last else self._count or 0
        if not isinstance(source, VideoFile):
            ends.frames_after = (self._count or count) - count
        if not self._own_times or last is None:
            ends.end_s = count / self.fps
        elif not isinstance(source, VideoFile):
            ends.end_s = last.time_s + 1 / self.fps

    def _fitted(self, frame: Frame) -> Frame:
        """A caller's own frames may change size; in a file or a folder that counts as damage."""
        if not self._skip_damaged and (self.path or isinstance(self._source, VideoFile)):
            sizes = (frame.index, *frame.size, *self.size)
            offer = OFFER if self._skip_damaged is False else ""
            reason = "frame {} is {}x{}, but the first is {}x{}".format(*sizes)
            raise FormatError(self._name, reason + offer)
        return replace(frame, picture=frame.picture.stretched(self.size))
