"""Rank a clip's places and seconds by the gaze they draw: python rank_drone_clip.py flight.mp4."""

import sys

import numpy as np

import ecogaze

TILES = 6  # along each side of the frame

# People who watch aerial video do not favour its centre, so that prior is turned off.
gaze = ecogaze.simulate(
    sys.argv[1], observers=100, seed=1, model="calibrated", centre_weight=0
).gaze

width, height = gaze.size
# Whole seconds only, and not the first, in which observers still leave the centre.
seconds = np.arange(1, int(gaze.time_s.max() + 1.5 / gaze.fps) + 1)
if len(seconds) < 2:
    sys.exit("the clip must last two seconds or more")
xs, ys = np.linspace(0, width, TILES + 1), np.linspace(0, height, TILES + 1)
counts, _ = np.histogramdd([gaze.time_s, gaze.x, gaze.y], bins=[seconds, xs, ys])
shares = counts / counts.sum(axis=(1, 2), keepdims=True).clip(1)

for span in np.argsort(-shares.max(axis=(1, 2)))[:10]:
    column, row = np.unravel_index(shares[span].argmax(), (TILES, TILES))
    place = f"x {xs[column]:.0f}-{xs[column + 1]:.0f}, y {ys[row]:.0f}-{ys[row + 1]:.0f}"
    print(f"{shares[span].max():.0%} of gaze in second {seconds[span]}: {place}")
