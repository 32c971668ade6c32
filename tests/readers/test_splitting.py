"""Trials with their variables, stimuli and onsets, and what else a recording holds."""

import importlib.resources
import itertools
import tracemalloc

import numpy as np
import pytest

import tracker_files as made
from ecogaze import FormatError, Stimulus, read_gaze
from ecogaze.readers import read_recording, read_trials


def block(start, *inside, count=20):
    rows = [f"{start + 10 * n} 400 300 900 410 300 1100 ....." for n in range(count)]
    head = [f"START {start} LEFT RIGHT", "SAMPLES GAZE LEFT RIGHT RATE 100"]
    return [*head, *rows, *inside, f"END {start + 10 * count} RES 30 30"]


def validation(time, eye, error):
    return f"MSG {time} !CAL VALIDATION HV9 LR {eye} GOOD ERROR {error} avg. 0.90 max  OFFSET 0.1"


STUDY = [
    "MSG 1 GAZE_COORDS 0 0 799 599",
    *(validation(2, "LEFT", "0.30"), validation(2, "RIGHT", "0.50")),
    "MSG 990 TRIALID first",
    *block(
        1000,
        "MSG 1000 !V IMGLOAD CENTER cross.png 400 300",
        "MSG 1045 5 !V IMGLOAD CENTER ../my pictures/cat 1.jpg 400 300 400 200",
        "MSG 1150 blank_screen",
        "EFIX L 1000 1040 50 400.0 300.0 900",
        "EBLINK R 1070 1080 20",
        "ESACC R 1060 1090 40 400.0 300.0 500.0 350.0 3.50 210",
    ),
    *("MSG 1210 !V TRIAL_VAR trial 7", "MSG 1211 !V TRIAL_VAR task look for it"),
    "MSG 1212 TRIAL_RESULT 0",
    validation(1500, "LEFT", "0.70"),
    "MSG 1990 TRIALID second",
    *block(2000, *(f"MSG {2020 + 40 * n} !V VFRAME {n + 1} 300 250 v\\dog.mp4" for n in range(4))),
    *("MSG 2210 !V TRIAL_VAR trial 8", "MSG 2211 !V TRIAL_VAR rt 0.5"),
    "MSG 2990 TRIALID third",
    *block(3000, "MSG 3030 SYNCTIME"),
    *("MSG 3210 !V TRIAL_VAR trial 9", "MSG 3211 !V TRIAL_VAR picture img/Owl.PNG"),
]


@pytest.fixture
def study(tmp_path):
    return made.write(tmp_path / "p1.asc", STUDY)


def test_variables_become_columns(study):
    columns = read_gaze(study).columns
    assert columns["trial_id"][::20].tolist() == ["first", "second", "third"]
    assert (columns["trial"][::20].tolist(), columns["trial_var"][::20].tolist()) == (
        [0, 1, 2],
        [7, 8, 9],
    )
    assert columns["task"][[19, 20]].tolist() == ["look for it", ""]
    np.testing.assert_array_equal(columns["rt"][::20], [np.nan, 0.5, np.nan])
    assert set(read_gaze(study, trial=2).columns["picture"]) == {"img/Owl.PNG"}


def test_each_trial_finds_its_stimulus_onset_and_place(study):
    cat, dog, owl = read_trials(study)
    assert [trial.stimulus for trial in (cat, dog, owl)] == ["cat 1.jpg", "dog.mp4", "Owl.PNG"]
    assert (cat.variables["task"], [each.name for each in cat.shown][1:]) == (
        "look for it",
        ["cross.png"],
    )
    on_cat = cat.on(Stimulus((200, 100))).gaze("left")
    assert (on_cat.time_s.tolist(), on_cat.points[0].tolist()) == (
        [n / 100 for n in range(11)],
        [100, 50],
    )
    on_dog = dog.on(Stimulus((320, 240))).gaze("left")
    assert (len(on_dog), on_dog.points[0].tolist()) == (18, [100, 50])
    assert len(owl.on().samples) == 17
    with pytest.raises(FormatError, match=r"trial 2: .*--placement"):
        owl.on(Stimulus((320, 240)))
    assert [trial.validation_deg for trial in (cat, dog)] == [0.4, 0.6]


def test_options_hold_for_each_trial(study):
    trials = read_trials(study, placement="stretch", start_s=0.05, observer="p1")
    gaze = trials[2].on(Stimulus((80, 60))).gaze("left")
    assert (gaze.observers, len(gaze), gaze.points[0].tolist()) == (["p1"], 12, [40, 30])
    (trial,) = read_trials(study, start_message="SYNCTIME")
    assert (trial.stimulus, len(trial.on().samples)) == ("Owl.PNG", 17)


def test_pupil_blinks_and_events(study):
    recording = read_recording(study)
    pupils = [recording.gaze(eye).columns["pupil"][0] for eye in ("left", "right", None)]
    assert pupils == [900, 1100, 1000]
    labels = recording.gaze("right").columns["label"][5:11].tolist()
    assert labels == ["unknown", "saccade", "blink", "blink", "saccade", "unknown"]
    blinks = [
        np.flatnonzero(recording.gaze(eye).columns["blink"]).tolist() for eye in ("left", None)
    ]
    assert blinks == [[], [7, 8]]
    events = read_trials(study)[0].on(Stimulus((200, 100))).events.table()
    assert events["label"].tolist() == ["fixation", "saccade", "blink"]
    figures = [events[name][1] for name in ("time_s", "duration_s", "end_x", "amplitude_deg")]
    assert figures == [0.02, 0.04, 150, 3.5]


