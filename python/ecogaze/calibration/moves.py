"""The last step of the motor fit: simulated gaze is to move as far as people's, in 0.2 s and 1 s.

Detectors miss small saccades and split pursuit, and the model's behaviours act on one another, so
estimates from events are only near the mark. A few simulations show which way to correct them.
"""

import dataclasses
import itertools
import math
from collections.abc import Sequence

import numpy as np

from .._base.arrays import Doubles, mean_of_scored
from ..likeness import LAGS_IN_TICKS
from ..model.calibrated.parameters import CalibratedParameters
from .measuring import MeasuredClip
from .replays import Replays

# In diagonals. Below the first, trackers' noise outweighs the eyes' own movement.
_LENGTHS = np.geomspace(0.02, 0.45, 12)
# What is corrected, each with the logarithm of the factor that one unit of its knob applies.
# `calm` is a logarithm already, and may change its sign.
_STEPS = {
    "median_s": 0.2, "spread": 0.2, "short_deg": -0.4, "alpha": -0.2, "long_count": -0.5,
    "calm": 0.4,
}  # fmt: skip
_FARTHEST = 2.0
_PRICE = 0.001  # of a knob's squared setting, in K-S distance
# Each round tries every so-manyth clip. The early ones only have to come near.
_STRIDES = (3, 1)


def match_moves(clips: Sequence[Replays], start: CalibratedParameters) -> CalibratedParameters:
    """Return the parameters near `start` with the least K-S distance between the moves."""
    from scipy.optimize import minimize

    people = np.array([_shares(each.clip, each.clip.panel.paths) for each in clips])
    if not (usable := np.isfinite(people[:, 0, 0])).any():
        return start
    clips, people = list(itertools.compress(clips, usable)), people[usable]
    # One clip's slopes are noisy, and they differ little between clips.
    shared = mean_of_scored([_slopes(each) for each in clips])
    # `calm` stretches a clip's fixations as `median_s` does, by as much as the clip is ordered.
    orders = [np.mean([tick.order for tick in each.ticks(start).prospects]) for each in clips]
    by_calm = np.multiply.outer(orders, shared[0] * (_STEPS["calm"] / _STEPS["median_s"]))
    slopes = np.stack(np.broadcast_arrays(*shared, by_calm))  # [knob, clip, lag, length]

    def distance(tried: Doubles, at_zero: Doubles, slopes: Doubles) -> float:
        return float(np.abs(at_zero + slopes @ tried).max(axis=1).mean() + _PRICE * tried @ tried)

    knobs, bounds = np.zeros(len(_STEPS)), [(-_FARTHEST, _FARTHEST)] * len(_STEPS)
    for stride in _STRIDES:
        turned = _turned(start, knobs)
        gaps = [_shares(each.clip, each.paths(turned)) for each in clips[::stride]] - people[
            ::stride
        ]
        known = np.isfinite(gaps[..., 0])
        steep = np.moveaxis(slopes[:, ::stride], 0, -1)[known]
        linear = gaps[known] - steep @ knobs, steep
        knobs = minimize(distance, knobs, args=linear, method="SLSQP", bounds=bounds).x
    return _turned(start, knobs)


def _slopes(each: Replays) -> Doubles:
    """Return [knob, lag, length] changes in the shares, for all knobs but `calm`.

    No recording has a part in the given parameters, so all folds share the slopes there.
    """
    if each.slopes is None:
        probes = np.eye(len(_STEPS), k=-1)  # the first turns nothing
        shares = [_shares(each.clip, each.paths(_turned(each.given, probe))) for probe in probes]
        each.slopes = np.subtract(shares[1:], shares[0])
    return each.slopes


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
