import pickle

import numpy as np
import pytest

import ecogaze
from ecogaze import _core
from ecogaze.model.argmax import ArgmaxParameters

SIZE = (400, 300)
BLANK = np.zeros(SIZE[::-1], np.uint8)
PEAKS = [(55, 45), (305, 55), (205, 245), (45, 205), (345, 235)]  # highest first


def peaks_map():
    saliency = np.zeros((30, 40), np.float32)
    for rank, (x, y) in enumerate(PEAKS):
        saliency[y // 10, x // 10] = 9 - rank
    return saliency


def paths(saliency, seconds, fps=30, observers=1, **parameters):
    given = ArgmaxParameters(**parameters)
    simulator = ecogaze.Simulator(SIZE, fps, observers, seed=1, parameters=given)
    return np.array([simulator.step(BLANK, saliency=saliency) for _ in range(seconds * fps)])


def test_peaks_are_visited_in_order_and_again_when_inhibition_ends():
    path = paths(peaks_map(), 2, dwell_s=(0.2, 0.2), inhibition_s=0.5)[:, 0]
    visited = path[np.r_[True, np.diff(path, axis=0).any(axis=1)]]
    assert visited[:6].tolist() == [[200, 150], *map(list, PEAKS[:4]), list(PEAKS[0])]


def test_winners_match_a_search_of_every_cell():
    rng = np.random.default_rng(0)
    saliency, places = rng.random((15, 20), np.float32), rng.random((50, 4, 2)) * SIZE
    places[::3, 1] = np.nan
    gaze = np.zeros((50, 2))
    _core.saliency.take_winners(saliency, SIZE, places, 90, gaze)
    centres = (np.argwhere(saliency >= 0)[:, ::-1] + 0.5) * 20
    barred = (np.linalg.norm(centres - places[:, :, None], axis=3) <= 90).any(axis=1)
    np.testing.assert_array_equal(gaze, centres[np.where(barred, 0, saliency.ravel()).argmax(1)])


@pytest.mark.parametrize("shape", [(30, 40), (300, 400)])
def test_gaze_stays_where_nothing_is_salient(shape):
    assert (paths(np.full(shape, 0.3), 1) == (200, 150)).all()


def test_a_plateau_is_entered_at_its_nearest_cell():
    saliency = np.zeros((30, 40))
    saliency[2:8, 2:8] = 1
    assert paths(saliency, 1)[1].tolist() == [[75, 75]]


def test_a_flash_of_one_frame_does_not_win_but_a_lasting_one_does():
    simulator = ecogaze.Simulator(SIZE, 30, parameters=ArgmaxParameters(dwell_s=(9, 9)))
    steady, flash = peaks_map(), peaks_map()
    flash[15, 30] = 15
    path = [simulator.step(BLANK, saliency=m)[0].tolist() for m in [steady] * 3 + [flash] * 6]
    assert (path[3], path[-1]) == (list(PEAKS[0]), [305, 155])


def test_a_full_size_map_is_followed():
    y, x = np.mgrid[:300, :400]
    path = paths(np.exp(-((x - 310) ** 2 + (y - 70) ** 2) / 200), 1)
    assert path[1, 0] == pytest.approx((310.5, 70.5), abs=2)


def test_observers_differ_and_do_not_depend_on_each_other():
    few, many = (paths(peaks_map(), 2, observers=count) for count in (2, 5))
    np.testing.assert_array_equal(few, many[:, :2])
    assert (few[:, 0] != few[:, 1]).any()


@pytest.mark.parametrize("fps", [15, 60])
def test_shifts_come_at_the_same_pace_at_any_frame_rate(fps):
    path = paths(peaks_map(), 10, fps, observers=10, inhibition_s=10, inhibition_radius=0.01)
    first_at_last_peak_s = (path == PEAKS[-1]).all(axis=2).argmax(axis=0) / fps
    assert first_at_last_peak_s.mean() == pytest.approx(4 * 0.25, abs=0.12)


@pytest.mark.parametrize("source", [None, "spectral-residual"])
def test_it_finds_an_object_in_frames_and_pickles(source):
    picture = BLANK.copy()
    picture[60:80, 290:310] = 255
    simulator = ecogaze.Simulator(SIZE, 30, 3, seed=1, model="argmax", saliency=source)
    simulator.step(picture)
    assert np.abs(simulator.step(picture) - (300, 70)).max() < 20
    assert simulator.stages.action.tolist() == [2, 2, 2]
    copy = pickle.loads(pickle.dumps(simulator))
    for _ in range(15):
        np.testing.assert_array_equal(copy.step(picture), simulator.step(picture))


def test_a_dwell_that_ends_before_it_starts_is_refused():
    with pytest.raises(ValueError, match="dwell_s"):
        ArgmaxParameters(dwell_s=(0.3, 0.1))
