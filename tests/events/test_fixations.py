import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from ecogaze import Gaze, events, metrics
from ecogaze._data.gaze import concatenate
from ecogaze.events.tracks import split_tracks
from eye_movements import slow_eyemmv, slow_idt, slow_speeds, viewing

each_detector = pytest.mark.parametrize("detect", [events.eyemmv, events.idt, events.ivt])


def rows(found):
    return np.column_stack([found.start_s, found.duration_s, found.x, found.y])


def assert_found(found, centres):
    """I-DT may cut a fixation in two, when its window opens on the end of a saccade."""
    places = found.points
    if found.method.startswith("I-DT"):
        places = places[np.append(True, events.saccades(found).amplitude_px > 10)]
    assert_allclose(places, centres, atol=8)


def read(path):
    x, y, time_ms = np.loadtxt(path).T
    return Gaze(time_ms / 1000, x, y)


def still(time_s):
    return Gaze(time_s, np.full(len(time_s), 5.0), np.full(len(time_s), 7.0), px_per_degree=40)


def wander(seed, count):
    """A random walk with leaps, at uneven and repeated times."""
    random = np.random.default_rng(seed)
    time_s = np.cumsum(random.choice([0, 0.001, 0.004, 0.02], count))
    return Gaze(time_s, *random.standard_t(2, (2, count)).cumsum(axis=1))


def test_eyemmv_keeps_only_what_lasts_longer_than_the_minimum():
    found = events.eyemmv(read(Path(__file__).parents[1] / "data/edge.txt"), 44.8, 0.08)
    expected = [[0.081, 0.081, 400, 100], [0.163, 0.099, 700, 100], [0.263, 0.119, 100, 100]]
    assert_allclose(rows(found), expected)


@pytest.mark.parametrize("case", ["uav1", "uav1_t2_half", "uav1_with_nan", "gazecom", "edge"])
@pytest.mark.parametrize("variant", ["t2", "3s"])
def test_eyemmv_equals_the_reference(shared, case, variant):
    folder = shared / "expected/fixations"
    cases = json.loads((folder / "eyemmv.json").read_text())
    setting = cases[case]
    trim = "3s" if variant == "3s" else setting["t2_px"]
    found = events.eyemmv(read(folder / setting["input"]), setting["t1_px"], 0.08, trim_px=trim)
    x, y, _, kept, start, _, duration = np.transpose(
        cases[case.removesuffix("_with_nan")][f"eyemmv_{variant}"]
    )
    assert_allclose(rows(found), np.transpose([start / 1000, duration / 1000, x, y]), atol=1e-7)
    assert_array_equal(found.samples, kept)


def test_saccades_and_ivt_equal_the_references(shared):
    folder = shared / "expected/fixations"
    gaze = read(folder / "uav1_with_nan.txt")
    moves = events.saccades(events.eyemmv(gaze, 44.8))
    expected = json.loads((folder / "eyemmv.json").read_text())["uav1"]["landrate_saccades"]
    ours = [moves.duration_s * 1000, moves.amplitude_px, moves.angle_deg]
    assert_allclose(np.transpose(ours), np.array(expected)[:, 4:7], atol=1e-7)

    found = events.ivt(gaze, 30 * 64, window_s=0, max_gap_s=0.001)
    expected = json.loads((folder / "pymovements_idt_ivt.json").read_text())
    spans_ms = 1000 * np.transpose([found.start_s, found.end_s])
    assert_allclose(spans_ms, expected["ivt_30degs_80ms_backward_difference"])


@given(st.integers(0, 10**6), st.integers(1, 300), st.floats(1, 30))
def test_kernels_equal_their_definitions(seed, count, limit):
    gaze = wander(seed, count)
    columns = gaze.time_s, gaze.points
    slow = list(slow_eyemmv(*columns, limit, 0.7 * limit, 0.0305))
    found = events.eyemmv(gaze, limit, 0.0305, trim_px=0.7 * limit)
    assert_allclose(rows(found), np.reshape(slow, (-1, 4)), atol=1e-9)
    slow = list(slow_idt(*columns, limit, 0.0305))
    assert_allclose(rows(events.idt(gaze, limit, 0.0305)), np.reshape(slow, (-1, 4)), atol=1e-9)
    for window_s in (0, 0.0213):
        speeds = split_tracks(gaze).speeds(window_s, 1)
        assert_allclose(speeds, list(slow_speeds(*columns, window_s)), rtol=1e-6)


@each_detector
@pytest.mark.parametrize("rate_hz", [30, 60, 250, 2000])
@pytest.mark.parametrize("jitter", [0, 0.5])
def test_finds_the_fixations_at_any_rate(detect, rate_hz, jitter):
    gaze, centres = viewing(rate_hz, noise_px=2, jitter=jitter)
    assert_found(detect(gaze), centres)


@each_detector
def test_repeated_rounded_and_epoch_times(detect):
    gaze, centres = viewing(2000)
    for time_s in (gaze.time_s.round(3), gaze.time_s.round(2), gaze.time_s + 1.7e9):
        assert_found(detect(gaze.replace(time_s=time_s)), centres)


@each_detector
def test_no_fixation_spans_a_long_gap(detect):
    gaze = still(np.arange(2000) / 1000)

    def without(*spans):
        x = gaze.x.copy()
        for start, end in spans:
            x[start:end] = np.nan
        return gaze.replace(x=x)

    assert_allclose(detect(without((0, 500), (1001, 1100))).start_s, [0.5])
    blinked = without((1001, 1101))
    for lost in (blinked, blinked.take(np.isfinite(blinked.x))):
        assert_allclose(detect(lost).start_s, [0, 1.101])
        assert len(detect(lost, max_gap_s=None)) == 1
    assert events.saccades(detect(blinked)).across_gap.tolist() == [True]


