"""Generated footage, points and recordings."""

from functools import cache
from pathlib import Path

import av
import cv2
import numpy as np
import pytest

from ecogaze import Gaze

SHARED = Path(__file__).resolve().parents[2] / "shared"
HD = (1280, 720)
SMALL_AND_LARGE = {"320x240": (320, 240), "1080p": (1920, 1080)}
# Observers, and seconds at 1000 Hz.
RECORDINGS = {"10,000 samples": (1, 10), "a million samples": (20, 50)}


def shared(name):
    """Return the path of real input, without which the benchmark skips."""
    if not (SHARED / name).exists():
        pytest.skip("../shared is absent")
    return SHARED / name


def decode(path):
    """Only decode a video, on one thread, and return how many frames it has."""
    with av.open(path) as container:
        container.streams.video[0].codec_context.thread_count = 1
        return sum(1 for _ in container.decode(video=0))


def footage(size, frames, seed=0):
    """Yield RGB frames of a textured landscape that pans behind moving discs."""
    width, height = size
    random = np.random.default_rng(seed)
    canvas = (width + 2 * frames, height)
    layers = [
        random.random((height // n + 2, canvas[0] // n + 2, 3), np.float32) for n in (90, 20, 5)
    ]
    ground = sum(
        w * cv2.resize(layer, canvas) for w, layer in zip((150, 70, 30), layers, strict=True)
    )
    ground = ground.astype(np.uint8)
    start, speed = random.random((6, 2)) * size, random.normal(0, width / 200, (6, 2))
    for index in range(frames):
        frame = ground[:, 2 * index : 2 * index + width].copy()
        for x, y in (start + index * speed) % size:
            cv2.circle(frame, (int(x), int(y)), height // 20, (250, 240, 40), -1, cv2.LINE_AA)
        yield frame


def clustered(count, size, seed=1):
    """Return whole (x, y) around four targets."""
    random = np.random.default_rng(seed)
    targets = random.uniform(0.2, 0.8, (4, 2)) * size
    points = targets[random.integers(0, 4, count)] + random.normal(0, size[0] / 40, (count, 2))
    return points.clip(0, np.subtract(size, 1)).astype(int)


@cache
def recording(observers, seconds, rate_hz=1000):
    """Return numbered observers' fixations and saccades on a 720p frame."""
    from eye_movements import viewing  # in tests/, which only pytest puts on the path

    rows = slice(seconds * rate_hz)
    parts = [viewing(rate_hz, 4 * seconds, seed)[0].take(rows) for seed in range(observers)]
    columns = (np.concatenate([getattr(p, name) for p in parts]) for name in ("time_s", "x", "y"))
    return Gaze(*columns, np.arange(observers).repeat(len(parts[0])), **parts[0].facts())


def columns_of(gaze):
    return gaze.observer, gaze.time_s, gaze.x, gaze.y


def one_pass(gaze):
    """Read each column once."""
    return [column.max() for column in columns_of(gaze)]


def walk(rows, seed=0):
    steps = np.random.default_rng(seed).normal(0, 0.5, (rows, 2))
    return np.round(500 + np.cumsum(steps, axis=0) % 200, 1)


def write_asc(path, rows, blocks=1):
    points = walk(rows)
    lines = [
        f"{10**6 + i}\t{x:7.1f}\t{y:7.1f}\t 988.0\t{x + 4:7.1f}\t{y - 2:7.1f}\t 1305.0\t.....\n"
        for i, (x, y) in enumerate(points.tolist())
    ]
    for i in range(300, rows, 300):
        start = 1_000_000 + i - 250
        lines[i] += f"EFIX L   {start}\t{start + 250}\t251\t  512.0\t  384.0\t   1288\n"
    block = (
        "START\t1000000 \tLEFT\tRIGHT\tSAMPLES\tEVENTS\n"
        "SAMPLES\tGAZE\tLEFT\tRIGHT\tRATE\t1000.00\tTRACKING\tCR\tFILTER\t2\n"
        f"{''.join(lines)}END\t{1_000_000 + rows} \tSAMPLES\tEVENTS\tRES\t  47.75\t  45.92\n"
    )
    with path.open("w") as file:
        file.write("** CONVERTED FROM made.edf\nMSG\t999000 DISPLAY_COORDS 0 0 1023 767\n")
        file.writelines([block] * blocks)
    return points
