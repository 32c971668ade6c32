import numpy as np
import pytest
from scipy import stats

from ecogaze.stable import sample


@pytest.mark.parametrize("beta", [-1, 0, 0.5, 1])
@pytest.mark.parametrize("alpha", [0.3, 0.9, 1, 1.1, 1.72, 2])
def test_draws_follow_scipys_law(alpha, beta):
    expected = stats.levy_stable.rvs(alpha, beta, loc=-4, scale=3, size=40_000, random_state=1)
    assert stats.ks_2samp(sample(alpha, beta, 3, -4, 40_000, seed=1), expected).pvalue > 1e-3


@pytest.mark.parametrize(
    ("alpha", "beta", "law"),
    [(2, 0, stats.norm(0, np.sqrt(2))), (1, 0, stats.cauchy()), (0.5, 1, stats.levy())],
)
def test_laws_with_a_closed_form(vector_path, alpha, beta, law):
    assert stats.kstest(sample(alpha, beta, size=200_000, seed=2), law.cdf).pvalue > 0.01


def test_a_value_depends_on_its_place_and_seed_alone():
    many = sample(1.5, 0.3, size=50_001, seed=3, threads=2)
    np.testing.assert_array_equal(sample(1.5, 0.3, size=40_003, seed=3, threads=1), many[:40_003])
    other = sample(1.5, 0.3, size=50_001, seed=4)
    assert not np.isin(other, many).any()
    assert abs(stats.spearmanr(many[1:], many[:-1]).statistic) < 0.02


def test_shapes_and_tiny_alpha():
    assert sample(1, size=0).shape == (0,)
    values = sample(0.01, 1, size=(3, 5000), seed=1)
    assert values.shape == (3, 5000)
    assert (np.isfinite(values) & (values >= 0)).all()


@pytest.mark.parametrize(
    "bad",
    [{"alpha": 0}, {"alpha": 2.1}, {"beta": 2}, {"gamma": 0}, {"delta": np.nan}, {"size": -1}],
)
def test_bad_arguments_are_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        sample(**{"alpha": 1.5} | bad)
