"""The figures of docs/calibrated.md, each from a fit that left its clip out.

usage: python bench/calibrated_accuracy.py CLIPS [--deep] [--parts] [--seed N] [--gaze DIR]

CLIPS holds the folders hevc, sfu, ascmn and lund2013. --parts adds what each cue and behaviour
contributes. --gaze keeps the simulated gaze as DIR/ROW/FOLDER/CLIP.csv, for other scorers.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.stats import ks_2samp

import ecogaze
from ecogaze import events, likeness
from ecogaze.calibration.measuring import measure_clip
from ecogaze.calibration.validation import assign_folds
from ecogaze.calibration.weights import fit_weights
from ecogaze.dataset import open_dataset
from ecogaze.saliency.attention.cues import CENTRE_CUES, CUES, MOTION_CUES
from ecogaze.saliency.attention.network import network_features

LABELLED = "lund2013"
SEEDS = (1, 2)
BEHAVIOURS = {
    "crowding": ("saccade", {"crowding": 0.0}),
    "returns": ("saccade", {"returns": 0.0}),
    "horizontal bias": ("saccade", {"upright": 1.0}),
    "pursuit": ("fixation", {"pursuit_gain": 0.0}),
    "impatience": ("fixation", {"impatience": 0.0}),
    "reaction to cuts": ("fixation", {"reaction_s": 3600.0}),
    "differences between observers": ("fixation", {"observer_spread": 0.0}),
}


def show(row, scores):
    mean = likeness.average(scores)
    print(f"| {row} | {mean.skill:.3f} | {mean.cc:.3f} | {mean.moves_ks:.3f} |", flush=True)


def write_left_out_gaze(clips, left_out, saliency, folder):
    for clip in clips:
        frames = (frame for frame in clip.video() if frame.time_s < likeness.LONGEST_S + 0.1)
        simulator = ecogaze.Simulator(
            clip.size, clip.fps, 30, 1, parameters=left_out[clip.name], saliency=saliency,
            pixel_aspect=float(clip.video().pixel_aspect),
        )  # fmt: skip
        times_s, positions = zip(*((f.time_s, simulator.step(f)) for f in frames), strict=True)
        x, y = np.transpose(positions).reshape(2, -1)
        gaze = ecogaze.Gaze(np.tile(times_s, 30), x, y, np.repeat(range(30), len(times_s)))
        (folder / clip.group).mkdir(parents=True, exist_ok=True)
        ecogaze.write_gaze(gaze, folder / clip.group / f"{clip.name}.csv")


def show_events(clips, left_out):
    """Compare with the coders' labels the model's own actions, and the classifier's labels."""
    runs = [
        ecogaze.simulate(
            clip.video(), 30, 1, parameters=left_out[clip.name], rate_hz=500,
            px_per_degree=clip.px_per_degree,
        ).gaze
        for clip in clips
    ]  # fmt: skip

    def measures(gazes, column):
        found = [events.from_labels(gaze, column) for gaze in gazes]
        durations = [part.duration_s[part.label == "fixation"] for part in found]
        amplitudes = [
            part.amplitude_px[np.strings.endswith(part.label, "saccade")] for part in found
        ]
        return np.concatenate(durations), np.concatenate(amplitudes)

    people = measures([clip.gaze() for clip in clips], "label")
    for row, ours in {
        "actions": measures(runs, "action"),
        "classified": measures(map(events.classify, runs), "label"),
    }.items():
        for name, a, b in zip(("duration s", "amplitude px"), ours, people, strict=True):
            distance = ks_2samp(a, b, nan_policy="omit").statistic
            print(
                f"{row}, {name}: K-S {distance:.3f}; {np.nanmedian(a):.3g}, {np.nanmedian(b):.3g}"
            )


def show_parts(clips, left_out):
    watched = [measure_clip(clip, network_features, likeness.LONGEST_S) for clip in clips]
    fold_of = assign_folds(watched, 5)
    scored = [index for index, clip in enumerate(clips) if clip.group != LABELLED]

    def vary(row, change):
        changed = [(watched[index], change(left_out[clips[index].name])) for index in scored]
        show(row, [clip.score(p, p.landscape, seed) for clip, p in changed for seed in SEEDS])

    def refit(row, cues, seen=watched):
        others = {
            n: [c for c, fold in zip(seen, fold_of, strict=True) if fold != n] for n in fold_of
        }
        weights = {n: fit_weights(used, cues) for n, used in others.items()}
        fits = [(seen[i], left_out[clips[i].name], weights[fold_of[i]]) for i in scored]
        show(row, [clip.score(p, w, seed) for clip, p, w in fits for seed in SEEDS])

    vary("everything", lambda p: p)
    blind = [replace(c, looks=[replace(k, features=None) for k in c.looks]) for c in watched]
    refit("without the network", CUES, blind)
    refit("without motion", CENTRE_CUES)
    refit("without the centre prior", MOTION_CUES)
    for cue in CUES[2:]:
        refit(f"without {cue}", [name for name in CUES if name != cue])
    vary("without focus", lambda p: replace(p, focus=1.0))
    for name, (stage, values) in BEHAVIOURS.items():
        vary(
            f"without {name}",
            lambda p, stage=stage, values=values: replace(
                p, **{stage: replace(getattr(p, stage), **values)}
            ),
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clips", type=Path)
    parser.add_argument("--deep", action="store_const", const="deep")
    parser.add_argument("--parts", action="store_true")
    parser.add_argument("--gaze", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()

    clips = open_dataset(given.clips)
    scored = [clip for clip in clips if clip.group != LABELLED]
    result = ecogaze.calibration.calibrate(
        clips, saliency=given.deep, seed=given.seed, progress=True
    )
    for row, saliency in {"calibrated": None, **({"deep": "deep"} if given.deep else {})}.items():
        show(row, [result.scores[row][clip.name] for clip in scored])
        for group in sorted({clip.group for clip in scored}):
            show(f"  {group}", [result.scores[row][c.name] for c in scored if c.group == group])
        if given.gaze:
            write_left_out_gaze(scored, result.left_out, saliency, given.gaze / row)
    show_events([clip for clip in clips if clip.group == LABELLED], result.left_out)
    if given.parts:
        show_parts(clips, result.left_out)


if __name__ == "__main__":
    main()
