"""Which points lie in boxes, ellipses, polygons and masks."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.path import Path as Outline

from ecogaze import FrameClock, Stimulus
from ecogaze.areas import Area, Box, Mask, Polygon
from ecogaze.areas.shapes import Probes, margin_px

NAN = [np.nan] * 4


def inside(shape, *points):
    return Area("a", shape).contains(*np.transpose(points)).tolist()


def test_boxes_that_touch_share_no_point():
    points = [(0, 10, 5), (0, 20, 5), (0, 15, 0), (0, 15, 8), (0, np.nan, np.nan)]
    assert inside(Box([10, 0, 20, 8]), *points) == [True, False, True, False, False]


def test_key_frames_are_joined_linearly_from_the_first_to_the_last():
    box = Box([[100, 0, 130, 10], [0, 0, 10, 10]], time_s=[3, 1])
    assert inside(box, (0.99, 5, 5), (1, 5, 5), (3, 129, 5), (3.01, 129, 5)) == [0, 1, 1, 0]
    assert inside(box, (2, 49.9, 5), (2, 50, 5), (2, 69.9, 5), (2, 70, 5)) == [0, 1, 1, 0]


@pytest.mark.parametrize("empty", [NAN, [0, 0, 0, 0]])
def test_an_empty_box_hides_the_area_until_the_next_key_frame(empty):
    here = [20, 0, 30, 10]
    box = Box([here, empty, here, here], time_s=[0, 1, 2, 3])
    times = [0.99, 1, 1.99, 2, 0.5]
    assert inside(box, *((time, 29, 5) for time in times)) == [1, 0, 0, 1, 1]


def test_an_ellipse_leaves_out_the_corners_of_its_box():
    points = [(0, 39, 10), (0, 20, 1), (0, 37, 17), (0, 34, 17)]
    assert inside(Box([0, 0, 40, 20], ellipse=True), *points) == [1, 1, 0, 1]


@pytest.mark.parametrize("radius", [5, 13, 17, 25, 65, 85])
def test_a_circle_treats_x_and_y_alike_on_its_edge(radius):
    y, x = np.mgrid[-radius : radius + 1, -radius : radius + 1]
    on_edge = x**2 + y**2 == radius**2
    circle = Area("a", Box([-radius, -radius, radius, radius], ellipse=True))
    x, y = x[on_edge], y[on_edge]
    assert circle.contains(0 * x, x, y).tolist() == circle.contains(0 * x, y, x).tolist()


def outline_of(kind, random):
    """Return a shape, points along its edge, and a slow test of what lies inside."""
    if kind == "mask":
        pixels = random.random((12, 20)) < 0.05
        pixels[3, 19] = pixels[4, 0] = True  # one run, across two rows
        square = np.mgrid[0:1:21j, 0:1:21j].reshape(2, -1).T
        edge = (np.argwhere(pixels)[:, None, ::-1] + square).reshape(-1, 2)
        padded = np.pad(pixels, 20)
        return Mask.of_picture(pixels), edge, lambda p: padded[*(p + 20).astype(int).T[::-1]]
    left, top, width, height = random.uniform(0.5, 12, 4)
    sides = [left, top, left + width, top + height]
    corners = np.array(sides)[[[0, 1], [2, 1], [2, 3], [0, 3]]]
    shape = Box(sides, ellipse=kind == "ellipse")
    if kind == "ellipse":
        turn = np.linspace(0, 2 * np.pi, 400)
        corners = corners.mean(axis=0) + np.c_[np.cos(turn) * width, np.sin(turn) * height] / 2
    elif kind == "polygon":
        shape = Polygon(corners := random.uniform(0, 20, (7, 2)))
    edge = np.linspace(corners, np.roll(corners, 1, axis=0), 2 + 2000 // len(corners))
    return shape, edge.reshape(-1, 2), Outline(corners).contains_points


@pytest.mark.parametrize("kind", ["box", "ellipse", "polygon", "mask"])
@given(seed=st.integers(0, 1000), margin=st.sampled_from([(0, 0), (2, 2), (1.5, 4)]))
def test_a_margin_is_a_distance_from_the_shape(kind, seed, margin):
    random = np.random.default_rng(seed)
    shape, edge, slow = outline_of(kind, random)
    points = random.uniform(-6, 28, (150, 2))
    found = Area("a", shape).holds(Probes(np.zeros(150), *points.T.copy(), margin))
    away = np.linalg.norm((points[:, None] - edge) / np.maximum(margin, 1), axis=2).min(axis=1)
    reach = 1 if any(margin) else 0
    is_clear = np.abs(away - reach) > 0.03
    assert (found == (slow(points) | (away < reach)))[is_clear].all()


def test_a_margin_is_the_same_angle_across_and_down():
    assert margin_px(0.5, Stimulus(px_per_degree=40, pixel_aspect=4)) == (10, 40)
    with pytest.raises(ValueError, match="--px-per-degree"):
        margin_px(0.5, Stimulus())


def test_a_mask_with_as_many_frames_as_the_stimulus_follows_its_clock():
    area = Area("a", Mask(np.array([1, 2]), (1, 1), FrameClock.regular(10, 3)))
    probes = Probes(np.array([0.15, 1.5]), np.zeros(2), np.zeros(2))
    assert area.holds(probes).tolist() == [True, False]
    assert area.holds(probes._replace(clock=FrameClock.regular(1, 3))).tolist() == [False, True]


@pytest.mark.parametrize(
    ("own", "shown", "belongs"),
    [
        ("", "a.mp4", True),
        ("A", "a.mp4", True),
        ("a.MP4", "a", True),
        ("stimuli\\a.mp4", "a.mp4", True),
        ("a.png", "a.mp4", False),
        ("a.1", "a.2.mp4", False),
        ("day/a", "night/a.mp4", False),
        ("a", "", False),
    ],
)
def test_a_stimulus_is_named_with_or_without_its_suffix(own, shown, belongs):
    assert Area("x", Box([0, 0, 1, 1]), stimulus=own).is_on(shown) == belongs


def test_many_points_at_once_equal_each_alone(vector_path):
    random = np.random.default_rng(0)
    time_s = np.tile(np.linspace(-0.5, 4.5, 700), 2)
    time_s[[200, 900]] = np.nan, 3.5
    x, y = random.integers(-2, 24, (2, len(time_s))) / 2
    x[::50] = np.nan
    moving = Box([[1, 2, 6, 8], [1, 2, 6, 8], [4, 0, 9, 5], NAN, [0, 0, 3, 3]], time_s=range(5))
    pixels = random.random((9, 10)) < 0.5
    area = Area("a", Mask.of_picture(pixels), moving, Box([8, 8, 11, 10]))
    alone = [area.contains([t], [u], [v])[0] for t, u, v in zip(time_s, x, y, strict=True)]
    assert area.contains(time_s, x, y).tolist() == alone
    assert 0.2 < np.mean(alone) < 0.8
