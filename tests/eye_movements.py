"""Generated gaze with known events, and slow detectors written straight from their definitions."""

import numpy as np

from ecogaze import Gaze

PX_PER_DEGREE = 40


def viewing(rate_hz, fixations=10, seed=0, noise_px=1.0, jitter=0.0):
    """Fixations of 0.2 to 0.5 s joined by 40 ms saccades, and their centres."""
    random = np.random.default_rng(seed)
    turns = random.uniform(0.7, 5.5, fixations).cumsum()
    centres = [640, 360] + 300 * np.column_stack([np.cos(turns), np.sin(turns)])
    spans = np.column_stack([np.full(fixations, 0.04), random.uniform(0.2, 0.5, fixations)])
    knots = spans.ravel().cumsum() - 0.04
    time_s = np.arange(0, knots[-1], 1 / rate_hz)
    time_s = np.sort(time_s + jitter * random.random(len(time_s)) / rate_hz)
    x, y = (
        np.interp(time_s, knots, axis.repeat(2)) + random.normal(0, noise_px, len(time_s))
        for axis in centres.T
    )
    return Gaze(time_s, x, y, size=(1280, 720), px_per_degree=PX_PER_DEGREE), centres


def slow_eyemmv(time_s, points, radius, trim, min_duration_s):
    clusters = [[0]]
    for row in range(1, len(points)):
        if np.hypot(*(points[row] - points[[*clusters[-1], row]].mean(axis=0))) > radius:
            clusters.append([])
        clusters[-1].append(row)
    for rows in map(np.array, clusters):
        kept = rows[np.hypot(*(points[rows] - points[rows].mean(axis=0)).T) <= trim]
        if len(kept) and np.ptp(time_s[kept]) > min_duration_s:
            yield time_s[kept[0]], np.ptp(time_s[kept]), *points[kept].mean(axis=0)


def slow_idt(time_s, points, dispersion, min_duration_s):
    first = 0
    while (end := np.searchsorted(time_s, time_s[first] + min_duration_s) + 1) <= len(points):
        if np.ptp(points[first:end], axis=0).sum() > dispersion:
            first += 1
            continue
        while end < len(points) and np.ptp(points[first : end + 1], axis=0).sum() <= dispersion:
            end += 1
        yield time_s[first], np.ptp(time_s[first:end]), *points[first:end].mean(axis=0)
        if (first := end) == len(points):
            return


def slow_speeds(time_s, points, window_s):
    margin = min(window_s, np.ptp(time_s)) / 2
    for centre in time_s.clip(time_s[0] + margin, time_s[-1] - margin):
        middle = np.searchsorted(time_s, centre - 1e-7)
        low = min(np.searchsorted(time_s, centre - window_s / 2 - 1e-7), middle - 1)
        high = max(np.searchsorted(time_s, centre + window_s / 2 + 1e-7), middle + 1)
        if middle == 0:
            yield np.nan
            continue
        moved = points[middle:high].mean(axis=0) - points[low:middle].mean(axis=0)
        yield np.hypot(*moved) / (time_s[middle:high].mean() - time_s[low:middle].mean())


def slow_alignment(a, b, combine=np.add):
    """The least cost of pairing two sequences of points, and the pairs."""
    costs = np.full((len(a) + 1, len(b) + 1), np.inf)
    costs[0, 0] = 0
    for i, j in np.ndindex(len(a), len(b)):
        best = min(costs[i, j], costs[i, j + 1], costs[i + 1, j])
        costs[i + 1, j + 1] = combine(best, np.hypot(*(a[i] - b[j])))
    pairs = [(len(a), len(b))]
    while pairs[-1] != (1, 1):
        i, j = pairs[-1]
        pairs.append(min([(i - 1, j - 1), (i - 1, j), (i, j - 1)], key=costs.__getitem__))
    return costs[-1, -1], np.array(pairs) - 1
