"""Rank a clip's seconds by how much one place stands out: python rank_drone_clip.py flight.mp4.

It reads the attention map, which has no chance in it, so every run gives the same ranking.
"""

import sys
from itertools import groupby

import numpy as np

import ecogaze

TILES = 6  # along each side of the frame

if len(sys.argv) != 2:
    sys.exit(__doc__)
video = ecogaze.open_video(sys.argv[1])
clock = video.clock()
# EyeTrackUAV2 found that the usual centre prior does not hold for aerial video, so it is off.
maps = ecogaze.saliency.video_maps(video, size=(TILES, TILES), centre_weight=0)

by_second = groupby(zip(clock.edges_s, maps, strict=False), lambda pair: int(pair[0]))
shares = {second: np.mean([tiles for _, tiles in pairs], axis=0) for second, pairs in by_second}
# A last fraction of a second would be ranked on a few frames.
whole = [second for second in shares if second == 0 or second + 0.99 <= clock.duration_s]

xs, ys = (np.linspace(0, side, TILES + 1) for side in video.size)
print(f"Predicted gaze in each second's best tile; an even spread gives {1 / TILES**2:.0%}.")
for second in sorted(whole, key=lambda second: -shares[second].max())[:10]:
    row, column = np.unravel_index(shares[second].argmax(), (TILES, TILES))
    place = f"x {xs[column]:.0f}-{xs[column + 1]:.0f}, y {ys[row]:.0f}-{ys[row + 1]:.0f}"
    print(f"{shares[second].max():.0%} in second {second}: {place}")
