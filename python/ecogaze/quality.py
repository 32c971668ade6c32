"""The quality of each trial's data, and the limits by which trials and observers are excluded."""

import dataclasses
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._base import checks
from ._base.tables import Row
from ._data.trial import drop_outside
from .dataset.showings import Showing
from .events.tracks import lists_fixations

__all__ = ["Limits"]

# Where the tracker marks no blinks, a loss that lasts this long is taken for one.
BLINK_S = (0.05, 0.5)
# A detector's fixation begins and ends with the tails of the saccades around it.
_FIXATION_EDGE_S = 0.02


@dataclasses.dataclass(frozen=True, kw_only=True)
class Limits:
    """What excludes a trial, and then an observer. None is no limit.

    Attributes
    ----------
    max_loss, max_off_stimulus
        The share of a trial's time that is lost, and that is spent off the stimulus.
    min_rate_hz
        Valid samples a second.
    max_rms_deg
        The root mean square of the steps between samples in fixations. A trial in which no fixation
        is found fails it.
    max_validation_deg
        The mean error of the tracker's last validation before the trial.
    max_excluded
        An observer is excluded wholly if more than this share of their trials is.

    Examples
    --------
    >>> str(Limits(max_loss=0.2, max_excluded=0.5))
    'max_loss 0.2, max_excluded 0.5'
    """

    max_loss: float | None = None
    max_off_stimulus: float | None = None
    min_rate_hz: float | None = None
    max_rms_deg: float | None = None
    max_validation_deg: float | None = None
    max_excluded: float | None = None

    def __post_init__(self) -> None:
        for name, value in self.given.items():
            checks.number(name, value, 0, math.inf if name.endswith(("_hz", "_deg")) else 1)

    def __str__(self) -> str:
        return ", ".join(f"{name} {value:g}" for name, value in self.given.items())

    @property
    def given(self) -> dict[str, float]:
        """The limits that are set."""
        return {name: value for name, value in vars(self).items() if value is not None}

    def check_measurable(self, rows: Sequence[Row]) -> None:
        """Refuse a limit that would silently let every trial pass, or none."""
        lacking = {
            "rms_deg": "fixations and a scale (--px-per-degree)",
            "validation_deg": "a recording with a validation",
            "off_stimulus": "the size of the stimulus (--size)",
        }
        for name, need in lacking.items():
            if f"max_{name}" in self.given and all(math.isnan(row[name]) for row in rows):
                raise ValueError(f"max_{name} needs {need}")

    def reasons(self, rows: Sequence[Row], people: Sequence[object]) -> list[str]:
        """Return why each trial's row of `quality_of` is excluded; "" for one that is kept."""
        own = [", ".join(self._faults(row)) for row in rows]
        trials = Counter(people)
        failed = Counter(person for person, reason in zip(people, own, strict=True) if reason)
        most = 1 if self.max_excluded is None else self.max_excluded
        whole = {
            person: f"{count} of the observer's {trials[person]} trials are excluded"
            for person, count in failed.items()
            if count / trials[person] > most
        }
        return [reason or whole.get(person, "") for person, reason in zip(people, own, strict=True)]

    def _faults(self, row: Row) -> Iterator[str]:
        for limit, bound in self.given.items():
            kind, _, name = limit.partition("_")
            value = round(row.get(name, math.nan), 9)
            if value > bound if kind == "max" else value < bound:
                yield f"{name} {value:.4g} is {'above' if kind == 'max' else 'below'} {bound:g}"
            elif name == "rms_deg" and math.isnan(value):
                yield "no fixation was found"


def quality_of(showing: Showing) -> Row:
    """Return one trial's loss, rate, precision, blinks and validation error."""
    gaze, is_valid, duration_s = showing.gaze, showing.is_valid, showing.duration_s
    whole_s, off_s = duration_s or math.nan, math.nan
    if gaze.size is not None:
        off_s = float(showing.spans_s.sum(where=is_valid & np.isnan(drop_outside(gaze).x)))
    rms_px, sd_px = _precision(showing)
    scale = gaze.px_per_degree or math.nan
    return {
        "duration_s": duration_s,
        "loss": _share_left(showing.spans_s[is_valid].sum(), duration_s),
        "missing_rows": _share_left(showing.spans_s.sum(), duration_s),
        "off_stimulus": round(off_s / whole_s, 6),
        "rate_hz": int(is_valid.sum()) / whole_s,
        "rms_px": rms_px,
        "rms_deg": rms_px / scale,
        "sd_deg": sd_px / scale,
        "blinks": _blinks(showing),
        "validation_deg": showing.validation_deg,
    }


def _share_left(part_s: float, whole_s: float) -> float:
    return max(round(1 - float(part_s) / whole_s, 6), 0.0) if whole_s else 1.0


def _precision(showing: Showing) -> tuple[float, float]:
    """Return the median over fixations of the steps' root mean square, and of the spread."""
    gaze = showing.gaze
    if lists_fixations(gaze):  # a table of fixations has no samples of its own
        return math.nan, math.nan
    found, widening = showing.fixations, math.sqrt(gaze.pixel_aspect)
    points = gaze.x * widening + 1j * gaze.y / widening
    squares = np.abs(np.diff(points)) ** 2
    squares[np.diff(gaze.time_s) > showing.spans_s[:-1]] = np.nan
    first = np.searchsorted(gaze.time_s, found.start_s + _FIXATION_EDGE_S)
    end = np.searchsorted(gaze.time_s, found.end_s - _FIXATION_EDGE_S, side="right")
    first, end = first[end - first > 1], end[end - first > 1]

    def means(values: NDArray[Any], ends: NDArray[np.intp]) -> NDArray[Any]:
        is_known = ~np.isnan(values)
        sums = np.append(0, np.where(is_known, values, 0).cumsum())
        counts = np.append(0, is_known.cumsum())
        known = counts[ends] - counts[first]
        return np.where(known > 0, (sums[ends] - sums[first]) / np.maximum(known, 1), np.nan)

    steps = means(squares, end - 1)
    spreads = np.maximum(means(np.abs(points) ** 2, end) - np.abs(means(points, end)) ** 2, 0)
    if not (is_measured := ~np.isnan(steps)).any():
        return math.nan, math.nan
    return math.sqrt(np.median(steps[is_measured])), math.sqrt(np.median(spreads[is_measured]))


def _blinks(showing: Showing) -> int:
    if "blink" in showing.gaze.columns:
        is_closed = showing.gaze.columns["blink"] > 0
        return int(np.count_nonzero(np.diff(is_closed, prepend=False) & is_closed))
    start_s, span_s = (each[showing.is_valid] for each in (showing.gaze.time_s, showing.spans_s))
    lost_s = (np.diff(start_s) - span_s[:-1]).round(6)
    return int(np.count_nonzero((lost_s >= BLINK_S[0]) & (lost_s <= BLINK_S[1])))
