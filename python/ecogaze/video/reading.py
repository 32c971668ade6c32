"""One pass over a stream: its frames with their numbers and times, and what damage does to it."""

import itertools
import math
from collections.abc import Callable, Generator, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn

from .._base import checks
from .._base.errors import FormatError
from .._data.clock import FrameClock
from .container import format_of, has_stamps
from .gaps import Ends
from .inputs import Input
from .mending import Lookahead, is_stray
from .packets import Packets
from .skipping import NoEntryError, Stamped, entered, skip_early
from .timeline import StampOrder, Timeline

if TYPE_CHECKING:
    import av

OFFER = "; --skip-damaged (skip_damaged=True) goes on past that"

# Damage shows in the stamps within this many frames, which a decoder may hold back.
_REACH = 20
_STEADY_FRAMES = 8
_PATIENCE_S = 2
_MOST_FAILED_READS = 100  # in a row


class Decoded(NamedTuple):
    """A decoder's frame, and its place in the video."""

    frame: "av.VideoFrame"
    number: int
    time_s: float
    is_patched: bool


class Reading:
    """One reading of a stream from its start.

    Damage is passed over if `skip_damaged`. Otherwise it is an error, which names that option
    unless it is None.
    """

    def __init__(
        self,
        source: Input,
        stream: "av.VideoStream",
        fps: float | None,
        skip_damaged: bool | None = None,
    ) -> None:
        self._input, self._fps, self._decoder = source, fps, stream.codec_context
        self._skips, self._offers = bool(skip_damaged), skip_damaged is False
        self._packets = Packets(source, stream, self._skips)
        self._order = StampOrder(is_avi=format_of(stream) == "avi")
        self._is_transport = format_of(stream) == "mpegts"
        self._awaits_key = self._is_transport and source.is_live
        self._has_stamps = has_stamps(stream)
        tick_s = float(stream.time_base or 1)
        self._timeline, self._period = Timeline(tick_s, fps or 1.0), 1 / (tick_s * (fps or 1.0))
        self._ends = Ends()
        self._damaged_at: int | None = None  # by the count of frames that had been decoded
        self._decoded = self._failed_packets = self._first_number = 0
        self._unanswered = 0  # packets at the end that gave no frame
        self._packet_numbers = itertools.count()
        self._corrupt_stamps: set[int | None] = set()
        self._first_packet: av.Packet[Any] | None = None
        if skip_damaged and not self._decoder.codec.intra_only:
            # Later frames need what can be saved of this one.
            self._decoder.options.pop("err_detect", None)

    def frames(
        self,
        expected: int | None = None,
        ends: Ends | None = None,
        is_early: Callable[[int, float], bool] | None = None,
    ) -> Generator[Decoded]:
        """Yield each frame; there is at least one. `ends` is filled in on the way.

        Frames for whose number and time `is_early` holds may be counted without being decoded. If
        decoding then cannot start, that is a `NoEntryError`, which comes before any frame.
        """
        self._ends = ends or self._ends
        packets, entry = self._demux(), None
        if is_early is not None:
            packets, entry = skip_early(packets, self._packets, self._timeline, is_early)
        if entry and self._skips and not self._timeline.keeps_pace:
            raise NoEntryError  # frames may have been lost, and must then be counted
        try:
            stamped = self._decode(packets)
            yield from self._timed(stamped if entry is None else entered(stamped, entry))
            self._check_end(expected or 0)
        except FormatError:
            # A stream that was stopped ends anywhere.
            if not (self._input.is_stopped and self._input.has_ended and self._timeline.index >= 0):
                raise
        self._ends.end_s = self._timeline.end_s

    def clock_of_packets(self, expected: int | None) -> FrameClock | None:
        """Return the clock, or None if only decoding can tell it, or how far the file reads."""
        import av

        packets = self._packets
        try:
            if not all(packets.may_tell_times and not packets.saw_corrupt for _ in packets):
                return None
        except av.FFmpegError:
            return None
        stamps, last_duration = packets.frame_stamps() or ([], 0)
        if len(stamps) < (expected or 1) or packets.is_cut_short():
            return None
        times_s = [self._timeline.add(stamp, last_duration) for stamp in stamps]
        return FrameClock([*times_s, self._timeline.end_s])  # type: ignore[arg-type]

    def _demux(self) -> Iterator["av.Packet[Any]"]:
        import av

        failures = 0
        while failures < _MOST_FAILED_READS:
            try:
                for packet in self._packets:
                    failures, self._first_packet = 0, self._first_packet or packet
                    yield packet
                break
            except av.FFmpegError as error:
                self._damage(f"cannot be decoded ({error.strerror})")
                failures += 1
        if self._skips and (failures or self._packets.is_cut_short()):
            self._ends.is_cut = not self._input.is_stopped
            self._damage("is cut short")

    def _decode(self, packets: Iterator["av.Packet[Any]"]) -> Iterator[Stamped]:
        """Yield the frames as the decoder gives them, with their stamps."""
        import av

        coming, fruitless = Lookahead(packets), 0
        for packet in itertools.chain(coming, [None]):
            if packet is not None:
                self._take(packet, coming)
            fruitless += 1
            if self._skips and self._decoded and fruitless > _PATIENCE_S * (self._fps or 30):
                # H.265 waits for a key frame, which some streams never send again.
                self._decoder.flags |= av.codec.context.Flags.output_corrupt
            try:
                frames = self._decoder.decode(packet)
            except av.FFmpegError as error:
                if self._awaits_key:
                    continue  # joined in the middle, and the codec's headers are yet to come
                self._damage(f"cannot be decoded ({error.strerror})", getattr(packet, "pts", None))
                self._failed_packets += self._decoded > 0
                continue
            if packet is None and self._packets.are_frames:
                self._unanswered = fruitless - 1 - len(frames)
            for frame in frames:
                if frame.is_corrupt:
                    self._damage("is damaged")
                self._decoded, fruitless = self._decoded + 1, 0
                own = None if self._skips and not self._has_stamps else frame.pts
                yield frame, self._order.stamp_of(own, self._decoder.has_b_frames)

    def _take(self, packet: "av.Packet[Any]", coming: Lookahead["av.Packet[Any]"]) -> None:
        if self._awaits_key:
            self._awaits_key = not (packet.is_keyframe or self._decoded)
        if not packet.is_discard:
            self._order.add_packet(packet.pts)
        if self._skips and not self._has_stamps:
            packet.pts = next(self._packet_numbers)
        if not packet.is_corrupt:
            return
        if self._is_transport:
            # The mark comes a packet early there, and the joint of two whole files has one too.
            later = coming.peek(2)
            if later[1:] and later[1].is_keyframe:
                self._suspect()
                return
            packet = later[0] if later else packet
        self._damage("is damaged")
        self._corrupt_stamps.add(packet.pts)

    def _timed(self, stamped: Iterator[Stamped]) -> Iterator[Decoded]:
        timeline, coming = self._timeline, Lookahead(stamped)
        last: float | None = None
        for frame, stamp in coming:
            if timeline.index < 0:
                checks.frame_size((frame.width, frame.height), f"{self._input.name}: the frame")
                self._begin(frame, stamp)
            elif self._skips and not self._has_stamps:
                self._count_unstamped(frame)
            elif self._skips and last is not None and not self._is_in_place(stamp, last, coming):
                self._suspect()
                continue
            time_s = timeline.add(stamp, frame.duration, self._is_near_damage())
            last = stamp if stamp is not None or last is None else last + self._period
            is_patched = frame.is_corrupt or (
                frame.pts is not None and frame.pts in self._corrupt_stamps
            )
            yield Decoded(frame, timeline.index, time_s, is_patched and self._skips)
        if self._skips and last is not None and self._damaged_at is not None:
            stamped_later = self._packets.frames_between(last, math.inf)
            self._ends.frames_after = max(stamped_later, self._unanswered)

    def _is_in_place(self, stamp: int | None, last: float, coming: Lookahead[Stamped]) -> bool:
        if is_stray(stamp, last, self._period, coming, self._is_near_damage()):
            return False
        if stamp is not None and (step := (stamp - last) / self._period) > 1.5:
            # A transport stream counts its packets to 16, so that some losses leave only a jump.
            is_steady = self._timeline.keeps_pace and self._timeline.index >= _STEADY_FRAMES
            is_lost = self._is_transport and is_steady and abs(step - round(step)) < 0.1
            if is_lost or self._packets.frames_between(last, stamp):
                self._suspect()
        return True

    def _count_unstamped(self, frame: "av.VideoFrame") -> None:
        """With no stamps, only packets tell of lost frames: by failing, or by their number."""
        lost, self._failed_packets = self._failed_packets, 0
        if frame.key_frame and frame.pts is not None and self._packets.are_frames:
            lost = max(lost, frame.pts - self._first_number - self._timeline.index - 1)
        for _ in range(lost):
            self._timeline.add(None, None)

    def _begin(self, frame: "av.VideoFrame", stamp: int | None) -> None:
        """Time starts at the first key frame, also if that cannot be decoded."""
        first = self._first_packet
        if self._skips and not self._has_stamps:
            self._ends.frames_before = self._first_number = frame.pts or 0
        if not self._skips or first is None or first.pts is None or stamp is None:
            return
        earlier = round((stamp - first.pts) / self._period)
        if not first.is_keyframe:
            self._ends.frames_before = max(earlier, 0)
        elif not first.is_discard and self._packets.frames_between(first.pts - 1, stamp):
            self._timeline.add(first.pts, first.duration)
            self._suspect()

    def _check_end(self, expected: int) -> None:
        count = self._timeline.index + 1
        if not self._decoded:
            self._fail("holds no frame that can be decoded", is_curable=False)
        if self._skips:
            self._ends.frames_after = max(self._ends.frames_after, expected - count)
            return
        # With threads, a decoder's error can get lost, and only the missing frame shows it.
        if count < (due := max(expected, self._packets.frames_due())):
            self._fail(f"has {due:,} frames, but some cannot be decoded")
        if self._packets.is_cut_short():
            self._fail("is cut short")
        if self._packets.saw_corrupt and not self._timeline.is_regular:
            self._fail("is damaged, and frames are missing")

    def _is_near_damage(self) -> bool:
        """At a rate that has been constant, any damage so far explains a jump."""
        if not self._skips or self._damaged_at is None:
            return False
        return self._timeline.keeps_pace or self._decoded - self._damaged_at <= _REACH

    def _suspect(self, stamp: int | None = None) -> None:
        if self._skips:
            self._damaged_at = self._decoded
            self._order.note_loss(stamp)

    def _damage(self, reason: str, stamp: int | None = None) -> None:
        if not self._skips:
            self._fail(reason)
        self._suspect(stamp)

    def _fail(self, reason: str, is_curable: bool = True) -> NoReturn:
        count = self._timeline.index + 1
        read = f"read {count:,} frame{'' if count == 1 else 's'}"
        if count and self._fps:
            read += f", up to {self._timeline.time_s:.2f} s"
        cause = "is cut short" if self._packets.is_cut_short() else reason
        offer = OFFER if self._offers and is_curable else ""
        raise FormatError(self._input.name, f"{cause}; {read}{offer}")
