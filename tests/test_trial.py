import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ecogaze
from ecogaze import FormatError, Gaze, Stimulus, Trial, geometry, open_stimulus, open_trial
from ecogaze.dataset import open_dataset

FRAMES = np.zeros((5, 48, 64), np.uint8)


def test_a_stimulus_needs_no_file_and_pickles():
    stimulus = Stimulus([64, 48], 30, 20, 1.5)
    assert pickle.loads(pickle.dumps(stimulus)) == Stimulus((64, 48), 30.0, 20.0, 1.5)
    assert (stimulus.clock(), geometry.Stimulus) == (None, Stimulus)
    assert geometry.length(stimulus, "r", default_deg=2, default_share=1).px == 40
    with pytest.raises(ValueError, match="fps must be above 0"):
        Stimulus(fps=0)
    with pytest.raises(ValueError, match="--size"):
        _ = Stimulus().known_size


def test_each_takes_what_only_the_other_knows():
    trial = Trial(Gaze([0], [1], [1], px_per_degree=9, fps=10.05), open_stimulus(FRAMES, 10))
    assert trial.gaze.facts() == {"size": (64, 48), "fps": 10, "px_per_degree": 9}
    assert (trial.stimulus.facts(), len(trial.clock)) == (trial.gaze.facts(), 5)


def test_a_picture_is_one_frame_with_no_rate():
    trial = Trial(Gaze([0, 7], [1, 1], [1, 1]), open_stimulus(FRAMES[0]))
    assert (trial.stimulus.fps, trial.clock.frame_of([0, 7]).tolist()) == (None, [0, 0])


def test_what_misses_the_stimulus_is_kept_apart_and_named():
    gaze = Gaze([-1, 0, 0.1, 0.2, 0.5], [1, 2, 64, -1, 5], [1] * 5)
    trial = Trial(gaze, open_stimulus(FRAMES, 10), "bus")
    assert trial.gaze.x.tolist() == gaze.x.tolist()
    np.testing.assert_array_equal(trial.on_frame.x, [1, 2, np.nan, np.nan, 5])
    np.testing.assert_array_equal(trial.seen.x, [2, np.nan, np.nan])
    assert [note[:30] for note in trial.left_out] == [
        "40% of the gaze of bus is outs",
        "40% of the gaze of bus is off ",
    ]


@pytest.mark.parametrize(
    ("gaze", "cause"),
    [
        (Gaze([0], [1], [1], size=(32, 24)), "32x24, but the video is 64x48"),
        (Gaze([0.5], [1], [1]), "none of it falls"),
        (Gaze([-2], [1], [1]), "none of it falls"),
        (Gaze([0.4, 0.6, 0.8], [1] * 3, [1] * 3), "only 33% of it falls"),
        (Gaze([0, 0.1, 0.2, 70], [1] * 4, [1] * 4, list("aaab")), "observer b starts at 70 s"),
        (Gaze([0, 0.2], [1, 1], [1, 1], columns={"trial": ["a.avi", "b.JPG"]}), "several stimuli"),
        (Gaze([0], [1], [1], fps=20), "at 20 frames a second, but this one has 10"),
        (
            Gaze([0, 0.2], [1, 1], [1, 1], columns={"frame": [0, 4], "action": ["fixation"] * 2}),
            "simulated at another frame rate",
        ),
        (Gaze([0, 0.2, 0.1], [1] * 3, [1] * 3, columns={"trial": [1, 1, 2]}), "overlap in time"),
    ],
)
def test_gaze_that_cannot_be_of_the_video_is_refused(gaze, cause):
    with pytest.raises(ValueError, match=cause):
        Trial(gaze, open_stimulus(FRAMES, 10))


