"""The share of people's gaze that examples/reframe.py keeps, beside the centre crop's.

usage: python bench/reframing.py CLIPS [PARAMETERS.json]

It takes every clip of the dataset CLIPS that is 16:9. The example's path was tuned on the six hevc
clips that are slightly narrower, which are thus left out. The shipped weights of the map's cues
were fitted to all shared clips; a parameter file can give those of a fit that left these out.
"""

import runpy
import sys
from pathlib import Path

import numpy as np

from ecogaze.dataset import open_dataset

EXAMPLE = runpy.run_path(str(Path(__file__).parents[1] / "examples" / "reframe.py"))


def main(folder, parameters=None):
    rows = []
    for clip in open_dataset(folder):
        if clip.size[0] * 9 == clip.size[1] * 16:
            (width, _), lefts = EXAMPLE["plan"](clip.video(), parameters)
            rows.append(EXAMPLE["kept_shares"](clip.trial(), width, lefts))
            print(f"{clip.name:16} path {rows[-1][0]:.1%}, centre {rows[-1][1]:.1%}", flush=True)
    followed, centred = np.mean(rows, axis=0)
    print(f"mean of {len(rows)} clips: path {followed:.1%}, centre {centred:.1%}")


if __name__ == "__main__":
    main(*sys.argv[1:])
