"""From the stamps in a file to seconds from the first frame."""

import math
from collections import deque

_LONGEST_LOSS_S = 3600  # a longer jump in a damaged stream is a new clock


class Timeline:
    """Turns the stamps of frames, in the order shown, into rising times that start at 0.

    Containers round stamps to their tick, often a millisecond. For as long as the stamps are
    those of a constant rate, so rounded, the times are exactly ``index / fps``.

    Attributes
    ----------
    index, time_s
        Of the latest frame; the index is -1 before the first.
    """

    def __init__(self, tick_s: float, fps: float) -> None:
        self.index, self.time_s = -1, 0.0
        self._tick_s, self._fps = tick_s, fps
        self._rounding_s = min(1.001 * tick_s, 0.25 / fps)
        self.is_regular = True
        self._origin: tuple[float, float] | None = None
        self._last_duration_s = 0.0

    def add(self, stamp: float | None, duration: int | None, after_loss: bool = False) -> float:
        """Return the next frame's time. `stamp` and `duration` are in ticks.

        `after_loss` says that a long wait means lost frames, which count, and not a varying rate.
        """
        time_s = self.time_of(stamp)
        if time_s <= self.time_s or (after_loss and time_s > self.time_s + _LONGEST_LOSS_S):
            # The first frame, one without a stamp, or a clock that starts again in joined files.
            time_s = self.time_s + 1 / self._fps if self.index >= 0 else 0.0
            if stamp is not None:
                self._origin = (stamp, time_s)
        self.index += max(1, round((time_s - self.time_s) * self._fps)) if after_loss else 1
        self.is_regular &= abs(time_s - self.index / self._fps) <= self._rounding_s
        self.time_s = self.index / self._fps if self.is_regular else time_s
        self._last_duration_s = (duration or 0) * self._tick_s
        return self.time_s

    def time_of(self, stamp: float | None) -> float:
        """Return when a stamp is on the clock so far; minus infinity if that is unknown."""
        if stamp is None or self._origin is None:
            return -math.inf
        return (stamp - self._origin[0]) * self._tick_s + self._origin[1]

    @property
    def keeps_pace(self) -> bool:
        """Whether the latest frame is about where the constant rate puts it."""
        return abs(self.time_s * self._fps - self.index) < 0.25

    @property
    def end_s(self) -> float:
        """When the latest frame ends."""
        if self.is_regular and self._last_duration_s < 1.5 / self._fps:
            return (self.index + 1) / self._fps
        return self.time_s + (self._last_duration_s or 1 / self._fps)


class StampOrder:
    """Gives each decoded frame its stamp, also where a file stamps frames in decoding order.

    AVI does so, and files copied from it. A decoder that reorders frames then returns stamps out
    of order, although those of the packets only ever rose: the frame is due the earliest unused.
    """

    def __init__(self, is_avi: bool = False) -> None:
        self._unused: deque[int] = deque()
        self._latest = -math.inf
        self._only_rose = True
        self._started = False
        self._latest_own = -math.inf
        self._seems_shown_order = not is_avi

    def note_loss(self, stamp: int | None) -> None:
        """Note damage, after which a packet, such as that of `stamp`, may give no frame."""
        self._only_rose &= not (self._seems_shown_order and self._started)
        if stamp is not None and stamp in self._unused:
            self._unused.remove(stamp)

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
        if own is not None:
            self._seems_shown_order &= own > self._latest_own
            self._latest_own = own
        if self._only_rose and decoder_reorders and started and self._unused:
            return self._unused.popleft()
        while self._unused and own is not None and self._unused[0] <= own:
            self._unused.popleft()
        return own