def test_one_block_with_many_trials(tmp_path):
    messages = [
        f"MSG {1020 + 60 * n} {text}"
        for n in range(3)
        for text in (f"TRIALID {n}", f"var img {n}.jpg")
    ]
    trials = read_trials(made.write(tmp_path / "a.asc", block(1000, *messages)))
    assert [(each.stimulus, len(each.on().samples)) for each in trials] == [
        (f"{n}.jpg", 6) for n in range(3)
    ]


def test_messages_alone_part_a_recording(tmp_path):
    lines = made.smi()
    lines.insert(16, f"{2**33 + 13000}\tMSG\t1\t# Message: b.bmp")
    lines[5] = lines[5].replace("go", "a.bmp")
    first, second = read_trials(made.write(tmp_path / "a.txt", lines))
    assert (first.stimulus, first.on().samples.time_s[[0, -1]].tolist()) == (
        "a.bmp",
        [0.0005, 0.0095],
    )
    assert (second.trial, second.stimulus, len(second.on().samples)) == (1, "b.bmp", 11)


def test_tobii_trials(tmp_path):
    names = (
        "Recording timestamp,Participant name,Event,Presented Stimulus name,Presented Media name,"
    )
    names += "Gaze point X,Gaze point Y,Average validation accuracy (degrees)"
    lines = [names]
    for who, (n, shown) in itertools.product("AB", enumerate(["cross", "film", "", "cross"])):
        lines.append(f"{100 * n},{who},VideoStimulusStart,{shown},{shown and shown + '.mp4'},,,0.5")
        lines += [
            f"{100 * n + t},{who},,{shown},{shown and shown + '.mp4'},5,5,0.5" for t in (4, 14, 24)
        ]
    trials = read_trials(made.write(tmp_path / "a.csv", lines))
    assert [(t.observer, t.stimulus) for t in trials[2:5]] == [
        ("A", "cross.mp4"),
        ("B", "cross.mp4"),
        ("B", "film.mp4"),
    ]
    assert {tuple(t.on().samples.time_s) for t in trials} == {(0.004, 0.014, 0.024)}
    assert {t.validation_deg for t in trials} == {0.5}


def test_a_variable_takes_no_memory_until_it_is_used(tmp_path):
    def peak_bytes(count):
        variables = [f"MSG 9 !V TRIAL_VAR name{n} value" for n in range(count)]
        path = made.write(
            tmp_path / "a.asc", ["MSG 1 TRIALID 1", *variables, *block(10, count=20_000)]
        )
        tracemalloc.start()
        assert len(read_trials(path)[0].on().gaze("left").columns) >= count
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak

    few = peak_bytes(1)
    assert peak_bytes(100) - few < 100 * 20_000 / 4


def test_a_cut_file_says_so(tmp_path):
    text = "\n".join(made.eyelink()[:20])
    (tmp_path / "a.asc").write_text(text[:-9])
    with pytest.raises(FormatError, match="line 20: is cut short"):
        read_gaze(tmp_path / "a.asc")
    (tmp_path / "a.asc").write_text(text)
    assert "no END line" in read_gaze(tmp_path / "a.asc").metadata["notes"][0]


def test_real_trials(shared):
    first, second = read_trials(shared / "formats/eyelink_asc/bino_remote_500hz_2trials.asc")
    assert first.variables == {"trial_id": 0, "trial_var": 1, "page": "Buck"}
    assert (first.start_s, first.validation_deg) == (pytest.approx(0.091), pytest.approx(0.26))
    assert second.rows.gaze("left").columns["blink"].sum() == 32
    trials = read_trials(shared / "formats/tobii_prolab/screen_60hz_decimal_comma.tsv")
    assert (trials[0].stimulus, trials[0].rows.gaze("left").columns["pupil"][0]) == (
        "four blocks",
        3.58,
    )
    assert read_trials(shared / "formats/smi/begaze_didec_tiny.txt")[0].stimulus == "test.bmp"


@pytest.mark.parametrize("name", ["test_raw.edf", "test_raw_binocular.edf"])
def test_edf_against_eyelinkio(name, tmp_path, capfd):
    eyelinkio = pytest.importorskip("eyelinkio")
    path = importlib.resources.files("eyelinkio") / "tests/data" / name
    recording = read_recording(path)
    assert capfd.readouterr() == ("", "")
    theirs, gaze = eyelinkio.read_edf(path), recording.gaze("left")
    x, y, pupil = theirs["samples"][:: len(theirs["samples"]) // 3]
    np.testing.assert_allclose(gaze.points, np.column_stack([x, y]), atol=0.051)
    np.testing.assert_array_equal(np.nan_to_num(gaze.columns["pupil"]), pupil)
    for label in ("fixation", "saccade", "blink"):
        assert (recording.events.columns["label"] == label).sum() == len(
            theirs["discrete"][f"{label}s"]
        )
    assert (gaze.size, len(recording.messages)) == (
        (1920, 1080),
        len(theirs["discrete"]["messages"]),
    )
    assert np.diff(gaze.time_s).max() > 0.1  # the pause between two blocks is kept
    (tmp_path / "cut.edf").write_bytes(path.read_bytes()[:300])
    with pytest.raises(FormatError):
        read_gaze(tmp_path / "cut.edf")
