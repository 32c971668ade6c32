"""The stable and mixture fits."""

import timeit

import numpy as np
import pytest
from numpy.testing import assert_allclose

from ecogaze import mixture, stable


def test_stable_fit_of_10000_values(figure):
    x = stable.sample(1.6, 1, 45, 230, size=10_000, seed=1)
    assert stable.fit(x).alpha == pytest.approx(1.6, abs=0.05)
    figure(1000 * min(timeit.repeat(lambda: stable.fit(x), number=1, repeat=50)), "ms", at_most=20)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("components", [3, None])
def test_mixture_of_10000_values(versus, components):
    studenttmixture = pytest.importorskip("studenttmixture")
    draws = np.random.default_rng(0).standard_t(5, (3334, 3))
    x = ([8, 64, 230] + [4, 20, 45] * draws).ravel()[:10_000]

    def peer():
        # Its default prior fails on values of one dimension.
        model = studenttmixture.VariationalStudentMixture(
            components or 5, fixed_df=False, scale_inv_prior=np.array([[1 / x.var()]])
        )
        model.fit(x[:, None])

    assert_allclose(mixture.fit_student_t(x, components).locations, [8, 64, 230], rtol=0.05)
    versus(lambda: mixture.fit_student_t(x, components), {"studenttmixture": peer}, target=30)
