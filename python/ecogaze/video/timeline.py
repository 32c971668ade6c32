"""From the stamps in a file to seconds from the first frame."""

import math
from array import array
from collections import deque

import numpy as np

from .._data.clock import FrameClock


class Timeline:
    """Turns the stamps of frames, in the order shown, into rising times that start at 0.

    Containers round stamps to their tick, often a millisecond. For as long as the stamps are
    those of a constant rate, so rounded, the times are exactly ``index / fps``.
    """

    def __init__(self, tick_s: float, fps: float) -> None:
        self.times_s = array("d")
        self._tick_s, self._fps = tick_s, fps
        self._rounding_s = min(1.001 * tick_s, 0.25 / fps)
        self.is_regular = True
        self._origin: tuple[int, float] | None = None
        self._last_duration_s = 0.0

    def add(self, stamp: int | None, duration: int | None) -> float:
        """Return the next frame's time. Both arguments are in ticks."""
        index = len(self.times_s)
        time_s = -math.inf
        if stamp is not None and self._origin is not None:
            time_s = (stamp - self._origin[0]) * self._tick_s + self._origin[1]
        if time_s <= (self.times_s[-1] if index else 0):
            # The first frame, one without a stamp, or a clock that starts again in joined files.
            time_s = self.times_s[-1] + 1 / self._fps if index else 0.0
            if stamp is not None:
                self._origin = (stamp, time_s)
        self.is_regular = self.is_regular and abs(time_s - index / self._fps) <= self._rounding_s
        self.times_s.append(index / self._fps if self.is_regular else time_s)
        self._last_duration_s = (duration or 0) * self._tick_s
        return self.times_s[-1]

    def clock(self) -> FrameClock:
        """Return the clock of the frames so far."""
        if self.is_regular and self._last_duration_s < 1.5 / self._fps:
            return FrameClock.regular(self._fps, len(self.times_s))
        end_s = self.times_s[-1] + (self._last_duration_s or 1 / self._fps)
        return FrameClock(np.append(self.times_s, end_s))


class StampOrder:
    """Gives each decoded frame its stamp, also where a file stamps frames in decoding order.

    AVI does so, and files copied from it. A decoder that reorders frames then returns stamps out
    of order, although those of the packets only ever rose: the frame is due the earliest unused.
    """

    def __init__(self) -> None:
        self._unused: deque[int] = deque()
        self._latest = -math.inf
        self._only_rose = True
        self._started = False

    def add_packet(self, stamp: int | None) -> None:
        """Note a packet that goes to the decoder."""
        if stamp is None or stamp <= self._latest:
            self._only_rose = False
        elif self._only_rose:
            self._latest = stamp
            self._unused.append(stamp)

    def stamp_of(self, own: int | None, decoder_reorders: bool) -> int | None:
        """Return the stamp of the next frame out of the decoder, which carries `own`."""
        started, self._started = self._started, True
        if self._only_rose and decoder_reorders and started and self._unused:
            return self._unused.popleft()
        while self._unused and own is not None and self._unused[0] <= own:
            self._unused.popleft()
        return own
