"""Counting the frames before a span by their packets, which costs far less than decoding them."""

import itertools
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

from .._base.errors import FormatError
from .mending import Lookahead
from .packets import Packets
from .timeline import Timeline

if TYPE_CHECKING:
    import av

Stamped = tuple["av.VideoFrame", int | None]

_MOST_HELD_BYTES = 128 << 20
_MOST_LEADING = 16  # frames that follow a key frame in the file, but are shown before it


class NoEntryError(Exception):
    """Decoding could not start at the key frame, so it must start at the first."""


class Entry(NamedTuple):
    """The stamps of the key frame at which decoding starts, and of the next packet to follow it."""

    key: int
    follower: int | None


def skip_early(
    packets: Iterator["av.Packet[Any]"],
    seen: Packets,
    timeline: Timeline,
    is_early: Callable[[int, float], bool],
) -> tuple[Iterator["av.Packet[Any]"], Entry | None]:
    """Add frames to `timeline` up to the last key frame that `is_early`, or while packets tell.

    Returns the packets from there on, and where that is; None if nothing was skipped.
    """
    held: list[av.Packet[Any]] = []
    entry, first, latest, size = None, 0, 0, 0
    for packet in packets:
        held.append(packet)
        size += packet.size
        stamp, key = packet.pts, held[0]
        if stamp is None or seen.saw_corrupt or not (seen.are_frames and key.is_keyframe):
            break
        if packet is key:
            first = latest = stamp
            continue
        if packet.is_discard:
            continue
        is_new_key = packet.is_keyframe and stamp > latest
        time_s = (
            float((stamp - first) * packet.time_base) if entry is None else timeline.time_of(stamp)
        )
        if time_s <= timeline.time_s or stamp == latest or size > _MOST_HELD_BYTES:
            break  # the clock starts again, or a frame leads the video's first
        if not is_early(timeline.index + len(held) + _MOST_LEADING, time_s):
            break
        latest = max(latest, stamp)
        if is_new_key:
            _count(held[:-1], timeline)
            held, entry, size = [packet], stamp, packet.size
    if entry is None:
        return itertools.chain(held, packets), None
    held += itertools.islice(packets, _MOST_LEADING)
    leading = list(itertools.takewhile(lambda each: (each.pts or entry) < entry, held[1:]))
    _count([each for each in leading if timeline.time_of(each.pts) > timeline.time_s], timeline)
    follower = next((each.pts for each in held[1 + len(leading) :]), None)
    return itertools.chain(held, packets), Entry(entry, follower)


def entered(stamped: Iterator[Stamped], entry: Entry) -> Iterator[Stamped]:
    """Return a decoder's frames from the entry, if it has really been able to start there."""
    frames = Lookahead(itertools.dropwhile(lambda each: (each[0].pts or 0) < entry.key, stamped))
    with suppress(FormatError):
        for key, _ in frames.peek(1):
            is_whole = key.pts == entry.key and key.key_frame and not key.is_corrupt
            # Under stamps in decoding order, frames that lead the key frame are dropped unseen.
            next_ones = (frames.peek(count)[-1][0].pts for count in range(2, 2 + _MOST_LEADING))
            if is_whole and entry.follower in next_ones:
                return frames
    raise NoEntryError


def _count(packets: list["av.Packet[Any]"], timeline: Timeline) -> None:
    for packet in sorted(packets, key=lambda each: each.pts or 0):
        if not packet.is_discard:
            timeline.add(packet.pts, packet.duration)
