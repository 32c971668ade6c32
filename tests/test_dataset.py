import json
import pickle

import numpy as np
import pytest

import tracker_files as made
from ecogaze import FormatError, Gaze, write_gaze
from ecogaze.dataset import open_dataset, open_trial
from ecogaze.video import write_video


@pytest.fixture(scope="module")
def video_bytes(tmp_path_factory):
    path = tmp_path_factory.mktemp("video") / "clip.mp4"
    write_video(path, np.zeros((3, 48, 64, 3), np.uint8), 10)
    return path.read_bytes()


@pytest.fixture
def lay_out(tmp_path, video_bytes):
    def make(names):
        for path in (tmp_path / name for name in names.split()):
            made.write(path, ["time_s,x,y", "0,5,5", "0.25,6,6"])
            if path.suffix == ".mp4":
                path.write_bytes(video_bytes)
        return tmp_path

    return make


def summary(clips):
    return {
        clip.name: {name: clip.gaze(name).observers for name in clip.conditions} for clip in clips
    }


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (
            "a.mp4 a.gaze.csv a.again.csv a.fixations.csv b.mp4 b.csv c.mp4",
            {"a": {"gaze": [0], "again": [0]}, "b": {"gaze": [0]}},
        ),
        ("a.mp4 a.csv a.gaze.csv", {"a": {"gaze": [0], "a.csv": [0]}}),
        ("x/a.mp4 x/a.csv y/a.mp4 y/a.csv", {"x/a": {"gaze": [0]}, "y/a": {"gaze": [0]}}),
        ("a.mp4 a/ann.csv a/bo.csv", {"a": {"gaze": ["ann", "bo"]}}),
        (
            "a.mp4 a/free/p1.csv a/free/p2.csv a/task/p3.csv",
            {"a": {"free": ["p1", "p2"], "task": [0]}},
        ),
        (
            "car1.mp4 car1_2.mp4 car1_o2_hd.csv car1_o10_hd.csv car1_2_ann.csv bo_car1_2.csv",
            {"car1": {"gaze": ["o2", "o10"]}, "car1_2": {"gaze": ["bo", "ann"]}},
        ),
        ("videos/a.mp4 P01/a.csv P02/a.csv", {"a": {"gaze": ["P01", "P02"]}}),
        ("videos/a.mp4 free/a.csv task/a.csv", {"a": {"free": [0], "task": [0]}}),
        (
            "a_p1.csv a_p2.csv b/s1.csv b/s2.csv",
            {"a": {"gaze": ["p1", "p2"]}, "b": {"gaze": ["s1", "s2"]}},
        ),
        ("x/a.mp4 x/a.gaze.csv y/a.gaze.csv", {"a": {"gaze": [0], "y": [0]}}),
        (
            "a.mp4 a.gaze.csv a_long.gaze.csv a_long.again.csv",
            {"a": {"gaze": [0]}, "a_long": {"gaze": [0], "again": [0]}},
        ),
    ],
)
def test_layouts(lay_out, names, expected):
    folder = lay_out(names)
    (folder / "participants.csv").write_text("observer,age,glasses\np1,30,no\n")
    assert summary(open_dataset(folder)) == expected


def test_the_video_gives_size_and_clock(lay_out):
    folder = lay_out("gaze/sport/a.gaze.csv films/sport/a.mp4")
    (folder / "gaze/sport/a.json").write_text(json.dumps({"fps": 99, "pixels_per_degree": 20}))
    (clip,) = pickle.loads(pickle.dumps(open_dataset(folder / "gaze", folder / "films")))
    assert (clip.group, clip.size, clip.fps, len(clip.clock())) == ("sport", (64, 48), 10, 3)
    assert (clip.gaze().size, clip.gaze().px_per_degree, len(clip.files)) == ((64, 48), 20, 3)


