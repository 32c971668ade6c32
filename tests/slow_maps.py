"""Density maps and metrics straight from their definitions, in float64."""

import numpy as np

EPS = 2.0**-52


def pixels(points, size):
    whole = np.floor(np.reshape(points, (-1, 2)))
    return whole[((whole >= 0) & (whole < size)).all(axis=1)].astype(int)


def density(points, size, sigma, weights=None):
    x, y = pixels(points, size).T
    dx, dy = np.arange(size[0]) - x[:, None], np.arange(size[1]) - y[:, None]
    across, down = (np.exp(-(d**2) / (2 * sigma**2)) * (abs(d) <= 3 * sigma) for d in (dx, dy))
    total = down.T * (1 if weights is None else weights) @ across
    return total / (total.sum() or 1)


def unit(values):
    return values / values.sum()


def stretched(values):
    return (values - values.min()) / np.ptp(values)


def fixated(values, points):
    mask = np.zeros(values.shape, bool)
    x, y = pixels(points, values.shape[::-1]).T
    mask[y, x] = True
    return mask, values[y, x]


def binned_auc(values, mask, negatives):
    bins = np.floor(stretched(values) * 10 + 1e-11)
    gaps = bins[mask][:, None] - bins[negatives]
    return (np.sign(gaps).mean() + 1) / 2 if mask.sum() > 1 else np.nan


def scores(prediction, truth, points, baseline=None, other_points=None):
    p, t = prediction.astype(float), truth.astype(float)
    mask, at_points = fixated(p, points)
    levels = np.unique(at_points)[::-1]
    hits = [0, *((at_points >= level).mean() for level in levels), 1]
    alarms = [0, *((p[~mask] >= level).mean() for level in levels), 1]
    with np.errstate(invalid="ignore"):
        found = {
            "cc": np.corrcoef(p.ravel(), t.ravel())[0, 1],
            "sim": np.minimum(unit(stretched(p)), unit(stretched(t))).sum(),
            "kl": (unit(t) * np.log(EPS + unit(t) / (unit(p) + EPS))).sum(),
            "nss": (p[mask].mean() - p.mean()) / p.std(ddof=1),
            "auc_judd": np.trapezoid(hits, alarms),
            "auc_borji": binned_auc(p, mask, np.ones_like(mask)),
        }
    if baseline is not None:
        own, base = (np.log2(EPS + unit(stretched(m.astype(float)))) for m in (p, baseline))
        found["info_gain"] = (own - base)[mask].mean()
    if other_points is not None:
        found["auc_shuffled"] = binned_auc(p, mask, fixated(p, other_points)[0])
    return found
