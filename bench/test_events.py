"""Event detection, beside compiled loops and the packages that do the same."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from ecogaze import events
from inputs import RECORDINGS, columns_of, one_pass, recording
from peers import events as peer
from timing import FIXED_COST, SAME_NUMPY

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
    why = (
        "Both are compiled, and the search for lost samples, gaps and observers is itself one pass."
    )
    why = why if len(gaze) > 10_000 else FIXED_COST
    versus(ours, {"a Numba loop": in_numba}, reading=lambda: one_pass(gaze), why=why)


@recordings
def test_events_from_labels(versus, shape):
    gaze = events.classify(recording(*shape))
    given = *columns_of(gaze), gaze.columns["label"]
    found, expected = events.from_labels(gaze), peer.runs(*given)
    assert_array_equal(found.label, expected[1])
    assert_allclose(found.x, expected[2])
    why = "Ours measures peak speeds over 8 ms and finds gaps; the peer takes single steps."
    versus(lambda: events.from_labels(gaze), {"NumPy": lambda: peer.runs(*given)}, why=why)


@pytest.mark.parametrize("count", [1_000, 1_000_000], ids="{:,} labels".format)
def test_kappa(versus, count):
    names = np.random.default_rng(0).choice(["fixation", "saccade", "pursuit"], (2, count // 50))
    a, b = names.repeat(50, axis=1)
    assert events.kappa(a, b) == pytest.approx(peer.kappa(a, b))
    versus(
        lambda: events.kappa(a, b),
        {"NumPy": lambda: peer.kappa(a, b)},
        reading=lambda: [each.view(np.uint32).max() for each in (a, b)],
        why=SAME_NUMPY,
    )
