import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ecogaze import _core
from ecogaze.video import Frame

LUMA = np.array([0.299, 0.587, 0.114])


def overlaps(stored, cells, side=None, step=1):
    """Return each stored pixel's share of each cell."""
    edges = np.linspace(0, side or stored, cells + 1)[:, None]
    starts = np.arange(stored) * step
    shares = (np.minimum(edges[1:], starts + step) - np.maximum(edges[:-1], starts)).clip(0)
    return shares / shares.sum(axis=1, keepdims=True)


def slow_shrink(pixels, size):
    down, across = overlaps(pixels.shape[0], size[1]), overlaps(pixels.shape[1], size[0])
    return np.einsum("ar,rc...,bc->ab...", down, pixels.astype(float), across, optimize=True)


def noise(*shape):
    return np.random.default_rng(1).integers(0, 256, shape, np.uint8)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.tuples(st.integers(1, 90), st.integers(1, 150)), st.tuples(*[st.integers(1, 40)] * 2))
def test_shrinking_and_enlarging_are_area_averages(vector_path, shape, size):
    pixels = noise(*shape, 3)
    frame, expected = Frame.from_array(pixels), slow_shrink(pixels, size)
    np.testing.assert_allclose(frame.shrunk_rgb(size), expected, atol=1e-3)
    np.testing.assert_allclose(frame.shrunk_grey(size), expected @ LUMA, atol=1e-3)


def test_a_cell_may_hold_thousands_of_bright_rows(vector_path):
    assert Frame.from_array(np.full((16384, 70), 255, np.uint8)).shrunk_grey((1, 1)) == 255


def test_odd_chroma_of_16_bits_covers_the_picture_exactly(vector_path):
    random = np.random.default_rng(2)
    luma, chroma = (random.integers(0, 65536, shape, np.uint16) for shape in [(37, 75), (19, 38)])
    mix = np.array([[1 / 300, 0, 0], [0, 1 / 300, 0]], np.float32)
    cells = _core.video.shrink([luma, chroma], mix, 7, 5)
    np.testing.assert_allclose(cells[..., 0], slow_shrink(luma, (7, 5)) / 300, atol=1e-3)
    expected = overlaps(19, 5, 37, 2) @ chroma @ overlaps(38, 7, 75, 2).T / 300
    np.testing.assert_allclose(cells[..., 1], expected, atol=1e-3)


def test_a_flat_picture_has_no_rounding_noise(vector_path):
    frame = Frame.from_array(np.full((301, 533, 3), (201, 97, 13), np.uint8))
    assert np.ptp(frame.shrunk_grey((64, 64))) == 0


@pytest.mark.parametrize(
    "disguise",
    [
        lambda rgb: (rgb[..., ::-1].copy(), "bgr"),
        lambda rgb: (rgb[..., ::-1].copy()[..., ::-1], "rgb"),
        lambda rgb: (np.dstack([rgb, noise(*rgb.shape[:2])]), "rgb"),
        lambda rgb: (np.dstack([rgb[..., ::-1], noise(*rgb.shape[:2])]), "bgr"),
        lambda rgb: (np.asfortranarray(rgb), "rgb"),
        lambda rgb: (rgb[::-1].copy()[::-1], "rgb"),
        lambda rgb: (rgb.repeat(2, axis=1)[:, ::2], "rgb"),
        lambda rgb: (np.pad(rgb, [(1, 1), (5, 2), (0, 0)])[1:-1, 5:-2], "rgb"),
    ],
)
def test_layout_does_not_change_a_bit(disguise):
    rgb = noise(45, 70, 3)
    array, channels = disguise(rgb)
    array.flags.writeable = False
    plain, other = Frame.from_array(rgb), Frame.from_array(array, channels=channels)
    np.testing.assert_array_equal(other.shrunk_grey((9, 8)), plain.shrunk_grey((9, 8)))
    np.testing.assert_array_equal(other.shrunk_rgb((9, 8)), plain.shrunk_rgb((9, 8)))
    np.testing.assert_array_equal(other.rgb(), rgb)
    np.testing.assert_allclose(other.luma(), rgb @ LUMA, atol=0.51)


def test_grey_arrays():
    grey = noise(6, 8)
    for array in (grey, grey[..., None]):
        frame = Frame.from_array(array)
        np.testing.assert_array_equal(frame.luma(), grey)
        np.testing.assert_array_equal(frame.rgb(), np.dstack([grey] * 3))
        np.testing.assert_array_equal(frame.shrunk_rgb((8, 6)), frame.rgb())


def test_shrunk_pictures_are_shared_and_so_read_only():
    frame = Frame.from_array(noise(6, 8))
    assert frame.shrunk_grey((2, 2)) is frame.shrunk_grey([2, 2])
    assert not frame.shrunk_grey((2, 2)).flags.writeable


@pytest.mark.parametrize(
    ("array", "error", "message"),
    [
        (np.zeros((4, 4)), TypeError, "uint8"),
        (noise(4, 4, 2), ValueError, "channels"),
        (noise(0, 4), ValueError, "height"),
        (np.broadcast_to(np.uint8(0), (9000, 9000)), ValueError, "limit"),
    ],
)
def test_bad_arrays_are_refused(array, error, message):
    with pytest.raises(error, match=message):
        Frame.from_array(array)
