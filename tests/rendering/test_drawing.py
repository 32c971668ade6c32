import numpy as np
import pytest
from scipy import ndimage

from ecogaze import FrameClock, Gaze, _core
from ecogaze.rendering import draw_heat_map, foveal_blur
from ecogaze.rendering.positions import positions_by_frame

BINOMIAL = np.array([1, 4, 6, 4, 1]) / 16


def noise(*shape):
    return np.random.default_rng(1).integers(0, 256, shape, np.uint8)


def sigma_map(shape, points, radius, growth, spacing=1, aspect=1):
    y, x = np.mgrid[: shape[0], : shape[1]] * spacing + 0.5
    distance = np.min([np.hypot((x - px) * aspect, y - py) for px, py in points], axis=0)
    return growth * (distance - radius).clip(0)


def slow_blur(plane, points, radius, growth, aspect, level=0):
    if plane.size == 1:
        return plane
    coarse = plane
    for axis in (0, 1):
        coarse = ndimage.convolve1d(coarse, BINOMIAL, axis, mode="nearest")
    coarse = slow_blur(coarse[::2, ::2], points, radius, growth, aspect, level + 1)
    spread = np.kron(np.pad(coarse, 1, "edge"), [[4, 0], [0, 0]])
    doubled = ndimage.convolve(spread, np.outer(BINOMIAL, BINOMIAL))[2:, 2:]
    own, below = (np.sqrt(2 * (4**k - 1) / 3) for k in (level, level + 1))
    sigma = sigma_map(plane.shape, points, radius, growth, 2**level, aspect)
    share = ((below - sigma) / (below - own)).clip(0, 1)
    return share * plane + (1 - share) * doubled[: len(plane), : plane.shape[1]]


@pytest.mark.parametrize("shape", [(1, 1, 1), (2, 9, 2), (75, 131, 3), (40, 64, 4)])
def test_blur_is_the_blend_of_pyramid_levels(vector_path, shape):
    image, points = noise(*shape), [(20.3, 30), (110, -5)]
    expected = np.dstack(
        [slow_blur(image[..., k] * 1.0, points, 6, 0.2, 1.25) for k in range(shape[2])]
    )
    for pixels, tolerance in [(image, 0.51), (image * 1.0, 0.01)]:
        blurred = foveal_blur(pixels, [*points, (np.nan, 3)], 6, 0.2, pixel_aspect=1.25, threads=1)
        np.testing.assert_allclose(blurred, expected, atol=tolerance)
        again = foveal_blur(pixels, points, 6, 0.2, pixel_aspect=1.25, threads=3)
        np.testing.assert_array_equal(again, blurred)


def test_blur_is_close_to_a_gaussian_of_each_pixels_own_width():
    image = 60.0 + 130 * np.kron(noise(12, 16) > 128, np.ones((20, 20)))
    sigma, blurred = sigma_map(image.shape, [(80, 70)], 30, 0.03), foveal_blur(image, (80, 70))
    np.testing.assert_array_equal(blurred[sigma == 0], image[sigma == 0])
    for width in (1, 2, 4, 6):
        ring = np.abs(sigma - width) < 0.05
        exact = ndimage.gaussian_filter(image, width, mode="nearest")
        assert np.abs(blurred - exact)[ring].mean() < 0.3 * np.abs(image - exact)[ring].mean()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((noise(4, 4), (np.nan, 1)), "finite"),
        ((np.full((4, 4), np.inf), (1, 1)), "finite"),
        ((noise(4, 4), (1, 2, 3)), "gaze"),
        ((noise(4, 4, 5), (1, 1)), "channels"),
        ((noise(4, 4), (1, 1), -1), "radius_px"),
        ((noise(4, 4), (1, 1), 1, 0), "growth"),
    ],
)
def test_blur_refuses_bad_input(arguments, message):
    with pytest.raises(ValueError, match=message):
        foveal_blur(*arguments)


def test_gaze_far_off_the_picture_blurs_all_of_it():
    assert np.ptp(foveal_blur(noise(20, 30), (1e300, -1e300))) == 0


def test_heat_is_a_colour_ramp_over_the_stretched_map(vector_path):
    image, values = noise(30, 77, 3), np.random.default_rng(2).normal(size=(4, 7))
    level = ndimage.zoom(values, (30 / 4, 11), order=1, mode="nearest", grid_mode=True)
    t = ((level - values.min()) / np.ptp(values))[..., None]
    violet, red, orange, yellow = (40, 20, 200), (255, 0, 90), (255, 130, 0), (255, 255, 130)
    colour = (1 - t) ** 3 * violet + 3 * t * (1 - t) * ((1 - t) * red + t * orange) + t**3 * yellow
    expected = image + (colour - image) * 0.75 * np.minimum(t / 0.3, 1)
    np.testing.assert_allclose(draw_heat_map(image, values), expected, atol=0.51)
    np.testing.assert_array_equal(draw_heat_map(image, np.ones((3, 3))), image)


@pytest.mark.parametrize(
    "ends", [(5, 6, 40, 22), (30, 9, 30, 9), (-20, 15, 90, 15), (9, 50, 11, -9)]
)
def test_a_stroke_covers_what_lies_within_its_radius(vector_path, ends):
    plane = np.zeros((30, 50), np.uint8)
    _core.video.draw_strokes([plane], np.array([[*ends, 3, 0.5, 200]], np.float32), 1.5)
    y, x = np.mgrid[:30, :50]
    line = np.linspace(ends[:2], ends[2:], 4000)
    distance = np.hypot((x[..., None] + 0.5 - line[:, 0]) * 1.5, y[..., None] + 0.5 - line[:, 1])
    np.testing.assert_allclose(plane, 100 * (3.5 - distance.min(axis=2)).clip(0, 1), atol=0.6)


def test_wild_strokes_draw_nothing(vector_path):
    plane = np.zeros((8, 8), np.uint8)
    wild = [[np.nan, 1, 1, 1], [np.inf, 1, 1, 1], [1e30, 1e30, 2e30, 1e30]]
    _core.video.draw_strokes([plane], np.float32([[*ends, 2, 1, 255] for ends in wild]), 1)
    assert not plane.any()


def test_each_frame_shows_the_last_sample_seen_in_it():
    nan = np.nan
    fast = [(0.02, 2), (0.0, 1), (0.04, nan), (0.1, nan), (0.12, nan), (0.42, 3)]
    slow = [(0.0, 5), (0.2, 6), (0.4, nan)]
    time_s, x = np.transpose(fast + slow)
    gaze = Gaze(time_s, x, x, ["fast"] * len(fast) + ["slow"] * len(slow))
    shown = np.array(list(positions_by_frame(gaze, FrameClock.regular(10, 6))))
    np.testing.assert_array_equal(shown[:, 0, 0], [2, nan, nan, nan, 3, nan])
    np.testing.assert_array_equal(shown[:, 1, 0], [5, 5, 6, 6, nan, nan])
