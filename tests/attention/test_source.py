"""What the source "attention" finds."""

import itertools
import pickle

import cv2
import numpy as np
import pytest

import ecogaze
from ecogaze.saliency import image_map, open_source, video_maps
from ecogaze.video import open_video
from scenes import busy_scene, lone_object, texture

SIZE = (640, 360)
DIAGONAL = np.hypot(*SIZE)


def share_near(values, place, radius):
    y, x = np.mgrid[: SIZE[1], : SIZE[0]]
    stretched = cv2.resize(values, SIZE)
    return (
        stretched[np.hypot(x - place[0], y - place[1]) < radius * DIAGONAL].sum() / stretched.sum()
    )


def test_maps_are_shares_of_gaze_at_any_size():
    picture, frames = busy_scene(1)[0], busy_scene(7)
    assert image_map(picture).shape == (120, 160)
    for values in (
        image_map(picture),
        *video_maps(frames, fps=30),
        *video_maps(frames, fps=30, size=(9, 7)),
    ):
        assert values.dtype == np.float32
        assert values.min() > 0
        assert values.sum() == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize(
    ("pan_px", "ink", "step"), [(2, 255, (1.5, 0.5)), (10, 10, (-2, 0)), (3, 240, (0, 0))]
)
def test_a_small_thing_under_a_panning_camera_draws_gaze(pan_px, ink, step):
    ground = texture((SIZE[1], 1300), 3, grain=3).astype(np.uint8)
    places = np.int_((460, 110) + np.arange(60)[:, None] * np.array(step))
    frames = np.array([ground[:, pan_px * n : pan_px * n + SIZE[0]] for n in range(60)])
    for frame, (x, y) in zip(frames, places, strict=True):
        frame[y - 5 : y + 6, x - 5 : x + 6] = ink  # 1.5 % of the diagonal
    maps = list(video_maps(frames, fps=30))
    assert np.mean([share_near(maps[n], places[n], 0.05) for n in range(20, 60, 5)]) > 0.4
    gaze = ecogaze.simulate(frames, 100, 1, fps=30).gaze.points.reshape(100, -1, 2)
    assert (np.linalg.norm(gaze - places, axis=2)[:, 30:] < 0.05 * DIAGONAL).mean() > 0.4


def test_no_hot_spot_stays_where_a_fast_ball_has_been():
    floor = (110 + texture(SIZE[::-1], 1, grain=2) / 8).astype(np.uint8)
    places = [(min(80 + 16 * max(n - 30, 0), 560), 180) for n in range(60)]
    frames = [cv2.circle(floor.copy(), place, 20, 255, -1) for place in places]
    maps = list(video_maps(frames, fps=30))
    for n in range(45, 60):
        assert share_near(maps[n], places[n - 12], 0.05) < 0.05
        assert share_near(maps[n], places[n - 2], 0.1) > 0.4


@pytest.mark.parametrize(("ground", "ink"), [(0, 255), (255, 0), (120, 175)])
@pytest.mark.parametrize("place", [(320, 180), (100, 60), (540, 300)])
def test_a_lone_word_or_shape_draws_gaze(ground, ink, place):
    plain = np.full((*SIZE[::-1], 3), ground, np.uint8)
    word = cv2.putText(plain.copy(), "Title", (place[0] - 35, place[1] + 10), 0, 1, (ink,) * 3, 2)
    for picture in (word, cv2.circle(plain.copy(), place, 14, (ink,) * 3, -1)):
        *_, in_video = video_maps([picture] * 12, fps=10)
        assert share_near(image_map(picture), place, 0.08) > 0.6
        assert share_near(in_video, place, 0.08) > 0.6


