"""The stimulus in a form that every browser plays."""

import io
import math
import tempfile
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base.progress import track
from .._data.clock import FrameClock
from .._data.stimulus import Stimulus
from ..video import Frame, write_video
from ..video.container import format_of, open_stream
from ..video.inputs import FileInput
from ..video.picture import UPRIGHT

_LONGEST_SIDE = {"video": 1280, "picture": 2560}
_PLAYED_PROFILES = ("Constrained Baseline", "Main", "High")
# A file above both is encoded anew, which makes the page smaller.
_SMALL_BYTES, _FEW_BITS_A_PIXEL = 30_000_000, 0.1
_LONGEST_SEEK = 300  # frames from one key frame to the next
# All but slices and parameter sets: the other units can hold a camera's place, or any text.
_PICTURES_ONLY = "filter_units=pass_types=1|5|7|8"


def media_of(shown: Stimulus, clock: FrameClock, progress: bool) -> bytes:
    """Return a JPEG, or an MP4 at a constant rate, by which the page can tell the frame."""
    longest = _LONGEST_SIDE["picture" if shown.is_still else "video"]
    scale = min(1, longest / max(shown.known_size))
    even = tuple(2 * math.ceil(side * scale / 2) for side in shown.known_size)

    def pixels(frame: Frame) -> NDArray[Any]:
        import cv2

        return cv2.resize(frame.rgb(), even, interpolation=cv2.INTER_AREA)

    if shown.is_still:
        import cv2

        return cv2.imencode(".jpg", pixels(shown.video.frame(0))[..., ::-1])[1].tobytes()
    rate, frames = (
        len(clock) / clock.duration_s,
        track(shown.video, progress, "copying", len(clock)),
    )
    if even == shown.size and (kept := _repackaged(shown, len(clock), rate)):
        # Decoding also refuses a damaged file.
        if all(map(_is_plain, frames)):
            return kept
        frames = track(shown.video, progress, "copying", len(clock))
    with tempfile.TemporaryDirectory() as folder:
        write_video(copy := Path(folder, "copy.mp4"), map(pixels, frames), rate, preset="veryfast")
        return copy.read_bytes()


def _is_plain(frame: Frame) -> bool:
    decoded, is_upright = frame.picture.decoded, frame.picture.orientation == UPRIGHT
    return is_upright and not frame.is_patched and not (decoded and decoded.interlaced_frame)


def _repackaged(shown: Stimulus, frames: int, rate: float) -> bytes | None:
    """Return a file's own H.264 pictures with new times, if they are all that a page needs."""
    import av

    path = shown.video.path
    if path is None or path.suffix.lower() not in (".mp4", ".m4v", ".mov", ".mkv"):
        return None
    lean_bytes = _FEW_BITS_A_PIXEL / 8 * frames * math.prod(shown.known_size)
    if not path.is_file() or path.stat().st_size > max(_SMALL_BYTES, lean_bytes):
        return None
    with open_stream(FileInput(path)) as stream:
        coded: Any = stream.codec_context
        is_played = coded.name == "h264" and coded.profile in _PLAYED_PROFILES
        if not (is_played and coded.pix_fmt == "yuv420p" and shown.pixel_aspect == 1):
            return None
        if format_of(stream) not in ("mov", "matroska"):
            return None
        try:
            return _retimed(stream, frames, Fraction(rate).limit_denominator(1001))
        except av.FFmpegError:  # decoding will give the reason
            return None


def _retimed(stream: Any, frames: int, rate: Fraction) -> bytes | None:
    import av
    from av.bitstream import BitStreamFilterContext

    packets = [packet for packet in stream.container.demux(stream) if packet.size]
    stamps = [packet.pts for packet in packets]
    if len(packets) != frames or None in stamps or len(set(stamps)) < frames:
        return None
    places = np.argsort(np.argsort(stamps))
    keys = [*np.flatnonzero([packet.is_keyframe for packet in packets]), frames]
    if places[0] or keys[0] or np.diff(keys).max() > _LONGEST_SEEK:
        return None
    delay, file = int((np.arange(frames) - places).max()), io.BytesIO()
    with av.open(file, "w", "mp4") as container:
        copy = container.add_stream_from_template(stream)
        strip = BitStreamFilterContext(_PICTURES_ONLY, stream, copy)
        copy.time_base = Fraction(1, rate.numerator * math.ceil(10_000 / rate.numerator))
        for number, (given, place) in enumerate(zip(packets, places.tolist(), strict=True)):
            for packet in strip.filter(given):
                packet.stream, packet.time_base = copy, 1 / rate
                packet.pts, packet.dts, packet.duration = place, number - delay, 1
                container.mux(packet)
    return file.getvalue()
