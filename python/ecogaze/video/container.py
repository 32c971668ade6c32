"""Opening a video or image file with FFmpeg, and what its header says."""

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from .._base import checks
from .._base.errors import FormatError
from .inputs import Input
from .picture import UPRIGHT, Orientation
from .truncation import has_index_last

if TYPE_CHECKING:
    import av

# FFmpeg would draw these kinds of text file as video.
_TEXT_FORMATS = {"tty", "bin", "xbin", "adf", "idf"}
# These open other files or addresses, and a playlist that has no end is waited on for ever.
_REFERRING_FORMATS = {"concat", "dash", "hls", "imf", "mlv", "vobsub", "webm_dash_manifest"}
_REFERRING_FORMATS |= {"avisynth", "vapoursynth", "lavfi", "rtp", "rtsp", "sap", "sdp"}
_LIST_STARTS = (b"#EXTM3U", b"ffconcat", b"<?xml", b"<MPD", b"v=0")
_IS_A_LIST = "is a playlist or other text, not a video; join its parts into one file"
_INDEX_IS_LAST = (
    "is an MP4 with its index at the end, which cannot be read from a pipe; name the file, or send "
    "MPEG-TS, Matroska or fragmented MP4"
)
_INDEX_IS_LOST = "is cut short before the end of its index, which an MP4 needs; read 0 frames"
# FFmpeg would watch 5 s of a stream before it gives the first frame.
_LIVE_PROBE_US = 500_000
# These need not state a rate, which FFmpeg then learns by watching.
_UNRATED_FORMATS = {"mpegts", "mpeg", "flv"}
_SLOWEST_CLOCK_HZ = 1000
# Decoders check their padded size, so the exact limit is checked apart.
_DECODER_LIMITS = {"max_pixels": str(checks.MAX_FRAME_PIXELS * 9 // 8)}


@contextmanager
def open_stream(source: Input, probe: bool = True) -> Iterator["av.VideoStream"]:
    """Yield a file's video stream, whose decoder is set to one thread.

    Without `probe`, FFmpeg decodes no frame in advance, and knows only what the header says.
    """
    with source.opened() as opened, _open_container(source, opened, probe) as container:
        stream = _main_stream(source.name, container)
        if (decoder := stream.codec_context) is None:
            raise FormatError(source.name, "is in a codec that FFmpeg cannot decode; read 0 frames")
        if decoder.width and decoder.height:
            checks.frame_size((decoder.width, decoder.height), f"{source.name}: the frame")
        decoder.thread_count = 1
        decoder.options = dict(_DECODER_LIMITS)
        if is_image(stream) or not has_stamps(stream):
            # Nothing but the decoder can notice that such a file is cut short.
            decoder.options["err_detect"] = "explode"
        yield stream


def _open_container(source: Input, opened: Any, probe: bool) -> "av.container.InputContainer":
    import av

    # A name is never a URL or a pattern, and a file object leads to no file.
    protocols = "file" if isinstance(opened, str) else "none"
    options = {"protocol_whitelist": protocols, "pattern_type": "none", **_DECODER_LIMITS}
    options["format_whitelist"] = ",".join(av.formats_available - _REFERRING_FORMATS)
    if not probe:
        options |= {"probesize": "32", "skip_frame": "all"}
    if source.is_live:
        options["analyzeduration"] = str(_LIVE_PROBE_US)
        if has_index_last(source.read_at(0, 1 << 15)):
            raise FormatError(source.name, _INDEX_IS_LAST)
    try:
        # PyAV 18, the last for Python 3.11, would refuse a title that is not UTF-8.
        if av.__version__.startswith("18."):
            return av.open(cast(str, opened), "r", options=options, metadata_errors="replace")
        return av.open(cast(str, opened), "r", options=options)
    except PermissionError as error:
        raise PermissionError(error.errno, error.strerror, str(source.name)) from None
    except av.FFmpegError as error:
        if source.read_at(0, 64).lstrip(b"\xef\xbb\xbf \r\n").startswith(_LIST_STARTS):
            raise FormatError(source.name, _IS_A_LIST) from None
        if has_index_last(source.read_at(0, 1 << 15)) and source.is_cut_short("mov"):
            raise FormatError(source.name, _INDEX_IS_LOST) from None
        reason = f"is not a video or image, or is cut short; read 0 frames ({error.strerror})"
        raise FormatError(source.name, reason) from None


def _main_stream(path: Path | str, container: "av.container.InputContainer") -> "av.VideoStream":
    """Return the stream that a player would show: the default one, or else the first."""
    from av.stream import Disposition

    streams = [s for s in container.streams.video if not s.disposition & Disposition.attached_pic]
    if not streams or container.format.name in _TEXT_FORMATS:
        raise FormatError(path, "holds no video; read 0 frames")
    for stream in streams:
        if stream.disposition & Disposition.default:
            return stream
    if format_of(streams[0]) == "mov" and any(
        s.disposition & Disposition.dependent for s in streams
    ):
        raise FormatError(path, "is a picture in tiles, which are not joined here; save it as PNG")
    return streams[0]


def format_of(stream: "av.VideoStream") -> str:
    """Return FFmpeg's first name for the container: "mov" for MP4, "matroska" for WebM."""
    return stream.container.format.name.partition(",")[0]


def is_image(stream: "av.VideoStream") -> bool:
    """Tell whether the file is in a format for still pictures."""
    return format_of(stream) == "image2" or format_of(stream).endswith("_pipe")


def has_stamps(stream: "av.VideoStream") -> bool:
    """Tell whether the file holds times, unlike a codec's bare stream."""
    import av

    return av.format.Flags.no_timestamps not in av.format.Flags(stream.container.format.flags)


def stated_rate(stream: "av.VideoStream") -> float | None:
    """Return the frame rate, or None where FFmpeg would only fall back on its default."""
    if is_image(stream) or format_of(stream) == "mjpeg":
        return None
    coded = stream.codec_context.framerate
    if not has_stamps(stream):
        return float(coded or 0) or None
    is_unseen = format_of(stream) in _UNRATED_FORMATS and not stream.average_rate
    if is_unseen and stream.base_rate == 1 / (stream.time_base or 1):
        # No frame came while FFmpeg watched, so it gives the rate of the clock. So may an encoder.
        return float(coded) if coded and coded < _SLOWEST_CLOCK_HZ else None
    average, usual = float(stream.average_rate or 0), float(stream.guessed_rate or 0)
    if format_of(stream) == "mpegts" and coded and stream.guessed_rate:
        # FFmpeg estimates from the first stamps, and one wrong stamp leads it to an odd rate.
        is_odd = stream.guessed_rate.denominator not in (1, 2, 1001)
        if is_odd and abs(usual / coded - 1) < 0.1:
            return float(coded)
    # Outside MP4 the average is rough, and either may count fields or the empty frames of an AVI.
    prefers_average = format_of(stream) == "mov" or average < 0.99 * usual
    return (average if prefers_average else usual) or usual or average or None


def orientation_of(frame: "av.VideoFrame") -> Orientation:
    """Return the quarter turn and flips nearest to the frame's display matrix."""
    from av.sidedata.sidedata import SideDataContainer

    if not frame.format.name.startswith("yuv"):
        frame = _without_colour_profile(frame)
    # `frame.side_data` would tie the frame into a cycle, which only the garbage collector frees.
    matrix = SideDataContainer(frame).get("DISPLAYMATRIX")  # type: ignore[call-arg]
    if matrix is None:
        return UPRIGHT
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
    transposed = abs(b) > abs(a)
    across, down = (c, b) if transposed else (a, d)
    return Orientation(transposed, -1 if across < 0 else 1, -1 if down < 0 else 1)


def _without_colour_profile(frame: "av.VideoFrame") -> "av.VideoFrame":
    """PyAV crashes on side data that has a name, as a PNG's colour profile does."""
    from av.filter import Graph
    from av.sidedata.sidedata import Type

    graph = Graph()
    graph.threads = 1
    graph.link_nodes(
        graph.add_buffer(None, frame.width, frame.height, frame.format, time_base=Fraction(1)),
        graph.add("sidedata", f"mode=delete:type={Type.ICC_PROFILE.value}"),
        graph.add("buffersink"),
    ).configure()
    graph.vpush(frame)
    return graph.vpull()
