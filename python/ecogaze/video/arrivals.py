"""Frames that a caller hands over one at a time: arrays, PyAV's frames and our own."""

import dataclasses
import sys
from typing import TYPE_CHECKING, Any, TypeAlias, TypeGuard

from numpy.typing import ArrayLike

from .._base import checks
from .container import orientation_of
from .frame import Frame
from .picture import Picture
from .timeline import Timeline

if TYPE_CHECKING:
    import av

AnyFrame: TypeAlias = "Frame | av.VideoFrame | ArrayLike"

_UNITS = {"milliseconds": 1e3, "microseconds": 1e6, "nanoseconds": 1e9}
# In frames, were the times in such a unit: a first step that is plain, and a camera's usual ones.
_EXACT_STEP, _USUAL_STEP, _USUAL_STEPS = (0.97, 1.03), (0.6, 1.6), 3
_LONGEST_PLAIN_STEP = 100  # frames; a shorter one shows that the times are seconds
_LATEST_S = 1e11  # milliseconds since 1970 are above it, and seconds stay below for 3,000 years
_FINE_TICKS = 100  # to a frame


def is_decoded(frame: object) -> TypeGuard["av.VideoFrame"]:
    """Tell whether this is one of PyAV's frames, without importing it for those who have none."""
    return isinstance(frame, getattr(sys.modules.get("av"), "VideoFrame", ()))


def picture_of(frame: Any, channels: str = "rgb") -> Picture:
    """Return the upright picture of any kind of frame."""
    if isinstance(frame, Frame):
        return frame.picture
    if is_decoded(frame):
        checks.frame_size((frame.width, frame.height), "a frame")
        return Picture.from_decoded(frame, orientation_of(frame))
    return Picture.from_array(frame, channels)


def rate_of(frame: object) -> float | None:
    """Return the frame rate that one of PyAV's frames states, unless its clock has rounded it."""
    if not (is_decoded(frame) and frame.duration and frame.time_base):
        return None
    rate = 1 / (frame.duration * frame.time_base)
    is_exact = frame.duration == 1 or frame.duration >= _FINE_TICKS or rate.denominator == 1
    return float(rate) if is_exact else None


class Arrivals:
    """Gives each frame its time: one that was stated, its own, or the next at the regular rate.

    With `may_restart`, times may fall, for whatever does not go by them.
    """

    def __init__(self, fps: float, channels: str = "rgb", may_restart: bool = False) -> None:
        self._fps, self._channels, self._may_restart = fps, channels, may_restart
        self._count, self._time_s = 0, 0.0
        self._last_timed = 0, 0.0
        self._stamps: _Stamps | None = None
        self._odd_steps: int | None = 0  # None once a step has shown that the times are seconds

    def take(self, given: AnyFrame, time_s: float | None = None) -> Frame:
        """Return the next frame, with its time."""
        if isinstance(given, Frame) and given.is_timed:
            if time_s is not None:
                raise ValueError("time_s is for arrays; a video's frame has its own time")
            frame = given
        else:
            frame = Frame(picture_of(given, self._channels), self._count, self._regular_s())
        if time_s is not None:
            frame = dataclasses.replace(frame, time_s=checks.number("time_s", time_s))
        if frame is given or time_s is not None:
            self._check_time(frame, frame is given and frame.picture.decoded is not None)
            self._last_timed = self._count, frame.time_s
        elif is_decoded(given) and given.pts is not None and given.time_base:
            self._stamps = self._stamps or _Stamps(given, self._fps, frame.time_s)
            own_s = max(self._stamps.time_of(given), self._time_s)
            frame, self._last_timed = dataclasses.replace(frame, time_s=own_s), (self._count, own_s)
        self._count, self._time_s = self._count + 1, frame.time_s
        return frame

    def _regular_s(self) -> float:
        count, time_s = self._last_timed
        return time_s + (self._count - count) / self._fps

    def _check_time(self, frame: Frame, is_of_file: bool) -> None:
        if frame.time_s > _LATEST_S:
            raise ValueError(
                f"time_s must be in seconds, but is {frame.time_s:g}, as milliseconds or a finer "
                "unit would be; divide it"
            )
        step_s = frame.time_s - self._time_s if self._count else 0.0
        if step_s < 0 and not self._may_restart:
            raise ValueError(f"time_s must not fall, but {frame.time_s:g} follows {self._time_s:g}")
        if self._odd_steps is None or step_s <= 0:
            return
        if is_of_file or step_s * self._fps < _LONGEST_PLAIN_STEP:
            self._odd_steps = None
            return
        for unit, per_s in _UNITS.items():
            frames = step_s * self._fps / per_s
            if not _USUAL_STEP[0] <= frames <= _USUAL_STEP[1]:
                continue
            is_exact = self._count == 1 and _EXACT_STEP[0] <= frames <= _EXACT_STEP[1]
            if is_exact or self._odd_steps + 1 >= _USUAL_STEPS:
                raise ValueError(
                    f"time_s must be in seconds, but steps by {step_s:g} at {self._fps:g} frames "
                    f"a second, as {unit} would; divide it by {per_s:,.0f}, or for a time-lapse "
                    f"give fps={1 / step_s:.3g}"
                )
            self._odd_steps += 1


class _Stamps:
    """The times of PyAV's frames, the first of which is at `start_s`."""

    def __init__(self, first: "av.VideoFrame", fps: float, start_s: float) -> None:
        tick_s = float(first.time_base or 1)
        # AVI only numbers its packets, so that the stamps of reordered frames are shuffled.
        self._by_packet = first.duration == 1 and first.dts not in (None, first.pts)
        self._timeline, self._tick_s, self._start_s = Timeline(tick_s, fps), tick_s, start_s

    def time_of(self, frame: "av.VideoFrame") -> float:
        own = frame.dts if self._by_packet else frame.pts
        stamp = None if own is None else own * (float(frame.time_base or 1) / self._tick_s)
        return self._start_s + self._timeline.add(stamp, frame.duration)
