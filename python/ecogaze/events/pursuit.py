"""Smooth pursuit, told from the drift of fixations by how far it carries the gaze."""

import itertools
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._base.arrays import Doubles
from .fast_movements import FastMovements
from .tracks import TICK_S, Rows, Tracks, samples_between, span_of

# The eye glides on for this long after a saccade, and the lid after a blink.
_SETTLING_S, _REOPENING_S = 0.04, 0.1
_SPEED_SPAN_S = 0.3
# The short span finds where pursuit begins, and the long one finds it where it is slow.
_REACH_SPANS_S = (0.4, 0.8, 1.6)
# Someone whose saccades cover this much is scanning a scene, and drifts further between them.
_SCANNING_DEG_PER_S, _SCANNING_SPAN_S = 10.0, 8.0
_LEAST_REACH_SHARE = 0.4
_JITTER_TO_REACH = 1.5
_LONGEST_JUMP_DEG = 90.0


def pursued_samples(
    tracks: Tracks, fast: FastMovements, degree_px: float, creep_deg_per_s: float, reach_deg: float
) -> NDArray[np.bool_]:
    """Return whether each sample is pursuit; a fast movement gets the answer of what follows."""
    unsettled = _unsettled(tracks, fast)
    pieces, edges = tracks.cut(unsettled), tracks.ticks(unsettled)
    is_calm, counts = ~unsettled[edges[:-1]], np.diff(edges)
    at = edges[:-1][is_calm]
    if not len(at):
        return np.zeros(len(tracks), bool)

    # From here on there is one value for each calm tick. A piece runs between fast movements.
    x, y = tracks.centres(edges)
    place = (x + 1j * y)[is_calm] / degree_px
    time_s = (np.add.reduceat(tracks.clock_s, edges[:-1]) / counts)[is_calm]
    piece = span_of(pieces, at)

    def moved(first: Rows, last: Rows) -> Doubles:
        return np.abs(place.take(last) - place.take(first))

    # A movement that comes back on itself has still gone as far as a shorter span shows.
    spans = (moved(*_window(time_s, span_s, piece)) for span_s in _REACH_SPANS_S)
    reach = np.cbrt(math.prod(itertools.accumulate(spans, np.maximum)))
    scanning = _saccade_travel(place, time_s, piece, tracks.track_of(at)) / _SCANNING_DEG_PER_S
    needed = reach_deg * np.maximum(np.sqrt(scanning), _LEAST_REACH_SHARE)
    first, last = _window(np.arange(float(len(at))), 2, piece)
    jitter = tracks.median_by_track(np.abs(place[first] - 2 * place + place[last]), at)
    first, last = _window(time_s, _SPEED_SPAN_S, piece)
    pursued = reach > np.maximum(needed, _JITTER_TO_REACH * jitter)
    pursued &= moved(first, last) >= creep_deg_per_s * (time_s[last] - time_s[first])

    stretch_edges = np.searchsorted(edges, tracks.edges)
    calm_before, ticks = np.append(0, np.cumsum(is_calm)), np.diff(stretch_edges)
    own_first, own_end = calm_before[stretch_edges[:-1]], calm_before[stretch_edges[1:]]
    nearest = np.minimum(calm_before[:-1], np.repeat(own_end - 1, ticks))
    return np.repeat(pursued[nearest] & np.repeat(own_end > own_first, ticks), counts)


def _unsettled(tracks: Tracks, fast: FastMovements) -> NDArray[np.bool_]:
    clock_s = tracks.clock_s
    until_s = clock_s[fast.end - 1] + np.where(fast.is_blink, _REOPENING_S, _SETTLING_S)
    unsettled = np.zeros(len(tracks), bool)
    unsettled[samples_between(fast.first, np.searchsorted(clock_s, until_s - TICK_S / 100))] = True
    return unsettled


def _window(times: Doubles, span: float, group: Rows) -> tuple[Rows, Rows]:
    """Return the first and last tick of its own group that are within half a span of each."""
    # The margin keeps rounding from deciding on ticks that are exactly half a span apart.
    return _core.events.rows_around(times, span / 2 + TICK_S / 100, group)


def _saccade_travel(place: NDArray[Any], time_s: Doubles, piece: Rows, track: Rows) -> Doubles:
    """Return the degrees a second that the jumps between pieces cover around each tick."""
    is_jump = (np.diff(piece) != 0) & (np.diff(track) == 0)
    jumps = np.fmin(np.abs(np.diff(place)), _LONGEST_JUMP_DEG) * is_jump
    total, (first, last) = np.append(0, jumps.cumsum()), _window(time_s, _SCANNING_SPAN_S, track)
    return np.asarray((total[last] - total[first]) / (time_s[last] - time_s[first] + TICK_S))
