"""Small video files of every awkward kind, made on the spot."""

import io
import zlib
from fractions import Fraction

import av
import numpy as np

SIZE = (96, 64)


def numbered_frames(count, size=SIZE):
    """Return RGB frames with noise below and a top band whose brightness tells their number."""
    width, height = size
    frames = np.random.default_rng(0).integers(60, 200, (count, height, width, 3), np.uint8)
    frames[:, : height // 2] = (20 + 8 * np.arange(count)).reshape(-1, 1, 1, 1)
    return frames


def number_of(frame):
    return round((float(frame.shrunk_grey((1, 4))[0, 0]) - 20) / 8)


def encode(
    path,
    frames,
    codec="libx264",
    *,
    fps=25,
    pixels="yuv420p",
    times_ms=None,
    options=None,
    muxing=None,
    audio_s=0,
    prepare=lambda stream: None,
    convert=None,
):
    """Write RGB frames; `prepare(stream)` may set anything else, and `convert` goes to swscale."""
    tick = 1 / Fraction(fps) if times_ms is None else Fraction(1, 1000)
    with av.open(str(path), "w", container_options=muxing or {}) as container:
        stream = container.add_stream(codec, Fraction(fps), options or {})
        encoder = stream.codec_context
        encoder.height, encoder.width = frames[0].shape[:2]
        encoder.pix_fmt, encoder.time_base, encoder.thread_count = pixels, tick, 1
        prepare(stream)
        sound = container.add_stream("mp2", 44100, layout="mono") if audio_s else None
        for index, rgb in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(rgb, "rgb24").reformat(
                format=pixels, **convert or {}
            )
            frame.pts, frame.time_base = index if times_ms is None else times_ms[index], tick
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
        if sound:
            silence = np.zeros((1, 44100 * audio_s), np.int16)
            samples = av.AudioFrame.from_ndarray(silence, "s16", "mono")
            samples.sample_rate, samples.pts = 44100, 0
            container.mux([*sound.encode(samples), *sound.encode(None)])
    return path


def drifting_frames(count, size=SIZE):
    """Return RGB frames of a smooth texture that drifts, as the ground does under a drone."""
    width, height = size
    coarse = np.random.default_rng(1).integers(0, 256, (height // 4, (width + count) // 4 + 1, 3))
    ground = coarse.astype(np.uint8).repeat(4, 0).repeat(4, 1)
    return np.stack([ground[:, shift : shift + width] for shift in range(count)])


def signatures(frames):
    """Return each frame's number, time and a checksum of its pixels."""
    return [(frame.index, frame.time_s, zlib.crc32(frame.luma().tobytes())) for frame in frames]


class Pipe(io.RawIOBase):
    """Bytes that come a datagram at a time, and cannot be read again."""

    def __init__(self, data):
        self.unread = io.BytesIO(data)

    def readable(self):
        return True

    def readinto(self, buffer):
        return self.unread.readinto(memoryview(buffer)[:1316])
