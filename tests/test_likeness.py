import json
import runpy

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist, pdist
from scipy.stats import ks_2samp

from ecogaze import Gaze, likeness

SIZE = (640, 360)


def walkers(observers, seed, seconds=3, rate_hz=50):
    rng = np.random.default_rng(seed)
    samples = seconds * rate_hz
    x, y = 200, 120
    steps = rng.normal(0, 6, (2, observers, samples)).cumsum(axis=2)
    steps[:, rng.random((observers, samples)) < 0.1] = np.nan
    time_s = np.tile(np.arange(samples) / rate_hz + 0.003, observers)
    names = np.repeat(np.arange(observers), samples)
    return Gaze(time_s, x + steps[0].ravel(), y + steps[1].ravel(), names, size=SIZE)


def on_frame(paths):
    inside = ((paths >= 0) & (paths <= SIZE)).all(axis=2, keepdims=True)
    return np.where(inside, paths, np.nan) / np.hypot(*SIZE)


def test_energy_and_moves_match_scipy(vector_path):
    panel = likeness.Panel(walkers(19, seed=1), duration_s=3)
    paths = panel.paths_of(walkers(37, seed=2))
    crowd, people = on_frame(paths), on_frame(panel.paths)
    energies = []
    for tick in range(len(panel.ticks_s)):
        a, b = (side[~np.isnan(side[:, tick, 0]), tick] for side in (crowd, people))
        energies.append(2 * cdist(a, b).mean() - pdist(a).mean() - pdist(b).mean())

    def moves(side, lag):
        lengths = np.linalg.norm(side[:, lag:] - side[:, :-lag], axis=2)
        return lengths[np.isfinite(lengths)].clip(0.02)

    gaps = [ks_2samp(moves(crowd, lag), moves(people, lag)).statistic for lag in (2, 10)]
    result = panel.score_paths(paths)
    assert result.energy == pytest.approx(np.mean(energies), abs=1e-6)
    assert result.moves_ks == pytest.approx(np.mean(gaps))


def test_the_centre_cloud_has_no_skill_and_people_match_themselves():
    people = walkers(12, seed=1)
    panel = likeness.Panel(people, duration_s=3)
    assert panel.score_paths(panel.centre_cloud()).skill == 0
    itself = panel.score(people)
    assert (itself.cc, itself.moves_ks) == pytest.approx((1, 0), abs=1e-5)


def test_row_order_does_not_matter():
    crowd, panel = walkers(6, seed=2), likeness.Panel(walkers(8, seed=1), duration_s=3)
    shuffled = crowd.take(np.random.default_rng(0).permutation(len(crowd)))
    assert vars(panel.score(shuffled)) == pytest.approx(vars(panel.score(crowd)), abs=1e-6)


def test_skill_over_clips_is_a_ratio_of_means():
    clips = [likeness.Likeness(1, 1, 0.2, 0.1), likeness.Likeness(0, 3, 0.4, np.nan)]
    pooled = likeness.average(clips)
    assert (pooled.skill, pooled.cc, pooled.moves_ks) == pytest.approx((0.75, 0.3, 0.1))


def test_too_little_gaze_is_refused():
    with pytest.raises(ValueError, match=r"4 people .* the most is 3"):
        likeness.Panel(walkers(3, seed=1), duration_s=3)
    with pytest.raises(ValueError, match="the most is 0"):
        likeness.Panel(walkers(8, seed=1), duration_s=0.03)
    with pytest.raises(ValueError, match="two observers"):
        likeness.Panel(walkers(8, seed=1), duration_s=3).score(walkers(1, seed=2))


@pytest.mark.parametrize("name", ["sfu/bus", "ascmn/video2", "hevc/Kimono"])
def test_agrees_with_the_independent_measure(shared, name):
    measure = runpy.run_path(shared / "yardsticks/likeness.py")
    clip = json.loads((shared / f"clips/{name}.json").read_text())
    rows = pd.read_csv(shared / f"clips/{name}.gaze.csv")
    chosen = rows.observer.isin(rows.observer.unique()[::2])
    halves = rows[chosen], rows[~chosen]
    expected = measure["score_clip"](*(measure["on_ticks"](half, clip) for half in halves), clip)
    crowd, people = (Gaze(half.time_s, half.x, half.y, half.observer) for half in halves)
    size = clip["width"], clip["height"]
    result = likeness.Panel(people, size=size, duration_s=clip["duration_s"]).score(crowd)
    assert vars(result) == pytest.approx(expected, abs=1e-5)