def test_files_and_clips_give_the_same_trial(tmp_path):
    ecogaze.video.write_video(tmp_path / "a.mp4", FRAMES, 10)
    (tmp_path / "a.csv").write_text("time_s,x,y\n0,5,5\n0.3,70,5\n")
    (clip,) = open_dataset(tmp_path, px_per_degree=8)
    for trial in clip.trial(), open_trial(tmp_path / "a.csv", tmp_path / "a.mp4", px_per_degree=8):
        assert trial.stimulus.facts() == {"size": (64, 48), "fps": 10, "px_per_degree": 8}
        assert (len(trial.clock), np.isnan(trial.on_frame.x).tolist()) == (5, [False, True])
    with pytest.raises(FormatError, match=r"a\.csv: the gaze starts at 9 s"):
        open_trial(tmp_path / "a.csv", tmp_path / "a.mp4", start_s=-9)


def test_a_tracker_may_run_on_after_a_video_whose_start_is_named(tmp_path):
    rows = "".join(f"{n / 50},5,5\n" for n in range(500))
    (path := tmp_path / "a.csv").write_text(f"time_s,x,y\n{rows}")
    stimulus = open_stimulus(FRAMES, 10)
    assert [len(open_trial(path, stimulus, start_s=start).seen) for start in (0, 3)] == [25, 25]
    for start_s in (None, -0.3):
        with pytest.raises(FormatError, match="of it falls in the video's"):
            open_trial(path, stimulus, start_s=start_s)


@pytest.mark.parametrize("frames", [None, 300])
@pytest.mark.parametrize("fps", [24, 30, 30000 / 1001, 60])
@pytest.mark.parametrize(("rounding", "scale"), [(np.round, 1e3), (np.floor, 1e3), (np.round, 1e4)])
def test_rounded_onsets_leave_no_frame_empty(rounding, scale, fps, frames):
    time_s = rounding(np.arange(300) / fps * scale) / scale
    trial = Trial(Gaze(time_s, time_s, time_s), Stimulus((64, 48), fps, frames=frames))
    assert ecogaze.density.frame_points(trial).counts.tolist() == [1] * 300


@pytest.mark.parametrize("rate_hz", [50, 100, 250, 1000])
def test_a_trackers_times_are_not_taken_for_onsets(rate_hz):
    time_s = np.arange(200) / rate_hz
    for fps in (24, 30, 60):
        assert Trial(Gaze(time_s, time_s, time_s, fps=fps)).gaze.time_s.tolist() == time_s.tolist()


def both_eyes(people):
    time_s, names = np.tile(np.arange(30) / 10 + 0.05, people), np.arange(people).repeat(30)
    x, y = np.random.default_rng(0).uniform(5, 40, (2, len(names)))
    eyes = {"left": (x - 2, y), "right": (x + 2, y)}
    return ecogaze.eyes.Recording.of(time_s, eyes, observer=names, size=(64, 48), fps=10)


def test_two_eyes_are_one_person_in_a_panel():
    with pytest.raises(ValueError, match="the most is 2"):
        ecogaze.likeness.Panel(both_eyes(2).gaze("both"), duration_s=3)
    both, mean = (
        ecogaze.likeness.Panel(both_eyes(4).gaze(e), duration_s=3) for e in ("both", None)
    )
    np.testing.assert_allclose(both.paths, mean.paths)


def test_the_person_travels_with_renamed_and_stored_gaze(tmp_path):
    gaze = both_eyes(1).gaze("both")
    ecogaze.write_gaze(gaze, tmp_path / "a_p1.csv")
    ecogaze.write_gaze(gaze.replace(columns={}), tmp_path / "a_p2.csv")  # as 0.1.0 wrote it
    (clip,) = open_dataset(tmp_path)
    assert len(clip.gaze().observers) == 4
    assert ecogaze.density.frame_points(clip.trial()).observers == ("p1/0", "p2/0")


@given(st.lists(st.sampled_from([-1, -0.0, 0, 0.5, 47.9, 48, 63.9, 64, np.nan]), max_size=3))
def test_dropping_keeps_just_what_is_on_the_frame(values):
    x = np.array(values)
    for gaze, side in (
        (Gaze(np.zeros(len(x)), x, np.ones(len(x))), 64),
        (Gaze(np.zeros(len(x)), np.ones(len(x)), x), 48),
    ):
        kept = ~np.isnan(geometry.drop_outside(gaze.replace(size=(64, 48))).x)
        assert kept.tolist() == [0 <= value < side for value in values]
