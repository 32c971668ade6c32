"""What a video's packets tell about its frames and its end, before any is decoded."""

from array import array
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from .container import format_of, has_stamps
from .inputs import Input
from .truncation import ends_in_zeros

if TYPE_CHECKING:
    import av

# In these a packet is a frame, unless the picture is interlaced or the packet is as small as the
# given bytes, too small for a picture. Elsewhere one may never be shown.
_LARGEST_SKIPPED_FRAME = {"mpeg4": 19, "wmv3": 1} | dict.fromkeys(
    ["h264", "hevc", "vp9", "av1", "ffv1", "rawvideo", "png", "mpeg1video", "mpeg2video"], 8
)
_PROGRESSIVE_OR_UNKNOWN = (0, 1)
# These stamp every packet, and have no cut at which a decoder would skip frames.
_STAMPED_FORMATS = {"mov", "matroska", "avi", "asf", "flv", "ivf", "yuv4mpegpipe"}
# These state their duration in a header. A last frame may be held for longer than its packet says.
_TIMED_FORMATS = {"matroska", "avi", "flv"}
_DURATION_SLACK_S = 1.0
_LATEST = 1000
_AVI_HEADER_BYTES = 8  # before a packet; the index points at them


class Packets:
    """One pass over a stream's packets. Its other methods answer for those read so far.

    With `skip_damaged`, an AVI's packets are numbered by its index, which counts lost ones too.
    """

    def __init__(self, source: Input, stream: "av.VideoStream", skip_damaged: bool = False) -> None:
        self._input, self._stream, self._container = source, stream, cast(Any, stream.container)
        self._format = format_of(stream)
        self._skipped_size = _largest_skipped_frame(stream)
        self._stamps, self._durations = array("q"), array("q")
        self._is_stamped = self._format in _STAMPED_FORMATS
        self._ends_early = False
        self._ends: dict[int, int] = {}
        self._end_byte = 0
        self.saw_corrupt = False
        entries = stream.index_entries if skip_damaged and self._format == "avi" else ()
        self._indexed = {entry.pos + _AVI_HEADER_BYTES: entry.timestamp for entry in entries}
        self._lost_ticks = 0

    def __iter__(self) -> Iterator["av.Packet[Any]"]:
        """Yield the packets. After an error of FFmpeg's, iterating again goes on behind it."""
        stamped, index = has_stamps(self._stream), self._stream.index
        ends = self._ends
        for packet in self._demux():
            if not packet.size:
                continue
            end = (packet.pts or packet.dts or 0) + (packet.duration or 0)
            ends[packet.stream_index] = max(ends.get(packet.stream_index, 0), end)
            if packet.stream_index != index:
                continue
            if self._format == "avi" or not stamped:
                # AVI only numbers its packets, and FFmpeg's guesses from there are often wrong.
                packet.pts = self._avi_stamp(packet) if stamped else None
            self._note(packet, is_first=not self._end_byte)
            self._end_byte = (packet.pos or 0) + packet.size
            yield packet
        streams = self._container.streams
        ends_s = [float(end * (streams[i].time_base or 0)) for i, end in ends.items()]
        self._ends_early = self._promises_more(max(ends_s, default=0), self._end_byte)

    @property
    def may_tell_times(self) -> bool:
        """Whether each packet has been one frame, with a stamp."""
        return self._is_stamped and self._skipped_size is not None

    @property
    def are_frames(self) -> bool:
        """Whether each packet has been one frame."""
        return self._skipped_size is not None

    def frames_between(self, after: float, before: float) -> int:
        """Return how many packets since that of `after` are frames with a stamp between these."""
        stamps = np.array(self._stamps[-_LATEST:])
        stamps = stamps[np.flatnonzero(stamps == after).max(initial=0) :]
        return int(np.count_nonzero((stamps > after) & (stamps < before))) * self.are_frames

    def frame_stamps(self) -> tuple[list[int], int] | None:
        """Return the frames' stamps in order and the last one's duration, if those are sure."""
        stamps = np.unique(self._stamps)
        # Frames shown before the first packet's may refer to ones that were cut away.
        if not self.may_tell_times or not 0 < len(stamps) == self.frames_due() == len(self._stamps):
            return None
        return stamps.tolist(), self._durations[int(np.argmax(self._stamps))]

    def frames_due(self) -> int:
        """Return how many frames a decoder must give at least."""
        if self._skipped_size is None or not self._stamps:
            return 0
        return int(np.count_nonzero(np.unique(self._stamps) >= self._stamps[0]))

    def is_cut_short(self) -> bool:
        """Tell whether the file ends before it should."""
        return self._ends_early or self._input.is_cut_short(self._format)

    def _demux(self) -> Iterator["av.Packet[Any]"]:
        # At the end, PyAV trips over a stream that began later, as one with a damaged name does.
        with suppress(IndexError):
            yield from self._container.demux()

    def _avi_stamp(self, packet: "av.Packet[Any]") -> int | None:
        if packet.dts is None:
            return None
        if (lost := self._indexed.get(packet.pos or 0, packet.dts) - packet.dts) > self._lost_ticks:
            self._lost_ticks, packet.is_corrupt = lost, True
        return packet.dts + self._lost_ticks

    def _note(self, packet: "av.Packet[Any]", is_first: bool) -> None:
        self.saw_corrupt |= packet.is_corrupt
        if packet.size <= (self._skipped_size or 0):
            self._skipped_size = None
        if packet.pts is None or (is_first and not packet.is_keyframe):
            self._is_stamped = False
        if packet.pts is None or packet.is_discard:
            return
        if self._is_stamped or self._stamps or packet.is_keyframe:
            self._stamps.append(packet.pts)
            self._durations.append(packet.duration or 0)

    def _promises_more(self, end_s: float, end_byte: int) -> bool:
        size, entries = self._input.size, self._stream.index_entries
        if self._format == "yuv4mpegpipe":
            return end_byte < size
        if self._format == "dv":
            return size % 120_000 != 0 and size % 144_000 != 0
        if self._format == "mov":
            return len(entries) > 0 and entries[-1].pos + entries[-1].size > size
        missing_s = (self._container.duration or 0) / 1e6 - end_s
        if missing_s <= 2.5 / (self._stream.guessed_rate or 1):
            return False
        # A download that stopped may have left a file of the full length.
        return ends_in_zeros(self._input.read_at, size) or (
            self._format in _TIMED_FORMATS and missing_s > _DURATION_SLACK_S
        )


def indexed_frames(stream: "av.VideoStream") -> int | None:
    """Return the number of frames if the file's index tells it; a header's count may be off."""
    entries, skipped_size = stream.index_entries, _largest_skipped_frame(stream)
    if format_of(stream) not in ("mov", "avi") or skipped_size is None:
        return None
    if not 0 < len(entries) == stream.frames or not entries[0].is_keyframe:
        return None
    sizes = [entry.size for entry in entries if not entry.is_discard]
    return len(sizes) if sizes and min(sizes) > skipped_size else None


def _largest_skipped_frame(stream: "av.VideoStream") -> int | None:
    """Return the size above which a packet is sure to be one frame, if there is such a size."""
    decoder = stream.codec_context
    if decoder.field_order not in _PROGRESSIVE_OR_UNKNOWN:
        return None
    return (
        0 if decoder.codec.intra_only else _LARGEST_SKIPPED_FRAME.get(decoder.codec.canonical_name)
    )
