"""A file for each participant, from the raw files to the table of trials."""

import gzip
import re
from pathlib import Path

import cv2
import numpy as np
import polars as pl
import pytest

import ecogaze
from ecogaze.dataset import open_dataset

SIZE = (200, 100)
ORDERS = {"ann": ["cat.mp4", "dog.png"], "bob": ["dog.png", "cat.mp4"]}
# From each onset, gaze rests on the left until this many ms, and then on the right until 1000.
MOVES_MS = {("ann", "cat.mp4"): 200, ("ann", "dog.png"): 300}
MOVES_MS |= {("bob", "cat.mp4"): 400, ("bob", "dog.png"): 500}
AREAS = "stimulus,area,time_s,left,top,right,bottom\n,right,,100,0,200,100\n"


def samples(who, shown, lead_ms=0):
    """Yield the ms from the onset and x, at 100 Hz."""
    for ms in range(-lead_ms, 1000, 10):
        yield ms, 50 if 0 <= ms < MOVES_MS[who, shown] else 150


def asc(who, naming, lead_ms=0, order=None, screen=SIZE):
    """`naming` is a message, which comes at the onset if there is a lead and else after the end."""
    lines = [f"MSG\t1 DISPLAY_COORDS 0 0 {screen[0] - 1} {screen[1] - 1}"]
    left, top = (np.subtract(screen, SIZE) // 2).tolist()
    for number, shown in enumerate(order or ORDERS[who], 1):
        onset, said = 5000 * number, naming.format(name=shown, stem=shown[:3])
        lines += [
            f"MSG\t{onset - 900} TRIALID {number}",
            f"START\t{onset - lead_ms}\tLEFT\tSAMPLES",
        ]
        for ms, x in samples(who, shown, lead_ms):
            lines += [f"MSG\t{onset} {each}" for each in said.split(";") if lead_ms and ms == 0]
            lines.append(f"{onset + ms}\t{x + left}.0\t{50 + top}.0\t900.0\t...")
        lines += [
            f"END\t{onset + 1000}\tSAMPLES",
            f"MSG\t{onset + 1001} !V TRIAL_VAR load {number}0",
        ]
        lines += [f"MSG\t{onset + 1002} {said}"] * (not lead_ms)
    return "\n".join(lines) + "\n"


def table(who, step_s, column="video"):
    rows = (
        f"{shown},{number * step_s + ms / 1000:.3f},{x},50\n"
        for number, shown in enumerate(ORDERS[who])
        for ms, x in samples(who, shown)
    )
    return f"{column},time_s,x,y\n" + "".join(rows)


LAYOUTS = {
    "variable": ("asc", lambda who: asc(who, "!V TRIAL_VAR film stimuli\\{name}")),
    "variable without suffix": ("asc", lambda who: asc(who, "!V TRIAL_VAR item {stem}")),
    "message": ("asc", lambda who: asc(who, "showing {name}", 300)),
    "synctime": ("asc", lambda who: asc(who, "SYNCTIME;!V TRIAL_VAR item {stem}", 300)),
    "on a larger screen": (
        "asc",
        lambda who: asc(who, "!V IMGLOAD CENTER {name} 400 300", 300, screen=(800, 600)),
    ),
    "column": ("csv", lambda who: table(who, 0)),
    "running clock": ("csv", lambda who: table(who, 7.5)),
    "unusual column": ("csv", lambda who: table(who, 7.5, "reiz")),
}


@pytest.fixture
def study(tmp_path, monkeypatch):
    """Writes each participant's text into a folder that has the stimuli and areas."""
    monkeypatch.chdir(tmp_path)
    ecogaze.video.write_video("s/stimuli/cat.mp4", np.zeros((10, 100, 200), np.uint8), 10)
    cv2.imwrite("s/stimuli/dog.png", np.zeros((100, 200), np.uint8))
    Path("s/areas.csv").write_text(AREAS)

    def write(suffix, text_of):
        for who in ORDERS:
            Path(f"s/{who}.{suffix}").write_text(text_of(who))

    return write


@pytest.fixture
def measured(cli):
    def run(*arguments, source="s"):
        outcome = cli("measure", source, "--areas", "s/areas.csv", "-o", "trials.csv", *arguments)
        assert outcome.status == 0, outcome.err
        return pl.read_csv("trials.csv")

    return run


def assert_right(trials):
    found = {
        row[:2]: row[2:] for row in trials["observer", "stimulus", "first_look_s", "dwell_s"].rows()
    }
    assert len(trials) == 4
    assert found == {key: pytest.approx((ms / 1000, 1 - ms / 1000)) for key, ms in MOVES_MS.items()}


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_each_trial_finds_its_stimulus_and_onset(study, measured, layout):
    study(*layout)
    assert_right(measured())
    clips = open_dataset("s")
    assert [clip.video_path.name for clip in clips] == ["cat.mp4", "dog.png"]
    for clip in clips:
        trial = clip.trial()
        moves = {who: own.time_s[own.x > 100][0] for who, own in trial.gaze.by_observer()}
        assert moves == {who: MOVES_MS[who, clip.video_path.name] / 1000 for who in ORDERS}
    alone = ecogaze.open_trial(f"s/bob.{layout[0]}", "s/stimuli/cat.mp4").gaze
    assert (len(alone), alone.time_s[alone.x > 100][0]) == (100, 0.4)


def test_a_start_message_sets_the_onset_and_keeps_the_variables(study, measured):
    study("asc", lambda who: asc(who, "GO;!V TRIAL_VAR item {stem}", 300))
    assert_right(trials := measured("--start-message", "GO"))
    assert trials["load"].to_list() == [10, 20] * 2


def test_a_table_names_the_stimuli(study, measured, cli):
    study("asc", lambda who: asc(who, "nothing"))
    assert "ann.asc: the stimulus of trial 0 is not found" in cli("measure", "s", "-o", "t.csv").err
    rows = "ann;1;cat;old\nann;2;dog;old\nBob;1;dog.png;young\nBob;2;cat.mp4;young\n"
    Path("s/order.csv").write_text("Participant;Trial;Stimulus;age\n" + rows)
    assert_right(trials := measured("--trial-table", "s/order.csv"))
    assert trials["age"].to_list() == ["old", "old", "young", "young"]
    clips = open_dataset("s", trial_table="s/order.csv")
    assert [clip.gaze().observers for clip in clips] == [["ann", "bob"]] * 2
    Path("s/order.csv").write_text("trial,stimulus\n1,cat\n2,\n")
    assert measured("--trial-table", "s/order.csv")["stimulus"].to_list() == ["cat.mp4"] * 2
    Path("s/order.csv").write_text("trial,stimulus\n1,cat\n")
    refused = cli("measure", "s", "-o", "t.csv", "--trial-table", "s/order.csv")
    assert "has no row for trial 2 of observer ann" in refused.err


def test_a_table_cuts_a_recording_that_has_no_trials(study, measured):
    study("csv", lambda who: re.sub(r"(?m)^[^,]*,", "", table(who, 7.5)))
    rows = "ann,cat,0\nann,dog,7500\nbob,cat,7500\nbob,dog,0\n"
    Path("order.csv").write_text("observer,stimulus,start_ms\n" + rows)
    assert_right(measured("--trial-table", "order.csv"))


def test_a_stimulus_that_is_shown_twice(study, measured):
    study("asc", lambda who: asc(who, "!V TRIAL_VAR item {stem}", order=["cat.mp4", "dog.png"] * 2))
    assert measured()["first_look_s"].to_list() == [0.2, 0.3] * 2 + [0.4, 0.5] * 2
    assert open_dataset("s")[0].trial().gaze.observers == ["ann", "ann#2", "bob", "bob#2"]


def test_what_is_missing_is_named(study, measured, cli):
    study(*LAYOUTS["variable"])
    Path("wrong.csv").write_text(AREAS + "cow.mp4,tail,,0,0,9,9\n")
    refused = cli("measure", "s", "--areas", "wrong.csv", "-o", "t.csv")
    assert "area tail is for the stimulus cow.mp4" in refused.err
    Path("s/stimuli/dog.png").unlink()
    for command in (["measure", "s", "-o", "t.csv"], ["score", "itti-koch", "s", "-o", "t.csv"]):
        refused = cli(*command)
        assert (refused.status, "ann.asc: has gaze on dog.png in trial 1" in refused.err) == (
            1,
            True,
        )
    assert not Path("t.csv").exists()
    assert_right(measured("--size", "200x100"))


def test_gaze_in_screen_pixels_is_pointed_out(study, cli):
    study("csv", lambda who: table(who, 0).replace(",150,", ",950,"))
    said = cli("measure", "s", "-o", "t.csv").err
    assert "ann.csv: in 2 of 2 trials, much of the gaze is off the frame" in said


def test_one_recording_and_one_of_its_stimuli(study, measured, cli):
    study(*LAYOUTS["variable"])
    assert measured(source="s/bob.asc")["stimulus"].to_list() == ORDERS["bob"]
    one = measured("--video", "s/stimuli/cat.mp4", source="s/bob.asc")
    assert one["observer", "stimulus", "first_look_s"].rows() == [("bob", "cat.mp4", 0.4)]
    cv2.imwrite("cow.png", np.zeros((100, 200), np.uint8))
    for command in ("measure", "convert"):
        assert (
            "no trial of cow" in cli(command, "s/bob.asc", "--video", "cow.png", "-o", "t.csv").err
        )
    pooled = cli("density", "s/bob.asc", "--fps", "10", "-o", "maps.npy")
    assert "several stimuli" in pooled.err


@pytest.mark.parametrize("output", ["s/all.csv", "s/converted"])
def test_convert_takes_many_files_and_their_copies_count_once(study, measured, cli, output):
    study(*LAYOUTS["variable"])
    assert cli("convert", "s/ann.asc", "s/bob.asc", "-o", output).status == 0
    assert_right(measured())
    assert [clip.gaze().observers for clip in open_dataset("s")] == [["ann", "bob"]] * 2
    for who in ORDERS:
        Path(f"s/{who}.asc").unlink()
    assert_right(measured())


def test_plain_copies_count_once(study, measured):
    study(*LAYOUTS["variable"])
    Path("s/ann (1).asc").write_bytes(Path("s/ann.asc").read_bytes())
    Path("s/bob.asc.gz").write_bytes(gzip.compress(Path("s/bob.asc").read_bytes()))
    assert_right(measured())


def test_events_takes_many_files(study, measured, cli):
    study(*LAYOUTS["variable"])
    assert cli("events", "s/ann.asc", "s/bob.asc", "-o", "all.csv", "--moves", "moves").status == 0
    assert pl.read_csv("all.csv")["observer"].to_list() == ["ann"] * 4 + ["bob"] * 4
    assert pl.read_csv("moves/bob.csv")["amplitude_px"].to_list() == [100, 100]
    assert (
        cli("events", "s/ann.asc", "s/bob.asc", "-o", "s/f.csv", "--px-per-degree", 9).status == 0
    )
    assert_right(measured())
    assert ecogaze.read_gaze("s/f.csv").x[0] == 50


@pytest.mark.parametrize("name", ["mono_2000hz_2trials", "bino_remote_500hz_2trials"])
def test_real_eyelink_files(shared, cli, tmp_path, name):
    path, output = shared / "formats" / "eyelink_asc" / f"{name}.asc", tmp_path / "trials.csv"
    assert "--size" in cli("measure", path, "-o", output).err
    assert cli("measure", path, "-o", output, "--size", "1024x768").status == 0
    variables = re.findall(r"TRIAL_VAR trial (\d+)", path.read_text("latin-1"))
    assert pl.read_csv(output)["observer", "trial_var"].rows() == [
        (name, int(n)) for n in variables
    ]


def test_dwell_agrees_with_tobiis_own_hits(shared, cli, tmp_path):
    path = shared / "formats" / "tobii_prolab" / "screen_60hz_decimal_comma.tsv"
    export = pl.read_csv(path, separator="\t", infer_schema_length=None)
    rows, hits_s, between_s = [], [], []
    for name in "ABCD":
        hits = export.filter(pl.col(f"AOI hit [four blocks - {name}]") == 1)
        x, y = hits["Gaze point X"], hits["Gaze point Y"]
        rows.append(f"four blocks,{name},{x.min()},{y.min()},{x.max() + 1},{y.max() + 1}\n")
        hits_s.append(len(hits) / 60)
        moving = export.filter(pl.col("Eye movement type") != "Fixation")
        across, down = (moving[axis.name].is_between(axis.min(), axis.max()) for axis in (x, y))
        between_s.append((across & down).sum() / 60)
    areas, output = tmp_path / "areas.csv", tmp_path / "trials.csv"
    areas.write_text("stimulus,area,left,top,right,bottom\n" + "".join(rows))
    assert cli("measure", path, "--areas", areas, "-o", output, "--size", "2560x1440").status == 0
    # Tobii's hits are of its fixations alone, whereas dwell has all valid gaze.
    np.testing.assert_allclose(
        pl.read_csv(output)["dwell_s"], np.add(hits_s, between_s), rtol=0.005
    )
    gaze = ecogaze.read_gaze(path, size=(2560, 1440))
    fixating = gaze.take(gaze.columns["label"] == "fixation")
    found = ecogaze.areas.measure(fixating, ecogaze.areas.read_areas(areas)).table()
    np.testing.assert_allclose(found["dwell_s"], hits_s, rtol=0.005)
