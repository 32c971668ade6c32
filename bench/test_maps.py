"""Density maps and metrics on one 720p frame with 1000 points around a few targets."""

import cv2
import numpy as np
import pytest

import slow_maps
from ecogaze import FrameClock, Gaze, density, density_map, metrics, scoring
from ecogaze.scoring.ceiling import leave_one_out

SIZE, SIGMA = (1280, 720), 32
EPS = np.float32(2.0**-52)
rng = np.random.default_rng(1)
TARGETS = rng.uniform(0.2, 0.8, (4, 2)) * SIZE
POINTS = slow_maps.pixels(TARGETS[rng.integers(0, 4, 1000)] + rng.normal(0, 30, (1000, 2)), SIZE)
TRUTH = density_map(POINTS, SIZE, SIGMA)
SMOOTH = density_map(TARGETS + 25, SIZE, 90) + density.centre_prior(SIZE)
PREDICTIONS = {"smooth": SMOOTH, "noise": rng.random(SIZE[::-1], np.float32)}


def opencv_density(points):
    counts = np.zeros(SIZE[::-1], np.float32)
    np.add.at(counts, (points[:, 1], points[:, 0]), 1)
    blurred = cv2.GaussianBlur(counts, (6 * SIGMA + 1,) * 2, SIGMA, borderType=cv2.BORDER_CONSTANT)
    return blurred / blurred.sum()


def numpy_four(p, t, points):
    centred, true_centred = (p - p.mean()).ravel(), (t - t.mean()).ravel()
    squares = centred @ centred
    cc = centred @ true_centred / np.sqrt(squares * (true_centred @ true_centred))
    above, true_above = p - p.min(), t - t.min()
    sim = np.minimum(above / above.sum(), true_above / true_above.sum()).sum()
    mass = t / t.sum()
    kl = (mass * np.log(EPS + mass / (p / p.sum() + EPS))).sum()
    fixated = np.unique(points[:, 1] * SIZE[0] + points[:, 0])
    return cc, sim, kl, centred[fixated].mean() / np.sqrt(squares / (p.size - 1))


def test_density_map(versus):
    np.testing.assert_allclose(TRUTH, opencv_density(POINTS), atol=1e-5 * TRUTH.max())
    peers = {"cv2.GaussianBlur": lambda: opencv_density(POINTS)}
    versus(lambda: density_map(POINTS, SIZE, SIGMA), peers, target=30)


def test_density_map_of_a_million_points(versus):
    points = (rng.random((1_000_000, 2)) * SIZE).astype(int)
    np.testing.assert_allclose(density_map(points, SIZE, SIGMA), opencv_density(points), rtol=1e-4)
    versus(lambda: density_map(points, SIZE, SIGMA), {"OpenCV": lambda: opencv_density(points)})


@pytest.mark.parametrize("kind", PREDICTIONS)
def test_cc_sim_kl_nss(versus, kind):
    arguments = PREDICTIONS[kind], TRUTH, POINTS
    found = list(dict(metrics.score(*arguments)).values())
    assert found[:4] == pytest.approx(numpy_four(*arguments), abs=1e-3)
    peers = {"float32 NumPy": lambda: numpy_four(*arguments)}
    versus(lambda: metrics.score(*arguments, auc=False), peers, target=3)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", PREDICTIONS)
def test_five_scores(versus, kind, monkeypatch):
    monkeypatch.setattr(np, "trapz", np.trapezoid, raising=False)  # pysaliency still calls it
    theirs = pytest.importorskip("pysaliency.metrics")
    roc = pytest.importorskip("pysaliency.roc")
    p, t, (x, y) = PREDICTIONS[kind].astype(float), TRUTH.astype(float), POINTS.T

    def pysaliency():
        unfixated = np.ones(p.shape, bool)
        unfixated[y, x] = False
        auc = roc.general_roc(p[y, x], p[unfixated], judd=1)[0]
        return theirs.CC(p, t), theirs.SIM(p, t), theirs.MIT_KLDiv(p, t), theirs.NSS(p, x, y), auc

    assert metrics.auc_judd(p, POINTS) == pytest.approx(pysaliency()[-1])
    versus(lambda: metrics.score(PREDICTIONS[kind], TRUTH, POINTS), {"pysaliency": pysaliency}, 30)


@pytest.mark.filterwarnings("ignore")
def test_emd(versus):
    ot = pytest.importorskip("ot")

    def pot():
        one, other = (density.resize(m, (40, 23)).astype(float).ravel() for m in (SMOOTH, TRUTH))
        surplus, cells = one / one.sum() - other / other.sum(), np.argwhere(np.ones((23, 40)))
        over, under = surplus > 0, surplus < 0
        costs = ot.dist(1.0 * cells[over], 1.0 * cells[under], "euclidean")
        return ot.emd2(surplus[over], -surplus[under], costs)

    assert metrics.emd(SMOOTH, TRUTH) == pytest.approx(pot(), abs=1e-5)
    versus(lambda: metrics.emd(SMOOTH, TRUTH), {"POT": pot})


def test_leave_one_out_ceiling(versus):
    observer = np.arange(990) // 33
    places = TARGETS[np.arange(30) % 4] + rng.normal(0, 30, (30, 2))
    points = slow_maps.pixels(places[observer] + rng.normal(0, 2, (990, 2)), SIZE)
    gaze = Gaze(np.zeros(990), *points.T, observer, size=SIZE)
    truth = scoring.Settings(sigma_px=SIGMA).ground_truth(gaze, FrameClock.regular(30, 1))

    def one_by_one():
        for own in (observer == number for number in range(30)):
            yield metrics.auc_judd(density_map(points[~own], SIZE, SIGMA), points[own])

    def ours():
        return leave_one_out(truth, 0, ["auc_judd"])

    assert ours()[:, 1] == pytest.approx(list(one_by_one()), abs=1e-5)
    versus(ours, {"a map for each observer": lambda: list(one_by_one())})
