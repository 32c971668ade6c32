"""What is particular to each tracker's format."""

import json

import numpy as np
import pytest

import tracker_files as made
from ecogaze import FormatError, FrameClock, read_gaze
from ecogaze.readers import read_recording

NAN = np.nan
BLOCKS = """MSG 90 DISPLAY_COORDS 0 0 1919 1079
MSG 95 TRIALID 1
START 100 LEFT SAMPLES
SAMPLES GAZE LEFT RATE 2000.00
100 1 10 5 ...
100 2 10 5 ...
MSG 103 2 VIDEO on
101 3 10 5 ...
BUTTON 102 1 1
102 4 10 5 ...
103 5 10 5 ...
MSG 104 VIDEO off
BUTTON 104 1 0
104 6 10 5 ...
END 105 SAMPLES RES 40 40
MSG 195 TRIALID 12
START 200 RIGHT SAMPLES
SAMPLES GAZE RIGHT HTARGET RATE 500.00
MSG 200 VIDEO on
200 960 540 5 ... 1 2 3 .............
202 . . 0.0 ...
END 204 SAMPLES RES . .""".splitlines()


@pytest.fixture
def asc(tmp_path):
    return made.write(tmp_path / "a.asc", BLOCKS)


def test_an_eye_that_changes_between_blocks(asc):
    gaze = read_gaze(asc)
    np.testing.assert_allclose(gaze.time_s * 1000, [0, 0.5, 1, 2, 3, 4, 100, 102])
    np.testing.assert_array_equal(gaze.x, [1, 2, 3, 4, 5, 6, 960, NAN])
    np.testing.assert_array_equal(read_gaze(asc, "right").x, [*[NAN] * 6, 960, NAN])
    assert gaze.columns["trial"].tolist() == [0] * 6 + [1] * 2
    assert gaze.columns["button"].tolist() == [0, 0, 0, 1, 1, 0, 0, 0]
    assert (gaze.size, gaze.px_per_degree) == ((1920, 1080), 40)


def test_trials_cut_at_messages(asc):
    cut = {"start_message": "VIDEO on", "end_message": "VIDEO off"}
    assert read_gaze(asc, **cut).columns["trial"].tolist() == [0, 0, 0, 1, 1]
    first = read_gaze(asc, trial=0, **cut)
    assert (first.time_s.tolist(), first.x.tolist()) == ([0, 0.001, 0.002], [3, 4, 5])
    assert read_gaze(asc, trial=1).time_s.tolist() == [0, 0.002]
    assert read_gaze(asc, start_message="TRIALID 12").time_s.tolist() == [0.005, 0.007]
    assert set(read_gaze(asc, start_message="TRIALID 1").columns["trial"]) == {0}
    assert (0.001, "VIDEO on") in read_recording(asc).messages
    with pytest.raises(FormatError, match="contains 'PLAY'"):
        read_gaze(asc, start_message="PLAY")
    with pytest.raises(FormatError, match="the trials are 0, 1"):
        read_gaze(asc, trial=5)


def test_a_smaller_stimulus_needs_its_placement(asc, cli, tmp_path):
    command = ("convert", asc, "-o", tmp_path / "out.csv", "--size", "640x360")
    assert "--placement" in cli(*command).err
    assert cli(*command, "--placement", "fit", "--trial", 1).status == 0
    gaze = read_gaze(tmp_path / "out.csv")
    assert (gaze.points[0].tolist(), gaze.px_per_degree) == ([320, 180], pytest.approx(40 / 3))


def test_eyelink_without_pixels_or_samples(tmp_path):
    head = ["START 1 LEFT EVENTS"]
    with pytest.raises(FormatError, match="line 2: the samples are not GAZE"):
        read_gaze(made.write(tmp_path / "a.asc", [*head, "SAMPLES HREF LEFT RATE 500"]))
    gaze = read_gaze(made.write(tmp_path / "a.asc", [*head, "EFIX L 10 108 100 30.5 40 900"]))
    assert (len(gaze), gaze.points[-1].tolist()) == (50, [30.5, 40])


def test_eyetrackuav2_extras(tmp_path):
    path = made.write(tmp_path / "A_subj_7_FV_OrigRes_DomEye.csv", made.eyetrackuav2())
    recording = read_recording(path)
    assert recording.dominant_eye == {7: "right"}
    assert recording.button_presses().time_s.tolist() == [0.003, 0.009]
    np.testing.assert_array_equal(recording.gaze("non-dominant").points, made.LEFT)


def test_eyetrackuav2_follows_its_frame_numbers(tmp_path):
    frames = np.arange(2000) // 40  # played at 25 frames a second
    lines = [f"{frame + 1},{i + 1},0,5,5,5,5,5,5,0,1,5,5" for i, frame in enumerate(frames)]
    gaze = read_gaze(made.write(tmp_path / "a.csv", lines))
    np.testing.assert_array_equal(gaze.columns["frame"], frames)
    np.testing.assert_array_equal(
        FrameClock.regular(30, 50).frame_of(gaze.time_s)[40:-40], frames[40:-40]
    )


