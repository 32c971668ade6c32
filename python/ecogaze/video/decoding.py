"""Video and image files: their pictures and times, or an error that says how far they read."""

from array import array
from collections.abc import Generator, Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

from .. import checks
from ..clock import FrameClock
from ..errors import FormatError
from .container import format_of, is_image, open_stream, orientation_of, stated_rate
from .picture import Picture
from .timeline import StampOrder, Timeline
from .truncation import is_cut_short

if TYPE_CHECKING:
    import av
    from av.container import InputContainer

# Each thread holds frames of its own, and more than this gain little.
_MAX_DECODER_THREADS = 8
# Where these meet, a packet is a frame. Elsewhere it may be a field, or never be shown.
_FRAMED_FORMATS = {"mov", "matroska", "avi", "asf", "flv", "ivf", "yuv4mpegpipe"}
_FRAMED_CODECS = {"h264", "hevc", "vp9", "av1", "mpeg4", "wmv3", "ffv1", "rawvideo", "png"}
_LARGEST_SKIPPED_FRAME = {"mpeg4": 19, "wmv3": 1}  # bytes
_PROGRESSIVE_OR_UNKNOWN = (0, 1)
# These state their duration in a header, which shows a file whose end was never filled in.
_TIMED_FORMATS = {"matroska", "avi", "flv"}
_DURATION_SLACK_S = 1.0


class VideoFile:
    """A file's header and first picture. It holds nothing open: each pass opens the file anew."""

    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        with open_stream(path) as (container, stream):
            self.is_image = is_image(container)
            rate = stated_rate(container, stream)
            self.fps = None if rate is None else float(rate)
            self.frame_count = _indexed_frames(container, stream)
            aspect = float(stream.sample_aspect_ratio or 1)
            with closing(_Pass(path, container, stream, self.fps).frames()) as frames:
                first, _ = next(frames)
            self._orientation = orientation_of(first)
            self.size = Picture.from_decoded(first, self._orientation).size
        self.pixel_aspect = 1 / aspect if self._orientation.transposed else aspect
        self._clock: FrameClock | None = None

    def pictures(self, threads: int) -> Iterator[tuple[Picture, float]]:
        """Yield each picture with its time."""
        with open_stream(self.path) as (container, stream):
            stream.codec_context.thread_type = "AUTO"
            stream.codec_context.thread_count = min(threads, _MAX_DECODER_THREADS)
            reading = _Pass(self.path, container, stream, self.fps)
            for frame, time_s in reading.frames():
                yield Picture.from_decoded(frame, self._orientation), time_s
            self._clock = reading.timeline.clock()

    def clock(self, threads: int) -> FrameClock:
        """Return the times that `pictures` gives, without decoding if the packets tell them."""
        if self._clock is None:
            with open_stream(self.path) as (container, stream):
                self._clock = _Pass(self.path, container, stream, self.fps).clock_of_packets()
        if self._clock is None:
            for _ in self.pictures(threads):
                pass
        assert self._clock is not None
        return self._clock


def decode_image(path: Path) -> "av.VideoFrame":
    """Return the one picture in a file."""
    with open_stream(path) as (container, stream):
        frames = _Pass(path, container, stream, None).frames()
        first, _ = next(frames)
        if next(frames, None) is not None:
            raise FormatError(path, "holds several frames, where a still image is needed")
        return first


def read_image(path: Path) -> Picture:
    """Return the one picture in a file, to be shown as its EXIF data says."""
    frame = decode_image(path)
    return Picture.from_decoded(frame, orientation_of(frame))


