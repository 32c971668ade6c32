"""One made-up file for each kind of recording that is easily misread, with its right values."""

import json
from pathlib import Path

import numpy as np
import pytest

from ecogaze import FormatError, read_gaze

FOLDER = Path(__file__).parents[1] / "data/recordings"
EXPECTED = json.loads((FOLDER / "expected.json").read_text())
# The refusal of the starts that a spreadsheet rounded advises this.
ADVISED = {"rounded-starts-a.csv": {"columns": {"start": ""}}}


def read(name, *eye, **options):
    path = FOLDER / name
    return read_gaze(next(path.rglob("*eye1*.gz")) if path.is_dir() else path, *eye, **options)


def valid(gaze):
    return gaze.points[~np.isnan(gaze.x)]


@pytest.mark.parametrize("name", EXPECTED)
def test_listed_values(name):
    options = EXPECTED[name]["options"] | ADVISED.get(name, {})
    gaze, listed = read(name, **options), read(name, hold_fixations=False, **options)
    mean_x, mean_y = valid(gaze).mean(axis=0)
    last_step_s = 0.002 * ("fixation" in gaze.columns)
    found = {
        "observers": len(gaze.observers),
        "fixations": len(listed),
        "samples": len(gaze),
        "valid_samples": len(valid(gaze)),
        "duration_s": pytest.approx(np.ptp(gaze.time_s) + last_step_s, abs=0.001),
        "first_x": pytest.approx(gaze.x[0], abs=0.01),
        "mean_x": pytest.approx(mean_x, abs=0.01),
        "mean_y": pytest.approx(mean_y, abs=0.01),
    }
    right = EXPECTED[name]["right"]
    assert {key: found[key] for key in right} == right


@pytest.mark.parametrize(
    ("name", "options", "counts", "mean"),
    [
        ("no-header-a.asc", {}, (80, 75), (751.6, 470.9)),
        ("no-header-b.csv", {"columns": {"time": 1, "x": 2, "y": 3}}, (80, 78), (863.7, 258.7)),
        ("no-header-b.csv", {"columns": {"time": 0, "x": 1, "y": 2}}, (80, 78), (863.7, 258.7)),
        ("tobii_studio.tsv", {}, (24, 24), (960, 540)),
        ("tobii_studio.tsv", {"size": (1280, 720)}, (24, 24), (640, 360)),
        ("tobii_moved_medium.tsv", {"size": (1280, 720)}, (24, 24), (640, 360)),
        ("neon_surface.csv", {"size": (1000, 1000)}, (12, 12), (250, 100)),
        ("el_fix_corner.asc", {}, (100, 100), (522, 404)),
        ("el_y_up.asc", {}, (4, 4), (512.5, 100)),
        ("bids_centre", {}, (20, 20), (512, 384)),
        ("bids_cyclopean", {"eye": "binocular"}, (20, 20), (102, 200)),
        ("bids_late_eye", {"eye": "binocular"}, (25, 15), (105, 200)),
    ],
)
def test_counts_and_places(name, options, counts, mean):
    gaze = read(name, **options)
    assert (len(gaze), len(valid(gaze))) == counts
    np.testing.assert_allclose(valid(gaze).mean(axis=0), mean, atol=0.06)


@pytest.mark.parametrize(
    ("name", "options", "count"),
    [
        ("conf.csv", {}, 100),
        ("conf.csv", {"min_confidence": 0.01}, 200),
        ("tobii_old.csv", {}, 200),
        ("status.csv", {}, (FOLDER / "status.csv").read_text().count("WAHR")),
        ("zero.csv", {}, 150),
    ],
)
def test_what_is_lost(name, options, count):
    assert len(valid(read(name, **options))) == count


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("rounded-starts-a.csv", "spreadsheet rounds .* --column start="),
        ("el_href_events.asc", "not GAZE pixels; convert with edf2asc -eg"),
        ("bids_eye_in_head", "SampleCoordinateSystem is eye-in-head"),
        ("el_two_screens.asc", "screens of 1024x768 and 1920x1080; .*--trial"),
        ("no-header-b.csv", "--column time=1"),
    ],
)
def test_refusals(name, reason):
    with pytest.raises(FormatError, match=reason):
        read(name, size=(1920, 1080) if "rounded" in name else None)


def test_thousands(shared):
    path = shared / "cases/recordings/tobii_thousands.tsv"
    with pytest.raises(FormatError, match="decimals or thousands"):
        read_gaze(path)


def test_who_and_what():
    assert read("pid2.csv").observers == [1, 2, 3, 4]
    crossed = read("tobii_crossed_names.tsv")
    assert crossed.observers == ["A/R1", "A/R2", "B/R1", "B/R2"]
    assert crossed.time_s.tolist() == [step / 100 for step in range(12)] * 4
    studio = read("tobii_studio.tsv")
    assert (studio.size, set(studio.columns["trial"])) == ((1920, 1080), {"a.avi", "b.avi"})
    assert set(read("smi_eye_labels.txt", "right").columns["label"]) == {"saccade"}
    assert set(read("smi_eye_labels.txt", "left").columns["label"]) == {"fixation", "blink"}


def test_each_person_is_cut_at_their_own_event():
    gaze = read("tobii_two_people.tsv", start_message="VideoStimulusStart")
    assert [(name, rows.time_s[0]) for name, rows in gaze.by_observer()] == [
        ("A", 0.005),
        ("B", 0.005),
    ]


def test_eyelink_screens():
    assert read("el_y_up.asc").size == (1024, 768)
    assert [read("el_two_screens.asc", trial=n).size for n in (0, 1)] == [(1024, 768), (1920, 1080)]
    both = read("el_two_screens.asc", size=(100, 100), placement="stretch")
    np.testing.assert_allclose(both.points[0], (50, 50))
    assert len(both) == 8


def test_an_eye_off_the_stimulus_is_lost_before_the_mean():
    options = {"size": (1280, 720), "placement": "centred"}
    for eye in (None, "binocular"):
        gaze = read("el_one_eye_off.asc", eye, **options)
        assert (np.isnan(gaze.x).all(), gaze.columns["off_stimulus"].all()) == (True, True)
    assert read("el_one_eye_off.asc", "right", **options).x.tolist() == [30]


def test_bids_times():
    assert read("bids_late_eye", "right").time_s[0] == 0.05
    assert read("bids_no_time_unit").time_s.tolist() == [step / 100 for step in range(20)]


def test_every_row_is_accounted_for():
    assert read("event-rows-a.csv").metadata["rows"] == {
        "other event or sensor": 7,
        "sample": 60,
    }
    assert read("short-message-rows-a.tsv").metadata["rows"] == {"message": 2, "sample": 60}
