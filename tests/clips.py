"""Small video files of every awkward kind, made on the spot."""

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
        stream.height, stream.width = frames[0].shape[:2]
        stream.pix_fmt, stream.codec_context.time_base = pixels, tick
        stream.codec_context.thread_count = 1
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
