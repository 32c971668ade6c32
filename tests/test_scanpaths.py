import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from ecogaze import events
from ecogaze.scanpaths import Grouping, dtw, frechet, multimatch
from eye_movements import slow_alignment, viewing

EXPECTED = json.loads((Path(__file__).parent / "data/multimatch.json").read_text())
SIZE = (1280, 720)


def random_path(count, seed):
    return np.random.default_rng(seed).uniform(0, [*SIZE, 0.6], (count, 3))


@pytest.mark.parametrize("name", EXPECTED["cases"])
def test_multimatch_equals_the_reference(vector_path, name):
    case = EXPECTED["cases"][name]
    for key, grouping in [("plain", False), ("grouped", Grouping(45, 0.3, 146.86))]:
        ours = multimatch(case["a"], case["b"], SIZE, grouping)
        assert_allclose(ours, np.array(case[key], float), atol=1e-12)


@pytest.mark.parametrize("counts", [(1, 1), (1, 20), (20, 1), (3, 4), (8, 9), (17, 40), (41, 16)])
def test_alignments_equal_their_definitions(vector_path, counts):
    a, b = (random_path(count + 2, seed) for seed, count in enumerate(counts))
    points = a[2:, :2], b[2:, :2]
    assert dtw(*points) == pytest.approx(slow_alignment(*points)[0])
    assert frechet(*points) == pytest.approx(slow_alignment(*points, max)[0])

    i, j = slow_alignment(*(np.diff(path[:, :2], axis=0) for path in (a, b)))[1].T
    apart = np.median(np.hypot(*(a[i, :2] - b[j, :2]).T))
    assert multimatch(a, b, SIZE).position == pytest.approx(1 - apart / np.hypot(*SIZE))


def test_grouping_merges_a_saccade_made_in_two_steps():
    direct = [[0, 0, 0.4], [600, 0, 0.4], [600, 500, 0.4]]
    halting = [direct[0], [300, 9, 0.1], *direct[1:]]
    assert multimatch(direct, halting, SIZE).length < 1
    assert multimatch(direct, halting, SIZE, grouping=True) == (1, 1, 1, 1, 1)


def test_paths_that_do_not_move_or_merge_into_one_saccade():
    assert multimatch(np.zeros((9, 3)), np.zeros((4, 3)), SIZE, grouping=True) == (1, 1, 1, 1, 1)


def test_takes_fixations_and_gaze_of_one_observer():
    gaze = viewing(100)[0]
    fixations = events.eyemmv(gaze)
    assert multimatch(fixations, fixations, SIZE) == (1, 1, 1, 1, 1)
    assert frechet(gaze, gaze.replace(x=gaze.x + 0.25)) == pytest.approx(0.25)
    with pytest.raises(ValueError, match="several observers"):
        dtw(gaze.replace(observer=np.arange(len(gaze))), gaze)


def test_lost_points_are_left_out():
    assert dtw([[0, 0], [np.nan, np.nan]], [[3, 4]]) == 5
    assert np.isnan(frechet([[np.nan, 0]], [[3, 4]]))
    assert np.isnan(dtw([], [[3, 4]]))


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        (np.zeros((5, 2)), "duration_s"),
        (np.full((5, 3), np.inf), "finite"),
        (np.full((5, 3), -1), "negative"),
        (np.zeros((30_000, 3)), "limit"),
    ],
)
def test_bad_paths_are_refused(path, cause):
    with pytest.raises(ValueError, match=cause):
        multimatch(path, path, SIZE)
