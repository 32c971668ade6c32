"""Operations on gaze, beside bare NumPy and beside one copy of the columns that they rewrite."""

import numpy as np
import pytest
from matplotlib.path import Path
from numpy.testing import assert_allclose, assert_array_equal

from ecogaze import Gaze, eyes, geometry
from ecogaze.areas import Area, Box, Mask, Polygon
from inputs import HD, RECORDINGS, columns_of, one_pass, recording
from timing import FIXED_COST, SAME_NUMPY


@pytest.fixture(params=RECORDINGS.values(), ids=RECORDINGS)
def gaze(request):
    return recording(*request.param)


def why(gaze, if_large=SAME_NUMPY):
    return if_large if len(gaze) > 10_000 else FIXED_COST


def copies(*columns):
    targets = [np.empty_like(column) for column in columns]
    return lambda: list(map(np.copyto, targets, columns))


def test_making_gaze(versus, gaze):
    def ours():
        return Gaze(gaze.time_s, gaze.x, gaze.y, gaze.observer, size=HD)

    assert_array_equal(ours().x, gaze.x)
    versus(ours, {}, reading=lambda: one_pass(gaze), why=why(gaze))


def test_taking_rows(versus, gaze):
    rows = gaze.x > HD[0] / 2

    def in_numpy():
        return [column[rows] for column in columns_of(gaze)]

    assert_array_equal(gaze.take(rows).x, in_numpy()[2])
    versus(
        lambda: gaze.take(rows),
        {"NumPy": in_numpy},
        reading=copies(*columns_of(gaze)),
        why=why(gaze),
    )


def test_to_degrees(versus, gaze):
    def in_numpy():
        return gaze.points / gaze.px_per_degree

    assert_allclose(geometry.to_degrees(gaze), in_numpy())
    versus(
        lambda: geometry.to_degrees(gaze),
        {"NumPy": in_numpy},
        reading=copies(gaze.x, gaze.y),
        why=why(gaze),
    )


def test_to_stimulus(versus, gaze):
    def ours():
        return geometry.to_stimulus(gaze, (640, 480), (300, 100, 700, 525))

    def in_numpy():
        x, y = (gaze.x - 300) * (640 / 700), (gaze.y - 100) * (480 / 525)
        off = (x < 0) | (x >= 640) | (y < 0) | (y >= 480)
        x[off] = y[off] = np.nan
        return x, y

    assert_allclose(ours().points.T, in_numpy())
    reason = why(gaze, "Ours makes the peer's NumPy calls, and then checks the new positions.")
    versus(ours, {"NumPy": in_numpy}, reading=copies(gaze.x, gaze.y), why=reason)


def test_pairing_eyes(versus, gaze):
    import polars as pl

    left, right = gaze.take(np.arange(len(gaze)) % 97 > 0), gaze.replace(x=gaze.x + 4)
    tables, keys = [each.to_polars() for each in (left, right)], ["observer", "time_s"]

    def in_polars():
        both = tables[0].join(tables[1], keys, "full", coalesce=True).sort(keys)
        return both.with_columns((pl.col(a) + pl.col(f"{a}_right")) / 2 for a in "xy")

    assert_allclose(eyes.pair(left, right).samples.x, in_polars()["x"])
    versus(lambda: eyes.pair(left, right), {"Polars": in_polars}, why=why(gaze, ""))


@pytest.mark.parametrize("kind", ["box", "moving box", "polygon", "mask"])
def test_samples_in_an_area(versus, gaze, kind):
    time_s, x, y = gaze.time_s, gaze.x, gaze.y
    keys_s = np.linspace(0, time_s.max(), 30)
    sides = np.array([300, 100, 700, 500]) + 100 * np.sin(keys_s)[:, None]
    turns = np.arange(12) * np.pi / 6
    corners = [640, 360] + [330, 280] * np.column_stack([np.cos(turns), np.sin(turns)])
    pixels, outline = (
        np.hypot(*np.ogrid[-300 : HD[1] - 300, -500 : HD[0] - 500]) < 300,
        Path(corners),
    )

    def within(left, top, right, bottom):
        return (x >= left) & (x < right) & (y >= top) & (y < bottom)

    def in_mask():
        inside = within(0, 0, *HD)
        return inside & pixels.take(y.astype(np.int32) * HD[0] + x.astype(np.int32), mode="clip")

    shape, name, peer = {
        "box": (Box(sides[0]), "NumPy", lambda: within(*sides[0])),
        "moving box": (
            Box(sides, keys_s),
            "NumPy",
            lambda: within(*(np.interp(time_s, keys_s, side) for side in sides.T)),
        ),
        "polygon": (Polygon(corners), "Matplotlib", lambda: outline.contains_points(gaze.points)),
        "mask": (Mask.of_picture(pixels), "NumPy", in_mask),
    }[kind]
    area, read = Area("area", shape), (time_s, x, y) if "box" in kind else (x, y)
    reason = "A box reads the times too, and masks and polygons are tested a point at a time."
    assert_array_equal(area.contains(time_s, x, y), peer())
    versus(
        lambda: area.contains(time_s, x, y),
        {name: peer},
        reading=lambda: [c.max() for c in read],
        why=reason,
    )