@each_detector
def test_a_fixation_of_minutes(detect):
    assert_allclose(rows(detect(still(np.arange(600_001) / 2000))), [[0, 300, 5, 7]])


@each_detector
@pytest.mark.parametrize("order", ["blocks", "by time", "shuffled"])
def test_observers_and_trials_are_kept_apart(detect, order):
    parts = [viewing(100, seed=seed)[0] for seed in range(4)]
    gaze = concatenate(
        [
            part.replace(observer="ab"[n // 2], columns={"trial": np.full(len(part), n % 2)})
            for n, part in enumerate(parts)
        ]
    )
    if order != "blocks":
        keys = gaze.time_s if order == "by time" else np.random.default_rng(0).random(len(gaze))
        gaze = gaze.take(np.argsort(keys, kind="stable"))
    found = detect(gaze, threads=2)
    for n, part in enumerate(parts):
        own = (found.observer == "ab"[n // 2]) & (found.columns["trial"] == n % 2)
        assert_allclose(rows(found.take(own)), rows(detect(part, threads=1)))
    assert len(events.saccades(found)) == len(found) - 4


def test_a_clock_that_restarts_begins_a_track_but_swapped_samples_do_not():
    time_s = np.arange(100) / 100
    assert len(events.eyemmv(still(np.tile(time_s, 2)))) == 2
    time_s[[40, 41]] = time_s[[41, 40]]
    assert events.eyemmv(still(time_s)).samples.tolist() == [100]


@each_detector
@pytest.mark.parametrize("x", [[], [1.0], [np.nan] * 30])
def test_gaze_without_fixations(detect, x):
    found = detect(Gaze(np.arange(len(x)) / 100, x, x, size=(640, 480)), threads=1)
    assert len(found) == len(events.saccades(found)) == 0


@each_detector
def test_a_wild_sample_spoils_nothing_after_it(detect):
    gaze, centres = viewing(500)
    x = gaze.x.copy()
    x[:2] = 1e308, -1e308
    assert_found(detect(gaze.replace(x=x)), centres)


@each_detector
def test_a_table_of_fixations_comes_back_as_it_is(detect):
    gaze = Gaze([0, 0.5], [0, 30], [0, 40], columns={"duration_s": [0.4, 0.2]})
    assert rows(detect(gaze)).tolist() == [[0, 0.4, 0, 0], [0.5, 0.2, 30, 40]]
    assert events.saccades(detect(gaze)).amplitude_px.tolist() == [50]


def test_default_thresholds_are_stated():
    gaze = still(np.arange(20) / 100)
    assert "28 px: 0.7 degrees" in events.eyemmv(gaze).method
    bare = gaze.replace(px_per_degree=None)
    assert "24 px: 0.03 of the frame" in events.eyemmv(bare.replace(size=(640, 480))).method
    with pytest.raises(ValueError, match="radius needs"):
        events.eyemmv(bare)


@each_detector
@pytest.mark.parametrize("bad", [{"min_duration_s": -1}, {"max_gap_s": 0}, {"max_gap_s": np.nan}])
def test_bad_arguments_are_named(detect, bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        detect(still([0, 0.05]), **bad)


def test_saccade_angles_run_from_down_to_right():
    corners = np.repeat([[0, 0], [0, 100], [100, 100], [100, 0], [0, 0]], 20, axis=0)
    moves = events.saccades(events.eyemmv(Gaze(np.arange(100) / 100, *corners.T), 10))
    assert moves.angle_deg.tolist() == [0, 90, 180, 270]
    assert not moves.angle_deg.flags.writeable


def test_a_trial_may_be_missing():
    trial = np.repeat(np.array([None, "a"], object), 4)
    gaze = Gaze(np.arange(8) / 20, [5] * 8, [5] * 8, columns={"trial": trial})
    assert events.eyemmv(gaze, radius_px=9).columns["trial"].tolist() == [None, "a"]


def test_fixations_are_scored_on_their_own_frame():
    gaze = Gaze(np.arange(200) / 1000, np.full(200, 25.0), np.full(200, 15.0), size=(400, 300))
    small = np.zeros((30, 40))
    small[1, 2] = 1
    assert metrics.nss(small, events.eyemmv(gaze).take(slice(1))) > 10


@pytest.mark.parametrize("noise_px", [0.5, 6, 11])
@pytest.mark.parametrize("jitter", [0, 0.3])
def test_long_fixations_equal_the_definitions_on_each_path(vector_path, noise_px, jitter):
    gaze = viewing(1000, 4, noise_px=noise_px, jitter=jitter)[0]
    gaze = gaze.take(np.arange(len(gaze)) % 401 > 1)
    columns = gaze.time_s, gaze.points
    slow = list(slow_eyemmv(*columns, 28, 20, 0.0305))
    assert_allclose(rows(events.eyemmv(gaze, 28, 0.0305, trim_px=20)), slow, atol=1e-9)
    assert_allclose(rows(events.idt(gaze, 90, 0.0305)), list(slow_idt(*columns, 90, 0.0305)))
    for window_s in (0, 0.0213, 0.7013):
        speeds = split_tracks(gaze).speeds(window_s, 1)
        assert_allclose(speeds, list(slow_speeds(*columns, window_s)), rtol=1e-6)
