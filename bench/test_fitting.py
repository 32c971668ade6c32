"""Stable laws and Student-t mixtures."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from ecogaze import mixture, stable
from peers import laws

counts = pytest.mark.parametrize("count", [1_000, 1_000_000], ids="{:,} values".format)


@counts
def test_stable_draws(versus, count):
    def ours():
        return stable.sample(1.72, 0.5, size=count, seed=1)

    assert stats.ks_2samp(ours(), laws.stable_draws(1.72, 0.5, count)).pvalue > 0.001
    versus(ours, {"NumPy": lambda: laws.stable_draws(1.72, 0.5, count)}, target=3)


@counts
def test_stable_fit(versus, count):
    x = stable.sample(1.6, 1, 45, 230, size=count, seed=1)
    law = stable.fit(x)
    assert (law.alpha, law.gamma) == pytest.approx(laws.stable_fit(x), rel=0.05)
    why = "Ours weights its regressions by their errors, at a fixed 0.3 ms; the peer does not."
    versus(lambda: stable.fit(x), {"NumPy": lambda: laws.stable_fit(x)}, why=why)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("count", [1_000, 10_000], ids="{:,} values".format)
def test_mixture_of_three(versus, count):
    import studenttmixture

    draws = np.random.default_rng(0).standard_t(5, (count // 3 + 1, 3))
    x = ([8, 64, 230] + [4, 20, 45] * draws).ravel()[:count]

    def package():
        # Its default prior fails on values of one dimension.
        prior = np.array([[1 / x.var()]])
        model = studenttmixture.VariationalStudentMixture(3, fixed_df=False, scale_inv_prior=prior)
        model.fit(x[:, None])

    assert_allclose(mixture.fit_student_t(x, 3).locations, laws.student_t_locations(x, 3), 0.02)
    peers = {"EM in NumPy": lambda: laws.student_t_locations(x, 3), "studenttmixture": package}
    versus(lambda: mixture.fit_student_t(x, 3), peers)
