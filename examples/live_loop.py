"""Follow a camera, stream or file as it plays: python live_loop.py 0, or live_loop.py clip.mp4."""

import sys

import cv2
import numpy as np

import ecogaze

source = sys.argv[1]
capture = cv2.VideoCapture(int(source) if source.isdigit() else source)
has_frame, frame = capture.read()
if not has_frame:
    sys.exit(f"cannot read {source}")

height, width = frame.shape[:2]
fps = capture.get(cv2.CAP_PROP_FPS)
simulator = ecogaze.Simulator((width, height), fps, observers=30, seed=1, channels="bgr")

while has_frame:
    x, y = np.median(simulator.step(frame), axis=0)
    print(f"frame {simulator.frames_seen - 1}: the crowd looks near ({x:.0f}, {y:.0f})")
    has_frame, frame = capture.read()
capture.release()
