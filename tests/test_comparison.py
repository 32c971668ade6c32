import json
import runpy

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import ks_2samp

import ecogaze
from ecogaze import Gaze
from ecogaze.comparison import TABLES, compare

SIZE, FPS = (640, 480), 30


def hoppers(observers, seed, hold=10, places=((150, 120), (215, 120), (450, 120)), seconds=10):
    """Observers who rest for `hold` frames on a place, and then go to another."""
    rng, frames = np.random.default_rng(seed), seconds * FPS
    visits = rng.integers(1, len(places), (observers, frames)).cumsum(axis=1) % len(places)
    x, y = np.array(places)[visits.repeat(hold, axis=1)[:, :frames].ravel()].T
    x, y = (axis + rng.normal(0, 1.5, len(axis)) for axis in (x, y))
    time_s = np.tile((np.arange(frames) + 0.25) / FPS, observers)
    return Gaze(time_s, x, y, np.arange(observers).repeat(frames), size=SIZE, fps=FPS)


def table(result, name):
    return pd.DataFrame(dict(result.tables[name]))


def steps(gaze):
    return np.hypot(*np.diff(gaze.points.reshape(len(gaze.observers), -1, 2), axis=1).T).ravel()


@pytest.fixture(scope="module")
def people():
    return hoppers(12, seed=1)


@pytest.fixture(scope="module")
def alike(people):
    return compare(hoppers(12, seed=2), people)


@pytest.fixture(scope="module")
def unlike(people):
    return compare(hoppers(9, seed=2, hold=5, places=((500, 150), (500, 220), (500, 440))), people)


def test_gaze_like_the_peoples_scores_as_they_do(alike):
    assert set(alike.tables) == set(TABLES)
    assert table(alike, "likeness").skill.tolist() == pytest.approx([1, 1, 0], abs=0.1)
    maps = table(alike, "maps")
    assert maps.cc[0] > 0.7 > 0.2 > maps.cc[2]
    assert table(alike, "directions").kuiper[1] < 0.1


def test_other_gaze_is_told_apart(unlike):
    assert table(unlike, "likeness").skill[0] < 0
    assert table(unlike, "maps").sim[0] == pytest.approx(0, abs=0.05)
    fixations = table(unlike, "fixations").set_index("gaze")
    assert fixations.median_s[["A", "B"]].tolist() == pytest.approx([4 / FPS, 9 / FPS], abs=1e-3)
    assert fixations.ks[["A", "people against people"]].tolist() == [1, 0]
    directions = table(unlike, "directions").set_index("gaze")
    assert directions.up["A"] + directions.down["A"] == 1
    assert directions.left["B"] + directions.right["B"] == 1


