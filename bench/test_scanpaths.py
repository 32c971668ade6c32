"""Scanpath measures and likeness, beside compiled loops, SciPy and the packages for them."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from ecogaze import Gaze, likeness, scanpaths
from inputs import HD
from peers import likeness as peer_likeness
from peers import scanpaths as peer
from timing import FIXED_COST


def random_paths(count):
    return np.random.default_rng(0).uniform(0, [*HD, 0.6], (2, count, 3))


@pytest.mark.parametrize("count", [20, 300], ids="{} fixations".format)
def test_multimatch(versus, count):
    import multimatch_gaze

    paths = random_paths(count)
    records = [np.rec.fromarrays(path.T, names="start_x,start_y,duration") for path in paths]
    peers = {
        "a Numba loop": lambda: peer.multimatch(*paths, np.hypot(*HD)),
        "multimatch-gaze": lambda: multimatch_gaze.docomparison(*records, HD),
    }
    for each in peers.values():
        assert_allclose(scanpaths.multimatch(*paths, HD), each())
    versus(lambda: scanpaths.multimatch(*paths, HD), peers, why=FIXED_COST * (count < 100))


@pytest.mark.parametrize("count", [20, 300, 3000], ids="{:,} points".format)
@pytest.mark.parametrize("name", ["dtw", "frechet"])
def test_distance(versus, name, count):
    from dtaidistance import dtw_ndim

    (a, b), measure = random_paths(count)[..., :2].copy(), getattr(scanpaths, name)
    peers = {"a Numba loop": lambda: peer.distance(a, b, name == "frechet")}
    if name == "dtw":
        peers["dtaidistance"] = lambda: dtw_ndim.distance_fast(a, b, inner_dist="euclidean")
    for each in peers.values():
        assert measure(a, b) == pytest.approx(each())
    versus(lambda: measure(a, b), peers, why=FIXED_COST * (count < 100))


@pytest.mark.parametrize("observers", [30, 500], ids="{} observers".format)
def test_likeness(versus, observers):
    random = np.random.default_rng(0)

    def walkers(count):
        x, y = 350 + random.normal(0, 4, (2, count, 360)).cumsum(axis=2).reshape(2, -1)
        time_s, names = np.tile(np.arange(360) / 30 + 0.01, count), np.arange(count).repeat(360)
        return {"time_s": time_s, "x": x, "y": y, "observer": names}

    tables = walkers(observers), walkers(30)
    crowd, people = (Gaze(**table) for table in tables)

    def ours():
        return likeness.Panel(people, size=HD, duration_s=12).score(crowd)

    def in_scipy():
        return peer_likeness.likeness(*tables, HD, 12)

    assert vars(ours()) == pytest.approx(in_scipy(), abs=1e-5)
    versus(ours, {"NumPy and SciPy": in_scipy})
