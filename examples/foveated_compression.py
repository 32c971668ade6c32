"""Spend bits only where people would look: python foveated_compression.py clip.mp4 folder."""

import sys
from pathlib import Path

import ecogaze

STRETCH_S = 3

video, folder = ecogaze.open_video(sys.argv[1]), Path(sys.argv[2])
gaze = ecogaze.simulate(video, observers=5, seed=1, model="calibrated", rate_hz=1).gaze


def foveated(frame):
    # Blur that jumps with each saccade costs more bits than it saves, so it is held steady: sharp
    # wherever anyone looks during this stretch.
    stretch = min(frame.time_s, gaze.time_s.max()) // STRETCH_S
    points = gaze.points[gaze.time_s // STRETCH_S == stretch]
    return ecogaze.rendering.foveal_blur(frame.rgb(), points, growth=0.05)


def encoded_bytes(name, frames):
    settings = {"clock": video.clock(), "pixel_aspect": video.pixel_aspect, "preset": "veryfast"}
    ecogaze.video.write_video(folder / name, frames, **settings)
    return (folder / name).stat().st_size


before = encoded_bytes("plain.mp4", (frame.rgb() for frame in video))
after = encoded_bytes("foveated.mp4", map(foveated, video))
print(f"{before:,} bytes plain, {after:,} foveated: {1 - after / before:.0%} saved")
