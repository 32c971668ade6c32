"""Saccades and the eyelid's movements, from the speed profile."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._core.events import running_medians
from .tracks import ROUNDING_S, Rows, Tracks, samples_between

SPEED_WINDOW_S = 0.012

_EDGE_SHARE = 0.5  # of the least peak
# In multiples of the median speed, which is the noise.
_NOISE_TO_EDGE, _NOISE_TO_PEAK = 3.0, 5.0
# No saccade is briefer, so a slower tracker sees a lower peak.
_BRIEFEST_SACCADE_S = 0.02
# The eye wobbles after a saccade: it pauses no longer than this, and swings back no further.
_WOBBLE_PAUSE_S, _WOBBLE_DEG = 0.02, 2.0
# A glitch comes back to within this share of its farthest point.
_GLITCH_SHARE = 0.3
_BRIEFEST_BLINK_S, _NEAR_BLINK_S = 0.025, 0.03


class FastMovements(NamedTuple):
    """The samples from `first` up to `end`. Those up to `landed` are a saccade, unless a blink."""

    first: Rows
    landed: Rows
    end: Rows
    is_blink: NDArray[np.bool_]


def fast_movements(
    tracks: Tracks, degree_px: float, peak_deg_per_s: float, threads: int | None
) -> FastMovements:
    """Return the movements that stand out from the pursuit and the noise around them."""
    first, end = _fast_spans(tracks, degree_px * peak_deg_per_s, threads)
    if not len(first):
        return FastMovements(first, end, end, np.zeros(0, bool))
    samples, counts = samples_between(first, end), end - first
    starts = np.cumsum(counts) - counts
    origins = np.maximum(first - 1, tracks.edges[tracks.stretch_of(first)])
    distances = tracks.distances(np.repeat(origins, counts), samples)
    reach = np.maximum.reduceat(distances, starts)
    at_most = np.where(distances == np.repeat(reach, counts), samples, len(tracks))
    farthest = np.minimum.reduceat(at_most, starts)
    wobbles = tracks.distances(farthest, end - 1) < _WOBBLE_DEG * degree_px
    is_glitch = tracks.distances(origins, end - 1) <= _GLITCH_SHARE * reach
    landed = np.select([is_glitch, wobbles], [first, farthest + 1], end)
    return FastMovements(first, landed, end, _near_losses(tracks, first, end))


def _fast_spans(tracks: Tracks, peak: float, threads: int | None) -> tuple[Rows, Rows]:
    """Return the first sample of each movement with its wobble, and the sample after its last."""
    ticks = tracks.ticks()
    at, counts = ticks[:-1], np.diff(ticks)
    stretches = np.searchsorted(at, tracks.edges)
    velocities = tracks.velocities(SPEED_WINDOW_S, threads)
    velocities[np.isnan(velocities)] = 0
    # The velocity of pursuit and the noise are medians over ten ticks on either side.
    across, down = (running_medians(v[at], stretches) for v in (velocities.real, velocities.imag))
    velocities -= np.repeat(across + 1j * down, counts)
    speeds = np.abs(velocities)

    noise = np.maximum(
        running_medians(speeds[at], stretches), tracks.median_by_track(speeds[at], at)
    )
    coarseness = np.maximum(tracks.step_s(at) / _BRIEFEST_SACCADE_S, 1)
    fast = speeds > np.repeat(np.maximum(_EDGE_SHARE * peak, _NOISE_TO_EDGE * noise), counts)
    peaking = speeds > np.repeat(np.maximum(peak / coarseness, _NOISE_TO_PEAK * noise), counts)

    edges = tracks.cut(fast)
    runs = fast[edges[:-1]]
    first, end = edges[:-1][runs], edges[1:][runs]
    peaks = np.logical_or.reduceat(peaking, edges[:-1])[runs]

    # A movement starts at a run with a peak, and takes in those that follow without a pause.
    apart = np.diff(tracks.stretch_of(first), prepend=-1) != 0
    pauses_s = tracks.time_s[first[1:]] - tracks.time_s[end[:-1] - 1]
    apart[1:] |= pauses_s > _WOBBLE_PAUSE_S + ROUNDING_S
    chain = np.cumsum(apart) - 1
    chains, leaders = np.unique(chain[peaks], return_index=True)
    return first[peaks][leaders], end[np.searchsorted(chain, chains, side="right") - 1]


def _near_losses(tracks: Tracks, first: Rows, end: Rows) -> NDArray[np.bool_]:
    """Return which movements run into or out of lost samples, or nearly do."""
    clock_s = tracks.clock_s
    steps_s = np.diff(clock_s, prepend=0)
    after = np.flatnonzero(steps_s > _BRIEFEST_BLINK_S)
    is_loss = (steps_s[after] > 2.5 * tracks.step_s(after)) | np.isin(after, tracks.edges)
    after = after[is_loss & (tracks.track_of(after) == tracks.track_of(after - 1))]
    begun = np.searchsorted(clock_s[after - 1], clock_s[end - 1] + _NEAR_BLINK_S, side="right")
    return begun > np.searchsorted(clock_s[after], clock_s[first] - _NEAR_BLINK_S)
