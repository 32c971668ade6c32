"""The single-purpose functions on a small and a large input, beside careful NumPy or OpenCV."""

import cv2
import numpy as np
import pytest

import slow_resemblance
from ecogaze import density, density_map, events, metrics, saliency

EPS = 2.0**-52
sizes = pytest.mark.parametrize("size", [(320, 240), (1920, 1080)], ids=str)


def unit_range(values):
    low = values.min()
    return (values - low) / (values.max() - low)


def pair_auc(positive, negative):
    """Of two histograms over the same levels."""
    return positive @ (negative.cumsum() - negative / 2) / positive.sum() / negative.sum()


def tenths(values):
    return np.bincount((10 * values.ravel()).astype(np.uint8), minlength=11)


def numpy_cc(p, t, at, other):
    a, b = (p - p.mean()).ravel(), (t - t.mean()).ravel()
    return a @ b / np.sqrt(float(a @ a) * float(b @ b))


def numpy_sim(p, t, at, other):
    a, b = p - p.min(), t - t.min()
    return np.minimum(a / a.sum(), b / b.sum()).sum()


def numpy_kl(p, t, at, other):
    mass = t / t.sum()
    return (mass * np.log(EPS + mass / (p / p.sum() + EPS))).sum()


def numpy_nss(p, t, at, other):
    mean, deviation = (value.item() for value in cv2.meanStdDev(p))
    return (p.take(pixels(at, p)).mean() - mean) / deviation


def numpy_auc_borji(p, t, at, other):
    scaled = unit_range(p)
    return pair_auc(tenths(scaled.take(pixels(at, p))), tenths(scaled))


def numpy_auc_shuffled(p, t, at, other):
    low, high = p.min(), p.max()
    return pair_auc(*(tenths((p.take(pixels(xy, p)) - low) / (high - low)) for xy in (at, other)))


def numpy_info_gain(p, t, at, other):
    fixated = pixels(at, p)

    def bits(values):
        low = values.min()
        return np.log2(EPS + (values.take(fixated) - low) / (values.sum() - low * values.size))

    return (bits(p) - bits(t)).mean()


def pixels(points, values):
    return np.unique(points[:, 1].astype(int) * values.shape[1] + points[:, 0].astype(int))


METRICS = {
    numpy_cc: lambda p, t, at, other: metrics.cc(p, t),
    numpy_sim: lambda p, t, at, other: metrics.sim(p, t),
    numpy_kl: lambda p, t, at, other: metrics.kl(p, t),
    numpy_nss: lambda p, t, at, other: metrics.nss(p, at),
    numpy_auc_borji: lambda p, t, at, other: metrics.auc_borji(p, at),
    numpy_auc_shuffled: lambda p, t, at, other: metrics.auc_shuffled(p, at, other),
    numpy_info_gain: lambda p, t, at, other: metrics.info_gain(p, at, t),
}


@sizes
@pytest.mark.parametrize("peer", METRICS, ids=lambda peer: peer.__name__.removeprefix("numpy_"))
def test_one_metric(versus, peer, size):
    at, other = np.random.default_rng(0).beta(5, 5, (2, 300, 2)) * size
    prediction = density_map(other[:20], size, size[0] / 20) + density.centre_prior(size)
    given = prediction, density_map(at, size, size[0] / 40), at, other
    assert METRICS[peer](*given) == pytest.approx(peer(*given), abs=1e-3)
    versus(lambda: METRICS[peer](*given), {"NumPy": lambda: peer(*given)})


@pytest.mark.parametrize("size", [(64, 64), (200, 150)], ids=str)
def test_static_self_resemblance(versus, size):
    image = np.random.default_rng(0).integers(0, 256, (size[1], size[0], 3), np.uint8)

    def in_numpy():
        return slow_resemblance.static(saliency.resemblance.lab_channels(image.astype(np.float32)))

    np.testing.assert_allclose(saliency.static_self_resemblance(image), in_numpy(), atol=1e-3)
    versus(lambda: saliency.static_self_resemblance(image), {"NumPy": in_numpy})


@pytest.mark.parametrize("count", [1_000, 1_000_000])
def test_kappa(versus, count):
    events_of_two = np.random.default_rng(0).choice(
        ["fixation", "saccade", "pursuit"], (2, count // 50)
    )
    a, b = events_of_two.repeat(50, axis=1)

    def in_numpy():
        codes = np.unique([a, b], return_inverse=True)[1].reshape(2, -1)
        chance = np.bincount(codes[0]) @ np.bincount(codes[1]) / count**2
        return ((codes[0] == codes[1]).mean() - chance) / (1 - chance)

    assert events.kappa(a, b) == pytest.approx(in_numpy())
    versus(lambda: events.kappa(a, b), {"NumPy": in_numpy})
