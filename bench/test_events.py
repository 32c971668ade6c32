"""Event detection, beside compiled loops and the packages that do the same."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from ecogaze import events
from event_agreement import remodnav_labels
from inputs import RECORDINGS, columns_of, one_pass, recording
from peers import events as peer

recordings = pytest.mark.parametrize("shape", RECORDINGS.values(), ids=RECORDINGS)
THRESHOLDS_PX = {"eyemmv": 28.0, "idt": 56.0, "ivt": 1200.0}  # the defaults, at this scale


@recordings
@pytest.mark.parametrize("name", THRESHOLDS_PX)
def test_fixations(versus, name, shape):
    gaze, threshold = recording(*shape), THRESHOLDS_PX[name]

    def ours():
        return getattr(events, name)(gaze, threshold, 0.08)

    def in_numba():
        return getattr(peer, name)(*columns_of(gaze), gaze.size, threshold, 0.08)

    found = ours()
    assert_allclose(np.column_stack([found.start_s, found.duration_s, found.points]), in_numba())
    versus(ours, {"a Numba loop": in_numba}, reading=lambda: one_pass(gaze))


@pytest.mark.parametrize("name", ["idt", "ivt"])
def test_fixations_in_100_s_beside_pymovements(versus, name):
    import pymovements

    gaze = recording(1, 100)
    degrees, time_ms = gaze.points / gaze.px_per_degree, np.arange(len(gaze))

    def theirs():
        if name == "idt":
            return pymovements.events.idt(degrees, time_ms, 80, 1.4)
        return pymovements.events.ivt(np.gradient(degrees, 0.001, axis=0), time_ms, 80, 120)

    detect = getattr(events, name)
    assert len(detect(gaze)) == pytest.approx(len(theirs().frame), rel=0.1)
    versus(lambda: detect(gaze), {"pymovements": theirs})


@pytest.mark.parametrize("rate_hz", [250, 1000], ids="a minute at {} Hz".format)
@pytest.mark.parametrize("call", [events.classify, events.saccades], ids=lambda c: c.__name__)
def test_classifier(versus, call, rate_hz):
    gaze = recording(1, 60, rate_hz)
    starts = np.diff((remodnav_labels(gaze) == "saccade").astype(int)) > 0
    assert len(events.saccades(gaze)) == pytest.approx(starts.sum(), rel=0.1)
    versus(lambda: call(gaze), {"REMoDNaV, another method": lambda: remodnav_labels(gaze)})


@recordings
def test_events_from_labels(versus, shape):
    gaze = events.classify(recording(*shape))
    given = *columns_of(gaze), gaze.columns["label"]
    found, expected = events.from_labels(gaze), peer.runs(*given)
    assert_array_equal(found.label, expected[1])
    assert_allclose(found.x, expected[2])
    versus(lambda: events.from_labels(gaze), {"NumPy": lambda: peer.runs(*given)})


@pytest.mark.parametrize("count", [1_000, 1_000_000], ids="{:,} labels".format)
def test_kappa(versus, count):
    names = np.random.default_rng(0).choice(["fixation", "saccade", "pursuit"], (2, count // 50))
    a, b = names.repeat(50, axis=1)
    assert events.kappa(a, b) == pytest.approx(peer.kappa(a, b))
    versus(
        lambda: events.kappa(a, b),
        {"NumPy": lambda: peer.kappa(a, b)},
        reading=lambda: [each.view(np.uint32).max() for each in (a, b)],
    )
