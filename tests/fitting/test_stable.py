import dataclasses

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import levy_stable

from ecogaze import stable


@pytest.mark.parametrize("alpha", [0.6, 0.8, 1.1, 1.3, 1.5, 1.7, 1.9, 2])
@pytest.mark.parametrize("beta", [-1, 0, 0.5])
def test_recovers_scipys_draws(alpha, beta):
    for seed in range(3):
        law = stable.fit(levy_stable.rvs(alpha, beta, 10, 3, 10_000, random_state=seed))
        assert law.alpha == pytest.approx(alpha, abs=0.05)
        assert law.gamma == pytest.approx(3, rel=0.05 if alpha > 1 else 0.1)
        if alpha <= 1.7:
            assert law.beta == pytest.approx(beta, abs=0.15)
        if abs(alpha - 1) > 0.25:
            assert law.delta == pytest.approx(10, abs=0.7)


@pytest.mark.parametrize("scale", [1e-200, 1e200, -7])
def test_follows_the_units(scale):
    x = stable.sample(1.4, 0.6, 2, 5, size=2000, seed=1)
    law, scaled = stable.fit(x), stable.fit(x * scale)
    expected = law.alpha, law.beta * np.sign(scale), law.gamma * abs(scale), law.delta * scale
    assert dataclasses.astuple(scaled) == pytest.approx(expected, rel=1e-3, abs=0)


@given(st.lists(st.floats(-1e100, 1e100) | st.just(0.0), min_size=10, max_size=60))
def test_any_values_give_a_law_in_range(values):
    law = stable.fit([*values, 1, 2])
    assert 0 < law.alpha <= 2
    assert -1 <= law.beta <= 1
    assert 0 < law.gamma < np.inf
    assert np.isfinite(law.delta)


@pytest.mark.parametrize(
    ("x", "cause"),
    [
        ([1, 2], "at least 10"),
        ([3] * 50, "differ"),
        ([np.nan, *range(20)], "finite"),
        (np.eye(9), "shape"),
    ],
)
def test_bad_values_are_refused(x, cause):
    with pytest.raises(ValueError, match=cause):
        stable.fit(x)
