"""Files from real trackers, against independent readings of them."""

import json

import numpy as np
import pytest

from ecogaze import read_gaze
from ecogaze.dataset import open_dataset
from ecogaze.readers.options import TIME_UNITS

FOLDERS = [
    *("bids", "crcns_eye1", "eyelink_asc", "eyetrackuav1", "eyetrackuav2"),
    *("gazecom", "gazepoint", "pupil_labs", "smi", "tobii_prolab"),
]
EYES = {"gaze": None, "combined": None} | {e: e for e in ("left", "right", "binocular", "dominant")}


def stored_points(gaze, name):
    if name.startswith("core"):
        return np.column_stack([gaze.x / 200, 1 - gaze.y / 100])
    return gaze.points / (200, 100) if "all_gaze" in name else gaze.points


@pytest.mark.parametrize("folder", FOLDERS)
def test_samples(shared, folder):
    folder = shared / "formats" / folder
    entries = json.loads((folder / "expected.json").read_text()).items()
    streams = [(name, entry, key) for name, entry in entries for key in EYES if key in entry]
    assert streams
    for name, entry, key in streams:
        in_fractions = name.startswith("core") or "all_gaze" in name
        gaze = read_gaze(folder / name, EYES[key], size=(200, 100) if in_fractions else None)
        expected, points = entry[key], stored_points(gaze, name)
        seen = np.flatnonzero(np.isfinite(gaze.x))
        assert (len(gaze), len(gaze) - len(seen)) == (expected["n_samples"], expected["n_lost"])
        np.testing.assert_allclose(points[seen].mean(axis=0), expected["mean_valid_xy"])
        first, last = expected["first_valid"], expected["last_valid"]
        assert (seen[0], seen[-1]) == (first["row"], last["row"])
        np.testing.assert_allclose(points[seen[[0, -1]]], [[e["x"], e["y"]] for e in (first, last)])
        stored = gaze.time_s * TIME_UNITS[entry["time_unit"].split()[0]]
        if entry["rate_hz"] == 2000:
            np.testing.assert_allclose(np.median(np.diff(stored)), 0.5)
            stored = np.floor(stored + 1e-6)
        np.testing.assert_allclose(stored[seen[-1]] - stored[seen[0]], last["t"] - first["t"])
        steps = np.diff(stored)
        wanted = [expected["median_dt"], expected["max_dt"]]
        np.testing.assert_allclose([np.median(steps), steps.max()], wanted, rtol=1e-6)


def test_smi_events(shared):
    path = shared / "formats/smi/begaze_events.txt"
    listed = read_gaze(path, "left", hold_fixations=False)
    assert len(listed) == 69
    assert (*listed.points[0], listed.columns["duration_s"][0]) == (951.83, 791.4, 0.241786)
    assert listed.metadata["clock_origin"] == 167531377718
    assert read_gaze(path).points[0].tolist() == [951.83, 791.4]


def test_labels(shared):
    def counts(name):
        labels = read_gaze(shared / "formats" / name).columns["label"].tolist()
        return [labels.count(label) for label in ("fixation", "saccade", "pursuit")]

    assert counts("gazecom/labelled.arff") == [3850, 710, 267]
    assert counts("crcns_eye1/SYNTHETIC_clip.e-ceyeS") == [171, 10, 30]


def test_bids_inherits_its_description(shared):
    (path,) = (shared / "formats/bids/inheritance_example").rglob("*.gz")
    gaze = read_gaze(path, "left")
    assert (len(gaze), gaze.size) == (0, (1919, 1079))


def test_datasets(shared):
    clips = {clip.name: clip for clip in open_dataset(shared / "clips")}
    assert len(clips) == 40
    assert (clips["bus"].group, clips["bus"].conditions) == ("sfu", ("gaze", "second_viewing"))
    assert clips["BQSquare"].conditions == ("gaze",)
    assert clips["triple_jump"].gaze().px_per_degree == 31.51
    (drone,) = open_dataset(shared / "formats/eyetrackuav1")
    assert (drone.gaze().observers, drone.size) == (["o3", "o4"], (1280, 720))
    (drone,) = open_dataset(shared / "formats/eyetrackuav2")
    assert drone.recording("TASK").button_presses().time_s.tolist() == [0.399]
