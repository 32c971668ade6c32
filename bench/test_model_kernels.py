import cc3d
import cv2
import numpy as np
import pytest

import ecogaze
from ecogaze.saliency import foveate, self_resemblance, static_self_resemblance
from inputs import footage
from peers import resemblance
from timing import FIXED_COST


def named(shape):
    return "x".join(map(str, shape))


@pytest.mark.parametrize("shape", [(3, 64, 64), (8, 120, 160)], ids=named)
def test_self_resemblance(versus, shape):
    volume = np.array(list(footage(shape[:0:-1], shape[0])))[..., 1].astype(np.float32)
    volume /= volume.std()
    expected = resemblance.space_time(volume)
    assert np.abs(self_resemblance(volume) - expected).max() < 1e-3 * np.ptp(expected)
    versus(lambda: self_resemblance(volume), {"NumPy": lambda: resemblance.space_time(volume)})


@pytest.mark.parametrize("size", [(64, 64), (200, 150)], ids=named)
def test_static_self_resemblance(versus, size):
    image = np.random.default_rng(0).integers(0, 256, (size[1], size[0], 3), np.uint8)
    np.testing.assert_allclose(static_self_resemblance(image), resemblance.static(image), atol=1e-3)
    versus(lambda: static_self_resemblance(image), {"NumPy": lambda: resemblance.static(image)})


@pytest.mark.parametrize("grain_px", [24, 6, 1], ids="grain {} px".format)
@pytest.mark.parametrize("size", [(640, 480), (1920, 1080)], ids=named)
def test_labels(versus, size, grain_px):
    field = np.random.default_rng(0).random((size[1] // grain_px, size[0] // grain_px), np.float32)
    mask = (cv2.resize(field, size, interpolation=cv2.INTER_CUBIC) > 0.7).astype(np.uint8)
    assert len(ecogaze.model.label(mask)) == cv2.connectedComponents(mask)[0] - 1
    peers = {
        "OpenCV": lambda: cv2.connectedComponentsWithStats(mask),
        "cc3d": lambda: cc3d.statistics(
            cc3d.connected_components(mask, connectivity=8, binary_image=True),
            no_slice_conversion=True,
        ),
    }
    versus(lambda: ecogaze.model.label(mask), peers)


@pytest.mark.parametrize("count", [100, 10_000], ids="{:,} points".format)
def test_ellipse(versus, count):
    random = np.random.default_rng(0)
    angle = random.uniform(0, 6, count)
    points = np.column_stack([90 * np.cos(angle), 40 * np.sin(angle)]) + random.normal(
        200, 1, (count, 2)
    )
    single = points.astype(np.float32)
    fit = ecogaze.model.fit_ellipse(points)
    assert (fit.x, fit.y) == pytest.approx(cv2.fitEllipseDirect(single)[0], abs=0.01)
    versus(
        lambda: ecogaze.model.fit_ellipse(points),
        {"OpenCV": lambda: cv2.fitEllipseDirect(single)},
        why=FIXED_COST,
    )


@pytest.mark.parametrize("size", [(640, 480), (1920, 1080)], ids=named)
def test_foveate(versus, size):
    frame = next(footage(size, 1))

    def in_numpy():
        x, y = (np.exp(-(((np.arange(n) - 199.5) * 8 / size[1]) ** 2)) for n in size)
        x, y = (np.where(w > 1e-15, w, 0).astype(np.float32) for w in (x, y))
        rows = frame.reshape(size[1], -1) * np.repeat(x, 3)
        rows *= y[:, None]
        return rows.reshape(frame.shape)

    np.testing.assert_allclose(foveate(frame, (200, 200)), in_numpy(), atol=1e-3)
    versus(lambda: foveate(frame, (200, 200)), {"NumPy": in_numpy})
