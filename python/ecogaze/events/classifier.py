"""A label for every sample: fixation, saccade or smooth pursuit."""

import itertools

import numpy as np
from numpy.typing import NDArray

from .._base import checks
from .._base.arrays import Doubles
from .._data.gaze import Gaze
from .._data.trial import Trial
from .labels import FIXATION, PURSUIT, SACCADE
from .tracks import MAX_GAP_S, ROUNDING_S, Rows, Tracks, split_tracks

LABELS = (FIXATION, SACCADE, PURSUIT, "blink", "lost")
_FIXATION, _SACCADE, _PURSUIT, _BLINK, _LOST = range(len(LABELS))

_SACCADE_WINDOW_S = 0.012
_PURSUIT_WINDOW_S = 0.3
# A saccade's edges are faster than this many times the track's median speed, which is its noise.
_TIMES_NOISE = 4
_PEAK_TO_EDGE = 2
# No saccade is briefer, so a slower tracker sees a lower peak.
_BRIEFEST_SACCADE_S = 0.02
# The eye wobbles after a saccade: it pauses no longer than this, and swings back no further.
_WOBBLE_PAUSE_S, _WOBBLE_DEG = 0.02, 2.0
_BRIEFEST_BLINK_S = 0.025
_NOISE_SAMPLES = 20_000


def classify(
    gaze: Gaze | Trial,
    *,
    saccade_deg_per_s: float = 50.0,
    pursuit_deg_per_s: float = 0.4,
    pursuit_deg: float = 1.0,
    max_gap_s: float | None = MAX_GAP_S,
    keep_outside: bool = False,
    threads: int | None = None,
) -> Gaze:
    """Return `gaze` with a ``label`` column: fixation, saccade, pursuit, blink or lost.

    Degrees come from ``gaze.px_per_degree``; without it, 0.03 of the frame's diagonal counts as
    0.7°. ``metadata["labels"]`` says which.

    Parameters
    ----------
    gaze, max_gap_s, keep_outside
        As for `eyemmv`.
    saccade_deg_per_s
        The least peak speed of a saccade; in a noisy recording it rises with the noise. A fast
        movement into or out of lost samples is the eyelid's, and is labelled a blink.
    pursuit_deg_per_s, pursuit_deg
        Between saccades, pursuit is a movement that stays above this speed for this far.

    Returns
    -------
    Gaze
        The same samples, each with its label. Those off the frame are labelled lost.

    Examples
    --------
    >>> time_s = np.arange(200) / 100
    >>> x = np.interp(time_s, [0, 1, 1.04, 2], [0, 0, 200, 400])
    >>> labelled = classify(Gaze(time_s, x, 0 * x, px_per_degree=30))
    >>> labelled.columns["label"][[50, 102, 150]].tolist()
    ['fixation', 'saccade', 'pursuit']
    """
    tracks = split_tracks(gaze, max_gap_s, keep_outside)
    gaze = gaze.gaze if isinstance(gaze, Trial) else gaze
    if tracks.are_fixations:
        raise ValueError("classifying needs gaze samples, but this is a table of fixations")
    if gaze.px_per_degree is None and gaze.size is None:
        raise ValueError("classifying needs px_per_degree (--px-per-degree) or the frame size")
    degree_px, stated = tracks.threshold("a degree", None, None, 1.0)
    peak = degree_px * checks.positive("saccade_deg_per_s", saccade_deg_per_s)
    creep = degree_px * checks.number("pursuit_deg_per_s", pursuit_deg_per_s, 0)
    reach = degree_px * checks.number("pursuit_deg", pursuit_deg, 0)

    codes = np.full(len(gaze), _LOST, np.int8)
    if len(tracks):
        first, end = _fast_movements(tracks, peak, threads)
        with np.errstate(over="ignore"):
            found = _label_slow_movements(tracks, first, end, creep, reach, threads)
            _label_fast_movements(tracks, first, end, _WOBBLE_DEG * degree_px, found)
        codes[slice(None) if tracks.rows is None else tracks.rows] = found
    return gaze.replace(
        columns={**gaze.columns, "label": np.array(LABELS).take(codes)},
        metadata={**gaze.metadata, "labels": f"Classified by speed and reach; {stated}"},
    )


