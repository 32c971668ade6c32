"""Fixations by EyeMMV, I-DT and I-VT, or as a table lists them."""

import dataclasses
import math
from typing import Literal

import numpy as np

from .. import _core, runtime
from .._base import checks
from .._base.arrays import Doubles
from .._data.gaze import Gaze
from .._data.trial import Trial
from ..geometry import FIXATION_RADIUS_DEG
from .labels import LISTED, label_runs
from .results import Fixations, degrees, owners, with_gap
from .tracks import (
    FIXATION_NUMBER,
    MAX_GAP_S,
    ROUNDING_S,
    Rows,
    Tracks,
    bridging_gap_s,
    lists_fixations,
    split_tracks,
)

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
        return listed(gaze, keep_outside=keep_outside)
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
        return listed(gaze, keep_outside=keep_outside)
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
        return listed(gaze, keep_outside=keep_outside)
    limit, stated = tracks.threshold(
        "speed per second", speed_px_per_s, speed_deg_per_s, SPEED_DEG_PER_S
    )
    least_s = checks.number("min_duration_s", min_duration_s, 0) - ROUNDING_S
    span_s, count = checks.number("window_s", window_s, 0), runtime.thread_count(threads)
    found = _core.events.ivt(tracks.stretches, limit, span_s, ROUNDING_S, least_s, count)
    method = f"I-VT, at least {min_duration_s:g} s, speeds over {window_s:g} s; {stated}"
    return _fixations(tracks, method, *found)


def listed(
    gaze: Gaze | Trial, *, max_gap_s: float | None = MAX_GAP_S, keep_outside: bool = False
) -> Fixations:
    """Return the fixations of a recording that is a table of them, each as it stands.

    Parameters
    ----------
    gaze, keep_outside
        As for `eyemmv`. The table's rows may be held as samples, as the readers give them.
    max_gap_s
        The `moves` across a longer pause between held fixations are marked.

    Returns
    -------
    Fixations
        Times in seconds, to 2 ms where they were held, and positions in stimulus pixels.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("a.csv").write_text("start_s,duration_s,x,y\\n0,0.2,50,9\\n0.2,0.3,51,9\\n")
    >>> listed(ecogaze.read_gaze("a.csv")).duration_s.round(3).tolist()
    [0.2, 0.3]
    """
    tracks = split_tracks(gaze, max_gap_s, keep_outside)
    if tracks.are_fixations:
        tracks = split_tracks(gaze, None, keep_outside)
        edges = np.arange(len(tracks) + 1)
        duration_s = tracks.pick(tracks.gaze.columns["duration_s"]).astype(np.float64)
    elif tracks.are_held:
        edges = label_runs(tracks, FIXATION_NUMBER)
        duration_s = np.diff(edges) * tracks.step_s(edges[:-1])
    else:
        raise ValueError("the recording holds samples, and lists no fixations")
    first = edges[:-1]
    found = _fixations(tracks, LISTED, first, first, np.diff(edges), *tracks.centres(edges))
    return dataclasses.replace(found, duration_s=duration_s, method=LISTED)


def usual_fixations(gaze: Gaze, min_duration_s: float = MIN_DURATION_S) -> Fixations:
    """Return the fixations that the analyses use: a table's own, or else EyeMMV's at any rate."""
    if lists_fixations(gaze):
        return listed(gaze)
    return eyemmv(gaze, min_duration_s=min_duration_s, max_gap_s=bridging_gap_s(gaze.interval_s))


def _fixations(
    tracks: Tracks, method: str, first: Rows, last: Rows, samples: Rows, x: Doubles, y: Doubles
) -> Fixations:
    start_s, stretch = tracks.time_s[first], tracks.stretch_of(first)
    gaze, widening = tracks.gaze, math.sqrt(tracks.gaze.pixel_aspect)
    return Fixations(
        *owners(tracks, first), with_gap(tracks, method), start_s, tracks.time_s[last] - start_s,
        x, y, samples, tracks.track[stretch], stretch, gaze.size, gaze.px_per_degree,
        degrees(x * widening, gaze), degrees(y / widening, gaze),
    )  # fmt: skip
