"""What a run records of itself."""

from fractions import Fraction

import numpy as np
import pytest

import ecogaze
from clips import encode, numbered_frames


def test_simulated_gaze_keeps_the_pixel_aspect(tmp_path):
    def prepare(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(4, 3)

    video = encode(tmp_path / "clip.mov", numbered_frames(2), prepare=prepare)
    assert ecogaze.simulate(video, 1, 1, "paper").gaze.pixel_aspect == pytest.approx(4 / 3)


def test_the_json_beside_the_gaze_serves_as_a_parameter_file(tmp_path):
    run = ecogaze.simulate(numbered_frames(2), 1, 1, fps=30, centre_weight=0.25)
    ecogaze.write_gaze(run.gaze, tmp_path / "gaze.csv")
    assert ecogaze.model.load_parameters(tmp_path / "gaze.json") == run.parameters


def test_an_empty_saliency_name_is_not_the_working_folder():
    with pytest.raises(ValueError, match="neither a file nor"):
        ecogaze.simulate(numbered_frames(2), fps=30, saliency="")


def test_samples_end_with_a_video_of_variable_rate(tmp_path):
    clock = ecogaze.FrameClock(np.array([0, 0.1, 1.8, 1.9, 2]))
    ecogaze.video.write_video(tmp_path / "clip.mp4", numbered_frames(4), clock=clock)
    gaze = ecogaze.simulate(tmp_path / "clip.mp4", 1, 1, rate_hz=50).gaze
    np.testing.assert_allclose(gaze.time_s, np.arange(100) / 50)
