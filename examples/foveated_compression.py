"""Spend bits only where people would look: python foveated_compression.py clip.mp4 folder."""

import sys
from pathlib import Path

import ecogaze

video, folder = ecogaze.open_video(sys.argv[1]), Path(sys.argv[2])
plain, foveated = folder / "plain.mp4", folder / "foveated.mp4"
encoder = {"crf": 23, "preset": "veryfast"}

gaze = ecogaze.simulate(video, observers=10, seed=1, model="calibrated").gaze
ecogaze.video.write_video(plain, video, video.fps, pixel_aspect=video.pixel_aspect, **encoder)
ecogaze.rendering.foveated_view(video, gaze, foveated, **encoder)

before, after = plain.stat().st_size, foveated.stat().st_size
print(f"{before:,} bytes plain, {after:,} foveated: {1 - after / before:.0%} saved")
