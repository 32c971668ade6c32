"""Counting the frames before a span by their packets, which costs far less than decoding them."""

import itertools
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from .packets import Packets
from .timeline import Timeline

if TYPE_CHECKING:
    import av

_MOST_HELD_BYTES = 128 << 20
_MOST_LEADING = 16  # frames that follow a key frame in the file, but are shown before it


class NoEntryError(Exception):
    """Decoding could not start at the key frame, so it must start at the first."""


def skip_early(
    packets: Iterator["av.Packet[Any]"],
    seen: Packets,
    timeline: Timeline,
    is_early: Callable[[int, float], bool],
    decoder_reorders: bool,
) -> tuple[Iterator["av.Packet[Any]"], int | None]:
    """Add frames to `timeline` up to the last key frame that `is_early`, or while packets tell.

    Returns the packets from there on, and that frame's stamp; None if nothing was skipped.
    """
    held: list[av.Packet[Any]] = []
    entry, first, latest, size = None, 0, 0, 0
    # Stamps that only rise may be in decoding order, and then do not say which frame is which.
    is_shown_order = not decoder_reorders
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
        is_shown_order |= stamp < latest
        is_new_key = packet.is_keyframe and stamp > latest and is_shown_order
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
    if entry is not None:
        held += itertools.islice(packets, _MOST_LEADING)
        following = itertools.takewhile(lambda each: (each.pts or entry) < entry, held[1:])
        _count([p for p in following if timeline.time_of(p.pts) > timeline.time_s], timeline)
    return itertools.chain(held, packets), entry


def _count(packets: list["av.Packet[Any]"], timeline: Timeline) -> None:
    for packet in sorted(packets, key=lambda each: each.pts or 0):
        if not packet.is_discard:
            timeline.add(packet.pts, packet.duration)
