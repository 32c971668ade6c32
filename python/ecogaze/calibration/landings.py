"""The saccades' laws under which people's landing places are most likely."""

import dataclasses
import functools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from .._base.arrays import Doubles, Floats
from ..model.action import LONG_SACCADE, SHORT_SACCADE, update_counts
from ..model.calibrated.parameters import CalibratedParameters, SaccadeParameters
from ..model.calibrated.prospects import cell_deg
from ..model.calibrated.saccades import Cells, ShiftLaws
from ..saliency.attention.cues import TICK_S, landscape_grid
from .measuring import MeasuredClip
from .replays import Replays

_MOST_MOMENTS, _TICKS_PER_MOMENT = 240, 5
_RETURN_SIGMA_CELLS = 1.0
# The first value, the lowest and the highest.
_RANGES = {
    "alpha": (1.5, 0.6, 1.999), "short_deg": (1.0, 0.2, 3.0), "long_deg": (5.0, 3.0, 40.0),
    "upright": (0.7, 0.2, 3.0), "returns": (0.05, 0.001, 0.5), "long_count": (20.0, 2.0, 200.0),
}  # fmt: skip
# The product of the two saccades' prior counts. Landing places tell only their ratio.
_COUNTS = 400.0
_MOST_STEPS, _PROBE, _DAMPING, _LEAST_GAIN = 30, 3e-3, 1e-3, 2e-4


def _cells(clip: MeasuredClip, points: Doubles) -> Cells:
    grid = np.array(landscape_grid(clip.setting.size))
    cells: Cells = np.minimum(points * grid / clip.setting.size, grid - 1).astype(np.intp)
    return cells


@dataclass(frozen=True, eq=False)
class _ObservedSaccades:
    """One clip's saccades at a few moments. `origin` and `target` are (column, row) cells.

    `landscapes` is [row, moment, column]. `events` is what complexity has added to each action's
    count, and `returning` the likelihood of the target if the saccade was a return.
    """

    clip: MeasuredClip
    landscapes: Floats
    moment: Cells
    origin: Cells
    target: Cells
    events: Doubles
    returning: Doubles

    def by_kind(self, given: SaccadeParameters) -> Doubles:
        """Return each target's likelihood if the saccade was a short one, and if a long one."""
        setting, moment = self.clip.setting, self.moment
        laws = ShiftLaws(given, landscape_grid(setting.size), cell_deg(setting))
        attraction = laws.attraction(self.landscapes)
        (from_x, from_y), (to_x, to_y) = self.origin.T, self.target.T
        shift = (laws.across[:, from_x, to_x] * laws.down[:, from_y, to_y]).T
        total = laws.reach(attraction)[:, from_y, moment, from_x].T
        likelihood: Doubles = shift * attraction[:, to_y, moment, to_x].T / total
        return likelihood


def _saccades_of(each: Replays, given: CalibratedParameters, most: int) -> _ObservedSaccades:
    clip, ticks = each.clip, each.ticks(given)
    landscapes, rows = ticks.landscapes, clip.followed
    span = ticks.start_s[1:].searchsorted(clip.fixations.start_s[rows + 1], "right")
    span //= _TICKS_PER_MOMENT
    spans = np.unique(span)
    spans = spans[np.unique(((np.arange(most) + 0.5) * len(spans) / most).astype(int))]
    used = np.isin(span, spans)
    rows, moment = rows[used], spans.searchsorted(span[used])
    middles = np.minimum(spans * _TICKS_PER_MOMENT + _TICKS_PER_MOMENT // 2, len(landscapes) - 1)

    counts, history = np.array([given.action.prior]), []
    for event in ticks.events:
        counts = update_counts(counts, event, TICK_S, given.action)
        history.append(counts[0] - given.action.prior)

    cells = _cells(clip, clip.fixations.points)
    miss = ((cells[rows + 1] - cells[rows - 1]) ** 2).sum(axis=1) / (2 * _RETURN_SIGMA_CELLS**2)
    returning = np.exp(-miss) / (2 * math.pi * _RETURN_SIGMA_CELLS**2)
    seen = np.stack([landscapes[tick] for tick in middles], axis=1)
    return _ObservedSaccades(
        clip, seen, moment, cells[rows], cells[rows + 1],
        np.array(history)[middles][moment], returning * np.isin(rows - 1, clip.followed),
    )  # fmt: skip


def fit_saccades(clips: Sequence[Replays], start: CalibratedParameters) -> CalibratedParameters:
    """Return `start` with the laws, the returns and the saccades' prior counts fitted."""
    most = math.ceil(_MOST_MOMENTS / len(clips))
    sets = [_saccades_of(each, start, most) for each in clips if len(each.clip.followed)]
    events = np.concatenate([each.events for each in sets])[:, [SHORT_SACCADE, LONG_SACCADE]]
    returning = np.concatenate([each.returning for each in sets])
    sizes = np.array([len(each.moment) for each in sets])

    def saccade(*values: float) -> SaccadeParameters:
        return dataclasses.replace(start.saccade, **dict(zip(_RANGES, values, strict=False)))

    @functools.cache
    def by_kind(*laws: float) -> Doubles:
        return np.concatenate([each.by_kind(saccade(*laws)) for each in sets])

    def log_likelihoods(logs: Doubles) -> Doubles:
        *laws, returns, long_count = np.exp(logs).tolist()
        counts = np.add(events, [_COUNTS / long_count, long_count])
        drawn = np.vecdot(by_kind(*laws), counts) / counts.sum(axis=1)
        return np.asarray(np.log(drawn + returns * (returning - drawn)))

    best = _climb(log_likelihoods, np.repeat(1 / sizes / len(sets), sizes))
    *values, long_count = (float(f"{value:.3g}") for value in np.exp(best))
    prior = (start.action.prior[0], round(_COUNTS / long_count, 2), long_count)
    action = dataclasses.replace(start.action, prior=prior)
    return dataclasses.replace(start, saccade=saccade(*values), action=action)


def _climb(log_likelihoods: Callable[[Doubles], Doubles], weights: Doubles) -> Doubles:
    """Return the logarithms within _RANGES that have the greatest weighted sum.

    The outer product of the saccades' slopes stands in for the curvature (the BHHH method), which
    takes a quarter of the steps that a general optimiser needs to learn it.
    """
    from scipy.optimize import lsq_linear

    logs, lowest, highest = np.log(list(_RANGES.values())).T
    here, root, unit = log_likelihoods(logs), np.sqrt(weights), np.eye(len(logs))
    for _ in range(_MOST_STEPS):
        slopes = [(here - log_likelihoods(logs - _PROBE * probe)) / _PROBE for probe in unit]
        rows = np.concatenate([np.transpose(root * slopes), math.sqrt(_DAMPING) * unit])
        room = lowest - logs, highest - logs
        step = lsq_linear(rows, np.pad(root, (0, len(logs))), room, method="bvls").x
        while (gain := weights @ ((there := log_likelihoods(logs + step)) - here)) < 0:
            if np.abs(step := step / 2).max() < _PROBE:
                return np.asarray(logs)
        logs, here = logs + step, there
        if gain < _LEAST_GAIN:
            break
    return np.asarray(logs)
