import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog

import slow_maps
from ecogaze import Gaze, density, density_map, metrics

with np.load(Path(__file__).parents[1] / "data" / "metrics.npz") as file:
    REFERENCE = dict(file)
CASES = sorted({key.split("/")[0] for key in REFERENCE})


def all_scores(prediction, truth, points, baseline, others):
    return {
        **metrics.score(prediction, truth, points),
        "auc_borji": metrics.auc_borji(prediction, points),
        "auc_shuffled": metrics.auc_shuffled(prediction, points, others),
        "info_gain": metrics.info_gain(prediction, points, baseline),
    }


@pytest.mark.parametrize("source", ["sal", "sal_resized"])
@pytest.mark.parametrize("name", CASES)
def test_reference_values(name, source, vector_path):
    case = {key.split("/")[1]: v for key, v in REFERENCE.items() if key.startswith(f"{name}/")}
    sal, truth, points, size = case[source], case["gt"], case["fix_xy"], (32, 24)
    found = {
        "mit_cc": metrics.cc(sal, truth),
        "mit_sim": metrics.sim(sal, truth),
        "mit_kl": metrics.kl(sal, truth),
        "mit_kl_swapped": metrics.kl_reversed(sal, truth),
        "mit_nss": metrics.nss(sal, case["fixmap"]),
        "mit_ig": metrics.info_gain(sal, points, case["baseline"], size=size),
        "pys_auc_judd": metrics.auc_judd(sal, points, size=size),
        "exact_auc_borji": metrics.auc_borji(sal, points, size=size),
        "exact_auc_shuffled": metrics.auc_shuffled(sal, points, case["other_xy"], size=size),
        "exact_emd_down4": metrics.emd(case["sal"], truth, downsize=4),
    }
    expected = {key: float(case.get(key, np.nan)) for key in found}
    if name == "constant":
        expected["pys_auc_judd"] = np.nan
    assert found == pytest.approx(expected, abs=1e-5, nan_ok=True)
    assert density.resize(sal, size) == pytest.approx(case["sal_resized"], abs=1e-6)
    together = list(dict(metrics.score(sal, truth, points)).values())
    names = ["mit_cc", "mit_sim", "mit_kl", "mit_nss", "pys_auc_judd"]
    assert together == pytest.approx([expected[key] for key in names], abs=1e-5, nan_ok=True)


def test_one_real_frame(shared):
    frame = json.loads((shared / "expected" / "one_frame.json").read_text())
    size, sides = (1280, 720), ("left", "right")
    left, right = (density_map(frame[f"samples_{s}_xy"], size, 32, rounded=True) for s in sides)
    assert {
        "cc": metrics.cc(left, right),
        "sim": metrics.sim(left, right),
        "ig_L_fixL_R": metrics.info_gain(left, frame["fix_left_xy"], right),
        "ig_R_fixR_L": metrics.info_gain(right, frame["fix_right_xy"], left),
    } == pytest.approx(frame["table5"], abs=1e-4)
    unrounded = density_map(frame["samples_left_xy"], size, 32)
    for name, share in [("paraboloid", None), ("gauss_sixth", 1 / 6)]:
        prior = density.centre_prior(size, share)
        assert {
            "cc": metrics.cc(prior, left),
            "sim": metrics.sim(prior, left),
            "kl_prior_as_reference": metrics.kl_reversed(prior, left),
            "kl_gaze_as_reference": metrics.kl(prior, left),
            "kl_prior_as_reference_unrounded_map": metrics.kl_reversed(prior, unrounded),
            "ig_gaze_over_prior": metrics.info_gain(left, frame["fix_left_xy"], prior),
        } == pytest.approx(frame["table7"][name], abs=1e-4)


KINDS = {
    "noise": lambda noise, smooth: noise.astype(np.float32),
    "bytes": lambda noise, smooth: (noise * 20).astype(np.uint8),
    "smooth": lambda noise, smooth: smooth.astype(np.float32),
    "peaked": lambda noise, smooth: np.exp(60 * noise),
    "signed": lambda noise, smooth: noise - 0.5,
    "offset": lambda noise, smooth: 1e9 + noise,
}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("size", "count"), [((131, 75), 600), ((64, 40), 9), ((5, 3), 4)])
def test_against_the_definitions(kind, size, count, vector_path):
    rng = np.random.default_rng(count)
    points, others = rng.random((2, count, 2)) * size
    noise, baseline = rng.random((2, *size[::-1]))
    prediction = KINDS[kind](noise, slow_maps.density(others[:5], size, 6))
    truth = density_map(points, size, 2)
    expected = slow_maps.scores(prediction, truth, points, baseline, others)
    found = all_scores(prediction, truth, points, baseline, others)
    assert found == pytest.approx(expected, abs=1e-5, nan_ok=True)


@given(st.integers(-1000, 1000), st.integers(0, 99))
def test_scale_changes_nothing(exponent, seed):
    rng = np.random.default_rng(seed)
    prediction, truth = rng.random((2, 9, 14))
    points = rng.random((6, 2)) * (14, 9)
    scaled = metrics.score(np.ldexp(prediction, exponent), truth, points)
    assert dict(scaled) == pytest.approx(dict(metrics.score(prediction, truth, points)), abs=1e-6)


@pytest.mark.parametrize("seed", range(6))
def test_emd_is_the_cheapest_transport(seed, vector_path):
    one, other = np.random.default_rng(seed).integers(0, 3 + seed**3, (2, 5, 7))
    cells = np.indices(one.shape).reshape(2, -1).T
    costs = np.linalg.norm(cells[:, None] - cells, axis=-1)
    sums = np.vstack([np.kron(np.eye(35), np.ones(35)), np.kron(np.ones(35), np.eye(35))])
    masses = np.append(one / one.sum(), other / other.sum())
    assert metrics.emd(one, other, 1) == pytest.approx(
        linprog(costs.ravel(), None, None, sums, masses).fun
    )
    assert metrics.emd(one, one, 2) == 0


