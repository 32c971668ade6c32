"""Maps held as tiles score just as whole ones do, whatever the frame's size."""

import itertools

import numpy as np
import pytest

from ecogaze import Gaze, density, scoring
from ecogaze.density.single import gaussian
from ecogaze.metrics.prepared import POINT_SCORES, Prepared, agreements

SIZES = [(1, 40), (31, 15), (32, 16), (33, 17), (200, 130)]


def near_a_corner(rng, size, count=40):
    x, y = (rng.integers(0, max(side // 2, 1), count) for side in size)
    return (y * size[0] + x).astype(np.int32)


def assert_scores_alike(tiles, whole, rng):
    other = Prepared.of(rng.random(whole.values.shape))
    sets = [near_a_corner(rng, whole.size, count) for count in (1, 3, 300)]
    negatives = np.unique(rng.integers(0, whole.values.size, 20, np.int32))
    np.testing.assert_array_equal(tiles.values, whole.values)
    assert tiles.against(other) == pytest.approx(whole.against(other), abs=1e-5, nan_ok=True)
    assert other.against(tiles) == pytest.approx(other.against(whole), abs=1e-5, nan_ok=True)
    found, expected = (each.at(sets, POINT_SCORES, negatives) for each in (tiles, whole))
    np.testing.assert_allclose(found, expected, atol=1e-5)
    tiles.sort_values()
    np.testing.assert_array_equal(tiles.at(sets, POINT_SCORES, negatives), found)


@pytest.mark.parametrize("rounded", [False, True])
@pytest.mark.parametrize("sigma", [1.5, 20])
@pytest.mark.parametrize("size", SIZES)
def test_a_density(size, sigma, rounded, vector_path):
    rng, bell = np.random.default_rng(1), gaussian(size, sigma)
    pixels = near_a_corner(rng, size)
    whole = Prepared.of(bell.density(pixels, None, rounded))
    assert_scores_alike(Prepared.of_tiles(bell.tiled_density(pixels, rounded)), whole, rng)


@pytest.mark.parametrize("source", [(9, 7), (200, 130), (90, 2500)])
@pytest.mark.parametrize("size", SIZES)
def test_a_resized_prediction(size, source, vector_path):
    rng = np.random.default_rng(2)
    given = Prepared.of(rng.normal(size=source[::-1]).astype(np.float32))
    assert_scores_alike(given.tiled(size), given.resized(size), rng)


@pytest.mark.parametrize("sigma", [1.5, 80])
@pytest.mark.parametrize("size", SIZES)
def test_groups_of_parts(size, sigma, vector_path):
    rng, bell = np.random.default_rng(3), gaussian(size, sigma)
    parts = [near_a_corner(rng, size, count) for count in (30, 2, 9, 0)]
    groups = [[0], [1, 3], [0, 1, 2], [3]]
    found = [*map(Prepared.of_tiles, bell.group_densities(parts, groups, False))]
    pooled = (np.concatenate([parts[i] for i in group]) for group in groups)
    whole = [Prepared.of(bell.density(pixels, None, False)) for pixels in pooled]
    for tiles, expected in zip(found[:3], whole, strict=False):
        np.testing.assert_allclose(tiles.values / tiles.values.sum(), expected.values, 1e-5)
    pairs = [one.against(other)[:2] for one, other in itertools.combinations(whole, 2)]
    np.testing.assert_allclose(agreements(found), pairs, atol=1e-4)


def test_a_lone_observers_surroundings_are_exactly_zero_for_the_others():
    # Were the first taken away from everyone, rounding would leave a pattern where they looked.
    rng, size = np.random.default_rng(4), (300, 80)
    points = np.vstack([rng.normal(40, 3, (5000, 2)), [(250, 40)]])
    gaze = Gaze(np.zeros(5001), *points.T, np.arange(5001) // 5000, size=size, fps=1)
    found = scoring.score_video(density.centre_prior(size), gaze, sigma_px=6).means
    assert found["others"]["auc_judd"] == 0.5