class _Pass:
    """One reading of a stream from its start."""

    def __init__(
        self, path: Path, container: "InputContainer", stream: "av.VideoStream", fps: float | None
    ) -> None:
        self._path, self._container, self._stream, self._fps = path, container, stream, fps
        self.timeline = Timeline(float(stream.time_base or 1), fps or 1.0)
        self._stamps, self._durations = array("q"), array("q")
        self._packets_are_frames = _is_framed(container, stream)
        self._ends_early = False

    def frames(self) -> Generator[tuple["av.VideoFrame", float]]:
        """Yield each frame with its time; there is at least one."""
        import av

        decoder, order = self._stream.codec_context, StampOrder()
        try:
            for packet in self._packets():
                if packet is not None and not packet.is_discard:
                    order.add_packet(packet.pts)
                for frame in decoder.decode(packet):
                    if frame.is_corrupt:
                        self._fail("is damaged")
                    if not self.timeline.times_s:
                        checks.frame_size((frame.width, frame.height), f"{self._path}: the frame")
                    stamp = order.stamp_of(frame.pts, decoder.has_b_frames)
                    yield frame, self.timeline.add(stamp, frame.duration)
        except av.FFmpegError as error:
            self._fail(f"cannot be decoded ({error.strerror})")
        count = len(self.timeline.times_s)
        if self._is_cut_short() or not count:
            self._fail("holds no frame that can be decoded")
        # With threads, a decoder's error can get lost, and only the missing frame shows it.
        if self._sorted_stamps() is not None and count < len(self._stamps):
            self._fail(f"has {len(self._stamps):,} frames, but some cannot be decoded")

    def clock_of_packets(self) -> FrameClock | None:
        """Return the clock, or None if only decoding can tell it, or how far the file reads."""
        import av

        try:
            for _ in self._packets():
                if not self._packets_are_frames:
                    return None
        except av.FFmpegError:
            return None
        stamps = self._sorted_stamps()
        if stamps is None or self._is_cut_short():
            return None
        last_duration = self._durations[int(np.argmax(self._stamps))]
        for stamp in stamps:
            self.timeline.add(stamp, last_duration)
        return self.timeline.clock()

    def _packets(self) -> Iterator["av.Packet[Any] | None"]:
        """Yield the video's packets, then None, which drains a decoder."""
        container, stream = self._container, self._stream
        skipped_size = _LARGEST_SKIPPED_FRAME.get(stream.codec_context.codec.canonical_name, 0)
        ends: dict[int, int] = {}
        video_end = last_size = 0
        for packet in container.demux():
            if not packet.size:
                continue
            index, stamp, duration = packet.stream_index, packet.pts, packet.duration or 0
            ends[index] = max(ends.get(index, 0), (stamp or packet.dts or 0) + duration)
            if index != stream.index:
                continue
            if (
                stamp is None
                or packet.size <= skipped_size
                or not (last_size or packet.is_keyframe)
            ):
                self._packets_are_frames = False
            elif not packet.is_discard:
                self._stamps.append(stamp)
                self._durations.append(duration)
            last_size = packet.size
            video_end = (packet.pos or 0) + last_size
            if packet.is_corrupt and format_of(container) != "mpegts":  # there, any joint is
                self._fail("is damaged")
            yield packet
        end_s = max(
            (end * (container.streams[i].time_base or 0) for i, end in ends.items()), default=0
        )
        if format_of(container) in _TIMED_FORMATS:
            slack_s = max(_DURATION_SLACK_S, 2 / (self._fps or 1))
            self._ends_early = (container.duration or 0) / 1e6 > end_s + slack_s
        elif format_of(container) == "yuv4mpegpipe":
            self._ends_early = video_end < self._path.stat().st_size
        elif format_of(container) == "mov" and len(stream.index_entries):
            last = stream.index_entries[-1]
            self._ends_early = last.pos + last.size > self._path.stat().st_size
        yield None

    def _sorted_stamps(self) -> list[int] | None:
        """Return the frames' stamps, if each packet is sure to be one frame."""
        stamps = np.unique(self._stamps)
        if not self._packets_are_frames or not 0 < len(stamps) == len(self._stamps):
            return None
        # Frames shown before the first packet's may refer to ones that were cut away.
        return stamps.tolist() if stamps[0] == self._stamps[0] else None

    def _is_cut_short(self) -> bool:
        return self._ends_early or is_cut_short(self._path, format_of(self._container))

    def _fail(self, reason: str) -> NoReturn:
        times_s = self.timeline.times_s
        read = f"read {len(times_s):,} frame{'' if len(times_s) == 1 else 's'}"
        if times_s and self._fps:
            read += f", up to {times_s[-1]:.2f} s"
        raise FormatError(
            self._path, f"{'is cut short' if self._is_cut_short() else reason}; {read}"
        )


def _is_framed(container: "InputContainer", stream: "av.VideoStream") -> bool:
    decoder = stream.codec_context
    return (
        format_of(container) in _FRAMED_FORMATS
        and (decoder.codec.canonical_name in _FRAMED_CODECS or decoder.codec.intra_only)
        and decoder.field_order in _PROGRESSIVE_OR_UNKNOWN
    )


def _indexed_frames(container: "InputContainer", stream: "av.VideoStream") -> int | None:
    """Return the number of frames if the file's index tells it; a header's count may be off."""
    entries = stream.index_entries
    if not _is_framed(container, stream) or not 0 < len(entries) == stream.frames:
        return None
    skipped_size = _LARGEST_SKIPPED_FRAME.get(stream.codec_context.codec.canonical_name, 0)
    sizes = [entry.size for entry in entries if not entry.is_discard]
    return len(sizes) if sizes and min(sizes) > skipped_size else None
