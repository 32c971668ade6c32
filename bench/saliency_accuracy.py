"""Score each source of saliency against recorded gaze.

usage: python bench/saliency_accuracy.py CLIPS [SOURCE...]

CLIPS holds the folders sfu, ascmn and hevc. The table of docs/saliency.md is printed.
"""

import math
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

from ecogaze import density, metrics, saliency
from ecogaze.dataset import open_dataset
from ecogaze.geometry import drop_outside

SETS = ("sfu", "ascmn", "hevc")
LONGEST_S, EVERY_S = 12, 0.2
DIAGONAL = 320  # of the grid on which maps are scored
OTHER_POINTS = 100  # from each other clip, for the shuffled AUC


def shares_of(gaze):
    """Return some gaze points as shares of the frame's sides."""
    points = gaze.points[np.isfinite(gaze.x)] / gaze.size
    return np.random.default_rng(0).choice(points, OTHER_POINTS)


def score_clip(clip, gaze, other_shares, names):
    """Return each source's mean CC, SIM, NSS, AUC-Judd and shuffled AUC."""
    video = clip.video()
    grid = tuple(round(side * DIAGONAL / math.hypot(*video.size)) for side in video.size)
    x, y = (gaze.points / video.size * grid).T
    truths = density.frame_maps(
        gaze.replace(x=x, y=y, size=grid, px_per_degree=None), video.clock()
    )
    sources = {name: saliency.open_source(name, video.size, video.fps) for name in names}
    centre, scores = density.centre_prior(grid, sigma_share=0.17), defaultdict(list)
    for frame in video:
        if frame.time_s >= LONGEST_S:
            break
        maps = {name: source.step(frame) for name, source in sources.items()}
        if frame.index % round(EVERY_S * video.fps) or frame.index == 0:
            continue
        truth, points = truths[frame.index], truths.points[frame.index]
        for name, found in (maps | {"centre prior": centre}).items():
            enlarged = density.resize(found, grid).clip(min=0)
            five = metrics.score(enlarged, truth, points)
            shuffled = metrics.auc_shuffled(enlarged, points, other_shares * grid)
            scores[name].append([five.cc, five.sim, five.nss, five.auc_judd, shuffled])
    return {name: np.nanmean(rows, axis=0) for name, rows in scores.items()}


def main(clips_folder, *names):
    names = names or [name for name in saliency.SOURCES if name not in ("attention", "deep")]
    clips = [clip for name in SETS for clip in open_dataset(Path(clips_folder, name))]
    gazes = [drop_outside(clip.gaze()) for clip in clips]
    shares = np.array([shares_of(gaze) for gaze in gazes])
    results = [
        score_clip(clip, gaze, np.delete(shares, index, axis=0).reshape(-1, 2), names)
        for index, (clip, gaze) in enumerate(zip(clips, gazes, strict=True))
    ]
    print(f"{len(clips)} clips\n\n| Source | CC | SIM | NSS | AUC-Judd | shuffled AUC |")
    print("|---|" + "--:|" * 5)
    for name in results[0]:
        means = np.mean([result[name] for result in results], axis=0)
        print(f"| {name} | {' | '.join(f'{mean:.3f}' for mean in means)} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
