import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import ecogaze
from ecogaze import Gaze, events
from ecogaze._data.gaze import concatenate
from eye_movements import viewing

KINDS = ["fixation", "saccade", "pursuit", "saccade", "fixation"]


def chase(rate_hz, noise_px=1.0):
    """A fixation, a saccade, pursuit at 8° a second, a saccade and a fixation."""
    time_s = np.arange(0, 3, 1 / rate_hz)
    x = np.interp(time_s, [0, 1, 1.04, 2, 2.05, 3], [100, 100, 300, 607, 200, 200])
    noise = np.random.default_rng(0).normal(0, noise_px, (2, len(x)))
    return Gaze(time_s, x + noise[0], 300 + noise[1], px_per_degree=40)


@pytest.mark.parametrize("rate_hz", [30, 60, 120, 500, 2000])
@pytest.mark.parametrize("noise_px", [0, 1, 3])
def test_tells_the_three_apart_at_any_rate(rate_hz, noise_px):
    found = events.from_labels(events.classify(chase(rate_hz, noise_px)))
    assert found.label.tolist() == KINDS
    assert_allclose(found.start_s, [0, 1, 1.04, 2, 2.05], atol=0.01 + 2 / rate_hz)
    assert_allclose(found.amplitude_px[[1, 3]], [200, 407], rtol=0.15)


def test_observers_are_classified_alone():
    quiet, noisy = viewing(250)[0], viewing(250, seed=1, noise_px=5)[0].replace(observer=1)
    together = events.classify(concatenate([quiet, noisy])).columns["label"]
    alone = [events.classify(gaze).columns["label"] for gaze in (quiet, noisy)]
    assert together.tolist() == np.concatenate(alone).tolist()


def test_the_eyelid_is_not_a_saccade():
    time_s = np.arange(1000) / 500
    y = np.interp(time_s, [0.9, 0.93, 1.1, 1.13], [0, 200, 200, 0])
    y[(time_s > 0.93) & (time_s < 1.1)] = np.nan
    labels = events.classify(Gaze(time_s, 0 * y, y, px_per_degree=40)).columns["label"]
    assert labels[[100, 460, 500, 555, 900]].tolist() == [
        "fixation", "blink", "lost", "blink", "fixation",
    ]  # fmt: skip
    assert "saccade" not in labels


@given(
    st.lists(
        st.tuples(
            st.sampled_from([0, 0.002, 0.03, 0.5, -0.01, -3]),
            st.sampled_from([0, 1, 30, 500, np.nan]),
            st.integers(0, 1),
        ),
        max_size=40,
    )
)
def test_every_sample_gets_a_label(samples):
    steps_s, x, observer = np.reshape(samples, (-1, 3)).T
    gaze = Gaze(steps_s.cumsum(), x, x, observer.astype(int), size=(640, 480))
    gap_s = max(0.1, gaze.interval_s or 0)
    labelled = events.classify(gaze, max_gap_s=gap_s)
    assert ((labelled.columns["label"] == "lost") == ~(x < 480)).all()
    found = events.from_labels(labelled, max_gap_s=gap_s)
    assert (found.duration_s >= 0).all()
    assert (found.duration_s[found.label == "fixation"] > 0.039).all()


def test_a_saccade_without_both_ends_has_no_amplitude():
    labels = ["Saccade", "fixation", "saccade", "saccade"]
    found = events.from_labels(
        Gaze([0, 0.01, 0.02, 0.5], [0] * 4, [0] * 4, columns={"label": labels})
    )
    assert found.label.tolist() == ["saccade", "fixation", "saccade", "saccade"]
    assert np.isnan(found.amplitude_px).tolist() == [True, False, True, True]


def test_needs_a_scale():
    with pytest.raises(ValueError, match="px_per_degree"):
        events.classify(Gaze([0], [0], [0]))


def test_kappa_by_hand():
    first, second = np.repeat([[1, 1, 0, 0], [1, 0, 1, 0]], [20, 5, 10, 15], axis=1)
    assert events.kappa(first, second) == pytest.approx(0.4)
    assert np.isnan(events.kappa([1, 1], [1, 1]))


def test_a_still_picture_has_no_pursuit():
    trial = ecogaze.Trial(chase(500), ecogaze.Stimulus((1280, 720), is_still=True))
    for labelled in (events.classify(trial), events.classify(chase(500), pursuit=False)):
        assert events.from_labels(labelled).label.tolist() == [*KINDS[:2], *KINDS[:2], KINDS[0]]


@pytest.mark.parametrize("rate_hz", [30, 60, 500])
def test_a_noisy_stare_is_neither_pursuit_nor_saccades(rate_hz):
    x, y = np.random.default_rng(0).normal(300, 20, (2, 20 * rate_hz))
    gaze = Gaze(np.arange(len(x)) / rate_hz, x, y, px_per_degree=40)
    assert (events.classify(gaze).columns["label"] == "fixation").mean() > 0.98


@pytest.mark.parametrize("hertz", [0.4, 0.625, 1])
def test_pursuit_to_and_fro_is_one_pursuit(hertz):
    time_s = np.arange(2600) / 500
    x = 240 * np.sin(2 * np.pi * hertz * time_s)
    labels = events.classify(Gaze(time_s, x, 0 * x, px_per_degree=40)).columns["label"]
    assert set(labels) == {"pursuit"}


def test_pixel_aspect_counts_in_degrees():
    square = chase(500, 0)
    wide = square.replace(x=square.x / 2, y=square.y * 2, pixel_aspect=4)
    one, other = (events.from_labels(events.classify(gaze)) for gaze in (square, wide))
    assert_allclose(one.amplitude_deg, other.amplitude_deg)
    assert_allclose(one.peak_speed_deg_per_s, other.peak_speed_deg_per_s, atol=1e-6)
    assert_allclose(events.eyemmv(wide).y_deg, 7.5)


def test_agrees_with_a_coder(shared):
    kappas = []
    for files in ("labelled/img/*.csv", "labelled/dots/*.csv", "clips/lund2013/*.gaze.csv"):
        coded, ours = [], []
        for path in shared.glob(files):
            gaze = Gaze.from_table(pl.read_csv(path), px_per_degree=31.5)
            labelled, scored = events.classify(gaze), np.isin(gaze.columns["label"], KINDS)
            coded += gaze.columns["label"][scored].tolist()
            ours += labelled.columns["label"][scored].tolist()
            found = events.from_labels(labelled)
            assert (found.duration_s[found.label == "fixation"] > 0.039).all()
        kappas.append(events.kappa(coded, ours))
    assert min(kappas) > 0.68
