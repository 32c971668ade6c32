"""Video files: their pictures and times, or an error that says how far they read."""

from collections.abc import Generator, Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from .._base import checks
from .._base.errors import FormatError
from .._data.clock import FrameClock
from .container import format_of, is_image, open_stream, orientation_of, stated_rate
from .packets import Packets, indexed_frames
from .picture import Picture
from .timeline import StampOrder, Timeline
from .truncation import may_end_inside_frame

if TYPE_CHECKING:
    import av

# Each thread holds frames of its own, and more than this gain little.
_MAX_DECODER_THREADS = 8


class VideoFile:
    """What a file's header and first picture say. Nothing stays open between passes."""

    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        with open_stream(path) as stream:
            self.is_image = is_image(stream)
            self.fps = stated_rate(stream)
            self.frame_count = indexed_frames(stream)
            # A plain MP4's index holds all that later passes need.
            self._probe = format_of(stream) != "mov" or self.frame_count is None
            self._reorder_depth = stream.codec_context.reorder_depth
            stream.codec_context.options["skip_loop_filter"] = "all"  # its pixels are not used
            aspect = float(stream.sample_aspect_ratio or 1)
            with closing(Reading(path, stream, self.fps).frames()) as frames:
                first, _ = next(frames)
            self._orientation = orientation_of(first)
            self.size = Picture.from_decoded(first, self._orientation).size
        self.pixel_aspect = 1 / aspect if self._orientation.transposed else aspect
        self._clock: FrameClock | None = None

    def pictures(self, threads: int) -> Iterator[tuple[Picture, float]]:
        """Yield each picture with its time."""
        with open_stream(self.path, self._probe) as stream:
            if format_of(stream) == "mpegts" and may_end_inside_frame(self.path, stream.id):
                threads = 1  # only the decoder can tell, and with threads it may keep quiet
            stream.codec_context.reorder_depth = self._reorder_depth
            stream.codec_context.thread_type = "AUTO"
            stream.codec_context.thread_count = min(threads, _MAX_DECODER_THREADS)
            reading = Reading(self.path, stream, self.fps)
            for frame, time_s in reading.frames(self.frame_count):
                yield Picture.from_decoded(frame, self._orientation), time_s
            self._clock = reading.timeline.clock()

    def clock(self, threads: int) -> FrameClock:
        """Return the times that `pictures` gives, without decoding if the packets tell them."""
        if self._clock is None:
            with open_stream(self.path, self._probe) as stream:
                reading = Reading(self.path, stream, self.fps)
                self._clock = reading.clock_of_packets(self.frame_count)
        if self._clock is None:
            for _ in self.pictures(threads):
                pass
        assert self._clock is not None
        return self._clock


class Reading:
    """One reading of a stream from its start."""

    def __init__(self, path: Path, stream: "av.VideoStream", fps: float | None) -> None:
        self._path, self._fps, self._decoder = path, fps, stream.codec_context
        self._packets = Packets(path, stream)
        # There, the joint of two whole files is marked as corrupt too.
        self._may_be_joined = format_of(stream) == "mpegts"
        self.timeline = Timeline(float(stream.time_base or 1), fps or 1.0)

    def frames(self, expected: int | None = None) -> Generator[tuple["av.VideoFrame", float]]:
        """Yield each frame with its time; there is at least one."""
        import av

        order = StampOrder()
        try:
            for frame in self._decode(order):
                if frame.is_corrupt:
                    self._fail("is damaged")
                if not self.timeline.times_s:
                    checks.frame_size((frame.width, frame.height), f"{self._path}: the frame")
                stamp = order.stamp_of(frame.pts, self._decoder.has_b_frames)
                yield frame, self.timeline.add(stamp, frame.duration)
        except av.FFmpegError as error:
            self._fail(f"cannot be decoded ({error.strerror})")
        # With threads, a decoder's error can get lost, and only the missing frame shows it.
        count, due = len(self.timeline.times_s), max(expected or 0, self._packets.frames_due())
        if count < due:
            self._fail(f"has {due:,} frames, but some cannot be decoded")
        if self._packets.is_cut_short() or not count:
            self._fail("holds no frame that can be decoded")
        if self._packets.saw_corrupt and not self.timeline.is_regular:
            self._fail("is damaged, and frames are missing")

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
        for stamp in stamps:
            self.timeline.add(stamp, last_duration)
        return self.timeline.clock()

    def _decode(self, order: StampOrder) -> Iterator["av.VideoFrame"]:
        for packet in self._packets:
            if packet.is_corrupt and not self._may_be_joined:
                self._fail("is damaged")
            if not packet.is_discard:
                order.add_packet(packet.pts)
            yield from self._decoder.decode(packet)
        yield from self._decoder.decode(None)

    def _fail(self, reason: str) -> NoReturn:
        times_s = self.timeline.times_s
        read = f"read {len(times_s):,} frame{'' if len(times_s) == 1 else 's'}"
        if times_s and self._fps:
            read += f", up to {times_s[-1]:.2f} s"
        cause = "is cut short" if self._packets.is_cut_short() else reason
        raise FormatError(self._path, f"{cause}; {read}")
