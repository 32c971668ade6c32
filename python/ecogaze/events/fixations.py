"""Fixations by EyeMMV, I-DT and I-VT, and the saccades between them."""

import dataclasses
from typing import Literal

import numpy as np

from .. import _core, runtime
from .._base import checks
from .._base.arrays import Doubles
from .._data.gaze import Gaze
from .._data.trial import Trial
from ..geometry import FIXATION_RADIUS_DEG
from .results import Fixations, Saccades, owners
from .tracks import MAX_GAP_S, ROUNDING_S, Rows, Tracks, split_tracks

MIN_DURATION_S = 0.08
DISPERSION_DEG = 2 * FIXATION_RADIUS_DEG
SPEED_DEG_PER_S = 30.0


def eyemmv(
    gaze: Gaze | Trial,
    radius_px: float | None = None,
    min_duration_s: float = MIN_DURATION_S,
    *,
    radius_deg: float | None = None,
    trim_px: float | Literal["3s"] | None = None,
    max_gap_s: float | None = MAX_GAP_S,
    keep_outside: bool = False,
    threads: int | None = None,
) -> Fixations:
    """Find fixations in EyeMMV's two steps (Krassanakis et al. 2014), as EyeTrackUAV2 does.

    Parameters
    ----------
    gaze
        Any number of observers, trials and eyes, at any rate. Lost samples are passed over.
        Gaze with a ``duration_s`` column is a table of fixations, which come back as they are.
    radius_px, radius_deg
        A cluster ends at a sample further than this from its mean. By default 0.7°, or without
        ``gaze.px_per_degree`` 0.03 of the frame's diagonal.
    min_duration_s
        A fixation lasts longer than this.
    trim_px
        The second step drops samples further than this from the cluster's mean: by default
        `radius_px`; "3s" means three of the cluster's standard deviations.
    max_gap_s
        No fixation spans a longer time without a sample. None lifts the limit.
    keep_outside
        Use the samples off the frame too. By default they count as lost.

    Returns
    -------
    Fixations
        Times in seconds, and positions in stimulus pixels.

    Examples
    --------
    >>> gaze = Gaze(np.arange(6) / 20, x=[9, 10, 11, 90, 90, 90], y=[5] * 6)
    >>> found = eyemmv(gaze, radius_px=20)
    >>> found.x.tolist(), found.start_s.tolist()
    ([10.0, 90.0], [0.0, 0.15])
    """
    tracks = split_tracks(gaze, max_gap_s, keep_outside)
    if tracks.are_fixations:
        return _as_listed(tracks.gaze)
    radius, stated = tracks.threshold("radius", radius_px, radius_deg, FIXATION_RADIUS_DEG)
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
    gaze: Gaze | Trial,
    dispersion_px: float | None = None,
    min_duration_s: float = MIN_DURATION_S,
    *,
    dispersion_deg: float | None = None,
    max_gap_s: float | None = MAX_GAP_S,
    keep_outside: bool = False,
    threads: int | None = None,
) -> Fixations:
    """Find fixations by their dispersion (I-DT; Salvucci & Goldberg 2000).

    Parameters
    ----------
    gaze, max_gap_s, keep_outside
        As for `eyemmv`.
    dispersion_px, dispersion_deg
        A fixation goes on while the width plus the height of its samples is at most this. By
        default 1.4°, or without a scale 0.06 of the frame's diagonal.
    min_duration_s
        A fixation lasts at least this long.

    Returns
    -------
    Fixations
        Times in seconds, and positions in stimulus pixels.

    Examples
    --------
    >>> gaze = Gaze(np.arange(8) / 20, x=[10] * 4 + [90] * 4, y=[5] * 8, px_per_degree=20)
    >>> idt(gaze, dispersion_deg=1).x.tolist()
    [10.0, 90.0]
    """
    tracks = split_tracks(gaze, max_gap_s, keep_outside)
    if tracks.are_fixations:
        return _as_listed(tracks.gaze)
    dispersion, stated = tracks.threshold(
        "dispersion", dispersion_px, dispersion_deg, DISPERSION_DEG
    )
    least_s = checks.number("min_duration_s", min_duration_s, 0) - ROUNDING_S
    found = _core.events.idt(tracks.stretches, dispersion, least_s, runtime.thread_count(threads))
    return _fixations(tracks, f"I-DT, at least {min_duration_s:g} s; {stated}", *found)


def ivt(
    gaze: Gaze | Trial,
    speed_px_per_s: float | None = None,
    min_duration_s: float = MIN_DURATION_S,
    *,
    speed_deg_per_s: float | None = None,
    window_s: float = 0.02,
    max_gap_s: float | None = MAX_GAP_S,
    keep_outside: bool = False,
    threads: int | None = None,
) -> Fixations:
    """Find fixations by their speed (I-VT; Salvucci & Goldberg 2000).

    Parameters
    ----------
    gaze, max_gap_s, keep_outside
        As for `eyemmv`.
    speed_px_per_s, speed_deg_per_s
        A fixation is a run of samples slower than this; by default 30° a second.
    min_duration_s
        A fixation lasts at least this long.
    window_s
        Speed is measured over this span, so that a fast tracker's noise does not count as movement;
        0 takes each sample's step from the one before.

    Returns
    -------
    Fixations
        Times in seconds, and positions in stimulus pixels.

    Examples
    --------
    >>> gaze = Gaze(np.arange(8) / 20, x=[10] * 4 + [90] * 4, y=[5] * 8, px_per_degree=20)
    >>> ivt(gaze, speed_deg_per_s=30, window_s=0).x.tolist()
    [10.0, 90.0]
    """
    tracks = split_tracks(gaze, max_gap_s, keep_outside)
    if tracks.are_fixations:
        return _as_listed(tracks.gaze)
    limit, stated = tracks.threshold(
        "speed per second", speed_px_per_s, speed_deg_per_s, SPEED_DEG_PER_S
    )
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

    Parameters
    ----------
    fixations
        From `eyemmv`, `idt` or `ivt`.

    Returns
    -------
    Saccades
        Times in seconds, amplitudes in pixels and directions in degrees.

    Examples
    --------
    >>> gaze = Gaze(np.arange(6) / 20, x=[9, 10, 11, 90, 90, 90], y=[5] * 6)
    >>> moves = saccades(eyemmv(gaze, radius_px=20))
    >>> moves.amplitude_px.tolist(), moves.angle_deg.tolist()
    ([80.0], [90.0])
    """
    checks.instance("fixations", fixations, Fixations)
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
    tracks = split_tracks(gaze, None, keep_outside=True)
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