def _fast_movements(tracks: Tracks, peak: float, threads: int | None) -> tuple[Rows, Rows]:
    """Return the first sample of each saccade with its wobble, and the sample after its last."""
    speeds = tracks.speeds(_SACCADE_WINDOW_S, threads)
    fast, peaking = np.zeros((2, len(tracks)), bool)
    track_starts = tracks.edges[np.flatnonzero(np.diff(tracks.track, prepend=-1))]
    for start, stop in itertools.pairwise([*track_starts, len(tracks)]):
        own = speeds[start:stop]
        some = own[:: 1 + len(own) // _NOISE_SAMPLES]
        some = some[some >= 0]
        edge = max(peak / _PEAK_TO_EDGE, _TIMES_NOISE * np.median(some) if len(some) else 0)
        period_s = np.median(np.diff(tracks.time_s[start:stop][:100])) if len(some) else 0
        fast[start:stop] = own > edge
        peaking[start:stop] = own > edge * _PEAK_TO_EDGE / max(1, period_s / _BRIEFEST_SACCADE_S)

    edges = tracks.cut(fast)
    runs = fast[edges[:-1]]
    first, end = edges[:-1][runs], edges[1:][runs]
    peaks = np.logical_or.reduceat(peaking, edges[:-1])[runs]

    # A movement starts at a run with a peak, and takes in those that follow without a pause.
    apart = np.ones(len(first), bool)
    apart[1:] = (
        tracks.time_s[first[1:]] - tracks.time_s[end[:-1] - 1] > _WOBBLE_PAUSE_S + ROUNDING_S
    )
    apart |= np.diff(tracks.stretch_of(first), prepend=-1) != 0
    chain = np.cumsum(apart) - 1
    chains, leaders = np.unique(chain[peaks], return_index=True)
    return first[peaks][leaders], end[np.searchsorted(chain, chains, side="right") - 1]


def _label_slow_movements(
    tracks: Tracks, first: Rows, end: Rows, creep: float, reach: float, threads: int | None
) -> NDArray[np.int8]:
    """Return fixation or pursuit for every sample; a fast movement gets what follows it."""
    between = np.unique(np.concatenate([tracks.edges, first, end]))
    moving = tracks.speeds(_PURSUIT_WINDOW_S, threads, between) > creep
    edges = np.union1d(between, tracks.cut(moving))
    starts = edges[:-1]
    extent = np.hypot(*(_ranges(values, starts) for values in (tracks.x, tracks.y)))
    pursued = moving[starts] & (extent > reach)
    fast = np.searchsorted(starts, _samples_between(first, end), side="right") - 1
    following = np.repeat(np.searchsorted(starts, end), end - first)
    pursued[fast] = np.append(pursued, False)[following]
    return np.repeat(np.where(pursued, _PURSUIT, _FIXATION).astype(np.int8), np.diff(edges))


def _label_fast_movements(
    tracks: Tracks, first: Rows, end: Rows, wobble_px: float, codes: NDArray[np.int8]
) -> None:
    """Mark each movement as a blink, or as a saccade up to its farthest point."""
    if not len(first):
        return
    samples, counts = _samples_between(first, end), end - first
    starts = np.cumsum(counts) - counts
    origins = np.maximum(first - 1, tracks.edges[tracks.stretch_of(first)])
    distances = tracks.distances(np.repeat(origins, counts), samples)
    at_most = distances == np.repeat(np.maximum.reduceat(distances, starts), counts)
    farthest = np.minimum.reduceat(np.where(at_most, samples, len(tracks)), starts)
    wobbles = tracks.distances(farthest, end - 1) < wobble_px
    codes[_samples_between(first, np.where(wobbles, farthest + 1, end))] = _SACCADE

    losses = _samples_after_losses(tracks)
    blinks = np.searchsorted(losses, end, side="right") > np.searchsorted(losses, first)
    codes[_samples_between(first[blinks], end[blinks])] = _BLINK


def _samples_after_losses(tracks: Tracks) -> Rows:
    after_gaps: Rows = tracks.edges[1:-1][tracks.track[1:] == tracks.track[:-1]]
    if tracks.rows is None:
        return after_gaps
    steps_s = np.diff(tracks.time_s)
    # Rows can be missing from a track because they are another's, so the time must tell as well.
    long = steps_s > max(_BRIEFEST_BLINK_S, 2.5 * np.median(steps_s) if len(steps_s) else 0)
    return np.union1d(after_gaps, np.flatnonzero(long & (np.diff(tracks.rows) > 1)) + 1)


def _ranges(values: Doubles, starts: Rows) -> Doubles:
    ranges: Doubles = np.maximum.reduceat(values, starts) - np.minimum.reduceat(values, starts)
    return ranges


def _samples_between(first: Rows, end: Rows) -> Rows:
    counts = end - first
    samples: Rows = np.arange(counts.sum()) + np.repeat(end - np.cumsum(counts), counts)
    return samples
