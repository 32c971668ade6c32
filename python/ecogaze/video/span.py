"""The part of a video that is read."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._base import checks
from .._data.clock import ROUNDING_S, FrameClock


@dataclass(frozen=True)
class Span:
    """The frames that appear from `from_s` until before `to_s`."""

    from_s: float = 0.0
    to_s: float = math.inf

    @classmethod
    def of_record(cls, record: Mapping[str, Any]) -> "Span":
        """Return the span that a result says it is of."""
        return cls().narrowed(record.get("from_s"), record.get("to_s"))

    def narrowed(self, from_s: float | None, to_s: float | None) -> "Span":
        """Return the part that is also between these times, which are a caller's."""
        start_s = self.from_s if from_s is None else checks.number("from_s", from_s, 0)
        end_s = self.to_s if to_s in (None, math.inf) else checks.positive("to_s", to_s)
        span = Span(max(start_s, self.from_s), min(end_s, self.to_s))
        if span.to_s <= span.from_s:
            got = f"{span.from_s:g} to {span.to_s:g}"
            raise ValueError(f"to_s (--to-s) must be after from_s (--from-s), got {got}")
        return span

    def facts(self) -> dict[str, float]:
        """Return the limits that there are, by name."""
        return {name: value for name, value in vars(self).items() if value != getattr(WHOLE, name)}

    def is_before(self, time_s: float) -> bool:
        """Tell whether a frame of this time comes before the span."""
        return time_s < self.from_s - ROUNDING_S

    def is_after(self, time_s: float) -> bool:
        """Tell whether a frame of this time comes after it."""
        return time_s >= self.to_s - ROUNDING_S

    def holds(self, time_s: ArrayLike) -> NDArray[np.bool_]:
        """Tell which of these times are in it."""
        times_s = np.add(time_s, ROUNDING_S)
        return (times_s >= self.from_s) & (times_s < self.to_s)

    def frames(self, fps: float, count: int | None = None) -> range:
        """Return the numbers of its frames, among `count` at a constant rate."""
        limits_s = self.from_s, self.to_s
        most = 2**62 if count is None else count
        return range(*(max(0, math.ceil(min((s - ROUNDING_S) * fps, most))) for s in limits_s))

    def of_clock(self, clock: FrameClock, name: object) -> FrameClock:
        """Return its part of a clock."""
        if self == WHOLE:
            return clock
        first, end = np.searchsorted(
            clock.start_s, np.subtract([self.from_s, self.to_s], ROUNDING_S)
        )
        if first == end:
            self.refuse_empty(name, clock.duration_s)
        return FrameClock(clock.edges_s[first : end + 1], numbers=clock.frame_numbers[first:end])

    def refuse_empty(self, name: object, end_s: float) -> NoReturn:
        """Say why no frame is in it. The video goes on until `end_s` at least."""
        if end_s <= self.from_s + ROUNDING_S:
            raise ValueError(
                f"from_s (--from-s) is {self.from_s:g} s, but {name} ends at {end_s:g} s"
            )
        until = "on" if self.to_s == math.inf else f"to {self.to_s:g} s"
        raise ValueError(f"no frame of {name} appears from {self.from_s:g} s {until}")


WHOLE = Span()
