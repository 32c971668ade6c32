"""The eyes' constants, from people's fixations and from their saccades over the landscape."""

import dataclasses
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from .._base.arrays import Doubles, Floats
from ..model.action import LONG_SACCADE, SHORT_SACCADE, update_counts
from ..model.calibrated.crowd import cell_deg, survey
from ..model.calibrated.parameters import (
    CalibratedParameters,
    FixationParameters,
    SaccadeParameters,
)
from ..model.calibrated.saccades import Cells, ShiftLaws
from ..model.streams import Streams
from ..saliency.attention.cues import TICK_S, landscape_grid
from .measuring import MeasuredClip
from .moves import match_moves

Stage = TypeVar("Stage", FixationParameters, SaccadeParameters)

FEWEST_SACCADES = 50

_MOST_CLIPS, _CLIPS_FOR_HALF_WAY = 40, 2
_LONGEST_SACCADE_S = 0.15  # a longer time between fixations hides something else
_TYPICAL_SACCADE_S = 0.03
_MOST_MOMENTS, _LOOKS_PER_MOMENT = 240, 5
_RETURN_SIGMA_CELLS = 1.0
_MAD_TO_SIGMA = 1.4826


def fit_eye_movements(
    clips: Sequence[MeasuredClip], start: CalibratedParameters
) -> CalibratedParameters:
    """Return `start` with its fixations, saccades and actions moved towards people's."""
    saccades = sum(len(_followed(clip)) for clip in clips)
    if saccades < FEWEST_SACCADES:
        raise ValueError(
            f"calibration needs {FEWEST_SACCADES} saccades in each fit, but found {saccades}"
        )
    some = clips[:: math.ceil(len(clips) / _MOST_CLIPS)]
    timed = dataclasses.replace(start, fixation=_fit_fixation(clips, start))
    fitted = match_moves(some, _fit_saccades(some, timed))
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


def _followed(clip: MeasuredClip) -> Cells:
    """Return the fixations from which a saccade led straight to the next."""
    found = clip.fixations
    straight = found.start_s[1:] - found.end_s[:-1] < _LONGEST_SACCADE_S
    return np.flatnonzero(straight & (found.track[1:] == found.track[:-1]))


def _fit_fixation(clips: Sequence[MeasuredClip], start: CalibratedParameters) -> FixationParameters:
    logs, within, between = [], [], []
    for clip in clips:
        # From onset to onset, as a slow tracker cuts a sample's time off each fixation.
        rows = _followed(clip)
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


def _cells(clip: MeasuredClip, points: Doubles) -> Cells:
    grid = np.array(landscape_grid(clip.setting.size))
    cells: Cells = np.minimum(points * grid / clip.setting.size, grid - 1).astype(np.intp)
    return cells


@dataclass(frozen=True, eq=False)
class _ObservedSaccades:
    """One clip's saccades at a few moments. `origin` and `target` are (column, row) cells.

    `events` is what complexity has added to each action's count, and `returning` the likelihood of
    the target if the saccade was a return.
    """

    clip: MeasuredClip
    landscapes: Floats
    moment: Cells
    origin: Cells
    target: Cells
    events: Doubles
    returning: Doubles

    def mean_log_likelihood(self, given: CalibratedParameters) -> float:
        setting, moment = self.clip.setting, self.moment
        laws = ShiftLaws(given.saccade, landscape_grid(setting.size), cell_deg(setting))
        attraction = laws.attraction(self.landscapes)
        (from_x, from_y), (to_x, to_y) = self.origin.T, self.target.T
        shift = (laws.across[:, from_x, to_x] * laws.down[:, from_y, to_y]).T
        total = laws.reach(attraction)[moment, :, from_y, from_x]
        by_kind = shift * attraction[moment, :, to_y, to_x] / total
        counts = (self.events + given.action.prior)[:, [SHORT_SACCADE, LONG_SACCADE]]
        drawn = np.vecdot(by_kind, counts) / counts.sum(axis=1)
        return float(np.log(drawn + given.saccade.returns * (self.returning - drawn)).mean())


def _saccades_of(clip: MeasuredClip, given: CalibratedParameters, most: int) -> _ObservedSaccades:
    landscapes, rows = clip.landscapes(given), _followed(clip)
    span = clip.look_at(clip.fixations.start_s[rows + 1]) // _LOOKS_PER_MOMENT
    spans = np.unique(span)
    spans = spans[np.unique(((np.arange(most) + 0.5) * len(spans) / most).astype(int))]
    used = np.isin(span, spans)
    rows, moment = rows[used], spans.searchsorted(span[used])
    looks = np.minimum(spans * _LOOKS_PER_MOMENT + _LOOKS_PER_MOMENT // 2, len(landscapes) - 1)

    counts, history = np.array([given.action.prior]), []
    for tick, landscape in enumerate(landscapes):
        event = survey(landscape, clip.setting.size, given, Streams(0, 1, tick))[2].event
        counts = update_counts(counts, event, TICK_S, given.action)
        history.append(counts[0] - given.action.prior)

    cells = _cells(clip, clip.fixations.points)
    miss = ((cells[rows + 1] - cells[rows - 1]) ** 2).sum(axis=1) / (2 * _RETURN_SIGMA_CELLS**2)
    returning = np.exp(-miss) / (2 * math.pi * _RETURN_SIGMA_CELLS**2)
    return _ObservedSaccades(
        clip, np.array([landscapes[look] for look in looks]), moment, cells[rows], cells[rows + 1],
        np.array(history)[looks][moment], returning * np.isin(rows - 1, _followed(clip)),
    )  # fmt: skip


def _fit_saccades(
    clips: Sequence[MeasuredClip], start: CalibratedParameters
) -> CalibratedParameters:
    from scipy.optimize import minimize

    most = math.ceil(_MOST_MOMENTS / len(clips))
    sets = [_saccades_of(clip, start, most) for clip in clips if len(_followed(clip))]

    def with_values(values: Sequence[float]) -> CalibratedParameters:
        *shape, short_count, long_count = values
        names = ("alpha", "short_deg", "long_deg", "upright", "returns")
        saccade = dataclasses.replace(start.saccade, **dict(zip(names, shape, strict=True)))
        prior = (start.action.prior[0], short_count, long_count)
        action = dataclasses.replace(start.action, prior=prior)
        return dataclasses.replace(start, saccade=saccade, action=action)

    def loss(logs: Doubles) -> float:
        given = with_values(np.exp(logs).tolist())
        return -float(np.mean([saccades.mean_log_likelihood(given) for saccades in sets]))

    first, lowest, highest = np.log([
        (1.5, 0.6, 1.999), (1.0, 0.2, 3.0), (5.0, 3.0, 40.0), (0.7, 0.2, 3.0), (0.05, 0.001, 0.5),
        (20.0, 2.0, 200.0), (20.0, 2.0, 200.0),
    ]).T  # fmt: skip
    bounds = list(zip(lowest, highest, strict=True))
    found = minimize(loss, first, method="SLSQP", bounds=bounds, tol=2e-5, options={"eps": 3e-3})
    return with_values([float(f"{value:.3g}") for value in np.exp(found.x)])
