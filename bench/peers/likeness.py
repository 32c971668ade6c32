"""The likeness of a crowd to people, in NumPy and SciPy, for gaze that is never lost."""

import numpy as np
from scipy.spatial.distance import cdist, pdist


def _on_ticks(table, ticks_s):
    """(tick, observer, xy), from rows in order of observer and time."""
    points, paths = np.column_stack([table["x"], table["y"]]), []
    edges = np.flatnonzero(np.diff(table["observer"])) + 1
    for time_s, own in zip(np.split(table["time_s"], edges), np.split(points, edges), strict=True):
        paths.append(own[np.searchsorted((time_s[1:] + time_s[:-1]) / 2, ticks_s)])
    return np.stack(paths, axis=1)


def _spread(clouds):
    return np.mean([pdist(cloud).mean() for cloud in clouds])


def _between(ones, others):
    return np.mean([cdist(a, b).mean() for a, b in zip(ones, others, strict=True)])


def _unit_maps(clouds, extent):
    across, down = (
        np.exp(np.maximum((cells - at[..., None]) ** 2 * (-0.5 / 0.03**2), -40))
        for at, end in zip(np.float32(clouds).transpose(2, 0, 1), extent, strict=True)
        for cells in [np.arange(0.005, end, 0.01).astype(np.float32)]
    )
    maps = (down.mT @ across).reshape(len(clouds), -1)
    maps -= maps.mean(axis=1, keepdims=True)
    return maps / np.sqrt(np.vecdot(maps, maps))[:, None]


def _ks(crowd, people, lag):
    steps = (each[lag:] - each[:-lag] for each in (crowd, people))
    a, b = (np.sort(np.sqrt(np.vecdot(s, s)).clip(min=0.02), axis=None) for s in steps)
    both = np.concatenate([a, b])
    return abs(
        a.searchsorted(both, "right") / len(a) - b.searchsorted(both, "right") / len(b)
    ).max()


def likeness(crowd, people, size, duration_s):
    ticks_s, extent = np.arange(0.05, duration_s - 0.05, 0.1), size / np.hypot(*size)
    crowd, people = (_on_ticks(table, ticks_s) / np.hypot(*size) for table in (crowd, people))
    shares = np.random.default_rng(0).normal(0.5, 0.17, (200, len(ticks_s), 2)).clip(0, 1)
    centre, spread = np.ascontiguousarray((shares * extent).swapaxes(0, 1)), _spread(people)
    return {
        "energy": 2 * _between(crowd, people) - _spread(crowd) - spread,
        "centre_energy": 2 * _between(centre, people) - _spread(centre) - spread,
        "cc": np.vecdot(_unit_maps(crowd, extent), _unit_maps(people, extent)).mean(),
        "moves_ks": np.mean([_ks(crowd, people, lag) for lag in (2, 10)]),
    }
