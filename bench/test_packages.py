"""Beside the packages that people use today, where those are not the fastest way."""

import warnings

import numpy as np
import polars as pl
import pymovements
import pytest

import ecogaze
from ecogaze import events
from ecogaze.areas import Area, Box
from event_agreement import remodnav_labels
from inputs import recording, write_asc


def test_asc_of_60_mb(versus, tmp_path):
    path = tmp_path / "big.asc"
    points = write_asc(path, 970_000)

    def peer():
        with warnings.catch_warnings(action="ignore"):
            return pymovements.gaze.from_asc(path)

    np.testing.assert_allclose(ecogaze.read_gaze(path).points, points + np.array([2, -1]))
    versus(lambda: ecogaze.read_gaze(path), {"pymovements": peer}, target=40)


@pytest.mark.parametrize("name", ["idt", "ivt"])
def test_fixations_in_100_s(versus, name):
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


def test_5000_samples_to_ten_still_areas(versus):
    x, y = np.random.default_rng(0).uniform(0, 1000, (2, 5000))
    left = np.arange(10) * 100.0
    areas = [Area(str(n), Box([each, 200, each + 80, 800])) for n, each in enumerate(left)]
    table = {"name": [area.name for area in areas], "x": left, "y": 200.0, "w": 80.0, "h": 600.0}
    stimulus = pymovements.stimulus.TextStimulus(
        pl.DataFrame(table),
        aoi_column="name",
        start_x_column="x",
        start_y_column="y",
        width_column="w",
        height_column="h",
    )

    def ours():
        return [area.contains(np.zeros(len(x)), x, y) for area in areas]

    def peer():
        with warnings.catch_warnings(action="ignore"):
            gaze = pymovements.Gaze(pl.DataFrame({"x": x, "y": y}), pixel_columns=["x", "y"])
            gaze.map_to_aois(stimulus, verbose=False)
        return gaze.samples["name"].fill_null("").to_numpy()

    assert (np.array(ours()) == (peer() == np.array(table["name"])[:, None])).all()
    versus(ours, {"pymovements": peer}, target=10)
