"""A label for every sample: fixation, saccade or smooth pursuit."""

import numpy as np
from numpy.typing import NDArray

from .._base import checks
from .._data.columns import Coded
from .._data.gaze import Gaze
from .._data.trial import Trial
from .fast_movements import fast_movements
from .labels import FIXATION, LISTED, PURSUIT, SACCADE
from .pursuit import pursued_samples
from .tracks import MAX_GAP_S, ROUNDING_S, Tracks, samples_between, split_tracks

LABELS = (FIXATION, SACCADE, PURSUIT, "blink", "lost", "other")
_FIXATION, _SACCADE, _PURSUIT, _BLINK, _LOST, _OTHER = range(len(LABELS))

SACCADE_DEG_PER_S = 40.0
# Pursuit stands still for up to this long where it turns round.
_TURN_S = 0.1


def classify(
    gaze: Gaze | Trial,
    *,
    saccade_deg_per_s: float = SACCADE_DEG_PER_S,
    pursuit_deg_per_s: float = 0.4,
    pursuit_deg: float = 1.0,
    pursuit: bool = True,
    min_duration_s: float = 0.04,
    max_gap_s: float | None = MAX_GAP_S,
    keep_outside: bool = False,
    threads: int | None = None,
) -> Gaze:
    """Return `gaze` with a ``label`` column: fixation, saccade, pursuit, blink, lost or other.

    Degrees come from ``gaze.px_per_degree``; without it, 0.03 of the frame's diagonal counts as
    0.7°. ``metadata["labels"]`` says which.

    Parameters
    ----------
    gaze, max_gap_s, keep_outside
        As for `eyemmv`.
    saccade_deg_per_s
        The least peak speed of a saccade, over that of any pursuit; it rises with the noise. A fast
        movement into or out of lost samples is the eyelid's, and is labelled a blink.
    pursuit_deg_per_s, pursuit_deg
        Between saccades, pursuit is a movement above this speed that covers this much in about
        0.8 s. Less is needed, down to 0.4 of it, the less ground the saccades around it cover.
    pursuit
        False finds none. Nor is there any in a `Trial` whose stimulus is a still picture.
    min_duration_s
        A briefer rest is no fixation: it joins the pursuit or blink beside it, or is "other".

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
    tracks = split_tracks(gaze, max_gap_s, keep_outside).as_seen()
    pursuit = pursuit and not (isinstance(gaze, Trial) and gaze.stimulus.is_still)
    gaze = gaze.gaze if isinstance(gaze, Trial) else gaze
    if tracks.are_fixations:
        raise ValueError("classifying needs gaze samples, but this is a table of fixations")
    if gaze.px_per_degree is None and gaze.size is None:
        raise ValueError("saccades need px_per_degree (--px-per-degree) or the frame size")
    degree_px, stated = tracks.threshold("a degree", None, None, 1.0)
    peak = checks.positive("saccade_deg_per_s", saccade_deg_per_s)
    creep = checks.number("pursuit_deg_per_s", pursuit_deg_per_s, 0)
    reach = checks.number("pursuit_deg", pursuit_deg, 0)
    least_s = checks.number("min_duration_s", min_duration_s, 0)

    found = np.full(len(tracks), _FIXATION, np.int8)
    if len(tracks) and not tracks.are_held:
        with np.errstate(over="ignore", invalid="ignore"):
            fast = fast_movements(tracks, degree_px, peak, threads)
            if pursuit:
                found[pursued_samples(tracks, fast, degree_px, creep, reach)] = _PURSUIT
        found[samples_between(fast.first, fast.landed)] = _SACCADE
        found[samples_between(fast.first[fast.is_blink], fast.end[fast.is_blink])] = _BLINK
        found = _without_brief_fixations(tracks, found, least_s)
    codes = np.full(len(gaze), _LOST, np.int8)
    codes[slice(None) if tracks.rows is None else tracks.rows] = found
    slow = f"pursuit above {creep:g}°/s and {reach:g}°" if pursuit else "no pursuit"
    method = (
        f"Classified: saccades above {peak:g}°/s, {slow}, fixations from {least_s:g} s; {stated}"
    )
    return gaze.replace(
        columns=gaze.columns | {"label": Coded(codes, np.array(LABELS))},
        metadata={**gaze.metadata, "labels": LISTED if tracks.are_held else method},
    )


def _without_brief_fixations(
    tracks: Tracks, codes: NDArray[np.int8], least_s: float
) -> NDArray[np.int8]:
    edges = tracks.cut(codes)
    first, own = edges[:-1], codes[edges[:-1]]
    before, after = tracks.around(edges)
    duration_s = tracks.time_s[after] - tracks.time_s[first] + ROUNDING_S
    beside = codes[np.stack([before, after])]
    is_brief = (own == _FIXATION) & (duration_s < least_s)
    is_turn = (own == _FIXATION) & (duration_s < _TURN_S) & (beside == _PURSUIT).all(axis=0)
    joins = [is_brief & (beside == code).any(axis=0) for code in (_PURSUIT, _BLINK)]
    own = np.select([is_turn | joins[0], joins[1], is_brief], [_PURSUIT, _BLINK, _OTHER], own)
    return np.repeat(own, np.diff(edges))
