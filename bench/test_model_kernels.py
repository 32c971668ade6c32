import cc3d
import cv2
import numpy as np
import pytest
from scipy import stats

import ecogaze
from ecogaze.saliency import foveate, self_resemblance
from inputs import footage, numpy_self_resemblance


@pytest.mark.parametrize("shape", [(3, 64, 64), (8, 120, 160)], ids=str)
def test_self_resemblance(versus, shape):
    volume = np.array(list(footage(shape[:0:-1], shape[0])))[..., 1].astype(np.float32)
    volume /= volume.std()
    reference = numpy_self_resemblance()
    expected = reference(volume)
    assert np.abs(self_resemblance(volume) - expected).max() < 1e-3 * np.ptp(expected)
    versus(lambda: self_resemblance(volume), {"NumPy": lambda: reference(volume)})


def numpy_stable(alpha, beta, count):
    random = np.random.default_rng(1)
    angle, wait = random.uniform(-np.pi / 2, np.pi / 2, count), random.standard_exponential(count)
    lean = beta * np.tan(np.pi * alpha / 2)
    turned = alpha * angle + np.arctan(lean)
    spread = (np.cos(angle - turned) / wait) ** ((1 - alpha) / alpha) / np.cos(angle) ** (1 / alpha)
    return (1 + lean**2) ** (0.5 / alpha) * np.sin(turned) * spread


@pytest.mark.parametrize("count", [1_000, 1_000_000])
def test_stable_draws(versus, count):
    def ours():
        return ecogaze.stable.sample(1.72, 0.5, size=count, seed=1)

    assert stats.ks_2samp(ours(), numpy_stable(1.72, 0.5, count)).pvalue > 0.001
    versus(ours, {"NumPy": lambda: numpy_stable(1.72, 0.5, count)}, target=3)


@pytest.mark.parametrize("grain_px", [24, 6, 1])
@pytest.mark.parametrize("size", [(640, 480), (1920, 1080)], ids=str)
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


@pytest.mark.parametrize("count", [100, 10_000])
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
        lambda: ecogaze.model.fit_ellipse(points), {"OpenCV": lambda: cv2.fitEllipseDirect(single)}
    )


@pytest.mark.parametrize("size", [(640, 480), (1920, 1080)], ids=str)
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