def test_size_and_rate_stand_in_for_a_video(lay_out):
    folder = lay_out("a.csv")
    with pytest.raises(ValueError, match="--size"):
        _ = open_dataset(folder)[0].size
    (clip,) = open_dataset(folder, size=(64, 48), fps=20)
    assert (clip.video(), clip.size, len(clip.clock())) == (None, (64, 48), 6)
    write_gaze(Gaze([0.5], [1], [1], size=(32, 24), fps=4), folder / "a.csv")
    (clip,) = open_dataset(folder)
    assert (clip.size, len(clip.clock())) == ((32, 24), 3)


def test_eyetrackuav2_tree(tmp_path):
    for condition in ("TASK", "FV"):
        for observer in (10, 9):
            name = f"VIRAT_a_1_subj_{observer}_{condition}_OrigRes_DomEye.csv"
            made.write(tmp_path / "RAW_DATA" / condition / name, made.eyetrackuav2(observer - 8))
    (clip,) = open_dataset(tmp_path)
    assert (clip.name, clip.group, clip.conditions) == ("VIRAT_a_1", "VIRAT", ("FV", "TASK"))
    assert (clip.size, clip.fps, clip.px_per_degree) == ((720, 480), 30, 64)
    recording = clip.recording("TASK")
    assert recording.dominant_eye == {9: "left", 10: "right"}
    np.testing.assert_array_equal(recording.gaze("dominant").points, [*made.LEFT, *made.RIGHT])
    assert recording.button_presses().observer.tolist() == [9, 9, 10, 10]


def test_two_stimuli_in_one_table_are_not_mixed(tmp_path):
    path = made.write(
        tmp_path / "a.csv", ["video,time_s,x,y", "a,0,5,5", "a,1,5,5", "b,0,7,7", "b,1,7,7"]
    )
    with pytest.raises(FormatError, match="has gaze on a, b, which"):
        open_dataset(tmp_path)
    assert [clip.gaze().x[0] for clip in open_dataset(tmp_path, size=(9, 9))] == [5, 7]
    with pytest.raises(FormatError, match="--trial"):
        open_trial(path)
    assert open_dataset(tmp_path, trial="b")[0].gaze().x.tolist() == [7, 7]


def test_bad_folders(lay_out):
    with pytest.raises(FormatError, match="no recordings"):
        open_dataset(lay_out("a.mp4"))
    folder = lay_out("a.csv")
    (folder / "a.json").write_text('{"fps": -1}')
    with pytest.raises(FormatError, match=r"a\.json: fps"):
        open_dataset(folder)


def test_a_damaged_observer_is_reported_and_notes_are_left_out(lay_out):
    folder = lay_out("a.mp4 a/ann.csv a/bo.csv")
    for name in ("a/README.txt", "a.txt", "a.scores.csv", "a_list.tsv", "a/bo.csv"):
        (folder / name).write_text("no gaze here")
    (clip,) = open_dataset(folder)
    assert (clip.conditions, len(clip.files)) == (("gaze",), 3)
    with pytest.raises(FormatError, match=r"bo\.csv"):
        clip.gaze()


def test_the_stimuli_include_videos_that_nobody_watched(lay_out, cli):
    folder = lay_out("a.mp4 a.csv b.mp4 more/c.mp4")
    assert [clip.name for clip in open_dataset(folder)] == ["a"]
    assert summary(open_dataset(folder, unwatched=True)) == {"a": {"gaze": [0]}, "b": {}, "c": {}}
    for studied, count in [(folder, 3), (folder / "more", 1)]:
        assert cli("study", "stimuli", studied, "-o", folder / ".out/report.html").status == 0
        assert (folder / ".out/report.videos.csv").read_text().count("\n") == 1 + count


@pytest.mark.parametrize("names", ["a.csv", "a.csv a.mp4"])
def test_gaze_on_a_trackers_clock_is_refused(lay_out, names):
    folder = lay_out(names)
    made.write(folder / "a.csv", ["time_s,x,y", "5000,5,5", "5000.25,6,6"])
    (clip,) = open_dataset(folder, size=(64, 48), fps=10)
    with pytest.raises(ValueError, match="starts at 5000 s"):
        clip.clock(clip.gaze())
    (clip,) = open_dataset(folder, size=(64, 48), fps=10, from_first_sample=True)
    assert len(clip.clock(clip.gaze())) == 3
