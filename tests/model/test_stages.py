import numpy as np
import pytest
from scipy import stats

from ecogaze.model import shift
from ecogaze.model.action import ActionParameters, choose_action, update_counts
from ecogaze.model.complexity import ComplexityParameters, measure_complexity
from ecogaze.model.patches import (
    InterestPoints,
    PatchParameters,
    find_patches,
    patch_labels,
    sample_points,
)
from ecogaze.model.streams import Streams

SIZE = (640, 480)
RULE = PatchParameters()


def tilted_blob(centre=(44, 20)):
    y, x = np.mgrid[:64, :64] + 0.5
    along, across = (x - centre[0] + y - centre[1]), (x - centre[0] - y + centre[1])
    return (along**2 / 2 / 10**2 + across**2 / 2 / 4**2 < 1).astype(np.float32)[None]


def points_of(maps, observers=1):
    patches = find_patches(maps, SIZE, RULE)
    return patches, sample_points(maps, patches, SIZE, RULE, Streams(1, observers, 0))


def test_a_patch_on_a_high_floor_gets_its_ellipse():
    patches = find_patches(0.037 + 0.002 * tilted_blob(), (640, 640), RULE)
    assert patches.count.tolist() == [1]
    assert not patches.from_moments[0, 0]
    np.testing.assert_allclose(patches.centre[0, 0], (440, 200), atol=0.1)
    np.testing.assert_allclose(patches.covariance[0, 0], [[5800, 4200], [4200, 5800]], rtol=0.1)


def test_the_largest_patches_are_kept_and_lines_use_their_moments():
    maps = np.zeros((1, 64, 64), np.float32)
    for length in range(1, 11):
        maps[0, 3 * length, :length] = 1
    patches = find_patches(maps, (64, 64), RULE)
    assert patches.centre[0].tolist() == [[n / 2, 3 * n + 0.5] for n in range(10, 2, -1)]
    assert patches.from_moments.all()
    np.testing.assert_allclose(patches.covariance[0, 0], [[100 / 3, 0], [0, 1 / 3]])
    assert patch_labels(maps, RULE)[0, 3:31:3, 0].tolist() == [0, 0, 8, 7, 6, 5, 4, 3, 2, 1]


def test_the_percentile_rule_keeps_the_top_share():
    ramp = np.arange(4000, dtype=np.float32).reshape(1, 40, 100)
    assert patch_labels(ramp, PatchParameters(percentile=95)).sum() == 200
    assert patch_labels(ramp, RULE).sum() == 0


def test_points_follow_their_patchs_gaussian():
    patches, points = points_of(tilted_blob((32, 32)), observers=400)
    assert (points.used.sum(axis=1) == 50).all()
    np.testing.assert_allclose(
        np.cov(points.position[points.used].T), patches.covariance[0, 0] / 4, 0.05
    )


def test_points_are_shared_by_area_and_stay_in_the_frame():
    maps = np.zeros((1, 64, 64), np.float32)
    maps[0, :8, :8] = maps[0, -4:, -4:] = 1
    _, points = points_of(maps, observers=50)
    assert np.bincount(points.patch[0, points.used[0]]) == pytest.approx([40, 10], abs=1)
    assert ((points.position >= 0) & (points.position < SIZE)).all()


def test_without_patches_points_come_from_the_map_or_are_uniform():
    half = np.zeros((1, 8, 8), np.float32)
    _, uniform = points_of(half + 0.3, observers=40)
    assert stats.kstest(uniform.position[uniform.used, 0] / 640, "uniform").pvalue > 0.01
    half[..., 4:] = 1
    patches, points = points_of(half, observers=40)
    assert patches.count[0] == 0
    assert stats.kstest(points.position[points.used, 0], "uniform", (320, 320)).pvalue > 0.01


def test_complexity_of_one_four_and_sixteen_windows():
    windows = np.array([[5] * 16, [0, 3, 6, 9] * 4, range(16)])
    position = np.stack([windows % 4 * 160 + 10.0, windows // 4 * 120 + 10.0], -1)
    points = InterestPoints(position, np.ones((3, 16), np.float32), np.zeros((3, 16), np.int32))
    found = measure_complexity(points, SIZE, ComplexityParameters())
    np.testing.assert_allclose(found.disorder, [0, 0.5, 1], atol=1e-12)
    np.testing.assert_allclose(found.complexity, [0, 0.25, 0], atol=1e-12)
    assert found.event.tolist() == [0, 1, 2]


def test_counts_decay_to_the_prior_and_gain_one():
    counts = update_counts(np.array([[11.0, 1, 1]]), np.array([2]), 0.83, ActionParameters())
    np.testing.assert_allclose(counts, [[1 + 10 / np.e, 1, 2]])


def test_actions_follow_the_dirichlet():
    probabilities, action = choose_action(
        np.tile([6, 0.5, 1.5], (20_000, 1)), Streams(1, 20_000, 3)
    )
    assert stats.kstest(probabilities[:, 1], stats.beta(0.5, 7.5).cdf).pvalue > 0.01
    np.testing.assert_allclose(np.bincount(action) / 20_000, [6 / 8, 0.5 / 8, 1.5 / 8], atol=0.01)


def test_attractors_and_drift():
    maps = np.zeros((1, 64, 64), np.float32)
    maps[0, 4:12, 4:12], maps[0, 50:56, 50:56] = 1, 2
    maps[0, 50:56, 50:56] += np.arange(6)
    patches, points = points_of(maps, observers=2)
    gaze = np.array([[600.0, 400], [600, 400]])
    attractors = shift.choose_attractors(gaze, np.array([0, 2]), patches, points, 3)
    best = points.position[0, np.argsort(-points.saliency[0], kind="stable")[:3]]
    assert attractors.count.tolist() == [3, 2]
    np.testing.assert_allclose(attractors.mean, [best.mean(0), patches.centre[0, :2].mean(0)])
    step = shift.drift(gaze, attractors, 0.1, 2.0)
    np.testing.assert_allclose(step[1], (attractors.mean[1] - gaze[1]) * (1 - np.exp(-0.4)))


def test_a_flat_map_does_not_attract():
    patches, points = points_of(np.zeros((1, 8, 8), np.float32), observers=2)
    attractors = shift.choose_attractors(np.ones((2, 2)), np.array([0, 1]), patches, points, 8)
    assert not shift.drift(np.ones((2, 2)), attractors, 0.1, 2.0).any()


@pytest.mark.parametrize(("action", "alpha", "median"), [(0, 2, 8.11), (2, 1.72, 230.41)])
def test_noise_scales_with_frame_size_and_time(action, alpha, median):
    actions, streams = np.full(30_000, action), Streams(1, 30_000, 0)
    step = shift.noise(actions, (1280, 960), 0.1, shift.ShiftParameters(), streams)
    assert np.median(np.hypot(*step.T)) == pytest.approx(2 * median * 3 ** (1 / alpha), rel=0.02)
    np.testing.assert_allclose((step > 0).mean(axis=0), 0.5, atol=0.01)


def test_reflection():
    folded = shift.reflect(np.array([[-10.0, 490], [1290, -970], [640, 480]]), SIZE)
    np.testing.assert_allclose(folded, [[10, 470], [10, 10], [639.99, 479.99]])
