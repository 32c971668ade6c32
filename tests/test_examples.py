"""What the examples print and write."""

import importlib.util
import itertools
import re
import runpy
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

import ecogaze
from ecogaze.video import write_video

EXAMPLES = Path(__file__).parents[1] / "examples"
CUT = 14  # between two of the model's looks, which come at every third frame


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    """Two seconds of flickering ground, and a white square that moves about at the top left."""
    frames = np.random.default_rng(0).integers(70, 100, (20, 180, 320), np.uint8)
    for index, frame in enumerate(frames):
        frame[35:55, 60 + index % 5 * 4 : 80 + index % 5 * 4] = 255
    path = tmp_path_factory.mktemp("examples") / "clip.mp4"
    write_video(path, frames, 10)
    return path


@pytest.fixture
def two_shots(tmp_path):
    """A red ball that rolls at the left, and after a cut one at the right."""
    frames, random = [], np.random.default_rng(0)
    for x, length in [(40, CUT), (250, 45 - CUT)]:
        ground = cv2.resize(random.integers(20, 140, (9, 16), np.uint8), (320, 180))
        ground = np.dstack([ground] * 3)
        frames += [
            cv2.circle(ground.copy(), (x + n, 90), 14, (255, 0, 0), -1) for n in range(length)
        ]
    write_video(tmp_path / "shots.mp4", frames, 30, crf=10)
    return tmp_path / "shots.mp4"


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    """Runs an example in this process, and returns what it printed."""

    def run(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        runpy.run_path(str(EXAMPLES / name), run_name="__main__")
        return capsys.readouterr().out

    monkeypatch.chdir(tmp_path)
    return run


def write_people(path, times_s, *places):
    """Each observer's gaze is a function of time."""
    rows = [(n, t, *place(t)) for n, place in enumerate(places) for t in times_s]
    path.write_text("observer,time_s,x,y\n" + "".join("{},{},{},{}\n".format(*r) for r in rows))
    return path


def red_share(frame):
    rgb = frame.rgb().astype(int)
    return np.mean(rgb[..., 0] - rgb[..., 2] > 120)


def test_reframe_keeps_the_ball_in_every_frame_on_both_sides_of_a_cut(run, two_shots, tmp_path):
    def ball(time_s):
        return (40 + 30 * time_s if time_s < CUT / 30 else 250 + 30 * time_s - CUT), 90

    times_s = (np.arange(45) + 0.5) / 30
    people = write_people(tmp_path / "people.csv", times_s, ball, ball, ball, lambda _: (160, 90))
    said = run("reframe.py", two_shots, "--gaze", people, "-o", "tall.mp4")
    assert said.endswith("recorded gaze kept: 75% by this path, 25% by the centre crop\n")
    tall = ecogaze.open_video("tall.mp4")
    assert (tall.size, tall.fps) == ((102, 180), 30)
    whole_ball = np.pi * 14**2 / (102 * 180)
    assert [red_share(frame) > 0.85 * whole_ball for frame in tall] == [True] * 45


def test_reframe_pans_smoothly_and_ignores_a_glance():
    steady_path = runpy.run_path(str(EXAMPLES / "reframe.py"))["steady_path"]
    shares = np.zeros((300, 40))
    shares[:150, 5] = shares[150:, 34] = 1
    shares[30:33] = shares[-1]
    lefts = steady_path(shares, 0.3, 30)
    assert np.ptp(lefts[:80]) == 0
    assert lefts[0] < 5 / 40 < 35 / 40 < lefts[-1] + 0.3
    assert np.abs(np.diff(lefts)).max() < 0.02
    assert np.abs(np.diff(lefts, 2)).max() < 0.001


def test_reframe_needs_no_arguments_and_then_claims_nothing(run, monkeypatch):
    monkeypatch.setattr(ecogaze.demo, "DURATION_S", 1)
    assert "%" not in run("reframe.py")
    tall = ecogaze.open_video("reframed.mp4")
    assert tall.size == (304, 540)
    assert [red_share(frame) > 0.01 for frame in tall] == [True] * 30


def test_reframe_takes_no_simulation_for_evidence(run, clip):
    ecogaze.write_gaze(ecogaze.simulate(clip, 2, seed=1).gaze, "virtual.csv")
    assert "%" not in run("reframe.py", clip, "--gaze", "virtual.csv")


def test_reframe_spares_its_input_and_refuses_a_tall_video(run):
    write_video("tall.mp4", np.zeros((2, 64, 32), np.uint8), 10)
    with pytest.raises(SystemExit, match="is an input"):
        run("reframe.py", "tall.mp4", "-o", "./tall.mp4")
    with pytest.raises(SystemExit, match="32x64 has no sides to crop"):
        run("reframe.py", "tall.mp4")


@pytest.fixture
def stepped_s(monkeypatch):
    """The times that simulators are given."""
    times_s, step = [], ecogaze.Simulator.step

    def noting(self, frame, time_s=None):
        times_s.append(time_s)
        return step(self, frame, time_s)

    monkeypatch.setattr(ecogaze.Simulator, "step", noting)
    return times_s


def test_the_live_loop_passes_a_files_uneven_times(run, clip, stepped_s):
    edges_s = np.cumsum([0, *[0.1, 0.3] * 10])
    frames = (frame.rgb() for frame in ecogaze.open_video(clip))
    write_video("uneven.mp4", frames, clock=ecogaze.FrameClock(edges_s))
    said = re.findall(r"(\S+) s: .* \((\d+), (\d+)\)", run("live_loop.py", "uneven.mp4"))
    np.testing.assert_allclose(stepped_s, edges_s[:-1], atol=1e-3)
    printed = np.array(said, float)
    np.testing.assert_allclose(printed[:, 0], edges_s[:-1], atol=1e-3)
    np.testing.assert_allclose(np.median(printed[5:, 1:], axis=0), (78, 45), atol=20)


def test_the_live_loop_passes_the_times_at_which_a_cameras_frames_came(run, monkeypatch, stepped_s):
    grabs, picture = iter([True, True, True, False]), np.zeros((48, 64, 3), np.uint8)
    camera = SimpleNamespace(grab=grabs.__next__, retrieve=lambda: (True, picture), release=list)
    monkeypatch.setattr(cv2, "VideoCapture", {0: camera}.get)
    monkeypatch.setattr(time, "perf_counter", itertools.count(500, 0.25).__next__)
    run("live_loop.py", 0)
    assert stepped_s == [0, 0.25, 0.5]


@pytest.mark.skipif(not importlib.util.find_spec("torch"), reason="needs PyTorch")
def test_foveated_crops(clip, tmp_path):
    times_s, square, middle = np.arange(20) / 10, lambda _: (78, 45), lambda _: (160, 90)
    first = write_people(tmp_path / "first.csv", times_s, square)
    second = write_people(tmp_path / "second.csv", times_s, middle)
    command = [sys.executable, EXAMPLES / "foveated_crops.py", clip, clip, "--gaze", first, second]
    said = subprocess.check_output(command, text=True)
    assert sum(map(int, re.findall(r"\((\d+), 3, 64, 64\)", said))) == 40
    shares = np.array(re.findall(r"(\d+)% of this gaze in the crops, (\d+)% in a", said), int)
    np.testing.assert_allclose(shares[:, 0], [100, 0], atol=10)
    assert shares[:, 1].tolist() == [0, 100]


def test_the_drone_ranking_finds_the_square_and_repeats(run, clip):
    said = run("rank_drone_clip.py", clip)
    ranked = re.findall(r"(\d+)% in second (\d): x 53-107, y 30-60", said)
    assert sorted(second for _, second in ranked) == ["0", "1"]
    assert int(ranked[0][0]) >= int(ranked[1][0]) > 15
    assert run("rank_drone_clip.py", clip) == said
