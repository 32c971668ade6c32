"""The last step of the motor fit: simulated gaze is to move as far as people's, in 0.2 s and 1 s.

Detectors miss small saccades and split pursuit, and the model's behaviours act on one another, so
estimates from events are only near the mark. A few simulations show which way to correct them.
"""

import dataclasses
import math
from collections.abc import Sequence

import numpy as np

from .._base.arrays import Doubles
from ..likeness import LAGS_IN_TICKS
from ..model.calibrated.parameters import CalibratedParameters
from .measuring import MeasuredClip

# In diagonals. Below the first, trackers' noise outweighs the eyes' own movement.
_LENGTHS = np.geomspace(0.02, 0.45, 12)
# What is corrected, each with the logarithm of the factor that one unit of its knob applies.
# `calm` is a logarithm already, and may change its sign.
_STEPS = {
    "median_s": 0.2, "spread": 0.2, "short_deg": -0.4, "alpha": -0.2, "long_count": -0.5,
    "calm": 0.7,
}  # fmt: skip
_SAME_FOR_ALL_CLIPS = 5  # the first knobs, whose slopes are pooled as one clip's are noisy
_FARTHEST = 2.0
_PRICE = 0.001  # of a knob's squared setting, in K-S distance
_ROUNDS = 3


def match_moves(clips: Sequence[MeasuredClip], start: CalibratedParameters) -> CalibratedParameters:
    """Return the parameters near `start` with the least K-S distance between the moves."""
    from scipy.optimize import minimize

    landscapes = [clip.landscapes(start) for clip in clips]
    people = np.concatenate([_shares(clip, clip.panel.paths) for clip in clips])
    known = np.isfinite(people[:, 0])
    if not known.any():
        return start

    def gaps_at(knobs: Doubles, seed: int) -> Doubles:
        """Return [clip and lag, length] shares of moves up to each length, less the people's."""
        turned = _turned(start, knobs)
        simulated = [
            _shares(clip, clip.replay(turned, seen, clip.panel.ticks_s, seed + index))
            for index, (clip, seen) in enumerate(zip(clips, landscapes, strict=True))
        ]
        gaps: Doubles = np.concatenate(simulated) - people
        return gaps

    knobs = np.zeros(len(_STEPS))
    gaps = gaps_at(knobs, seed=0)
    slopes = np.array([gaps_at(probe, seed=0) - gaps for probe in np.eye(len(knobs))])
    for lag in range(len(LAGS_IN_TICKS)):
        pooled = slopes[:_SAME_FOR_ALL_CLIPS, lag :: len(LAGS_IN_TICKS)]
        count = max(known[lag :: len(LAGS_IN_TICKS)].sum(), 1)
        pooled[:] = np.nansum(pooled, axis=1, keepdims=True) / count

    def distance(tried: Doubles, at_zero: Doubles) -> float:
        expected = (at_zero + np.tensordot(tried, slopes, 1))[known]
        return float(np.abs(expected).max(axis=1).mean() + _PRICE * tried @ tried)

    bounds = [(-_FARTHEST, _FARTHEST)] * len(knobs)
    for done in range(_ROUNDS):
        gaps = gaps_at(knobs, seed=done * len(clips)) if done else gaps
        at_zero = gaps - np.tensordot(knobs, slopes, 1)
        knobs = minimize(distance, knobs, args=(at_zero,), method="SLSQP", bounds=bounds).x
    return _turned(start, knobs)


def _turned(given: CalibratedParameters, knobs: Doubles) -> CalibratedParameters:
    factors = dict(zip(_STEPS, np.exp(knobs * list(_STEPS.values())).tolist(), strict=True))

    def scaled(stage: object, *names: str) -> dict[str, float]:
        return {name: round(getattr(stage, name) * factors[name], 3) for name in names}

    fixation = scaled(given.fixation, "median_s", "spread")
    fixation["calm"] = round(given.fixation.calm + math.log(factors["calm"]), 3)
    saccade = scaled(given.saccade, "short_deg", "alpha")
    saccade["alpha"] = min(max(saccade["alpha"], 0.5), 2.0)
    still, short, long = given.action.prior
    prior = still, short, round(long * factors["long_count"], 2)
    return dataclasses.replace(
        given,
        fixation=dataclasses.replace(given.fixation, **fixation),
        saccade=dataclasses.replace(given.saccade, **saccade),
        action=dataclasses.replace(given.action, prior=prior),
    )


def _shares(clip: MeasuredClip, paths: Doubles) -> Doubles:
    """Return [lag, length] shares of moves up to each length; NaN for a lag that has none."""
    shares = np.full((len(LAGS_IN_TICKS), len(_LENGTHS)), np.nan)
    for row, lag in zip(shares, LAGS_IN_TICKS, strict=True):
        moves = np.linalg.norm(paths[:, lag:] - paths[:, :-lag], axis=2)
        if len(moves := np.sort(moves[np.isfinite(moves)])):
            row[:] = moves.searchsorted(_LENGTHS * np.hypot(*clip.setting.size)) / len(moves)
    return shares
