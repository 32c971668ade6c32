"""The figures of docs/attention.md and docs/calibrated.md, by the shared folder's yardsticks.

usage: python bench/attention_accuracy.py WORK [attention] [deep]

WORK is that of tools/train.py, whose left_out/ has each clip's parameters from fits without it.
Maps and gaze are left in WORK/SOURCE.
"""

import itertools
import subprocess
import sys
from pathlib import Path

import numpy as np
from scipy.stats import ks_2samp

import ecogaze
from ecogaze import events, likeness
from ecogaze.calibration.measuring import OBSERVERS, measure_clip
from ecogaze.model.calibrated.forager import attention_for
from inputs import SHARED

LABELLED = "lund2013"
SEEDS = range(3)


def show(row, yardstick, *arguments):
    command = [sys.executable, "-B", SHARED / "yardsticks" / yardstick, *arguments]
    print(row, subprocess.check_output(command, text=True).splitlines()[-1], flush=True)


def write_clip(clip, number, given, source, folder):
    measured = measure_clip(clip, given, source)
    attention = attention_for(given, measured.setting)
    frames = itertools.takewhile(lambda frame: frame.time_s < likeness.LONGEST_S, clip.video())
    times_s, maps = zip(*((frame.time_s, attention.step(frame)) for frame in frames), strict=True)
    (folder / "maps" / clip.group).mkdir(parents=True, exist_ok=True)
    np.save(folder / "maps" / clip.group / clip.name, maps)
    for seed in SEEDS:
        prospects = measured.prospects(given, 100 * seed + number)
        x, y = measured.replay(given, prospects, np.array(times_s)).reshape(-1, 2).T
        gaze = ecogaze.Gaze(
            np.tile(times_s, OBSERVERS), x, y, np.repeat(range(OBSERVERS), len(times_s))
        )
        ecogaze.write_gaze(gaze, folder / f"gaze{seed}" / clip.group / f"{clip.name}.csv")


def show_photographs(source, folder):
    sets = sorted(table.parent for table in SHARED.glob("stills/*/fixations.csv"))
    for each in sets:
        (folder / each.name).mkdir(parents=True, exist_ok=True)
        for picture in sorted(each.glob("*.jpg"))[::10]:
            np.save(folder / each.name / picture.stem, ecogaze.saliency.image_map(picture, source))
    show(f"{source}, test photographs", "attention.py", folder, *sets)


def show_events(clips, left_out):
    """Compare the classifier's events on simulated and recorded gaze at 500 Hz."""
    sides = [[], []]
    for clip in clips:
        people = clip.gaze()
        run = ecogaze.simulate(
            clip.video(), 100, 1, parameters=left_out[clip.name], rate_hz=500,
            px_per_degree=people.px_per_degree,
        )  # fmt: skip
        for side, gaze in zip(sides, (run.gaze, people), strict=True):
            side.append(events.classify(gaze))
    for name, side in zip(("simulated", "people"), sides, strict=True):
        pursuing = [gaze.columns["label"] == "pursuit" for gaze in side]
        print(
            name,
            "pursuit:",
            *(f"{each.mean():.2f}" for each in (*pursuing, np.concatenate(pursuing))),
        )
    for label, measure in [("fixation", "duration_s"), ("saccade", "amplitude_px")]:
        values = [
            np.concatenate(
                [
                    getattr(found, measure)[found.label == label]
                    for found in map(events.from_labels, side)
                ]
            )
            for side in sides
        ]
        print(label, measure, f"K-S {ks_2samp(*values, nan_policy='omit').statistic:.2f}")


def main(work, *sources):
    clips = [clip for clip in ecogaze.dataset.open_dataset(SHARED / "clips") if clip.sources]
    left_out = {
        clip.name: ecogaze.model.load_parameters(Path(work, "left_out", f"{clip.name}.json"))
        for clip in clips
    }
    scored = [clip for clip in clips if clip.group != LABELLED]
    described = [clip.video_path.with_suffix(".json") for clip in scored]
    show_events([clip for clip in clips if clip.group == LABELLED], left_out)
    for source in sources or ("attention", "deep"):
        folder = Path(work, source)
        show_photographs(source, folder / "maps")
        for number, clip in enumerate(scored):
            write_clip(clip, number, left_out[clip.name], source, folder)
        show(f"{source}, clips", "attention.py", folder / "maps", *described)
        for seed in SEEDS:
            show(f"{source}, observers", "likeness.py", folder / f"gaze{seed}", *described)


if __name__ == "__main__":
    main(*sys.argv[1:])
