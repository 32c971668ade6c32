import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose

import ecogaze
from ecogaze import Gaze, events

TIME_S = np.arange(1500) / 500


def gaze_of(x):
    noise = np.random.default_rng(0).normal(0, 0.5, (2, len(x)))
    return Gaze(TIME_S, x + noise[0], 300 + noise[1], px_per_degree=40)


def leap(start_s, duration_s, px):
    """Its speed is a raised cosine, whose peak is twice the mean."""
    phase = ((TIME_S - start_s) / duration_s).clip(0, 1)
    return px * (phase - np.sin(2 * np.pi * phase) / (2 * np.pi))


def test_onset_end_amplitude_and_peak_speed():
    found = events.saccades(gaze_of(leap(1, 0.04, 200) + leap(2, 0.06, -480)))
    assert_allclose(found.start_s, [1, 2], atol=0.005)
    assert_allclose(found.end_s, [1.04, 2.06], atol=0.005)
    assert_allclose(found.amplitude_deg, [5, 12], rtol=0.02)
    assert_allclose(found.peak_speed_deg_per_s, [250, 400], rtol=0.06)
    assert_allclose(found.angle_deg, [90, 270], atol=1)
    assert "40°/s" in found.table()["method"][0]


@pytest.mark.parametrize("deg_per_s", [5, 30, 60])
def test_pursuit_is_no_saccade_and_hides_none(deg_per_s):
    gaze = gaze_of(40 * deg_per_s * TIME_S + leap(1.5, 0.03, 80))
    assert_allclose(events.saccades(gaze).start_s, [1.5], atol=0.006)


def test_a_blink_or_a_glitch_is_a_move_at_most():
    x = leap(0.95, 0.05, 300) + leap(1.12, 0.05, -240)
    x[500:550], x[1000] = np.nan, 200
    assert len(events.saccades(gaze_of(x))) == 0
    moves = events.moves(events.eyemmv(gaze_of(x)))
    assert moves.method.startswith("Moves between fixations")
    assert moves.amplitude_deg[0] == pytest.approx(1.5, abs=0.1)


def test_degrees_are_left_out_without_a_scale():
    gaze = gaze_of(100 + leap(1, 0.04, 200)).replace(px_per_degree=None, size=(800, 600))
    for found in (events.saccades(gaze), events.eyemmv(gaze)):
        assert len(found)
        assert not {"amplitude_deg", "peak_speed_deg_per_s", "x_deg"} & found.table().keys()


@pytest.mark.parametrize("method", [[], ["--method", "labels"]])
def test_a_tables_fixations_stay_separate(cli, tmp_path, method):
    table, out = tmp_path / "a.csv", tmp_path / "out.csv"
    table.write_text("start_s,duration_s,x,y\n0,0.2,50,9\n0.2,0.05,51,9\n0.28,0.3,53,9\n")
    arguments = ["events", table, "-o", out, "--px-per-degree", 40, *method]
    assert "no samples of its saccades" in cli(*arguments, "--saccades", tmp_path / "s.csv").err
    assert not out.exists()
    assert cli(*arguments).status == 0
    assert_allclose(pl.read_csv(out)["duration_s", "x"], [[0.2, 50], [0.05, 51], [0.3, 53]])


@pytest.mark.parametrize("eye", ["left", "right"])
def test_begaze_has_69_fixations_an_eye(shared, eye):
    gaze = ecogaze.read_gaze(shared / "formats/smi/begaze_events.txt", eye=eye)
    assert len(events.from_labels(gaze)) == len(events.listed(gaze)) == 69


def test_the_command_on_real_recordings(cli, shared, tmp_path):
    def durations_ms(name):
        outputs = "-o", tmp_path / "f.csv", "--saccades", tmp_path / "s.csv"
        assert cli("events", shared / name, *outputs).status == 0
        return [1000 * each for each in pl.read_csv(tmp_path / "s.csv")["duration_s"]]

    by_eyelink = durations_ms("formats/eyelink_asc/bino_remote_500hz_2trials.asc")
    assert_allclose(by_eyelink[:5], [16, 24, 26, 28, 24], atol=2.1)
    assert durations_ms("formats/eyelink_asc/bino_1000hz_blink.asc") == []
    assert len(durations_ms("clips/lund2013/triple_jump.gaze.csv")) == pytest.approx(77, rel=0.1)
