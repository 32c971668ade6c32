import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats

from ecogaze import mixture, stable

POOLED_ROW = [(2, 1, 4.42, 8.11), (2, 1, 23.42, 63.84), (1.6, 1, 45.61, 230.41)]


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("degrees", [2, 5, 1e6])
def test_finds_three_separate_groups(seed, degrees):
    random = np.random.default_rng(seed)
    groups = zip([0, 60, 400], [1, 3, 9], [3000, 1500, 500], strict=True)
    x = np.concatenate([at + scale * random.standard_t(degrees, n) for at, scale, n in groups])
    found = mixture.fit_student_t(x, seed=seed)
    assert_allclose(found.locations, [0, 60, 400], rtol=0.01, atol=0.1)
    assert_allclose(found.weights, [0.6, 0.3, 0.1], atol=0.01)
    assert_allclose(found.scales, [1, 3, 9], rtol=0.2)
    assert found.assign([1, 50, 390]).tolist() == [0, 1, 2]


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("count", [30, 10_000])
def test_finds_one_in_a_gaussian_even_if_rounded(seed, count):
    x = np.random.default_rng(seed).normal(50, 4, count)
    assert len(mixture.fit_student_t(x, seed=seed)) == len(mixture.fit_student_t(x.round())) == 1


@pytest.mark.parametrize("seed", range(5))
def test_the_papers_pooled_row(seed):
    x = np.concatenate(
        [stable.sample(*law, size=3000, seed=3 * seed + n) for n, law in enumerate(POOLED_ROW)]
    )
    assert_allclose(mixture.fit_student_t(x, 3, seed=seed).locations, [8, 65, 200], rtol=0.1)
    assert len(mixture.fit_student_t(x, seed=seed)) in (3, 4)


def test_one_component_is_scipys_maximum_likelihood_fit():
    x = stats.t.rvs(3, 10, 2, 3000, random_state=1)
    found = mixture.fit_student_t(x, 1)
    law = found.degrees_of_freedom[0], found.locations[0], found.scales[0]
    assert_allclose(law, stats.t.fit(x), rtol=0.02)
    assert_allclose(found.log_densities(x)[:, 0], stats.t.logpdf(x, *law))


@given(
    st.lists(st.floats(-1e100, 1e100) | st.just(0.0), min_size=10, max_size=60),
    st.sampled_from([None, 3, 30]),
)
def test_any_values_give_a_mixture(values, components):
    found = mixture.fit_student_t([*values, 1, 2], components)
    assert found.weights.sum() == pytest.approx(1)
    assert np.isfinite([found.locations, found.scales]).all()
    assert (np.diff(found.locations) >= 0).all()
