"""From a label for each sample to events, and the agreement between two sets of labels."""

import math

import numpy as np
from numpy.typing import ArrayLike

from .._base import tables
from .._data.gaze import Gaze
from .._data.trial import Trial
from .results import Events, degrees, owners, with_gap
from .tracks import FIXATION_NUMBER, MAX_GAP_S, Rows, Tracks, merged_rows, split_tracks

FIXATION, SACCADE, PURSUIT = "fixation", "saccade", "pursuit"
LISTED = "The recording lists fixations, so none were detected."

# A wider window would flatten the peaks of small saccades.
_PEAK_WINDOW_S = 0.008


def from_labels(
    gaze: Gaze | Trial,
    column: str = "label",
    *,
    max_gap_s: float | None = MAX_GAP_S,
    keep_outside: bool = False,
) -> Events:
    """Return the runs of equal labels, from `classify`, a tracker or a coder, as events.

    Lost samples are passed over, and no event spans a gap of more than `max_gap_s`. The fixations
    of a table of them stay apart.

    Parameters
    ----------
    gaze, max_gap_s, keep_outside
        As for `eyemmv`.
    column
        The one of ``gaze.columns`` that has the labels.

    Returns
    -------
    Events
        Times in seconds, positions in pixels, and amplitudes and peak speeds in degrees too.

    Examples
    --------
    >>> labels = ["fixation", "saccade", "fixation"]
    >>> gaze = Gaze([0, 0.02, 0.04], [0, 10, 30], [0, 0, 40], columns={"label": labels})
    >>> from_labels(gaze).amplitude_px.tolist()
    [0.0, 50.0, 0.0]
    """
    tracks = split_tracks(gaze, max_gap_s, keep_outside)
    gaze = tracks.gaze
    if column not in gaze.columns:
        raise ValueError(f"the gaze has no {column!r} column; events.classify can label it")
    edges = label_runs(tracks, column)
    first, last, (before, after) = edges[:-1], edges[1:] - 1, tracks.around(edges)
    label = np.strings.lower(tracks.values(column, first).astype(str))

    leaps = np.strings.endswith(label, SACCADE)
    origin, target = np.where(leaps, before, first), np.where(leaps, after, last)
    unknown = np.where(leaps & ((before == first) | (after == last)), np.nan, 0)
    start_s = tracks.time_s[first]
    end_s = tracks.time_s[last] + tracks.step_s(last) if tracks.are_held else tracks.time_s[after]
    peaks = np.fmax.reduceat(tracks.as_seen().speeds(_PEAK_WINDOW_S, None), first)
    peaks[:] = np.nan if tracks.are_held else peaks
    method = gaze.metadata.get("labels", f"From the column {column!r}.")
    return Events(
        *owners(tracks, first), LISTED if tracks.are_held else with_gap(tracks, method),
        start_s, end_s - start_s, label, *tracks.centres(edges),
        tracks.distances(origin, target) + unknown, peaks,
        degrees(tracks.as_seen().distances(origin, target) + unknown, gaze), degrees(peaks, gaze),
    )  # fmt: skip


def label_runs(tracks: Tracks, column: str) -> Rows:
    """Return the edges of the runs of one label, in which a table's fixations stay apart."""
    names = [column, FIXATION_NUMBER] if tracks.are_held else [column]
    edges = tracks.cut(*(tracks.pick(tracks.gaze.columns.codes(name)) for name in names))
    heads = (tables.run_starts(tracks.values(name, edges[:-1])) for name in names)
    return merged_rows(tracks.edges, *(edges[starts] for starts in heads))


def kappa(first: ArrayLike, second: ArrayLike) -> float:
    """Return Cohen's kappa between two labellings of the same samples.

    Parameters
    ----------
    first, second
        A label for each sample.

    Returns
    -------
    float
        1 for full agreement, 0 for chance, and NaN if both give one label throughout.

    Examples
    --------
    >>> kappa(["a", "a", "b", "b"], ["a", "b", "b", "b"])
    0.5
    """
    one, other = np.asarray(first), np.asarray(second)
    if one.ndim != 1 or one.shape != other.shape or not len(one):
        raise ValueError(f"kappa needs two lists of one length, got {one.shape} and {other.shape}")
    starts = merged_rows(tables.run_starts(one), tables.run_starts(other))
    shares = np.diff(starts, append=len(one)) / len(one)
    # Labels come in long runs, so only the first of each is sorted.
    names, codes = np.unique(np.concatenate([one[starts], other[starts]]), return_inverse=True)
    halves = codes.reshape(2, -1)
    totals = [np.bincount(half, shares, len(names)) for half in halves]
    chance, agreed = float(totals[0] @ totals[1]), float(shares @ (halves[0] == halves[1]))
    return (agreed - chance) / (1 - chance) if chance < 1 else math.nan
