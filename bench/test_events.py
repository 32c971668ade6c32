"""Event detection and scanpath measures, beside the packages that do the same."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist

from ecogaze import events, scanpaths
from event_agreement import remodnav_labels
from eye_movements import PX_PER_DEGREE, viewing

SIZE = (1280, 720)


@pytest.fixture(scope="module")
def million():
    gaze = viewing(1000, fixations=2700)[0].take(slice(1_000_000))
    return gaze.replace(observer=np.full(len(gaze), "observer 1"))


def random_paths(count):
    return np.random.default_rng(0).uniform(0, [*SIZE, 0.6], (2, count, 3))


@pytest.mark.parametrize("detect", [events.eyemmv, events.idt])
def test_fixations_per_tenth_of_a_million_samples(versus, million, detect):
    pymovements = pytest.importorskip("pymovements")
    # The peer is linear in time, and slow: it gets a tenth of the samples.
    part = million.take(slice(100_000))
    degrees, time_ms = part.points / PX_PER_DEGREE, np.arange(len(part))

    def peer():
        return pymovements.events.idt(degrees, time_ms, 80, 1.4)

    assert len(events.idt(part)) == pytest.approx(len(peer().frame), rel=0.1)
    assert len(detect(million)) == pytest.approx(10 * len(detect(part)), rel=0.1)
    versus(lambda: detect(million), {"pymovements I-DT": peer}, target=500, per=10)


def test_ivt_in_a_million_samples(versus, million):
    pymovements = pytest.importorskip("pymovements")
    degrees, time_ms = million.points / PX_PER_DEGREE, np.arange(len(million))

    def peer():
        velocities = np.gradient(degrees, 0.001, axis=0)
        return pymovements.events.ivt(velocities, time_ms, 80, 120)

    assert len(events.ivt(million)) == pytest.approx(len(peer().frame), rel=0.05)
    versus(lambda: events.ivt(million), {"pymovements": peer})


def test_classifier_on_a_minute(versus, million):
    pytest.importorskip("remodnav")
    gaze = million.take(slice(60_000))
    labels = events.from_labels(events.classify(gaze)).label
    assert (labels == "saccade").sum() == pytest.approx(len(events.eyemmv(gaze)), rel=0.05)
    versus(lambda: events.classify(gaze), {"REMoDNaV": lambda: remodnav_labels(gaze)})


@pytest.mark.parametrize("grouping", [False, True])
def test_multimatch_of_300_fixations(versus, grouping):
    multimatch_gaze = pytest.importorskip("multimatch_gaze")
    paths = random_paths(300)
    records = [np.rec.fromarrays(path.T, names="start_x,start_y,duration") for path in paths]

    def peer():
        return multimatch_gaze.docomparison(*records, SIZE, grouping, 45, 0.3, np.hypot(*SIZE) / 10)

    assert_allclose(scanpaths.multimatch(*paths, SIZE, grouping), peer())
    versus(lambda: scanpaths.multimatch(*paths, SIZE, grouping), {"multimatch-gaze": peer}, 100)


@pytest.mark.parametrize("count", [300, 3000])
def test_dtw(versus, count):
    dtw_ndim = pytest.importorskip("dtaidistance.dtw_ndim")
    a, b = random_paths(count)[..., :2].copy()

    def peer():
        return dtw_ndim.distance_fast(a, b, inner_dist="euclidean")

    assert scanpaths.dtw(a, b) == pytest.approx(peer())
    versus(lambda: scanpaths.dtw(a, b), {"dtaidistance": peer})


@pytest.mark.parametrize("count", [300, 3000])
def test_frechet(versus, count):
    a, b = random_paths(count)[..., :2].copy()

    def peer():
        distances = cdist(a, b[::-1])
        earlier, previous = np.full((2, count + 1), np.inf)
        earlier[0] = 0
        for diagonal in range(2 * count - 1):
            first, end = max(0, diagonal - count + 1), min(count, diagonal + 1)
            best = np.minimum(previous[first:end], previous[first + 1 : end + 1])
            best = np.minimum(best, earlier[first:end])
            earlier, previous = previous, np.full(count + 1, np.inf)
            previous[first + 1 : end + 1] = np.maximum(
                best, distances.diagonal(count - 1 - diagonal)
            )
        return previous[-1]

    assert scanpaths.frechet(a, b) == pytest.approx(peer())
    versus(lambda: scanpaths.frechet(a, b), {"NumPy by diagonals": peer})
