import pickle

import av
import cv2
import numpy as np
import pytest

import ecogaze
from clips import SIZE, drifting_frames, encode
from ecogaze import Simulator
from ecogaze.model import MODELS
from ecogaze.saliency import SOURCES, open_source, video_maps
from ecogaze.video import Frame

FRAMES = drifting_frames(20)
LOCAL_SOURCES = [name for name in SOURCES if name != "deep"]


def decoded(path):
    with av.open(path) as container:
        return list(container.decode(video=0))


def steps(frames, size=SIZE, fps=25, **options):
    simulator = Simulator(size, fps, 3, 1, **options)
    return np.array([simulator.step(frame) for frame in frames])


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("late_clock.ts", {}),
        ("reordered.avi", {}),
        ("rounded.mkv", {"fps": 30}),
        ("varying.mp4", {"times_ms": np.arange(20) ** 2 * 5}),
        ("turned.mov", {"prepare": lambda stream: stream.set_display_rotation(90)}),
    ],
)
def test_pyav_frames_give_the_gaze_of_their_file(tmp_path, name, kind):
    video = ecogaze.open_video(path := encode(tmp_path / name, FRAMES, **kind))
    np.testing.assert_array_equal(
        *(steps(f, video.size, video.fps) for f in (decoded(path), video))
    )
    of_frames = ecogaze.simulate(iter(decoded(path)), 3, 1, fps=video.fps).gaze
    assert of_frames.to_polars().equals(ecogaze.simulate(path, 3, 1).gaze.to_polars())


def test_pyav_frames_state_their_rate_unless_it_is_rounded(tmp_path):
    assert ecogaze.open_video(decoded(encode(tmp_path / "a.mp4", FRAMES, fps=30))).fps == 30
    with pytest.raises(ValueError, match="give fps"):
        ecogaze.open_video(decoded(encode(tmp_path / "a.mkv", FRAMES, fps=30)))


@pytest.mark.parametrize("model", MODELS)
def test_frames_without_times_come_at_the_regular_rate(model):
    for make in (Frame.from_array, lambda rgb: av.VideoFrame.from_ndarray(rgb, "rgb24")):
        frames = [make(np.ascontiguousarray(frame)) for frame in FRAMES]
        np.testing.assert_array_equal(steps(frames, model=model), steps(FRAMES, model=model))


def doubled_from(first):
    return [f if n < first else f.repeat(2, 0).repeat(2, 1) for n, f in enumerate(FRAMES)]


@pytest.mark.parametrize("model", MODELS)
def test_gaze_is_in_the_pixels_of_the_frame_just_given(model):
    plain, grown = steps(FRAMES, model=model), steps(doubled_from(8), model=model)
    np.testing.assert_allclose(grown[:8], plain[:8])
    assert np.median(np.abs(grown[8:] - 2 * plain[8:])) < 0.5
    # A table has one frame size, the first.
    gaze = ecogaze.simulate(doubled_from(8), 3, 1, model, fps=25).gaze
    np.testing.assert_allclose(gaze.x, plain[..., 0].T.ravel())
    with pytest.raises(ValueError, match="frame 0 is 192x128, but the size is 96x64"):
        steps(doubled_from(0), model=model)


@pytest.mark.parametrize("name", LOCAL_SOURCES)
def test_every_source_takes_any_frame_of_any_size(name, tmp_path):
    wanted = list(video_maps(FRAMES, name, fps=25))
    source = open_source(name, SIZE, 25)
    for frame, same in zip(doubled_from(8), wanted, strict=True):
        source = pickle.loads(pickle.dumps(source))
        assert np.corrcoef(source.step(frame).ravel(), same.ravel())[0, 1] > 0.95
    assert source.step(cv2.resize(FRAMES[0], (31, 77))).shape == wanted[0].shape
    source, path = open_source(name, SIZE, 25), encode(tmp_path / "a.ts", FRAMES)
    np.testing.assert_array_equal(
        list(map(source.step, decoded(path))), list(video_maps(path, name))
    )


def show(times_s, fps=30):
    simulator = Simulator(SIZE, fps, 1, 1, "argmax")
    for time_s in times_s:
        simulator.step(FRAMES[0], time_s)
    return simulator.frames_seen


@pytest.mark.parametrize(
    "times", [[0, 33], [1.8e12], [5e6, 5e6 + 33.37], [0, 0, 41, 70, 108], [0, 66, 100, 133, 167]]
)
def test_milliseconds_are_refused(times):
    with pytest.raises(ValueError, match="milliseconds"):
        show(times)
    source = open_source("attention", SIZE, 30)
    with pytest.raises(ValueError, match="milliseconds"):
        [source.step(Frame.from_array(FRAMES[0], n, time)) for n, time in enumerate(times)]


@pytest.mark.parametrize(
    ("times_s", "fps"),
    [
        ([0, 0.03, 33.4, 66.7, 100, 133.4], 30),
        ([0, 30, 30.03], 30),
        ([0, 10, 20, 30, 40], 30),
        ([0, 60, 120, 180, 240], 30),
        ([0, 33, 66, 100, 133], 0.03),
        ([1.8e9, 1.8e9 + 0.03], 30),
    ],
)
def test_dropouts_and_time_lapses_are_not(times_s, fps):
    assert show(times_s, fps) == len(times_s)
