"""The scores of a map, beside float32 NumPy and OpenCV, and beside one pass over the maps."""

import functools

import numpy as np
import pytest

from ecogaze import FrameClock, Gaze, density, density_map, metrics, scoring
from ecogaze.scoring.ceiling import leave_one_out
from inputs import HD, SMALL_AND_LARGE, clustered
from peers import maps

# Each takes the prediction, the truth, points and other points.
ARGUMENTS = {
    "cc": "pt",
    "sim": "pt",
    "kl": "pt",
    "nss": "pa",
    "auc_judd": "pa",
    "auc_borji": "pa",
    "auc_shuffled": "pao",
    "info_gain": "pat",
}


@functools.cache
def scene(size, count):
    points, others = clustered(count, size), clustered(count, size, seed=2)
    smooth = density_map(points[:20] + 9, size, size[0] / 14) + density.centre_prior(size)
    return smooth, density_map(points, size, size[0] / 40), points, others


@pytest.mark.parametrize("size", SMALL_AND_LARGE.values(), ids=SMALL_AND_LARGE)
@pytest.mark.parametrize("name", ARGUMENTS)
def test_one_score(versus, name, size):
    given = [scene(size, 300)["ptao".index(letter)] for letter in ARGUMENTS[name]]
    ours = functools.partial(getattr(metrics, name), *given)
    peers = {"NumPy and OpenCV": functools.partial(getattr(maps, name), *given)}
    if name == "cc":
        peers["cv2.compareHist"] = lambda: maps.cc_by_opencv(*given)
    for peer in peers.values():
        assert ours() == pytest.approx(peer(), abs=1e-3)
    planes = [each for each in given if each.dtype == np.float32]
    why = "Each map's range, mean and spread are all found, which takes longer than its maximum."
    why = (
        why if size[0] > 320 else "Checks in Python and sorting the points outweigh so small a map."
    )
    versus(ours, peers, reading=lambda: [each.max() for each in planes], why=why)


def test_four_scores_at_720p(versus):
    given = scene(HD, 1000)[:3]
    assert list(metrics.score(*given))[:4] == pytest.approx(maps.four_scores(*given), abs=1e-3)
    peers = {"NumPy and OpenCV": lambda: maps.four_scores(*given)}
    versus(lambda: metrics.score(*given, auc=False), peers)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", ["a smooth map", "white noise"])
def test_five_scores_at_720p(versus, kind, monkeypatch):
    monkeypatch.setattr(np, "trapz", np.trapezoid, raising=False)  # pysaliency still calls it
    from pysaliency import metrics as theirs
    from pysaliency import roc

    prediction, truth, points, _ = scene(HD, 1000)
    if kind == "white noise":
        prediction = np.random.default_rng(1).random(HD[::-1], np.float32)
    p, t, (x, y) = prediction.astype(float), truth.astype(float), points.T

    def pysaliency():
        unfixated = np.ones(p.shape, bool)
        unfixated[y, x] = False
        auc = roc.general_roc(p[y, x], p[unfixated], judd=1)[0]
        return theirs.CC(p, t), theirs.SIM(p, t), theirs.MIT_KLDiv(p, t), theirs.NSS(p, x, y), auc

    def in_numpy():
        return *maps.four_scores(prediction, truth, points), maps.auc_judd(prediction, points)

    found = metrics.score(prediction, truth, points)
    assert list(found) == pytest.approx(in_numpy(), abs=1e-3)
    assert found.auc_judd == pytest.approx(pysaliency()[-1])
    peers = {"NumPy and OpenCV": in_numpy, "pysaliency": pysaliency}
    versus(lambda: metrics.score(prediction, truth, points), peers)


@pytest.mark.filterwarnings("ignore")
def test_emd_at_720p(versus):
    import ot

    both = scene(HD, 1000)[:2]

    def pot():
        one, other = (density.resize(m, (40, 23)).astype(float).ravel() for m in both)
        surplus, cells = one / one.sum() - other / other.sum(), np.argwhere(np.ones((23, 40)))
        over, under = surplus > 0, surplus < 0
        costs = ot.dist(1.0 * cells[over], 1.0 * cells[under], "euclidean")
        return ot.emd2(surplus[over], -surplus[under], costs)

    assert metrics.emd(*both) == pytest.approx(pot(), abs=1e-5)
    versus(lambda: metrics.emd(*both), {"POT": pot})


def test_ceiling_of_30_observers_at_720p(versus):
    observer, sigma = np.arange(990) // 33, 32
    drift = np.random.default_rng(1).normal(0, 2, (990, 2))
    points = (clustered(30, HD)[observer] + drift).astype(int)
    gaze = Gaze(np.zeros(990), *points.T, observer, size=HD)
    truth = scoring.Settings(sigma_px=sigma).ground_truth(gaze, FrameClock.regular(30, 1))

    def one_by_one(make, score):
        owns = (observer == number for number in range(30))
        return [score(make(points[~own], HD, sigma), points[own]) for own in owns]

    def ours():
        return leave_one_out(truth, 0, ["auc_judd"])

    peers = {
        "NumPy": lambda: one_by_one(maps.density_by_product, maps.auc_judd),
        "our own map for each observer": lambda: one_by_one(density_map, metrics.auc_judd),
    }
    for peer in peers.values():
        assert ours()[:, 1] == pytest.approx(peer(), abs=1e-5)
    versus(ours, peers)