def test_up_is_towards_the_top_of_the_screen(people):
    rising = people.replace(x=np.full(len(people), 99), y=470 - people.time_s // 0.8 * 35)
    assert table(compare(rising, people), "directions").up[1] == 1


def test_amplitudes_match_numpy_and_scipy(alike, people):
    own, theirs = steps(hoppers(12, seed=2)), steps(people)
    row = table(alike, "amplitudes").set_index("gaze").loc["A"]
    expected = len(own), own.mean(), np.median(own), ks_2samp(own, theirs).statistic
    assert (row.shifts, row.mean_px, row.median_px, row.ks) == pytest.approx(expected)
    assert row.mode_px == np.histogram(own, np.arange(400))[0].argmax() + 0.5


def test_a_slow_tracker_sets_the_pace_for_both(people):
    result = compare(people, people.take(slice(None, None, 2)))
    amplitudes = table(result, "amplitudes")
    assert amplitudes.shifts[0] == amplitudes.shifts[1] == 12 * 149
    assert amplitudes.ks[1] == table(result, "fixations").ks[1] == 0


def test_components_are_the_rests_and_the_two_lengths_of_hop(alike):
    rows = table(alike, "components").query("gaze == 'A'")
    assert rows.median_px.tolist() == pytest.approx([2.5, 65, 265], rel=0.15)
    assert rows.component.tolist() == ["short steps", "medium steps", "long steps"]
    assert rows.ks.max() < 0.2
    assert len(table(alike, "observers")) == 12 * 3


def test_the_eyes_of_one_person_fall_in_the_same_half(people):
    eyes = np.array([f"{n // 2}:{['left', 'right'][n % 2]}" for n in range(12)])
    both = people.replace(observer=eyes[people.observer], columns={"eye_of": people.observer // 2})
    halves = compare(people, both).sides.halves
    assert [len({name[0] for name in half.gaze.observers}) for half in halves] == [3, 3]


def test_the_recording_is_the_reference_in_either_place(people):
    simulated = hoppers(3, seed=2).replace(metadata={"model": "paper"})
    assert compare(people, simulated).sides.people.name == "A"
    assert compare(people, simulated, reference="b").sides.people.name == "B"


def test_jitter_in_the_times_does_not_part_equal_durations():
    steady = hoppers(4, seed=1, hold=3)
    steady = steady.replace(time_s=steady.time_s * FPS / 25, fps=25)  # three samples span 0.08 s
    slow = hoppers(4, seed=1, hold=4).replace(time_s=steady.time_s, fps=25)
    jitter_s = np.random.default_rng(0).uniform(-0.002, 0.002, len(steady))
    jittered = [gaze.replace(time_s=gaze.time_s + jitter_s) for gaze in (steady, slow)]
    assert "A has 0 fixations" in compare(jittered[0], slow).reasons["fixations"]
    assert table(compare(jittered[1], slow), "fixations").ks[1] == 0


@settings(max_examples=15)
@given(st.integers(1, 9), st.integers(1, 60), st.sampled_from([1, 2, 400]), st.floats(0, 0.9))
def test_sparse_or_coarse_gaze_gives_each_table_or_its_reason(observers, frames, places, lost):
    rng = np.random.default_rng(0)
    x, y = rng.integers(0, places, (2, observers * frames)) * 1.0
    x[1:][rng.random(len(x) - 1) < lost] = np.nan
    time_s, names = np.tile(np.arange(frames) / FPS, observers), np.arange(observers).repeat(frames)
    result = compare(*[Gaze(time_s, x, y, names, size=SIZE, fps=FPS)] * 2)
    assert sorted([*result.tables, *result.reasons]) == sorted(TABLES)


def test_a_table_of_fixations_keeps_them_and_has_no_steps(people, tmp_path):
    rows = [f"{n // 12},{n % 12 / 2},0.45,{99 + n % 12},99" for n in range(48)]
    (tmp_path / "a.csv").write_text("\n".join(["observer,start_s,duration_s,x,y", *rows]))
    result = compare(people, ecogaze.read_gaze(tmp_path / "a.csv", size=SIZE))
    assert "lists fixations" in result.reasons["amplitudes"]
    assert table(result, "fixations").mean_s[0] == pytest.approx(0.45)


def test_a_single_sample_gives_reasons(people):
    lone = people.take(slice(1))
    assert set(compare(lone, lone).tables) == {"frames", "maps"}


def test_gaze_on_other_frames_is_refused(people):
    with pytest.raises(ValueError, match="A is 320x240, but B is 640x480"):
        compare(people.replace(size=(320, 240)), people)
    with pytest.raises(ValueError, match="A has no gaze on the 640x480 frame"):
        compare(people.replace(x=people.x + 1000), people)
    with pytest.raises(ValueError, match="frame rate is unknown"):
        compare(*[people.replace(fps=None)] * 2)


def test_the_command_writes_a_page_and_every_table(cli, tmp_path, people):
    a, b, page = tmp_path / "<i>$a_^$.csv", tmp_path / "観察者.csv", tmp_path / "r.html"
    ecogaze.write_gaze(hoppers(5, seed=2), a)
    ecogaze.write_gaze(people, b)
    outcome = cli("compare", a, b, "-o", page)
    assert (outcome.status, outcome.err) == (0, "")
    assert "centre cloud: skill 0.000" in outcome.out
    assert {path.name for path in tmp_path.glob("r.*.csv")} == {f"r.{t}.csv" for t in TABLES}
    text = page.read_text(encoding="utf-8")
    assert (text.count("<img"), text.count("<i>"), text.count("Not shown")) == (5, 0, 0)


def test_too_little_data_gives_reasons_and_the_rest(cli, tmp_path):
    path = tmp_path / "one.csv"
    ecogaze.write_gaze(hoppers(1, seed=1).take(slice(20)), path)
    assert cli("compare", path, path, "-o", tmp_path / "r.html").status == 0
    text = (tmp_path / "r.html").read_text(encoding="utf-8")
    for reason in ["with 4 people", "has 2 fixations; 10 are needed", "too few or too alike"]:
        assert reason in text
    assert pd.read_csv(tmp_path / "r.maps.csv").cc[0] == pytest.approx(1)
    assert pd.read_csv(tmp_path / "r.amplitudes.csv").ks[1] == 0


@pytest.mark.parametrize(("page", "cause"), [("r.html", "is an input"), ("r.csv", "end in .html")])
def test_a_bad_output_is_refused(cli, tmp_path, page, cause):
    path = tmp_path / "r.fixations.csv"
    path.write_text("precious")
    outcome = cli("compare", path, path, "-o", tmp_path / page)
    assert (outcome.status, path.read_text()) == (1, "precious")
    assert cause in outcome.err


def test_the_command_agrees_with_the_independent_measure(cli, shared, tmp_path, capsys):
    pytest.importorskip("pandas", "3")  # older ones misread times by a bit, and so break ties
    clip, simulated = shared / "clips/sfu/bus.json", tmp_path / "sfu/bus.csv"
    video, people = clip.with_suffix(".mp4"), clip.with_suffix(".gaze.csv")
    cli("simulate", video, "-o", simulated, "--model", "argmax", "--seed", 1)
    cli("compare", people, simulated, "--video", video, "-o", tmp_path / "r.html")
    runpy.run_path(shared / "yardsticks/likeness.py")["main"](tmp_path, clip)
    expected = json.loads(capsys.readouterr().out.splitlines()[-1])
    found = pd.read_csv(tmp_path / "r.likeness.csv").iloc[0]
    assert dict(found[list(expected)]) == pytest.approx(expected, abs=6e-4)
