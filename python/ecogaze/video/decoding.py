"""Video files and streams: their frames, or an error that says how far they read."""

import itertools
import math
from collections.abc import Callable, Generator
from contextlib import closing, suppress

from .._base.ahead import ahead
from .._data.clock import FrameClock
from .container import format_of, is_image, open_stream, orientation_of, stated_rate
from .frame import Frame
from .gaps import Ends
from .inputs import Input
from .packets import indexed_frames
from .picture import Picture
from .reading import Reading
from .skipping import NoEntryError
from .truncation import may_end_inside_frame

# Each thread holds frames of its own, and more than this gain little.
_MAX_DECODER_THREADS = 8
# Enough to keep the decoder at work while a network reads a frame.
_MOST_FRAMES_AHEAD, _MOST_PIXELS_AHEAD = 16, 36_000_000


class VideoFile:
    """What a file's header and first picture say. Nothing stays open between passes.

    `skip_damaged` is as for `Reading`.
    """

    def __init__(self, source: Input, skip_damaged: bool | None = None) -> None:
        self.input, self.skip_damaged = source, skip_damaged
        with open_stream(source) as stream:
            self.is_image, self._format = is_image(stream), format_of(stream)
            self.fps = stated_rate(stream)
            self.frame_count = indexed_frames(stream)
            # A plain MP4's index holds all that later passes need.
            self._probe = self._format != "mov" or self.frame_count is None or source.is_live
            self._reorder_depth = stream.codec_context.reorder_depth
            stream.codec_context.options["skip_loop_filter"] = "all"  # its pixels are not used
            aspect = float(stream.sample_aspect_ratio or 1)
            with closing(Reading(source, stream, self.fps, skip_damaged).frames()) as frames:
                first = next(frames).frame
            # A stream that was joined in the middle says these only with its first whole frame.
            self.fps = self.fps or stated_rate(stream)
            self._orientation = orientation_of(first)
            self.size = Picture.from_decoded(first, self._orientation).size
        self.pixel_aspect = 1 / aspect if self._orientation.transposed else aspect

    def only_picture(self) -> Picture | None:
        """Return the picture, if there is just one."""
        with open_stream(self.input) as stream:
            reading = Reading(self.input, stream, self.fps, self.skip_damaged)
            first, *others = itertools.islice(reading.frames(), 2)
        return None if others else Picture.from_decoded(first.frame, self._orientation)

    def frames(
        self,
        threads: int,
        ends: Ends | None = None,
        is_early: Callable[[int, float], bool] | None = None,
    ) -> Generator[Frame]:
        """Yield each frame. Those for whose number and time `is_early` holds may be left out."""
        self.input.begin_pass(self._format)
        depth = min(_MOST_FRAMES_AHEAD, _MOST_PIXELS_AHEAD // math.prod(self.size))
        # A pipe may never answer, and a thread that waits for it could not be ended.
        is_ahead = threads > 1 and not self.input.is_live
        yield from ahead(self._from_entry(threads, ends, is_early), depth if is_ahead else 0)

    def _from_entry(
        self, threads: int, ends: Ends | None, is_early: Callable[[int, float], bool] | None
    ) -> Generator[Frame]:
        if is_early is not None and not self.input.is_live:
            with suppress(NoEntryError):
                yield from self._frames(threads, ends, is_early)
                return
        yield from self._frames(threads, ends, None)

    def clock_of_packets(self) -> FrameClock | None:
        """Return the times that `frames` gives, if they can be told without decoding."""
        if self.skip_damaged or self.input.is_live:
            return None
        with open_stream(self.input, self._probe) as stream:
            return Reading(self.input, stream, self.fps).clock_of_packets(self.frame_count)

    def _frames(
        self, threads: int, ends: Ends | None, is_early: Callable[[int, float], bool] | None
    ) -> Generator[Frame]:
        source = self.input
        with open_stream(source, self._probe) as stream:
            if self.skip_damaged:
                threads = 1  # what a decoder's threads make of damage depends on their timing
            elif self._format == "mpegts" and (
                source.is_live or may_end_inside_frame(source.read_at, source.size, stream.id)
            ):
                threads = 1  # only the decoder can tell, and with threads it may keep quiet
            stream.codec_context.reorder_depth = self._reorder_depth
            stream.codec_context.thread_type = "AUTO"
            stream.codec_context.thread_count = min(threads, _MAX_DECODER_THREADS)
            reading = Reading(source, stream, self.fps, self.skip_damaged)
            for each in reading.frames(self.frame_count, ends, is_early):
                try:
                    picture = Picture.from_decoded(each.frame, self._orientation)
                except ValueError:
                    if self.skip_damaged:
                        continue  # the first frame's colours were known, so a header is damaged
                    raise
                if self.skip_damaged:
                    # A part that was lost shows what the decoder's buffer held before, so which
                    # buffers are free must not depend on how long the caller keeps frames.
                    picture = picture.copied()
                yield Frame(picture, each.number, each.time_s, is_patched=each.is_patched)