def test_seven_columns_of_something_else(tmp_path):
    lines = [f"{i},50,60,900,1,0,3" for i in range(5)]
    with pytest.raises(FormatError, match="no known format"):
        read_gaze(made.write(tmp_path / "a.csv", lines))


def test_crcns_columns_period_and_status(tmp_path):
    head = ["trash = 0", "ppd = 20,45", "period = 4ms", "cols = pd x y status *amp"]
    gaze = read_gaze(made.write(tmp_path / "a", [*head, "9 1 2 4", "9 3 4 1 7.5"]))
    assert (gaze.time_s.tolist(), gaze.x.tolist(), gaze.px_per_degree) == ([0, 0.004], [1, 3], 30)
    assert gaze.columns["label"].tolist() == ["pursuit", "saccade"]
    with pytest.raises(FormatError, match="line 7: the event code"):
        read_gaze(made.write(tmp_path / "a", [*head, "9 1 2 4", "", "9 3 4 7"]))


def test_tobii_with_several_recordings_and_a_scaled_video(tmp_path):
    names = [
        *("Recording timestamp [μs]", "Participant name", "Presented Stimulus name"),
        *(f"Gaze point {axis} [{unit}]" for unit in ("MCS norm", "DACS px") for axis in "XY"),
        *(f"Presented Media {part}" for part in ("position X", "position Y", "width", "height")),
    ]
    rows = [
        f"{start + 50 * i}\t{who}\t{stimulus}\t0,5\t0,5\t500\t300\t100\t100\t800\t400"
        for who, start in [("Ann", 1000), ("Bo", 9000)]
        for i, stimulus in enumerate(["cross", "film", "film"])
    ]
    path = made.write(tmp_path / "a.tsv", ["\t".join(names), *rows])
    gaze = read_gaze(path, trial="film", size=(400, 200))
    assert (gaze.observers, gaze.time_s.tolist()) == (["Ann", "Bo"], [0, 50e-6] * 2)
    assert gaze.points.tolist() == [[200, 100]] * 4


def test_fractions_need_a_size(tmp_path):
    for lines in (made.gazepoint(), made.pupil_core()):
        with pytest.raises(FormatError, match="--size"):
            read_gaze(made.write(tmp_path / "a.csv", lines))


def test_a_gazepoint_row_of_totals_is_refused(tmp_path):
    lines = [*made.gazepoint(), "Total,12.5,9000,40.5,30.5,57,"]
    with pytest.raises(FormatError, match=f"line {len(lines)}: the last row is a summary"):
        read_gaze(made.write(tmp_path / "a.csv", lines), size=made.SIZE)


def test_gazepoint_fixations(tmp_path):
    lines = [
        "TIME(x),FPOGX,FPOGY,FPOGS,FPOGD,FPOGV,BPOGX,BPOGY,BPOGV",
        "0.2,0.5,0.25,0,0.2,1,0.9,0.9,1",
        "0.6,0.1,0.25,0.3,0.3,1,0.9,0.9,1",
    ]
    gaze = read_gaze(made.write(tmp_path / "a.csv", lines), size=(100, 40))
    assert (len(gaze), gaze.points[[0, -1]].tolist()) == (250, [[50, 10], [10, 10]])


def test_smi_events(tmp_path):
    lines = ["Table Header for Fixations:", "Saccade L,1,1,0,9,9"] + [
        f"Fixation {eye},1,1,5000,105000,100000,{x},20,3,3" for eye, x in [("L", 10), ("R", 14)]
    ]
    gaze = read_gaze(made.write(tmp_path / "a.txt", lines))
    assert gaze.points.tolist() == [[12, 20]] * 50


def test_bids_pairs_its_files(cli, tmp_path):
    paths = []
    for number, (eye, points) in enumerate([("right", made.RIGHT), ("left", made.LEFT)], 1):
        stem = tmp_path / f"sub-1_task-a_recording-eye{number}_physio"
        paths.append(made.write(stem.with_suffix(".tsv.gz"), made.bids(points)))
        stem.with_suffix(".json").write_text(json.dumps({"RecordedEye": eye}))
    np.testing.assert_array_equal(read_gaze(paths[0]).points, made.RIGHT)
    np.testing.assert_array_equal(read_gaze(paths[0], "left").points, made.LEFT)
    np.testing.assert_array_equal(read_gaze(paths[0], "binocular").points, made.MEAN)
    screen = {"ScreenResolution": [800, 600], "ScreenOrigin": ["bottom", "left"]}
    (tmp_path / "task-a_events.json").write_text(json.dumps({"StimulusPresentation": screen}))
    np.testing.assert_array_equal(read_gaze(paths[0]).y, 600 - made.RIGHT[:, 1])
    described = tmp_path / "task-a_events.json"
    assert "is an input" in cli("fit", paths[0], "-o", described).err
