"""Compare people, the published model and arg max, as Fig. 6 of the model's paper does.

usage: python bench/central_comparison.py CLIPS FIGURE.png

CLIPS holds the folders sfu, ascmn and hevc. The table of docs/compare.md is printed.
"""

import math
import sys
from pathlib import Path

import numpy as np

import ecogaze
from ecogaze import likeness, reports
from ecogaze.dataset import open_dataset

SAMPLED_SETS = ("sfu", "ascmn")
SETS = (*SAMPLED_SETS, "hevc")  # which holds only fixations, and so no amplitudes
MODELS = {"paper": "published model", "argmax": "arg max"}
DIAGONAL_PX = 800  # amplitudes are scaled to the paper's 640x480


def measure(clip):
    """Yield a name, the amplitudes, their K-S distance to people's and the likeness."""
    people, scale = clip.gaze(), DIAGONAL_PX / math.hypot(*clip.size)

    def result(comparison, side, row):
        scores = comparison.tables["likeness"]
        score = likeness.Likeness(
            *(scores[key][row] for key in ("energy", "centre_energy", "cc", "moves_ks"))
        )
        return (
            side.shifts.amplitude_px * scale,
            tables["amplitudes"]["ks"][row + 1]
            if "amplitudes" in (tables := comparison.tables)
            else np.nan,
            score,
        )

    for model, name in MODELS.items():
        crowd = ecogaze.simulate(clip.video(), observers=30, seed=1, model=model).gaze
        comparison = ecogaze.comparison.compare(crowd, people, clip.video())
        yield name, result(comparison, comparison.sides.crowd, 0)
    yield "people", result(comparison, comparison.sides.people, 1)
    yield "centre cloud", result(comparison, comparison.sides.centre, 2)


def draw(axes, gaze, amplitudes):
    edges = np.arange(0, 501, 20)
    density = np.histogram(amplitudes, edges)[0] / len(amplitudes) / np.diff(edges)
    style = {"color": "#888888", "linestyle": "--"} if gaze == "centre cloud" else {}
    axes.plot((edges[1:] + edges[:-1]) / 2, density, label=gaze, **style)


def main(clips_folder, figure_path):
    figure, panels = reports.new_figure(1, len(SAMPLED_SETS), sharey=True)
    panel_of = dict(zip(SAMPLED_SETS, panels, strict=True))
    print("| Clips | Gaze | mean | median | mode | K-S | skill | cc | moves_ks |")
    print("|---|---|" + "--:|" * 7)
    for name in SETS:
        clips = [dict(measure(clip)) for clip in open_dataset(Path(clips_folder, name))]
        for gaze in ["people", *MODELS.values(), "centre cloud"]:
            parts, distances, scores = zip(*(clip[gaze] for clip in clips), strict=True)
            amplitudes, score = np.concatenate(parts), likeness.average(scores)
            cells = [""] * 4
            if name in SAMPLED_SETS:
                mode = np.bincount(amplitudes.astype(int)).argmax() + 0.5
                lengths = amplitudes.mean(), np.median(amplitudes), mode
                cells = [*(f"{length:.1f}" for length in lengths), f"{np.mean(distances):.2f}"]
                draw(panel_of[name], gaze, amplitudes)
            cells += [f"{value:.2f}" for value in (score.skill, score.cc, score.moves_ks)]
            print(f"| {name} | {gaze} | {' | '.join(cells)} |")
    for name, axes in panel_of.items():
        axes.set(title=name, xlabel="amplitude (px at 640x480)")
        reports.log_axes(axes, "y")
    panels[0].set(ylabel="density", ylim=(1e-6, 0.1))
    lines = panels[0].get_legend_handles_labels()
    figure.legend(*lines, loc="outside upper center", ncols=4, frameon=False)
    figure.savefig(figure_path, dpi=110)


if __name__ == "__main__":
    main(*sys.argv[1:])