def test_empty_and_constant_maps():
    truth, points = density_map([(5, 5)], (40, 30), 3), [(5, 5), (6, 6)]
    assert np.isnan(list(all_scores(truth, 0 * truth, [], truth, points).values())).all()
    assert np.isnan([metrics.emd(truth, 0 * truth), metrics.kl_reversed(truth, 0 * truth)]).all()
    for constant in (np.full((30, 40), 0.1), np.full((7, 9), 0.1), np.zeros((30, 40))):
        found = metrics.score(constant, truth, points)
        assert np.isnan([found.cc, found.sim, found.nss, found.auc_judd]).all()
        assert found.kl > 2


def test_points_off_the_map_never_wrap():
    values = np.random.default_rng(1).random((30, 40))
    off = [(-1, 3), (3, -0.5), (40, 3), (3, 30), (np.nan, 1), (np.inf, 1), (1e30, 1e30)]
    assert np.isnan(metrics.nss(values, off))
    assert metrics.auc_judd(values, [*off, (3, 4)]) == metrics.auc_judd(values, (3.9, 4.9))


def test_a_gaze_brings_its_frame_size():
    small, gaze = np.random.default_rng(2).random((6, 8)), Gaze([0], [70], [50], size=(80, 60))
    assert metrics.nss(small, gaze) == metrics.nss(density.resize(small, (80, 60)), [(70, 50)])
    with pytest.raises(ValueError, match="80x60, but size is 8x6"):
        metrics.score(small, small, gaze)


def test_strided_and_read_only_maps():
    values = np.random.default_rng(3).random((20, 30))
    values.flags.writeable = False
    view = values.T[::-1, ::2]
    assert metrics.cc(view, view.astype(">f4")) == pytest.approx(1)


def test_overshoot_of_resizing_does_not_spoil_kl():
    spike = np.zeros((6, 8))
    spike[2, 3] = 1
    assert 0 < metrics.kl(spike, density_map([(35, 25)], (80, 60), 2)) < 2


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda ok: metrics.cc(ok * np.nan, ok), ValueError, "prediction must be finite"),
        (lambda ok: metrics.cc(ok, ok + np.inf), ValueError, "truth must be finite"),
        (lambda ok: metrics.cc([ok, ok], ok), ValueError, "row, column"),
        (lambda ok: metrics.cc(ok[:0], ok), ValueError, "height"),
        (lambda ok: metrics.cc([["a"]], ok), TypeError, "real numbers"),
        (lambda ok: metrics.kl(-ok, ok), ValueError, "not negative"),
        (lambda ok: metrics.nss(ok, np.arange(10).reshape(2, 5)), ValueError, "rows of"),
        (lambda ok: metrics.emd(np.ones((200, 200)), np.ones((200, 200)), 1), ValueError, "cells"),
    ],
)
def test_bad_input(call, error, words):
    with pytest.raises(error, match=words):
        call(np.arange(12.0).reshape(3, 4))


def test_points_keep_their_own_frame_and_columns():
    points, size = np.array([(50.0, 10), (44, 14), (20, 30)]), (64, 48)
    full, prior = density_map(points, size, 6), density.centre_prior(size)
    small = density.resize(full, (16, 12))
    table = pl.DataFrame({"time_s": [0, 1, 2], "y": points[:, 1], "x": points[:, 0]})
    assert metrics.nss(full, table.select("y", "x")) == metrics.nss(full, points)
    assert metrics.nss(full, table) == metrics.nss(full, points)
    assert metrics.info_gain(small, points, prior) == metrics.info_gain(
        small, points, prior, size=size
    )
    gaze = Gaze([0, 1, 2], *points.T, size=size)
    with pytest.raises(ValueError, match="off the 16x12 map"):
        metrics.nss(small, Gaze([0, 1, 2], *points.T))
    for cropping in (density_map, density.fixation_map):
        with pytest.raises(ValueError, match="64x48, but size is 32x24"):
            cropping(gaze, (32, 24))


def test_maps_as_networks_and_image_readers_give_them():
    grey, truth = np.random.default_rng(1).integers(0, 256, (2, 12, 16), np.uint8)
    scores = metrics.score(grey, truth, [(3, 4)])
    assert tuple(scores) == tuple(dict(scores).values())
    assert "nss" in scores
    for given_as in (grey[None, None], grey[..., None], np.dstack([grey] * 3)):
        assert metrics.score(given_as, truth, [(3, 4)]) == scores
    with pytest.raises(ValueError, match="row, column"):
        metrics.cc(np.dstack([grey, truth, grey]), truth)
    with pytest.raises(ValueError, match="masked"):
        metrics.cc(np.ma.masked_less(grey, 99), truth)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1, 1e6), (1e-11, 1e-6), (1e18, 0)])
@pytest.mark.parametrize("first", [0, 1e4], ids=["plain", "outlier first"])
def test_nss_keeps_its_digits(dtype, scale, offset, first):
    values = np.random.default_rng(0).random((67, 131)) ** 8
    values[0, 0] += first
    values = (values * scale + offset).astype(dtype)
    exact = values.astype(np.longdouble)
    wanted = (exact[5, 9] - exact.mean()) / exact.std(ddof=1)
    assert metrics.nss(values, [(9, 5)]) == pytest.approx(float(wanted), rel=1e-5)