def subtitle_share(frames):
    text = "We should leave before it gets dark"
    (width, _), _ = cv2.getTextSize(text, 0, 0.7, 2)
    left = (SIZE[0] - width) // 2
    for frame in frames:
        for dx, dy in itertools.product((-1, 1), repeat=2):
            cv2.putText(frame, text, (left + dx, 330 + dy), 0, 0.7, (0, 0, 0), 2, cv2.LINE_AA)
        cv2.putText(frame, text, (left, 330), 0, 0.7, (255, 255, 255), 2, cv2.LINE_AA)
    maps = [np.mean(list(video_maps(frames, fps=10, size=SIZE))[5:], axis=0), image_map(frames[0])]
    return min(values[295:355, left - 20 : left + width + 20].sum() for values in maps)


def test_a_subtitle_draws_gaze_from_a_moving_thing():
    assert subtitle_share([np.dstack([f] * 3) for f in lone_object(45, SIZE)[0][::3]]) > 0.25


@pytest.mark.parametrize("name", ["Johnny", "FourPeople", "BasketballDrill"])
def test_a_subtitle_draws_gaze_from_people(shared, name):
    frames = itertools.islice(open_video(shared / f"clips/hevc/{name}.avi"), 0, 100, 5)
    assert subtitle_share([frame.shrunk_rgb(SIZE).astype(np.uint8) for frame in frames]) > 0.25


def test_a_face_draws_gaze(shared):
    picture = open_video(shared / "clips/hevc/Johnny.avi").frame(0).rgb()
    assert image_map(picture, centre_weight=0)[90:380, 490:790].sum() > 0.5


def test_the_map_moves_in_every_frame_and_never_jumps():
    maps = np.array(list(video_maps(lone_object(90)[0], fps=60)))[30:]
    steps = np.abs(np.diff(maps, axis=0)).sum(axis=(1, 2))
    assert steps.min() > 0
    assert steps.max() < 3 * np.median(steps)


def test_a_frozen_scene_comes_to_have_the_map_of_its_picture():
    picture = lone_object(1)[0][0]
    *_, last = video_maps([picture] * 50, fps=10)
    assert np.abs(last - image_map(picture, size=last.shape[::-1])).sum() < 0.1


def test_centre_weight_scales_the_prior():
    blank = np.full((120, 160), 90, np.uint8)
    none, usual, double = (
        np.log(image_map(blank, size=(40, 30), centre_weight=w)) for w in (0, None, 2)
    )
    assert (usual - none)[15, 20] - (usual - none)[0, 0] > 2
    assert np.ptp((double - usual) - (usual - none)) < 0.01
    with pytest.raises(ValueError, match="no centre prior"):
        image_map(blank, "itti-koch", centre_weight=0)


def test_frames_without_times_come_at_the_regular_rate():
    frames, source = lone_object(30)[0], open_source("attention", (320, 240), 30)
    found = [source.step(ecogaze.video.Frame.from_array(frame)) for frame in frames]
    np.testing.assert_allclose(found, list(video_maps(frames, fps=30)), atol=1e-4)


def test_a_source_pickles_between_frames():
    frames, source = busy_scene(12), open_source("attention", (160, 120), 30)
    for frame, wanted in zip(open_video(frames, fps=30), video_maps(frames, fps=30), strict=True):
        source = pickle.loads(pickle.dumps(source))
        np.testing.assert_array_equal(source.step(frame), wanted)


@pytest.mark.parametrize("model", ecogaze.model.MODELS)
@pytest.mark.parametrize("as_object", [False, True])
def test_observers_never_apply_the_centre_prior_again(model, as_object):
    frames = lone_object(1)[0]
    source = open_source("attention", (320, 240), 30) if as_object else "attention"
    ((_, stages),) = ecogaze.model.Viewing(frames, 1, 1, model, fps=30, saliency=source)
    (wanted,) = video_maps(frames, fps=30)
    assert np.abs(stages.saliency[0] - wanted).sum() < 0.03


def test_centre_weight_reaches_the_source_of_another_model():
    frames = lone_object(1)[0]
    viewing = ecogaze.model.Viewing(
        frames, 1, 1, "paper", fps=30, saliency="attention", centre_weight=0
    )
    ((_, stages),) = viewing
    np.testing.assert_allclose(
        stages.saliency[0], next(video_maps(frames, fps=30, centre_weight=0))
    )
