import dataclasses

import numpy as np
import pytest

from ecogaze import Stimulus
from ecogaze.model import Viewing, default_parameters
from ecogaze.saliency.attention.cues import CUES, CueMeter
from ecogaze.saliency.attention.motion import measure_motion
from ecogaze.saliency.attention.networks import Readings
from ecogaze.saliency.attention.weights import Weights
from ecogaze.video import open_video
from scenes import texture

GROUND = texture((240, 720), grain=5).astype(np.uint8)


def flight(frames=30):
    """The camera pans over ground, and keeps a car in place at (240, 60)."""
    video = np.array([GROUND[:, 3 * index : 3 * index + 320] for index in range(frames)])
    video[:, 45:75, 225:255] = texture((30, 30), 5, 3)
    return video


def looks_at(frames, fps=30, networks=()):
    video = open_video(frames, fps=fps)
    meter = CueMeter(Stimulus(video.size), Readings(networks, ""))
    return [look for frame in video if (look := meter.step(frame))]


def last_landscape(frames, **options):
    *_, (_, stages) = Viewing(frames, 1, 1, "calibrated", fps=30, **options)
    return stages.saliency[0]


def peak_px(values):
    return (np.array(np.divmod(values.argmax(), values.shape[1]))[::-1] + 0.5) * 8


def test_a_pan_is_flow_but_no_change():
    ground = texture((80, 120)).astype(np.float32)
    motion = measure_motion(ground[:, :-3].copy(), ground[:, 3:].copy())
    np.testing.assert_allclose(np.median(motion.back, axis=(1, 2)), (3, 0), atol=0.1)
    assert motion.mismatch < 0.03
    assert motion.own.mean() < 0.2


def test_what_the_camera_follows_is_what_moves():
    for name in ("change", "own_motion"):
        cue = looks_at(flight())[-1].cues[CUES.index(name)]
        np.testing.assert_allclose(peak_px(cue), (240, 60), atol=16)
    np.testing.assert_allclose(
        peak_px(last_landscape(flight(), centre_weight=0)), (240, 60), atol=20
    )


def test_cuts_are_found_and_pans_are_not():
    frames = np.concatenate([flight(15), flight(15)[:, ::-1, ::-1]])
    assert [look.time_s for look in looks_at(frames) if look.cut] == [pytest.approx(0.5)]


@pytest.mark.parametrize("grain", [1, 3, 10])
@pytest.mark.parametrize("direction", [1, -1])
def test_a_pan_of_half_a_width_a_second_is_followed_and_no_cut(grain, direction):
    ground = texture((240, 720), grain=grain).astype(np.uint8)
    looks = looks_at([ground[:, 16 * n : 16 * n + 320] for n in range(12)][::direction], fps=10)
    assert not any(look.cut for look in looks)
    np.testing.assert_allclose(
        [np.median(look.flow[..., 0]) for look in looks[1:]], -2 * direction, atol=0.1
    )


@pytest.mark.parametrize(("gain", "offset"), [(1.7, 0), (0.5, 0), (1, 50), (0.6, -20)])
def test_a_step_in_exposure_is_no_cut(gain, offset):
    frames = flight() * 0.6
    frames[15:] = gain * frames[15:] + offset
    assert not any(look.cut for look in looks_at(frames.clip(0, 255).astype(np.uint8)))


@pytest.mark.parametrize("fps", [15, 24, 60, 240])
def test_ten_looks_a_second_and_one_reading_of_a_still(fps):
    looks = looks_at(np.zeros((2 * fps, 24, 32), np.uint8), fps, ["mobilenet"])
    assert [look.features is None for look in looks] == [False] + [True] * 19


def test_centre_weight():
    blank = np.full((2, 240, 320), 90, np.uint8)
    flat, usual, strong = (last_landscape(blank, centre_weight=weight) for weight in (0, 1, 2))
    np.testing.assert_allclose(np.log2(flat * flat.size), 0, atol=1)  # the network sees its borders
    assert flat[10:20, 13:27].mean() * flat.size == pytest.approx(1, abs=0.2)
    assert 2 * flat[15, 20] < usual[15, 20] < strong[15, 20]


def test_a_users_map_is_the_landscape():
    given = np.zeros((30, 40), np.float32)
    given[5:10, 5:10], given[20:25, 30:35] = 3e30, 1e30
    found = last_landscape(flight(2), saliency=given, centre_weight=0)
    np.testing.assert_allclose(found, given / given.sum(), atol=5e-4)


def test_weights_must_suit_the_network():
    few = dataclasses.replace(
        default_parameters("calibrated"), landscape=Weights(("mobilenet",), {}, (1.0,))
    )
    with pytest.raises(ValueError, match="weigh 1 features"):
        last_landscape(flight(1), parameters=few)
    with pytest.raises(ValueError, match="a cue must be one of"):
        Weights(cues={"smell": 1.0})
