import pickle

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import slow_maps
from ecogaze import FrameClock, Gaze, density, density_map, events, open_video


@pytest.mark.parametrize(
    ("size", "sigma", "count"),
    [
        ((203, 117), 7.3, 40),
        ((64, 48), 2, 3000),
        ((9, 70), 40, 5),
        ((1, 1), 1, 9),
        ((40, 9), 0.1, 9),
    ],
)
def test_against_the_definition(size, sigma, count, vector_path):
    points = np.random.default_rng(count).uniform(-0.1, 1.1, (count, 2)) * size
    found, expected = density_map(points, size, sigma), slow_maps.density(points, size, sigma)
    assert found.dtype == np.float32
    np.testing.assert_allclose(found, expected, rtol=3e-6, atol=0)


@given(st.integers(1, 90), st.integers(1, 90), st.floats(0.01, 1e4), st.integers(0, 30))
def test_any_shape_with_weights(width, height, sigma, count):
    rng = np.random.default_rng(count)
    points, weights = rng.random((count, 2)) * (width, height), rng.random(count)
    expected = slow_maps.density(points, (width, height), sigma, weights)
    found = density_map(points, (width, height), sigma, weights=weights)
    np.testing.assert_allclose(found, expected, rtol=3e-6, atol=0)


def test_a_million_points_in_one_pixel_lose_no_digits():
    many = density_map(np.full((1_000_000, 2), 20.5), (50, 40), 3)
    np.testing.assert_allclose(many, density_map((20, 20), (50, 40), 3), rtol=1e-6)


def test_rounding_and_empty_maps(vector_path):
    points = [(10, 10), (30, 22), (31, 22)]
    exact = slow_maps.density(points, (50, 40), 4)
    assert (
        density_map(points, (50, 40), 4, rounded=True) == np.round(255 * exact / exact.max())
    ).all()
    assert not density_map([(np.nan, 1), (-0.5, 3)], (50, 40), 4, rounded=True).any()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"size": None}, "frame size"),
        ({"size": (10**6, 10**6)}, "width"),
        ({"sigma_px": 0}, "above 0"),
        ({"sigma_px": np.nan}, "finite"),
        ({"points": [(1, 2, 3)]}, "rows of"),
        ({"weights": [-1]}, "not negative"),
    ],
)
def test_bad_arguments(arguments, words):
    with pytest.raises(ValueError, match=words):
        density_map(**{"points": np.ones((1, 2)), "size": (8, 6), **arguments})


@pytest.fixture
def gaze():
    rng = np.random.default_rng(5)
    time_s = np.append(rng.uniform(-0.1, 0.3, 150), rng.uniform(0.4, 0.6, 50))
    x, y = rng.uniform(-5, 70, (2, 200))
    return Gaze(time_s, x, y, rng.choice(list("abc"), 200), size=(64, 48), fps=10)


@pytest.fixture
def maps(gaze):
    return density.frame_maps(gaze, FrameClock.regular(10, 5), sigma_px=3)


def test_each_frame_has_its_own_samples(gaze, maps):
    frames = np.floor(gaze.time_s * 10)
    expected = [slow_maps.density(gaze.points[frames == i], gaze.size, 3) for i in range(5)]
    np.testing.assert_allclose(list(pickle.loads(pickle.dumps(maps))), expected, rtol=3e-6)
    np.testing.assert_allclose(maps.average(), np.sum(expected, axis=0) / 4, rtol=3e-6)
    assert (maps[-1] == maps[3:][1]).all()
    assert (next(maps.fixation_maps()) == density.fixation_map(gaze.take(frames == 0))).all()


def test_sigma_says_where_it_came_from(gaze):
    clock = FrameClock.regular(10, 5)
    assert "0.022 of the frame diagonal" in density.frame_maps(gaze, clock).note
    assert density.frame_maps(gaze.replace(px_per_degree=64), clock).sigma_px == 32


def test_a_fixation_counts_in_each_frame_that_it_overlaps():
    time_s = np.arange(-40, 80) / 100
    x = np.select([time_s < -0.2, time_s < 0.15, time_s < 0.6], [5, 20, 40], 60)
    gaze, clock = Gaze(time_s, x, 0 * x, size=(64, 48)), FrameClock.regular(10, 4)
    for points in (
        density.frame_points(gaze, clock, points="fixations"),
        density.frame_points(events.eyemmv(gaze), clock, size=gaze.size),
    ):
        assert [xy[:, 0].tolist() for xy in points] == [[20], [20, 40], [40], [40]]


def test_the_average_of_a_set_stretches_each_video():
    wide, small = density_map((20, 30), (80, 60), 4), density_map((30, 15), (40, 30), 2)
    mean = density.average_maps([wide, 255 * small])
    assert (mean[:, :40].sum(), mean[:, 40:].sum()) == pytest.approx((0.5, 0.5))


def test_maps_are_written_in_each_form(maps, tmp_path):
    for name in ("maps.npy", "maps.mp4", "images"):
        density.write_maps(maps, tmp_path / name)
    density.write_maps(maps, tmp_path / "points.npy", fixation_maps=True)
    rounded = np.array([density.to_bytes(each) for each in maps])
    assert (np.load(tmp_path / "maps.npy") == list(maps)).all()
    assert (np.load(tmp_path / "points.npy") == 255 * np.array([*maps.fixation_maps()])).all()
    assert (cv2.imread(str(tmp_path / "images/000004.png"), -1) == rounded[4]).all()
    shown = np.array([frame.rgb()[..., 1] for frame in open_video(tmp_path / "maps.mp4")])
    assert np.abs(shown.astype(int) - rounded).max() <= 4
    with pytest.raises(ValueError, match="new or empty folder"):
        density.write_maps(maps, tmp_path / "images")


@pytest.mark.parametrize("is_weighted", [False, True])
def test_a_crowded_map_is_the_sum_of_its_parts(vector_path, is_weighted):
    random = np.random.default_rng(0)
    points = random.uniform(-3, [43, 33], (600, 2))
    weights = random.integers(0, 3, 600) if is_weighted else np.ones(600)
    # With so narrow a Gaussian, each point stays in its pixel.
    counts = np.histogram2d(*points.T[::-1], (30, 40), [(0, 30), (0, 40)], weights=weights)[0]
    found = density_map(points, (40, 30), 0.1, weights=weights if is_weighted else None)
    np.testing.assert_allclose(found, counts / counts.sum(), rtol=1e-6)


def test_a_faint_map_still_peaks_at_255(vector_path):
    assert density.to_bytes(np.float32([[0, 1e-40, 4e-40]])).tolist() == [[0, 64, 255]]
