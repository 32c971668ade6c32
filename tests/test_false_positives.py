"""Every statistical test on seeded data in which observers differ and nothing else does.

Each is also shown a real difference, which it must find.
"""

import dataclasses

import numpy as np
import pytest
from scipy import signal, stats

import ecogaze
from ecogaze import Gaze, fitting, stable, studies
from ecogaze._base.tables import Columns
from ecogaze.comparison.results import MEASURES
from ecogaze.comparison.sides import arrange
from ecogaze.dataset import open_dataset
from ecogaze.studies.inference import (
    Estimate,
    interval,
    over_observers,
    over_videos,
    repeated_measures,
)

SIZE = (64, 48)
TESTED = ("amplitudes", "components", "fixations", "observers")


@pytest.fixture
def random():
    return np.random.default_rng(1)


def rate(p_values):
    assert np.isfinite(p_values).all()
    return np.mean(np.less(p_values, 0.05), axis=0)


def estimates(names, values):
    return [Estimate.of(names, row) for row in values]


def test_complete_data_gives_the_textbook_tests(random):
    a, b = random.normal([[[0]], [[1]]], 1, (2, 3, 8))
    one, other = estimates(range(8), a), estimates(range(8), b)
    a, b = a.mean(axis=0), b.mean(axis=0)
    hedges = (b.mean() - a.mean()) / np.sqrt((a.var(ddof=1) + b.var(ddof=1)) / 2) * (1 - 3 / 55)
    tests = {True: stats.ttest_rel(b, a), False: stats.ttest_ind(b, a, equal_var=False)}
    for paired, test in tests.items():
        expected = [*test.confidence_interval(), test.pvalue, hedges, 8 if paired else 16]
        assert list(over_observers(one, other, paired).values()) == pytest.approx(expected)
    assert interval(one) == pytest.approx(stats.ttest_1samp(a, 0).confidence_interval())
    found = repeated_measures(np.column_stack([a, b]))
    assert (found["f"], found["p"]) == pytest.approx(
        (tests[True].statistic ** 2, tests[True].pvalue)
    )


@pytest.mark.parametrize("second", [range(10), range(5, 15), range(10, 16)])
def test_over_observers_with_missing_videos(random, second):
    found = []
    for _ in range(1000):
        values = random.normal(size=16) + random.normal(size=(2, 1, 16)) / 2
        values = values + random.normal(size=(4, 1)) + random.normal(size=(2, 4, 16))
        values = np.where(random.random(values.shape) < 0.1, np.nan, values)
        one, other = (
            estimates(range(10), values[0, :, :10]),
            estimates(second, values[1][:, second]),
        )
        found.append(over_observers(one, other, True)["p"])
    assert 0.025 < rate(found) < 0.07


def test_the_interval_of_centrality_covers_the_truth(random):
    values = random.normal(size=(1000, 1, 8)) + random.normal(size=(1000, 3, 8))
    low, high = np.transpose([interval(estimates(range(8), each)) for each in values])
    assert 0.93 < np.mean((low < 0) & (high > 0)) < 0.97


def test_pairs_of_eyes_over_videos(random):
    # Videos differ, and some pairs go together more than others.
    values = random.normal(size=(1000, 8, 1)) + random.normal(size=(1000, 8, 4)).cumsum(axis=2) / 9

    def p_values(each):
        pairs = [each[:, a] - each[:, b] for a in range(4) for b in range(a)]
        return repeated_measures(each)["p"], min(over_videos(d, 1, 6)["p"] for d in pairs)

    assert rate(list(map(p_values, values))) == pytest.approx([0.045, 0.045], abs=0.02)
    assert rate([over_videos(each[:, 0] - each[:, 1], 1)["p"] for each in values]) < 0.07
    differing = values[:100] + np.array([0, 0, 0, 0.5])
    assert rate(list(map(p_values, differing))).min() > 0.9
    assert rate([stats.f_oneway(*each.T).pvalue for each in differing]) < 0.1  # as in the paper


