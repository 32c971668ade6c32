"""Prints the classifier's agreement with the coder of Lund 2013, beside REMoDNaV's.

    python bench/event_agreement.py PHOTOGRAPHS DOTS VIDEOS

Each folder is one set of CSV files, with time_s, x, y and the coder's label.
"""

import itertools
import logging
import sys
import warnings
from pathlib import Path

import numpy as np
import polars as pl

from ecogaze import Gaze, events

PX_PER_DEGREE = 31.51
KINDS = ("fixation", "saccade", "pursuit")
GRID = list(itertools.product([30, 40, 50, 60], [0.2, 0.4, 0.8], np.arange(0.6, 1.55, 0.1)))


def remodnav_labels(gaze):
    """One observer's labels by REMoDNaV, with its defaults."""
    import remodnav

    rate_hz = round(1 / np.median(np.diff(gaze.time_s)))
    classifier = remodnav.EyegazeClassifier(1 / gaze.px_per_degree, rate_hz)
    # Its filter fails where a recording starts or ends in lost samples, and needs an odd length.
    padding = 50 * np.isnan(gaze.x[np.r_[:30, -30:0]]).any()
    points = [np.pad(c, padding, constant_values=np.nanmean(c)) for c in (gaze.x, gaze.y)]
    filter_s = (max(int(0.019 * rate_hz), 5) | 1) / rate_hz
    logging.getLogger("remodnav").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        data = classifier.preproc(np.rec.fromarrays(points, names="x,y"), savgol_length=filter_s)
        found = classifier(data)
    names = {"FIXA": "fixation", "SACC": "saccade", "ISAC": "saccade", "PURS": "pursuit"}
    labels = np.full(len(points[0]), "other", "U8")
    for event in found:
        span = slice(round(event["start_time"] * rate_hz), round(event["end_time"] * rate_hz))
        labels[span] = names.get(event["label"], "other")
    return labels[padding : padding + len(gaze)]


def read_recordings(folder):
    for path in sorted(folder.glob("*.csv")):
        table = pl.read_csv(path)
        for rows in table.partition_by("observer") if "observer" in table else [table]:
            yield Gaze.from_table(rows, px_per_degree=PX_PER_DEGREE)


def confusion(gaze, labels):
    """Samples by the coder's label and by ours, over those that the coder gave one of KINDS."""
    coded = gaze.columns["label"]
    ours = [*(labels == kind for kind in KINDS), ~np.isin(labels, KINDS)]
    return np.array([[np.sum((coded == kind) & each) for each in ours] for kind in KINDS])


def kappas(confusions, sets):
    """Each set's kappa, from [recording, coder's label, our label]."""
    found = []
    for number in np.unique(sets):
        shares = confusions[sets == number].sum(axis=0) / confusions[sets == number].sum()
        chance = shares.sum(axis=1) @ shares.sum(axis=0)[: len(KINDS)]
        found.append((np.trace(shares) - chance) / (1 - chance))
    return found


def left_out(candidates, sets, groups):
    """Each group's confusions, with the thresholds that are best on the other groups."""
    chosen = np.empty_like(candidates[0])
    for group in np.unique(groups):
        rest = groups != group
        best = np.argmax([np.mean(kappas(each[rest], sets[rest])) for each in candidates])
        chosen[~rest] = candidates[best][~rest]
    return chosen


def main(folders):
    found = [(n, gaze) for n, folder in enumerate(folders) for gaze in read_recordings(folder)]
    sets, recordings = np.array([n for n, _ in found]), [gaze for _, gaze in found]

    def ours(every=1, **limits):
        parts = [gaze.take(slice(None, None, every)) for gaze in recordings]
        return np.array(
            [confusion(g, events.classify(g, **limits).columns["label"]) for g in parts]
        )

    candidates = [
        ours(saccade_deg_per_s=peak, pursuit_deg_per_s=speed, pursuit_deg=reach)
        for peak, speed, reach in GRID
    ]
    results = {
        "recording left out": left_out(candidates, sets, np.arange(len(sets))),
        "set left out": left_out(candidates, sets, sets),
        "defaults": ours(),
        **{f"defaults, 1 sample in {every}": ours(every) for every in (4, 8, 16)},
        "REMoDNaV": np.array([confusion(gaze, remodnav_labels(gaze)) for gaze in recordings]),
    }
    print(f"{'':26}" + "".join(f"{name:>10}" for name in (*(f.name for f in folders), "mean")))
    for name, confusions in results.items():
        each = kappas(confusions, sets)
        print(f"{name:26}" + "".join(f"{value:10.3f}" for value in (*each, np.mean(each))))


if __name__ == "__main__":
    main(list(map(Path, sys.argv[1:])))
