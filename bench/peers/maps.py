"""Density maps and their scores, in float32 NumPy and OpenCV. Points are rows of whole (x, y)."""

from functools import cache

import cv2
import numpy as np

EPS = np.float32(2.0**-52)


@cache
def _bell(sigma):
    reach = int(3 * sigma)
    return np.exp(-0.5 * (np.arange(-reach, reach + 1) / sigma) ** 2).astype(np.float32)


@cache
def _stamp(sigma):
    return np.outer(_bell(sigma), _bell(sigma))


@cache
def _blurring(side, sigma):
    """A row for each pixel of an axis, with its Gaussian."""
    distances = np.subtract.outer(np.arange(side), np.arange(side))
    return np.float32(np.exp(-0.5 * (distances / sigma) ** 2) * (abs(distances) <= 3 * sigma))


def _counts(points, size):
    counts = np.bincount(points[:, 1] * size[0] + points[:, 0], minlength=size[0] * size[1])
    return counts.astype(np.float32).reshape(size[::-1])


def _shares(points, size, sigma):
    """What each point's Gaussian is scaled by, for a map that sums to 1."""
    across, down = (_masses(side, sigma) for side in size)
    return 1 / (across[points[:, 0]] @ down[points[:, 1]])


@cache
def _masses(side, sigma):
    return _blurring(side, sigma).sum(axis=1)


def density_by_blur(points, size, sigma):
    side = len(_bell(sigma))
    blurred = cv2.GaussianBlur(
        _counts(points, size), (side, side), sigma, None, 0, cv2.BORDER_CONSTANT
    )
    blurred /= blurred.sum()
    return blurred


def density_by_stamps(points, size, sigma):
    stamp, reach = _stamp(sigma) * _shares(points, size, sigma), int(3 * sigma)
    found = np.zeros(size[::-1], np.float32)
    for x, y in points.tolist():
        top, left = max(y - reach, 0), max(x - reach, 0)
        part = found[top : y + reach + 1, left : x + reach + 1]
        part += stamp[top - y + reach :, left - x + reach :][: len(part), : part.shape[1]]
    return found


def density_by_product(points, size, sigma):
    """Only the rows and columns that hold a point are blurred, and only as far as they reach."""
    if len(points) > 20 * size[0]:
        counts = _counts(points, size)
        found = _blurring(size[1], sigma) @ counts @ _blurring(size[0], sigma)
        found /= found.sum()
        return found
    (xs, column), (ys, row) = (np.unique(axis, return_inverse=True) for axis in points.T)
    counts = _counts(np.column_stack([column, row]), (len(xs), len(ys)))
    counts *= _shares(points, size, sigma)
    across, down = (
        slice(max(at[0] - int(3 * sigma), 0), at[-1] + int(3 * sigma) + 1) for at in (xs, ys)
    )
    found = np.zeros(size[::-1], np.float32)
    factors = _blurring(size[1], sigma)[ys, down].T, counts, _blurring(size[0], sigma)[xs, across]
    found[down, across] = np.linalg.multi_dot(factors)
    return found


def pixels(points, values):
    return points[:, 1].astype(int) * values.shape[1] + points[:, 0].astype(int)


def _at(values, points):
    """The values of the fixated pixels, each once."""
    at = np.sort(pixels(points, values))
    return values.take(at[np.append(True, at[1:] != at[:-1])])


def _tenths(values, low, high):
    return np.bincount(((values - low) * (10 / (high - low))).astype(np.uint8), minlength=11)


def _pair_auc(positive, negative):
    """Of two histograms over the same levels."""
    return positive @ (negative.cumsum() - negative / 2) / positive.sum() / negative.sum()


def cc(p, t):
    a, b = (p - p.mean()).ravel(), (t - t.mean()).ravel()
    return a @ b / np.sqrt(float(a @ a) * float(b @ b))


def cc_by_opencv(p, t):
    return cv2.compareHist(p, t, cv2.HISTCMP_CORREL)


def sim(p, t):
    a, b = p - p.min(), t - t.min()
    a_sum, b_sum = cv2.sumElems(a)[0], cv2.sumElems(b)[0]
    a *= b_sum / a_sum
    return cv2.compareHist(a, b, cv2.HISTCMP_INTERSECT) / b_sum


def kl(p, t):
    t_sum = cv2.sumElems(t)[0]
    ratio = p * (t_sum / cv2.sumElems(p)[0])
    ratio += EPS * t_sum
    np.divide(t, ratio, out=ratio)
    ratio += EPS
    return t.ravel() @ np.log(ratio, out=ratio).ravel() / t_sum


def nss(p, points):
    mean, deviation = (value.item() for value in cv2.meanStdDev(p))
    return (_at(p, points).mean() - mean) / deviation


def auc_judd(p, points):
    """Sorts only the pixels that reach the lowest point."""
    hits, fixated = np.sort(p.take(pixels(points, p))), np.sort(_at(p, points))
    levels, above = np.unique(hits), p[p >= hits[0]]
    above.sort()
    true, seen, every = (len(each) - each.searchsorted(levels) for each in (hits, fixated, above))
    false = np.r_[1, (every - seen) / (p.size - len(fixated)), 0]
    return -np.trapezoid(np.r_[1, true / len(hits), 0], false)


def auc_borji(p, points):
    low, high = float(p.min()), float(p.max())
    counts = cv2.calcHist([p], [0], None, [11], [low, low + 1.1 * (high - low)]).ravel()
    return _pair_auc(_tenths(_at(p, points), low, high), counts.astype(float))


def auc_shuffled(p, points, other_points):
    low, high = p.min(), p.max()
    return _pair_auc(*(_tenths(_at(p, each), low, high) for each in (points, other_points)))


def info_gain(p, points, baseline):
    def bits(values):
        low = values.min()
        total = cv2.sumElems(values)[0] - low * values.size
        return np.log2(EPS + (_at(values, points) - low) / total)

    return (bits(p) - bits(baseline)).mean()


def four_scores(p, t, points):
    return cc_by_opencv(p, t), sim(p, t), kl(p, t), nss(p, points)
