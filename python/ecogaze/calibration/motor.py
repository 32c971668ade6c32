"""The eyes' constants, from people's fixations and from their saccades over the landscape."""

import dataclasses
import math
from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from ..model.calibrated.parameters import (
    CalibratedParameters,
    FixationParameters,
    SaccadeParameters,
)
from .landings import fit_saccades
from .measuring import MeasuredClip
from .moves import match_moves
from .replays import Replays

Stage = TypeVar("Stage", FixationParameters, SaccadeParameters)

FEWEST_SACCADES = 50

_MOST_CLIPS, _CLIPS_FOR_HALF_WAY = 40, 2
_TYPICAL_SACCADE_S = 0.03
_MAD_TO_SIGMA = 1.4826


def fit_eye_movements(
    replays: Sequence[Replays], start: CalibratedParameters
) -> CalibratedParameters:
    """Return `start` with its fixations, saccades and actions moved towards people's."""
    clips = [each.clip for each in replays]
    saccades = sum(len(clip.followed) for clip in clips)
    if saccades < FEWEST_SACCADES:
        raise ValueError(
            f"calibration needs {FEWEST_SACCADES} saccades in each fit, but found {saccades}"
        )
    some = replays[:: math.ceil(len(clips) / _MOST_CLIPS)]
    timed = dataclasses.replace(start, fixation=_fit_fixation(clips, start))
    fitted = match_moves(some, fit_saccades(some, timed))
    trust = len(clips) / (len(clips) + _CLIPS_FOR_HALF_WAY)

    def between(old: float, new: float) -> float:
        return old if new == old else float(f"{old + trust * (new - old):.3g}")

    def moved(old: Stage, new: Stage) -> Stage:
        return type(old)(*map(between, dataclasses.astuple(old), dataclasses.astuple(new)))

    still, short, long = map(between, start.action.prior, fitted.action.prior)
    return dataclasses.replace(
        start,
        fixation=moved(start.fixation, fitted.fixation),
        saccade=moved(start.saccade, fitted.saccade),
        action=dataclasses.replace(start.action, prior=(still, short, long)),
    )


def _fit_fixation(clips: Sequence[MeasuredClip], start: CalibratedParameters) -> FixationParameters:
    logs, within, between = [], [], []
    for clip in clips:
        # From onset to onset, as a slow tracker cuts a sample's time off each fixation.
        rows = clip.followed
        cycle_s = np.diff(clip.fixations.start_s)[rows]
        logs.append(np.log(np.maximum(cycle_s - _TYPICAL_SACCADE_S, _TYPICAL_SACCADE_S)))
        tracks = clip.fixations.track[rows]
        own = [logs[-1][tracks == track] for track in np.unique(tracks)]
        if len(own := [values for values in own if len(values) > 2]) > 1:
            within.append(np.mean([values.var(ddof=1) for values in own]))
            chance = within[-1] * np.mean([1 / len(values) for values in own])
            between.append(np.var([values.mean() for values in own], ddof=1) - chance)
    fitted = {"median_s": np.exp(np.mean([np.median(values) for values in logs if len(values)]))}
    if within:
        fitted["spread"] = np.sqrt(np.mean(within))
        fitted["observer_spread"] = np.sqrt(np.maximum(np.mean(between), 0))

    starts = np.concatenate([clip.panel.paths[:, 0] / clip.setting.size - 0.5 for clip in clips])
    if np.isfinite(starts).any():
        fitted["start_spread"] = _MAD_TO_SIGMA * np.nanmedian(np.abs(starts))
    rounded = {name: round(float(value), 3) for name, value in fitted.items()}
    return dataclasses.replace(start.fixation, **rounded)