def watch(random, names, traits, targets, scatter=1.0):
    """People who each have their own pace and scatter around a jumping target."""
    time_s, parts = np.arange(40) / 25, []
    for pace, own_scatter in traits:
        changes = np.cumsum((np.arange(40) % 4 == 0) & (random.random(40) < 0.3 + 0.7 * pace))
        errors = random.normal(0, scatter * (2 + 4 * own_scatter), (11, 2))
        parts.append(targets[changes // 4] + errors[changes])
    x, y = np.concatenate(parts).T
    columns = {"button": (random.random(len(x)) < 0.1 * traits[:, 0].repeat(40)).astype(int)}
    return Gaze(
        np.tile(time_s, len(names)), x, y, np.repeat(names, 40), columns=columns, size=SIZE, fps=2.5
    )


def conditions(folder, random, first, second, scatter=1.0):
    traits = random.random((max(second) + 1, 2))
    for video in "ab":
        targets = random.uniform(0.3, 0.7, (3, 2)) * SIZE
        for name, people, own in [("free", first, 1.0), ("task", second, scatter)]:
            gaze = watch(random, people, traits[people], targets, own)
            ecogaze.write_gaze(gaze, folder / f"{video}.{name}.csv")
    tables = studies.conditions(open_dataset(folder), sigma_px=3).tables
    return np.concatenate([tables[n]["p"] for n in ("spread", "agreement", "fixations", "buttons")])


@pytest.mark.parametrize(
    ("first", "second"),
    [(range(10), range(10)), (range(10), range(10, 20)), (range(7), range(7, 28))],
    ids=["within", "between", "unequal"],
)
def test_study_conditions(tmp_path, random, first, second):
    rates = rate([conditions(tmp_path, random, first, second) for _ in range(40)])
    assert 0.01 < rates.mean() < 0.07
    assert rates.max() <= 0.15
    scattered = [conditions(tmp_path, random, first, second, 2.5)[:5] for _ in range(5)]
    assert rate(scattered).min() >= 0.8


def walkers(random, observers, scale=1.0, frames=150):
    """Each has their own length of step, which also changes slowly."""
    mood = signal.lfilter([0.3], [1, -0.9], random.normal(size=(observers, frames)))
    kinds = random.choice([2.0, 25, 90], (observers, frames), p=[0.7, 0.15, 0.15])
    steps = scale * kinds * np.exp(0.3 * mood + random.normal(0, 0.2, (observers, 1)))
    turns = np.exp(2j * np.pi * random.random((observers, frames)))
    place = (4000 + 4000j + (steps * turns).cumsum(axis=1)).ravel()
    time_s, names = np.tile(np.arange(frames) / 30, observers), np.arange(observers).repeat(frames)
    return Gaze(time_s, place.real, place.imag, names, size=(8000, 8000), fps=30, px_per_degree=15)


def compared(a, b):
    sides = arrange([a, b], "AB", ecogaze.Stimulus(**b.facts()))
    # The baselines are tested by the same code, and would only cost time.
    sides = dataclasses.replace(sides, centre=sides.crowd, halves=(sides.crowd, sides.people))
    return {name: Columns.of_rows(MEASURES[name](sides)) for name in TESTED}


def test_compare(random):
    runs = [compared(walkers(random, 21), walkers(random, 8)) for _ in range(40)]
    for name in TESTED:
        p = np.concatenate([run[name]["p"] for run in runs])
        assert rate(p[~np.isnan(p)]) <= 0.1, name
    assert rate([run["amplitudes"]["p_as_in_paper"][1] for run in runs]) > 0.5
    longer = compared(walkers(random, 21, 4), walkers(random, 8))
    assert max(longer[name]["p"][1] for name in TESTED[:3]) < 0.05


def fitted(amplitudes):
    names = np.arange(len(amplitudes)).repeat(amplitudes.shape[1])
    shifts = fitting.Shifts(names, amplitudes.ravel(), None, 1 / 30, None, "")
    return fitting.fit_shifts(shifts, 1)


def test_fit(random):
    def amplitudes(observers):
        """Stable throughout, though observers differ and each shift depends on the last."""
        own = stable.sample(1.7, size=(observers, 300), seed=int(random.integers(2**32)))
        shared = stable.sample(1.7, size=(observers, 1), seed=int(random.integers(2**32)))
        return 100 + signal.lfilter([1] * 4, 1, own)[:, 4:] + shared

    fits = [fitted(amplitudes(25)) for _ in range(20)]
    each = Columns.of_rows(row for fit in fits for row in fit.table(True).to_polars().to_dicts())
    assert 0.02 < rate(each["p_others"]) < 0.06 < 0.3 < rate(each["p_others_as_in_paper"])
    assert rate(each["p_law"]) < 0.06
    assert rate([fit.pooled[0].against_law.p_value for fit in fits]) <= 0.05

    odd = random.choice([50, 60], (25, 300)) + random.normal(size=(25, 300))
    odd[0] += 5
    fit = fitted(odd)
    assert max(fit.pooled[0].against_law.p_value, *fit.table(True)["p_law"]) < 0.05
    assert fit.table(True)["p_others"][0] == 1 / 25


def test_the_plain_ks_test_of_independent_values(random):
    samples = random.normal(size=(600, 2, 100))
    assert 0.02 < rate([fitting.ks_test(*pair).p_value for pair in samples]) < 0.07
