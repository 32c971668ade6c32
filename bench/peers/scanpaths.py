"""Alignments of two scanpaths, as Numba loops."""

import numba
import numpy as np


@numba.njit(fastmath={"nsz", "contract"})
def distance(a, b, largest):
    """DTW, or with `largest` the Fréchet distance, for which squares will do."""
    costs = np.full(len(b), np.inf)
    for i in range(len(a)):
        corner, left = np.inf if i else 0.0, np.inf
        for j in range(len(b)):
            square = (a[i, 0] - b[j, 0]) ** 2 + (a[i, 1] - b[j, 1]) ** 2
            best, corner = min(min(corner, costs[j]), left), costs[j]
            costs[j] = left = max(best, square) if largest else best + np.sqrt(square)
    return np.sqrt(costs[-1]) if largest else costs[-1]


@numba.njit
def multimatch(a, b, diagonal):
    """Without grouping."""
    u, v = a[1:, :2] - a[:-1, :2], b[1:, :2] - b[:-1, :2]
    costs = np.full((len(u) + 1, len(v) + 1), np.inf)
    costs[0, 0] = 0
    for i in range(len(u)):
        left = np.inf
        for j in range(len(v)):
            step = np.sqrt((u[i, 0] - v[j, 0]) ** 2 + (u[i, 1] - v[j, 1]) ** 2)
            costs[i + 1, j + 1] = left = step + min(min(costs[i, j], costs[i, j + 1]), left)
    i, j, count, gaps = len(u) - 1, len(v) - 1, 0, np.empty((5, len(u) + len(v)))
    while i >= 0:
        turn = abs(np.arctan2(u[i, 1], u[i, 0]) - np.arctan2(v[j, 1], v[j, 0]))
        gaps[0, count] = np.hypot(u[i, 0] - v[j, 0], u[i, 1] - v[j, 1]) / (2 * diagonal)
        gaps[1, count] = min(turn, 2 * np.pi - turn) / np.pi
        gaps[2, count] = abs(np.hypot(u[i, 0], u[i, 1]) - np.hypot(v[j, 0], v[j, 1])) / diagonal
        gaps[3, count] = np.hypot(a[i, 0] - b[j, 0], a[i, 1] - b[j, 1]) / diagonal
        gaps[4, count] = abs(a[i, 2] - b[j, 2]) / max(a[i, 2], b[j, 2])
        count += 1
        if costs[i, j] <= min(costs[i, j + 1], costs[i + 1, j]):
            i, j = i - 1, j - 1
        elif costs[i, j + 1] <= costs[i + 1, j]:
            i -= 1
        else:
            j -= 1
    return [1 - np.median(row[:count]) for row in gaps]
