"""Fixations by EyeMMV, I-DT and I-VT, and the saccades between them."""

import dataclasses
from typing import Literal

import numpy as np

from .. import _core, runtime
from .._base import checks
from .._base.arrays import Doubles
from .._data.gaze import Gaze
from ..geometry import FIXATION_RADIUS_DEG
from .results import Fixations, Saccades, owners
from .scale import threshold
from .tracks import MAX_GAP_S, ROUNDING_S, Rows, Tracks, holds_fixations, split_tracks

MIN_DURATION_S = 0.08
DISPERSION_DEG = 2 * FIXATION_RADIUS_DEG
SPEED_DEG_PER_S = 30.0


def eyemmv(
    gaze: Gaze,
    radius_px: float | None = None,
    min_duration_s: float = MIN_DURATION_S,
    *,
    trim_px: float | Literal["3s"] | None = None,
    max_gap_s: float | None = MAX_GAP_S,
    threads: int | None = None,
) -> Fixations:
    """Find fixations in EyeMMV's two steps (Krassanakis et al. 2014), as EyeTrackUAV2 does.

    Parameters
    ----------
    gaze
        Any number of observers, trials and eyes, at any rate. Lost samples are passed over.
        Gaze with a ``duration_s`` column is a table of fixations, which come back as they are.
    radius_px
        A cluster ends at a sample further than this from its mean. By default 0.7°, or without
        ``gaze.px_per_degree`` 0.03 of the frame's diagonal.
    min_duration_s
        A fixation lasts longer than this.
    trim_px
        The second step drops samples further than this from the cluster's mean: by default
        `radius_px`; "3s" means three of the cluster's standard deviations.
    max_gap_s
        No fixation spans a longer time without a sample. None lifts the limit.

    Examples
    --------
    >>> gaze = Gaze(np.arange(6) / 20, x=[9, 10, 11, 90, 90, 90], y=[5] * 6)
    >>> found = eyemmv(gaze, radius_px=20)
    >>> found.x.tolist(), found.start_s.tolist()
    ([10.0, 90.0], [0.0, 0.15])
    """
    if holds_fixations(gaze):
        return _as_listed(gaze)
    tracks = split_tracks(gaze, max_gap_s)
    radius, stated = threshold(gaze, "radius_px", radius_px, FIXATION_RADIUS_DEG)
    trim: float | None = radius
    if trim_px == "3s":
        trim, stated = None, f"{stated} Trimmed at 3 standard deviations."
    elif trim_px is not None:
        trim, stated = checks.positive("trim_px", trim_px), f"{stated} Trimmed at {trim_px:g} px."
    least_s = checks.number("min_duration_s", min_duration_s, 0) + ROUNDING_S
    found = _core.events.eyemmv(
        tracks.stretches, radius, trim, least_s, runtime.thread_count(threads)
    )
    return _fixations(tracks, f"EyeMMV, longer than {min_duration_s:g} s; {stated}", *found)


def idt(
    gaze: Gaze,
    dispersion_px: float | None = None,
    min_duration_s: float = MIN_DURATION_S,
    *,
    max_gap_s: float | None = MAX_GAP_S,
    threads: int | None = None,
) -> Fixations:
    """Find fixations by their dispersion (I-DT; Salvucci & Goldberg 2000).

    A fixation lasts at least `min_duration_s`, and goes on while the width plus the height of its
    samples is at most `dispersion_px`: by default 1.4°. The rest is as in `eyemmv`.
    """
    if holds_fixations(gaze):
        return _as_listed(gaze)
    tracks = split_tracks(gaze, max_gap_s)
    dispersion, stated = threshold(gaze, "dispersion_px", dispersion_px, DISPERSION_DEG)
    least_s = checks.number("min_duration_s", min_duration_s, 0) - ROUNDING_S
    found = _core.events.idt(tracks.stretches, dispersion, least_s, runtime.thread_count(threads))
    return _fixations(tracks, f"I-DT, at least {min_duration_s:g} s; {stated}", *found)


def ivt(
    gaze: Gaze,
    speed_px_per_s: float | None = None,
    min_duration_s: float = MIN_DURATION_S,
    *,
    window_s: float = 0.02,
    max_gap_s: float | None = MAX_GAP_S,
    threads: int | None = None,
) -> Fixations:
    """Find fixations by their speed (I-VT; Salvucci & Goldberg 2000).

    A fixation is a run of samples slower than `speed_px_per_s`, by default 30° a second, that
    lasts at least `min_duration_s`. Speed is measured over `window_s`, so that a fast tracker's
    noise does not count as movement; 0 takes each sample's step from the one before. The rest is
    as in `eyemmv`.
    """
    if holds_fixations(gaze):
        return _as_listed(gaze)
    tracks = split_tracks(gaze, max_gap_s)
    limit, stated = threshold(gaze, "speed_px_per_s", speed_px_per_s, SPEED_DEG_PER_S)
    least_s = checks.number("min_duration_s", min_duration_s, 0) - ROUNDING_S
    slow = tracks.speeds(checks.number("window_s", window_s, 0), threads) < limit
    edges = tracks.cut(slow)
    first, last = edges[:-1], edges[1:] - 1
    kept = slow[first] & (tracks.time_s[last] - tracks.time_s[first] >= least_s)
    x, y = tracks.centres(edges)
    method = f"I-VT, at least {min_duration_s:g} s; {stated}"
    return _fixations(tracks, method, first, last, np.diff(edges), x, y).take(kept)


def saccades(fixations: Fixations) -> Saccades:
    """Return the moves from each fixation to the next of the same observer, trial and eye.

    Examples
    --------
    >>> gaze = Gaze(np.arange(6) / 20, x=[9, 10, 11, 90, 90, 90], y=[5] * 6)
    >>> moves = saccades(eyemmv(gaze, radius_px=20))
    >>> moves.amplitude_px.tolist(), moves.angle_deg.tolist()
    ([80.0], [90.0])
    """
    if not isinstance(fixations, Fixations):
        raise TypeError(f"saccades needs a detector's Fixations, got {type(fixations).__name__}")
    pairs = np.flatnonzero(fixations.track[1:] == fixations.track[:-1])
    origin, target = fixations.take(pairs), fixations.take(pairs + 1)
    across, down = target.x - origin.x, target.y - origin.y
    return Saccades(
        origin.observer, origin.columns, origin.method,
        origin.end_s, target.start_s - origin.end_s,
        origin.x, origin.y, target.x, target.y,
        np.hypot(across, down), np.degrees(np.arctan2(across, down)) % 360,
        origin.stretch != target.stretch,
    )  # fmt: skip


def _as_listed(gaze: Gaze) -> Fixations:
    tracks = split_tracks(gaze, None)
    rows = np.arange(len(tracks))
    method = "The recording lists fixations, so none were detected."
    found = _fixations(tracks, method, rows, rows, np.ones_like(rows), tracks.x, tracks.y)
    duration_s = tracks.pick(gaze.columns["duration_s"]).astype(np.float64)
    return dataclasses.replace(found, duration_s=duration_s)


def _fixations(
    tracks: Tracks, method: str, first: Rows, last: Rows, samples: Rows, x: Doubles, y: Doubles
) -> Fixations:
    start_s, stretch = tracks.time_s[first], tracks.stretch_of(first)
    return Fixations(
        *owners(tracks, first), method, start_s, tracks.time_s[last] - start_s,
        x, y, samples, tracks.track[stretch], stretch, tracks.gaze.size, tracks.gaze.px_per_degree,
    )  # fmt: skip
