import cv2
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scipy import ndimage

from ecogaze.model import fit_ellipse, label


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(1, 40), st.integers(1, 200), st.floats(0, 1), st.integers(0, 2**32))
def test_labels_agree_with_scipy(vector_path, rows, columns, density, seed):
    mask = np.random.default_rng(seed).random((rows, columns)) < density
    expected, count = ndimage.label(mask, np.ones((3, 3)))
    found = label(mask * np.uint8(1 << seed % 8))
    np.testing.assert_array_equal(found.labels, expected)
    assert found.area.tolist() == np.bincount(expected.ravel())[1:].tolist()
    boxes = [[x.start, y.start, x.stop, y.stop] for y, x in ndimage.find_objects(expected)]
    assert found.box.tolist() == boxes
    centres = ndimage.center_of_mass(mask, expected, range(1, count + 1))
    np.testing.assert_allclose(found.centre, np.reshape(centres, (-1, 2))[:, ::-1] + 0.5)


def test_labels_of_a_tall_strided_mask_on_threads():
    mask = (np.random.default_rng(0).random((128, 700)) * 1.7).astype(int).T
    expected = ndimage.label(mask, np.ones((3, 3)))[0]
    np.testing.assert_array_equal(label(mask, threads=2).labels, expected)


@pytest.mark.parametrize("shape", [(0, 5), (5, 0)])
def test_an_empty_mask_has_no_components(shape):
    assert len(label(np.zeros(shape))) == 0


@pytest.mark.parametrize("seed", range(10))
def test_ellipses_agree_with_opencv(vector_path, seed):
    random = np.random.default_rng(seed)
    angle = random.uniform(0, 5, 9 + 7 * seed)
    outline = (90 * np.cos(angle) + 35j * np.sin(angle)) * np.exp(1j * seed) + 400 + 150j
    points = np.column_stack([outline.real, outline.imag]) + random.normal(0, 2, (len(angle), 2))
    centre, axes, angle_deg = cv2.fitEllipseDirect(points.astype(np.float32))
    fit = fit_ellipse(points)
    assert (fit.x, fit.y) == pytest.approx(centre, abs=0.01)
    assert (2 * fit.semi_minor, 2 * fit.semi_major) == pytest.approx(axes, abs=0.02)
    assert np.cos(np.radians(fit.angle_deg - angle_deg)) == pytest.approx(0, abs=1e-3)


@pytest.mark.parametrize("radius", [1e-3, 1, 1e6])
def test_an_exact_circle_is_recovered(radius):
    angle = np.arange(12) * np.pi / 6
    fit = fit_ellipse(radius * np.column_stack([np.cos(angle), np.sin(angle)]) + 7)
    assert (fit.x, fit.semi_major, fit.semi_minor) == pytest.approx((7, radius, radius))


@pytest.mark.parametrize(
    ("points", "cause"),
    [
        ([(i, 2 * i) for i in range(9)], "on a line"),
        ([(1, 1)] * 6, "on a line"),
        ([(0, 0), (1, 3), (2, 1), (4, 4), (np.nan, 1)], "not finite"),
        ([(0, 0), (1, 3)], "at least 5"),
    ],
)
def test_points_without_an_ellipse_are_refused(points, cause):
    with pytest.raises(ValueError, match=cause):
        fit_ellipse(points)
