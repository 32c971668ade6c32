"""Fixation detectors as Numba loops, and labels in NumPy.

A detector takes the columns of gaze, passes over lost and off-frame samples, ends a fixation at a
long gap or a new observer, and returns rows of start, duration, x and y.
"""

import numba
import numpy as np

_ROUNDING_S = 1.5e-6


@numba.njit
def _stretches(observer, time_s, x, y, size):
    """The seen samples, and where their stretches start and end."""
    lost = 0
    for i in range(len(x)):
        lost += not ((x[i] >= 0) & (x[i] < size[0]) & (y[i] >= 0) & (y[i] < size[1]))
    if lost:
        seen = (x >= 0) & (x < size[0]) & (y >= 0) & (y < size[1])
        observer, time_s, x, y = observer[seen], time_s[seen], x[seen], y[seen]
    starts = np.ones(len(x) + 1, np.bool_)
    for i in range(1, len(x)):
        step_s = time_s[i] - time_s[i - 1]
        starts[i] = (observer[i] != observer[i - 1]) | (step_s < 0) | (step_s > 0.1)
    return time_s, x, y, np.flatnonzero(starts)


@numba.njit
def eyemmv(observer, time_s, x, y, size, radius, least_s):
    time_s, x, y, edges = _stretches(observer, time_s, x, y, size)
    found = []
    for stretch in range(len(edges) - 1):
        first, stop = edges[stretch], edges[stretch + 1]
        while first < stop:
            end, sum_x, sum_y = first + 1, x[first], y[first]
            while end < stop:
                count = end - first
                away = (count * x[end] - sum_x) ** 2 + (count * y[end] - sum_y) ** 2
                if away > (radius * (count + 1)) ** 2:
                    break
                sum_x, sum_y, end = sum_x + x[end], sum_y + y[end], end + 1
            mean_x, mean_y = sum_x / (end - first), sum_y / (end - first)
            count, start, last, sum_x, sum_y = 0, 0, 0, 0.0, 0.0
            for i in range(first, end):
                if (x[i] - mean_x) ** 2 + (y[i] - mean_y) ** 2 <= radius**2:
                    start = start if count else i
                    count, last, sum_x, sum_y = count + 1, i, sum_x + x[i], sum_y + y[i]
            duration_s = time_s[last] - time_s[start]
            if duration_s >= least_s + _ROUNDING_S:
                found.append((time_s[start], duration_s, sum_x / count, sum_y / count))
            first = end
    return np.array(found)


@numba.njit
def idt(observer, time_s, x, y, size, dispersion, least_s):
    time_s, x, y, edges = _stretches(observer, time_s, x, y, size)
    found = []
    for stretch in range(len(edges) - 1):
        first, stop = edges[stretch], edges[stretch + 1]
        while first < stop:
            left = right = sum_x = x[first]
            top = bottom = sum_y = y[first]
            end = first + 1
            while end < stop:
                left, right = min(left, x[end]), max(right, x[end])
                top, bottom = min(top, y[end]), max(bottom, y[end])
                if (right - left) + (bottom - top) > dispersion:
                    break
                sum_x, sum_y, end = sum_x + x[end], sum_y + y[end], end + 1
            duration_s = time_s[end - 1] - time_s[first]
            if duration_s >= least_s - _ROUNDING_S:
                count = end - first
                found.append((time_s[first], duration_s, sum_x / count, sum_y / count))
                first = end
            else:
                first += 1
    return np.array(found)


@numba.njit
def _slow(time_s, x, y, speed):
    """Whether the means of the 10 ms before and after are close, taking samples to be even."""
    step_s = time_s[1] - time_s[0]
    reach, slow = round(0.01 / step_s), np.empty(len(x), np.bool_)
    limit = (speed * step_s * (reach + 0.5) * reach * (reach + 1)) ** 2
    x_before, x_after = x[:reach].sum(), x[reach : 2 * reach].sum()
    y_before, y_after = y[:reach].sum(), y[reach : 2 * reach].sum()
    for i in range(reach, len(x) - reach):
        x_after, y_after = x_after + x[i + reach], y_after + y[i + reach]
        across = x_after * reach - x_before * (reach + 1)
        slow[i] = across**2 + (y_after * reach - y_before * (reach + 1)) ** 2 < limit
        x_before, y_before = x_before + (x[i] - x[i - reach]), y_before + (y[i] - y[i - reach])
        x_after, y_after = x_after - x[i], y_after - y[i]
    slow[:reach], slow[-reach:] = slow[reach], slow[-reach - 1]
    return slow


@numba.njit
def ivt(observer, time_s, x, y, size, speed, least_s):
    time_s, x, y, edges = _stretches(observer, time_s, x, y, size)
    found = []
    for stretch in range(len(edges) - 1):
        part = slice(edges[stretch], edges[stretch + 1])
        times, xs, ys = time_s[part], x[part], y[part]
        first, slow = 0, _slow(times, xs, ys, speed)
        while first < len(slow):
            end, sum_x, sum_y = first, 0.0, 0.0
            while end < len(slow) and slow[end]:
                sum_x, sum_y, end = sum_x + xs[end], sum_y + ys[end], end + 1
            duration_s, count = times[end - 1] - times[first], end - first
            if count and duration_s >= least_s - _ROUNDING_S:
                found.append((times[first], duration_s, sum_x / count, sum_y / count))
            first = end + 1
    return np.array(found)


def runs(observer, time_s, x, y, labels):
    """Each run of one label: its start, label, mean position and highest speed."""
    first = np.flatnonzero(np.r_[True, (labels[1:] != labels[:-1]) | (np.diff(observer) != 0)])
    counts = np.diff(first, append=len(x))
    speeds = np.r_[0, np.sqrt(np.diff(x) ** 2 + np.diff(y) ** 2) / np.diff(time_s)]
    means = (np.add.reduceat(axis, first) / counts for axis in (x, y))
    return time_s[first], labels[first], *means, np.maximum.reduceat(speeds, first)


def kappa(a, b):
    """Labels come in runs, so only the first of each is sorted."""
    first = np.flatnonzero(np.r_[True, (a[1:] != a[:-1]) | (b[1:] != b[:-1])])
    shares = np.diff(first, append=len(a)) / len(a)
    one, other = np.unique([a[first], b[first]], return_inverse=True)[1].reshape(2, -1)
    chance = np.bincount(one, shares) @ np.bincount(other, shares)
    return (shares @ (one == other) - chance) / (1 - chance)
