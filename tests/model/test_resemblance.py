from pathlib import Path

import numpy as np
import pytest

import slow_resemblance
from ecogaze.model.landscape import FoveatedLandscape, LandscapeParameters
from ecogaze.saliency.resemblance import (
    SelfResemblance,
    foveate,
    lab_channels,
    self_resemblance,
    static_self_resemblance,
)
from ecogaze.video import Frame
from scenes import busy_scene, texture


def assert_same_map(found, expected, share_of_range=1e-3):
    assert found.shape == expected.shape
    assert np.abs(found - expected).max() < share_of_range * np.ptp(expected)


@pytest.mark.parametrize("case", ["noise", "dot"])
def test_synthetic_reference_values(vector_path, case):
    cases = np.load(Path(__file__).parents[1] / "data/self_resemblance_synthetic.npz")
    with cases:
        assert_same_map(self_resemblance(cases[f"{case}/volume"]), cases[f"{case}/saliency"])


def test_real_reference_values(vector_path, shared):
    with np.load(shared / "expected/self_resemblance_real.npz") as cases:
        for case in ("street", "street_wide"):
            assert_same_map(self_resemblance(cases[f"{case}/volume"]), cases[f"{case}/saliency"])
        assert np.ptp(self_resemblance(cases["still/volume"])) < 1e-6


@pytest.mark.parametrize("shape", [(2, 2, 2), (3, 5, 17), (4, 70, 3), (19, 6, 7), (3, 9, 131)])
def test_space_time_follows_its_equations(vector_path, shape):
    volume = np.random.default_rng(1).normal(size=shape).astype(np.float32)
    assert_same_map(self_resemblance(volume), slow_resemblance.space_time(volume))


@pytest.mark.parametrize("shape", [(4, 5), (21, 34), (9, 70)])
def test_static_follows_its_equations(vector_path, shape):
    image = texture((*shape, 3), grain=(0.7, 0.7, 0)).astype(np.float32)
    expected = slow_resemblance.static(lab_channels(image))
    assert_same_map(static_self_resemblance(image), expected)


def test_threads_and_earlier_calls_change_nothing():
    volume = np.random.default_rng(2).normal(size=(3, 70, 90))
    first = self_resemblance(volume, threads=1)
    self_resemblance(1e9 * np.random.default_rng(3).uniform(-1, 1, (5, 64, 61)))
    np.testing.assert_array_equal(self_resemblance(volume[:, ::-1][:, ::-1], threads=3), first)


@pytest.mark.parametrize("scale", [0, 1e-30, 1e9])
def test_extreme_volumes_give_finite_maps(vector_path, scale):
    maps = self_resemblance(scale * np.random.default_rng(0).uniform(-1, 1, (3, 20, 20)))
    assert ((maps > 0.037) & (maps <= 1.001)).all()


@pytest.mark.parametrize(
    ("volume", "cause"),
    [(np.zeros((1, 8, 8)), "at least 2"), (np.full((3, 8, 8), np.nan), "finite"), ([], "empty")],
)
def test_bad_volumes_are_refused(volume, cause):
    with pytest.raises(ValueError, match=cause):
        self_resemblance(volume)


def test_foveation_is_the_papers_gaussian(vector_path):
    image = busy_scene(1, (75, 130))[0]
    y, x = np.mgrid[:130, :75] + 0.5
    weight = np.exp(-((x - 20) ** 2 + (y - 100) ** 2) / (75 / 8) ** 2)
    np.testing.assert_allclose(foveate(image, (20, 100)), image * weight[..., None], atol=1e-3)


@pytest.mark.parametrize("background", [0, 1])
def test_leaving_out_the_periphery_keeps_each_observers_map(vector_path, background):
    video = busy_scene(3, (64, 64))
    video[:, :, :30] *= np.uint8(background)
    gaze = np.array([[32.0, 32], [63, 2], [20, 50]])
    landscape = FoveatedLandscape(LandscapeParameters(), (64, 64))
    frames = [Frame.from_array(frame) for frame in video]
    maps, motionless = [landscape.step(frame, gaze) for frame in frames][-1]
    assert not motionless.any()
    for found, place in zip(maps, gaze, strict=True):
        volume = np.array([foveate(frame.shrunk_grey((64, 64)), place) for frame in frames])
        assert_same_map(found, self_resemblance(volume / volume.std())[1], 0.01)


def test_only_observers_who_see_no_motion_get_the_static_measure():
    video = np.repeat(busy_scene(1, (64, 64)), 3, axis=0)
    video[:, :12, :12] = busy_scene(3, (12, 12))
    landscape = FoveatedLandscape(LandscapeParameters(), (64, 64))
    gaze = np.array([[6.0, 6], [50, 50]])
    maps, motionless = [landscape.step(Frame.from_array(frame), gaze) for frame in video][-1]
    assert motionless.tolist() == [False, True]
    lab = lab_channels(video[2].astype(np.float32))
    expected = slow_resemblance.static(np.array([foveate(plane, gaze[1]) for plane in lab]))
    assert_same_map(maps[1], expected, 0.02)


def test_the_source_finds_a_still_object():
    picture = np.full((96, 128, 3), 120, np.uint8)
    picture[20:26, 96:104] = (255, 0, 0)
    found = SelfResemblance().step(Frame.from_array(picture))
    row, column = np.unravel_index(found.argmax(), found.shape)
    assert abs(row - 15) < 5
    assert abs(column - 50) < 5
