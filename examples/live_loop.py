"""Follow a camera, stream or file as it plays: python live_loop.py 0, or live_loop.py clip.mp4."""

import sys
import time
from pathlib import Path

import cv2
import numpy as np

import ecogaze

NOMINAL_FPS = 30  # the times below set the observers' pace, whatever the real rate


def timed_frames(source):
    """Yield each RGB frame with its time in seconds: a file's own, or else when it arrived."""
    if Path(source).is_file():
        yield from ((frame.rgb(), frame.time_s) for frame in ecogaze.open_video(source))
        return
    capture, first_s = cv2.VideoCapture(int(source) if source.isdigit() else source), None
    while capture.grab():
        now_s = time.perf_counter()
        first_s = now_s if first_s is None else first_s
        yield capture.retrieve()[1][..., ::-1], now_s - first_s
    capture.release()


if len(sys.argv) != 2:
    sys.exit(__doc__)
simulator = None
for frame, time_s in timed_frames(sys.argv[1]):
    if simulator is None:
        simulator = ecogaze.Simulator(frame.shape[1::-1], NOMINAL_FPS, observers=30, seed=1)
    # Without the time, every dropped frame would put the observers' clock behind the world's.
    x, y = np.median(simulator.step(frame, time_s=time_s), axis=0)
    print(f"{time_s:.3f} s: the crowd looks near ({x:.0f}, {y:.0f})")
if simulator is None:
    sys.exit(f"cannot read {sys.argv[1]}")
