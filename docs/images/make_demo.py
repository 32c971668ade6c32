"""Remake demo.jpg from the demo's own output: python docs/images/make_demo.py."""

import tempfile
from pathlib import Path

import cv2
import numpy as np

import ecogaze
from ecogaze.demo import run_demo

FRAME = 150

with tempfile.TemporaryDirectory() as folder:
    scene, gaze, trails, _ = run_demo(folder, observers=30, model="calibrated")
    heat = Path(folder) / "heat.mp4"
    ecogaze.rendering.overlay(scene, ecogaze.read_gaze(gaze), heat, "heat", crf=12)
    halves = [
        ecogaze.open_video(path).frame(FRAME).shrunk_rgb((640, 360)) for path in (trails, heat)
    ]

picture = np.hstack([halves[0], np.full((360, 8, 3), 255), halves[1]]).round().astype(np.uint8)
cv2.imwrite(
    str(Path(__file__).with_name("demo.jpg")), picture[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 88]
)
