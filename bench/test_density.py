"""Density maps, beside the three careful ways to make one."""

import cv2
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from ecogaze import FrameClock, density, density_map
from inputs import HD, SMALL_AND_LARGE, clustered, recording
from peers import maps
from timing import SAME_NUMPY

TWO_PASSES = "Ours and the peer each need one pass to find a map's scale, and one to apply it."
CASES = {
    "320x240, 30 points": ((320, 240), 30),
    "720p, 30 points": (HD, 30),
    "720p, 1,000 points": (HD, 1000),
    "720p, a million points": (HD, 1_000_000),
}


@pytest.mark.parametrize(("size", "count"), CASES.values(), ids=CASES)
def test_density_map(versus, size, count):
    given = clustered(count, size), size, size[0] / 40
    peers = {
        "NumPy matrix product": lambda: maps.density_by_product(*given),
        "cv2.GaussianBlur": lambda: maps.density_by_blur(*given),
    }
    if count <= 1000:
        peers["NumPy stamps"] = lambda: maps.density_by_stamps(*given)
    found = density_map(*given)
    for peer in peers.values():
        assert_allclose(peer(), found, atol=1e-4 * found.max())
    versus(lambda: density_map(*given), peers)


@pytest.mark.parametrize("seconds", [1, 30], ids="30 observers, {} s at 1000 Hz".format)
def test_frame_points(versus, seconds):
    gaze, clock = recording(30, seconds), FrameClock.regular(25, 25 * seconds)

    def in_numpy():
        frames = np.searchsorted(clock.edges_s - 1e-6, gaze.time_s, "right") - 1
        inside = (gaze.x >= 0) & (gaze.x < HD[0]) & (gaze.y >= 0) & (gaze.y < HD[1])
        rows = np.flatnonzero(inside & (frames >= 0) & (frames < len(clock)))
        rows = rows[np.argsort(frames[rows].astype(np.int16), kind="stable")]
        pixels = gaze.y[rows].astype(np.int32) * HD[0] + gaze.x[rows].astype(np.int32)
        return pixels, gaze.observer[rows], np.bincount(frames[rows]).cumsum()

    assert_array_equal(density.frame_points(gaze, clock).pixels, in_numpy()[0])
    versus(lambda: density.frame_points(gaze, clock), {"NumPy": in_numpy}, why=SAME_NUMPY)


@pytest.mark.parametrize("size", SMALL_AND_LARGE.values(), ids=SMALL_AND_LARGE)
def test_resize_from_64x48(versus, size):
    small = density_map(clustered(30, (64, 48)), (64, 48), 4)

    def opencv():
        return cv2.resize(small, size, interpolation=cv2.INTER_CUBIC)

    # OpenCV's cubic is a little sharper than MATLAB's.
    assert_allclose(density.resize(small, size), opencv(), atol=0.02 * small.max())
    versus(lambda: density.resize(small, size), {"OpenCV": opencv})


@pytest.mark.parametrize("size", SMALL_AND_LARGE.values(), ids=SMALL_AND_LARGE)
def test_average_of_ten_maps(versus, size):
    given = [density_map(clustered(30, size, seed), size) for seed in range(10)]

    def opencv():
        total = np.zeros(size[::-1])
        for values in given:
            cv2.scaleAdd(np.float64(values), 0.1 / cv2.sumElems(values)[0], total, total)
        return np.float32(total)

    assert_allclose(density.average_maps(given), opencv(), rtol=1e-5)
    versus(lambda: density.average_maps(given), {"OpenCV": opencv}, why=TWO_PASSES)


@pytest.mark.parametrize("size", SMALL_AND_LARGE.values(), ids=SMALL_AND_LARGE)
def test_to_bytes(versus, size):
    values = density_map(clustered(30, size), size)

    def opencv():
        return cv2.convertScaleAbs(values, alpha=255 / float(values.max()))

    assert_allclose(density.to_bytes(values), opencv(), atol=1)
    versus(lambda: density.to_bytes(values), {"OpenCV": opencv}, reading=values.max, why=TWO_PASSES)


@pytest.mark.parametrize("size", SMALL_AND_LARGE.values(), ids=SMALL_AND_LARGE)
def test_gaussian_centre_prior(versus, size):
    def in_numpy():
        across, down = (np.exp(-18 * ((np.arange(n) + 0.5) / n - 0.5) ** 2) for n in size)
        return np.outer(np.float32(down / down.sum()), np.float32(across / across.sum()))

    assert_allclose(density.centre_prior(size, 1 / 6), in_numpy(), rtol=1e-5)
    versus(lambda: density.centre_prior(size, 1 / 6), {"NumPy": in_numpy}, why=SAME_NUMPY)
