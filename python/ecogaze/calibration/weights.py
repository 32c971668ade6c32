"""The landscape's weights: moved from given ones towards people's gaze, as far as it supports."""

import dataclasses
import functools
import itertools
import math
from collections.abc import Sequence

import numpy as np

from .._base.arrays import Doubles, Floats
from .._base.checks import Size
from .._base.grids import cell_centres, grid_of
from ..saliency.attention.cues import CENTRE_CUES, CUES, Look
from ..saliency.attention.landscape import Landscape
from ..saliency.attention.weights import Weights

# Penalties on a weight's squared change: for the centre prior, the other cues and the features.
Ridges = tuple[float, float, float]

_FIXED = 1e6
_RIDGES = (_FIXED, 1e-2, 1e-4), (_FIXED, 1e-1, 1e-2, 1e-3), (_FIXED, 1.0, 0.1, 0.02)
_MOST_BLOCKS = 10
_CONFIDENCE = 0.975  # with which left-out clips must gain
# Likelihood minds little how far off a miss is, so the energy distance in diagonals is added.
_ENERGY_PRICE = 10.0
_MOST_STEPS = 20


class Examples:
    """At most `most` moments of one clip, for judging changes to the `start` weights.

    Attributes
    ----------
    slope, curvature
        The loss's first derivative at `start`, and roughly its second.
    """

    def __init__(self, moments: Sequence[tuple[Look, Floats]], start: Weights, most: int) -> None:
        watched = [(look, counts) for look, counts in moments if counts.any()]
        chosen = np.unique((np.arange(most) + 0.5) * len(watched) // most).astype(int)
        looks, counts = zip(*(watched[index] for index in chosen), strict=True)
        self._gaze = np.array([each.ravel() / each.sum() for each in counts])
        self._levels = np.log([Landscape(start).step(look).ravel() for look in looks])
        self._grid = grid_of(looks[0].cues)

        where = (np.exp(self._levels) + self._gaze) / 2
        values = np.stack(
            [_centred(*each, start) for each in zip(looks, where, strict=True)], axis=1
        )
        self._values = values.reshape(len(values), -1)
        self.curvature: Doubles = (
            self._values * where.ravel() @ self._values.T / len(looks)
        ).astype(np.float64)
        self.slope = self.loss(np.zeros(len(values)))[1]

    def loss(self, change: Doubles) -> tuple[float, Doubles]:
        """Return the loss, and its slope, with the weights changed by this much."""
        levels = self._levels + (change.astype(np.float32) @ self._values).reshape(self._gaze.shape)
        levels -= levels.max(axis=1, keepdims=True)
        shares = np.exp(np.maximum(levels, -40))
        totals = shares.sum(axis=1, keepdims=True)
        shares /= totals
        excess = shares - self._gaze
        pull = _ENERGY_PRICE * excess @ _distances(self._grid)
        value = np.log(totals).sum() - np.vdot(self._gaze, levels) - np.vdot(pull, excess)
        slopes = excess - 2 * shares * (pull - np.vecdot(pull, shares)[:, None])
        return float(value) / len(levels), self._values @ slopes.ravel() / len(levels)


def _centred(look: Look, where: Floats, start: Weights) -> Floats:
    """Return [weight, cell] measures that the weights multiply, less their mean under `where`."""
    assert look.features is not None
    shares = [1.0] if start.still_features is None else [1 - look.still, look.still]
    maps = np.concatenate([look.cues, *(share * look.features for share in shares)])
    values: Floats = maps.reshape(len(maps), -1)
    values -= np.vecdot(values, where)[:, None]
    values *= np.abs(values) >= 1e-6  # what has faded away would give slow denormals
    return values


def fit_weights(clips: Sequence[Examples], start: Weights) -> Weights:
    """Return `start`, changed by as much as also holds for clips that are left out."""
    ridges = _choose_ridges(clips)
    return start if min(ridges) == _FIXED else descend(clips, [1.0] * len(clips), start, ridges)


def descend(
    clips: Sequence[Examples], importances: Sequence[float], start: Weights, ridges: Ridges
) -> Weights:
    """Return the weights with the least penalised loss."""
    from scipy.optimize import minimize

    shares = np.divide(importances, sum(importances))
    curvature = np.tensordot(shares, [clip.curvature for clip in clips], 1)
    ridge = _each_weight(ridges, len(curvature))
    # In these coordinates the loss is nearly round, so that a few steps reach its bottom.
    unwhiten = np.linalg.inv(np.linalg.cholesky(curvature + np.diag(2 * ridge))).T

    def loss(white: Doubles) -> tuple[float, Doubles]:
        change = unwhiten @ white
        values, slopes = zip(*(clip.loss(change) for clip in clips), strict=True)
        return shares @ values + ridge @ change**2, (
            shares @ slopes + 2 * ridge * change
        ) @ unwhiten

    first = np.zeros(len(ridge))
    found = minimize(
        loss, first, jac=True, method="L-BFGS-B", tol=1e-5, options={"maxiter": _MOST_STEPS}
    )
    given = [start.cues.get(name, 0.0) for name in CUES]
    weights = np.round(
        [*given, *start.features, *(start.still_features or ())] + unwhiten @ found.x, 4
    )
    cues, features, still = np.split(weights, [len(CUES), len(CUES) + len(start.features)])
    return dataclasses.replace(
        start,
        cues=dict(zip(CUES, map(float, cues), strict=True)),
        features=tuple(features.tolist()),
        still_features=tuple(still.tolist()) or None,
    )


def _choose_ridges(clips: Sequence[Examples]) -> Ridges:
    """Leave each block of clips out in turn, taking the loss to be quadratic."""
    from scipy.special import stdtrit

    count = min(len(clips), _MOST_BLOCKS)
    if count < 2:
        return _FIXED, _FIXED, _FIXED
    blocks = [clips[first::count] for first in range(count)]
    slopes = np.array([np.mean([clip.slope for clip in block], axis=0) for block in blocks])
    curvatures = np.array([np.mean([clip.curvature for clip in block], axis=0) for block in blocks])
    other_slopes, other_curvatures = (
        (all_.sum(axis=0) - all_) / (count - 1) for all_ in (slopes, curvatures)
    )

    def sure_gain(ridges: Ridges) -> float:
        if min(ridges) == _FIXED:
            return 0.0
        stiffened = other_curvatures + np.diag(2 * _each_weight(ridges, slopes.shape[1]))
        steps = np.linalg.solve(stiffened, other_slopes[..., None])
        gains = np.vecdot(steps[..., 0], slopes - (curvatures @ steps)[..., 0] / 2)
        return float(
            gains.mean() - stdtrit(count - 1, _CONFIDENCE) * gains.std(ddof=1) / math.sqrt(count)
        )

    return max(itertools.product(*_RIDGES), key=sure_gain)


def _each_weight(ridges: Ridges, weights: int) -> Doubles:
    return np.repeat(ridges, np.diff([0, len(CENTRE_CUES), len(CUES), weights]))


@functools.lru_cache(maxsize=16)
def _distances(grid: Size) -> Floats:
    """Return the distance, in diagonals, between each two cells; within one it is half a side."""
    x, y = cell_centres(grid).reshape(2, -1) * np.array(grid, np.float32)[:, None] / 2
    between: Floats = np.hypot(x[:, None] - x, y[:, None] - y).clip(min=0.5) / math.hypot(*grid)
    return between
