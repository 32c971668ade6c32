"""Prints the classifier's agreement with the coders of Lund 2013, beside REMoDNaV's.

    python bench/event_agreement.py FOLDER

The folder holds NAME.gaze.csv files with the columns label (coder RA) and label_mn (coder MN).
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
CODERS = {"RA": "label", "MN": "label_mn"}
GRID = list(itertools.product([0.2, 0.3, 0.4, 0.5, 0.7, 1, 1.5, 2], [0.5, 0.75, 1, 1.25, 1.5, 2]))


def remodnav_labels(gaze):
    """One observer's labels by REMoDNaV, with its defaults."""
    import remodnav

    rate_hz = round(1 / np.median(np.diff(gaze.time_s)))
    classifier = remodnav.EyegazeClassifier(1 / gaze.px_per_degree, rate_hz)
    # Its filter fails where a recording ends in lost samples, and needs an odd length.
    padding = 50 * np.isnan(gaze.x[-30:]).any()
    points = [np.append(c, [np.nanmean(c[-100:])] * padding) for c in (gaze.x, gaze.y)]
    filter_s = (max(int(0.019 * rate_hz), 5) | 1) / rate_hz
    logging.getLogger("remodnav").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        data = classifier.preproc(np.rec.fromarrays(points, names="x,y"), savgol_length=filter_s)
        found = classifier(data)
    names = {"FIXA": "fixation", "SACC": "saccade", "ISAC": "saccade", "PURS": "pursuit"}
    labels = np.full(len(gaze), "other", "U8")
    for event in found:
        span = slice(round(event["start_time"] * rate_hz), round(event["end_time"] * rate_hz))
        labels[span] = names.get(event["label"], "other")
    return labels


def read_recordings(folder):
    for path in sorted(folder.glob("*.gaze.csv")):
        table = pl.read_csv(path).with_columns(pl.col("label_mn").fill_null(""))
        for rows in table.partition_by("observer"):
            yield path.name, Gaze.from_table(rows, px_per_degree=PX_PER_DEGREE)


def overall_kappa(coded, labels):
    scored = np.isin(coded, KINDS)
    return events.kappa(coded[scored], labels[scored])


def kappas(coded, labels):
    """Over the three kinds together, then for each against all else."""
    coded, labels = coded[coded != ""], labels[coded != ""]
    each = [events.kappa(coded == kind, labels == kind) for kind in KINDS]
    return " ".join(f"{value:8.2f}" for value in [overall_kappa(coded, labels), *each])


def left_out(candidates, coded, groups):
    """Each group's labels, with the two pursuit constants chosen on the other groups."""
    labels = np.empty_like(candidates[0])
    for group in np.unique(groups):
        rest = groups != group
        scores = [
            sum(overall_kappa(by[rest], candidate[rest]) for by in coded.values())
            for candidate in candidates
        ]
        labels[~rest] = candidates[np.argmax(scores)][~rest]
    return labels


def main(folder):
    clips, recordings = zip(*read_recordings(folder), strict=True)
    lengths = list(map(len, recordings))
    coded = {
        coder: np.concatenate([gaze.columns[column] for gaze in recordings]).astype(str)
        for coder, column in CODERS.items()
    }

    def ours(every=1, **constants):
        parts = (gaze.take(slice(None, None, every)) for gaze in recordings)
        labelled = [events.classify(part, **constants).columns["label"] for part in parts]
        return np.concatenate(labelled).astype(str)

    candidates = [ours(pursuit_deg_per_s=speed, pursuit_deg=reach) for speed, reach in GRID]
    results = {
        "ecogaze, recording left out": left_out(
            candidates, coded, np.repeat(range(len(lengths)), lengths)
        ),
        "ecogaze, clip left out": left_out(candidates, coded, np.repeat(clips, lengths)),
        "ecogaze, defaults": ours(),
        "REMoDNaV": np.concatenate([remodnav_labels(gaze) for gaze in recordings]),
    }
    print(f"{'':40}" + " ".join(f"{name:>8}" for name in ("all", *KINDS)))
    for (name, labels), coder in itertools.product(results.items(), coded):
        print(f"{name + ' against ' + coder:40}{kappas(coded[coder], labels)}")
    both = coded["MN"] != ""
    print(f"{'MN against RA':40}{kappas(coded['RA'][both], coded['MN'][both])}")
    for every in (4, 8, 16):
        thinned = np.concatenate([gaze.columns["label"][::every] for gaze in recordings])
        print(f"{f'defaults, 1 sample in {every}, against RA':40}", end="")
        print(kappas(thinned.astype(str), ours(every)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
