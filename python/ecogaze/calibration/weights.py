"""The landscape's weights, by penalised likelihood of where people looked."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from .._base.arrays import Doubles, Floats
from ..saliency.attention.cues import CENTRE_CUES, CUES
from ..saliency.attention.weights import Weights
from .measuring import MeasuredClip

_EXAMPLE_GAP_S = 0.48
_MOST_EXAMPLES = 700
# The penalty on the features' weights, for features of variance 1. It grows with their number, and
# shrinks with that of the clips.
_RIDGE = 0.06
_CUE_RIDGE = 1e-4
_MOST_STEPS = 25
# Observers who lag the landscape blur it, so its features are given more contrast than was fitted.
_BOLDNESS = 1.25
# `focus` sharpens the centre prior along with the rest, so it is given less weight than was fitted.
_CENTRE_SHARE = 0.85
# The deep read-out has many weights to fit, and is steadier when drawn towards the plain one.
_PLAIN_SHARE = 0.3


def fit_weights(clips: Sequence[MeasuredClip], cues: Sequence[str] = CUES) -> Weights:
    """Return the weights of the `cues`, and of the features that the clips' looks have."""
    from scipy.optimize import minimize

    most = math.ceil(_MOST_EXAMPLES / len(clips))
    examples = [example for clip in clips for example in _examples(clip, cues, most)]
    total = sum(weight for _, _, weight in examples)
    gram = sum(
        weight * maps[:, ::5] @ maps[:, ::5].T / maps[0, ::5].size for maps, _, weight in examples
    )
    covariance = np.asarray(gram, np.float64) / total
    ridge = np.full(len(covariance), _CUE_RIDGE)
    if len(ridge) > len(cues):
        ridge[len(cues) :] += _RIDGE / len(clips) * covariance.diagonal()[len(cues) :].sum()
    # In these coordinates the loss is nearly round, so that a few steps reach its bottom.
    unwhiten = np.linalg.inv(np.linalg.cholesky(covariance + np.diag(2 * ridge))).T

    def loss(white: Doubles) -> tuple[float, Doubles]:
        weights = unwhiten @ white
        value, slope = float(ridge @ weights**2), 2 * ridge * weights
        for maps, gaze, weight in examples:
            level = weights.astype(np.float32) @ maps
            level -= level.max()
            shares = np.exp(np.maximum(level, -40))
            value += weight / total * (math.log(shares.sum()) - float(gaze @ level))
            slope += weight / total * (maps @ (shares / shares.sum() - gaze))
        return value, slope @ unwhiten

    start = np.zeros(len(ridge))
    found = minimize(
        loss, start, jac=True, method="L-BFGS-B", tol=1e-5, options={"maxiter": _MOST_STEPS}
    )
    weights = [float(f"{weight:.4g}") for weight in unwhiten @ found.x]
    features = weights[len(cues) :]
    contrast = math.sqrt(features @ covariance[len(cues) :, len(cues) :] @ features)
    named = {
        cue: round(weight * (_CENTRE_SHARE if cue in CENTRE_CUES else 1), 4)
        for cue, weight in zip(cues, weights, strict=False)
    }
    return Weights(named, tuple(features), round(_BOLDNESS * contrast, 3))


def steadied(deep: Weights, plain: Weights) -> Weights:
    """Return the deep weights, whose last features are the plain ones, moved part way to those."""

    def between(own: float, other: float) -> float:
        return float(f"{own + _PLAIN_SHARE * (other - own):.4g}")

    padded = (0.0,) * (len(deep.features) - len(plain.features)) + plain.features
    cues = {cue: between(weight, plain.cues[cue]) for cue, weight in deep.cues.items()}
    return Weights(cues, tuple(map(between, deep.features, padded)), deep.contrast)


def _examples(
    clip: MeasuredClip, cues: Sequence[str], most: int
) -> Iterator[tuple[Floats, Floats, float]]:
    """Yield [measure, cell] values less their means, each cell's share of gaze, and a weight."""
    chosen, features, last_s = [], None, -math.inf
    for look, gaze in zip(clip.looks, clip.followed, strict=True):
        features = features if look.features is None else look.features
        if gaze.any() and (look.features is not None or look.time_s > last_s + _EXAMPLE_GAP_S):
            chosen.append((look.cues, features, gaze))
            last_s = look.time_s
    picked = np.linspace(0, len(chosen) - 1, min(most, len(chosen))).round().astype(int)
    for measured, features, gaze in (chosen[index] for index in picked):
        maps = measured[[CUES.index(name) for name in cues]]
        maps = (maps if features is None else np.concatenate([maps, features])).reshape(
            -1, gaze.size
        )
        # A long clip says more than a short one, but its moments are much alike.
        weight = math.sqrt(len(chosen)) / len(picked)
        yield maps - maps.mean(axis=1, keepdims=True), gaze.ravel() / gaze.sum(), weight
