"""From a label for each sample to events, and the agreement between two sets of labels."""

import math

import numpy as np
from numpy.typing import ArrayLike

from .._data.gaze import Gaze
from .._data.trial import Trial
from .results import Events, owners
from .tracks import MAX_GAP_S, split_tracks

FIXATION, SACCADE, PURSUIT = "fixation", "saccade", "pursuit"


def from_labels(
    gaze: Gaze | Trial,
    column: str = "label",
    *,
    max_gap_s: float | None = MAX_GAP_S,
    keep_outside: bool = False,
) -> Events:
    """Return the runs of equal labels, from `classify`, a tracker or a coder, as events.

    Lost samples are passed over, and no event spans a gap of more than `max_gap_s`.

    Parameters
    ----------
    gaze, max_gap_s, keep_outside
        As for `eyemmv`.
    column
        The one of ``gaze.columns`` that has the labels.

    Returns
    -------
    Events
        Times in seconds, and positions and amplitudes in pixels.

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
    edges = tracks.cut(tracks.pick(gaze.columns[column]))
    first, last = edges[:-1], edges[1:] - 1
    label = np.strings.lower(tracks.pick(gaze.columns[column], first).astype(str))

    stretch = tracks.stretch_of(first)
    before = np.maximum(first - 1, tracks.edges[stretch])
    after = np.minimum(last + 1, tracks.edges[stretch + 1] - 1)
    leaps = np.strings.endswith(label, SACCADE)
    origin, target = np.where(leaps, before, first), np.where(leaps, after, last)
    amplitude = tracks.distances(origin, target)
    amplitude[leaps & ((before == first) | (after == last))] = np.nan

    start_s = tracks.time_s[first]
    method = gaze.metadata.get("labels", f"From the column {column!r}.")
    return Events(
        *owners(tracks, first), method, start_s, tracks.time_s[after] - start_s,
        label, *tracks.centres(edges), amplitude,
    )  # fmt: skip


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
    starts = np.flatnonzero(np.append(True, (one[1:] != one[:-1]) | (other[1:] != other[:-1])))
    shares = np.diff(starts, append=len(one)) / len(one)
    # Labels come in long runs, so only the first of each is sorted.
    names, codes = np.unique(np.concatenate([one[starts], other[starts]]), return_inverse=True)
    halves = codes.reshape(2, -1)
    totals = [np.bincount(half, shares, len(names)) for half in halves]
    chance, agreed = float(totals[0] @ totals[1]), float(shares @ (halves[0] == halves[1]))
    return (agreed - chance) / (1 - chance) if chance < 1 else math.nan
