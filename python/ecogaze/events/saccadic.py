"""Tables of saccades, and of EyeMMV's moves between fixations."""

import numpy as np

from .._base import checks
from .._base.arrays import Doubles
from .._data.gaze import Gaze
from .._data.trial import Trial
from .classifier import SACCADE_DEG_PER_S, classify
from .labels import SACCADE, from_labels, label_runs
from .results import Fixations, Saccades
from .tracks import MAX_GAP_S, split_tracks


def saccades(
    fixations: Fixations | Gaze | Trial,
    column: str | None = None,
    *,
    saccade_deg_per_s: float = SACCADE_DEG_PER_S,
    max_gap_s: float | None = MAX_GAP_S,
    keep_outside: bool = False,
    threads: int | None = None,
) -> Saccades:
    """Return the saccades, with onsets and ends from the speed profile, as `classify` finds them.

    None is a blink or a piece of pursuit. One that the recording's start or end cuts is left out.

    Parameters
    ----------
    fixations
        The gaze that holds them. `Fixations` alone have no speed profile, and give their `moves`.
    saccade_deg_per_s, max_gap_s, keep_outside
        As for `classify`.
    column
        Take the saccades that this column of labels marks, such as a tracker's or a coder's.

    Returns
    -------
    Saccades
        Times in seconds, and amplitudes and peak speeds in pixels and, with a scale, in degrees.

    Examples
    --------
    >>> time_s = np.arange(500) / 500
    >>> x = np.interp(time_s, [0.5, 0.54], [100, 340])
    >>> found = saccades(Gaze(time_s, x, 0 * x, px_per_degree=30))
    >>> found.amplitude_deg.tolist(), found.peak_speed_deg_per_s.round().tolist()
    ([8.0], [200.0])
    """
    if isinstance(gaze := fixations, Fixations):
        return moves(gaze)
    if column is None:
        column, gaze = "label", classify(
            gaze, saccade_deg_per_s=saccade_deg_per_s,
            max_gap_s=max_gap_s, keep_outside=keep_outside, threads=threads,
        )  # fmt: skip
    tracks = split_tracks(gaze, max_gap_s, keep_outside)
    if tracks.are_held:
        raise ValueError(
            "a table of fixations has no samples of its saccades; "
            "events.moves (--moves) gives the moves between its fixations"
        )
    runs = from_labels(gaze, column, max_gap_s=max_gap_s, keep_outside=keep_outside)
    kept = np.strings.endswith(runs.label, SACCADE) & (runs.amplitude_px >= 0)
    before, after = (samples[kept] for samples in tracks.around(label_runs(tracks, column)))
    ends = tracks.x[before], tracks.y[before], tracks.x[after], tracks.y[after]
    runs = runs.take(kept)
    return Saccades(
        runs.observer, runs.columns, runs.method,
        runs.start_s, runs.duration_s, *ends, runs.amplitude_px, _angles_deg(*ends),
        np.zeros(len(runs), bool),
        runs.peak_speed_px_per_s, runs.amplitude_deg, runs.peak_speed_deg_per_s,
    )  # fmt: skip


def moves(fixations: Fixations) -> Saccades:
    """Return the moves from each fixation to the next of the same observer, trial and eye.

    EyeMMV and EyeTrackUAV2 call these saccades, but a move may be a blink or a piece of pursuit.

    Parameters
    ----------
    fixations
        From `eyemmv`, `idt`, `ivt` or `listed`.

    Returns
    -------
    Saccades
        Times in seconds, amplitudes in pixels and directions in degrees.

    Examples
    --------
    >>> gaze = Gaze(np.arange(6) / 20, x=[9, 10, 11, 90, 90, 90], y=[5] * 6)
    >>> found = moves(ecogaze.events.eyemmv(gaze, radius_px=20))
    >>> found.amplitude_px.tolist(), found.angle_deg.tolist()
    ([80.0], [90.0])
    """
    checks.instance("fixations", fixations, Fixations)
    pairs = np.flatnonzero(fixations.track[1:] == fixations.track[:-1])
    origin, target = fixations.take(pairs), fixations.take(pairs + 1)
    ends, amplitude_deg = (origin.x, origin.y, target.x, target.y), None
    if fixations.x_deg is not None and fixations.y_deg is not None:
        amplitude_deg = np.hypot(np.diff(fixations.x_deg), np.diff(fixations.y_deg))[pairs]
    return Saccades(
        origin.observer, origin.columns, f"Moves between fixations. {origin.method}",
        origin.end_s, target.start_s - origin.end_s, *ends,
        np.hypot(target.x - origin.x, target.y - origin.y), _angles_deg(*ends),
        origin.stretch != target.stretch, amplitude_deg=amplitude_deg,
    )  # fmt: skip


def _angles_deg(start_x: Doubles, start_y: Doubles, end_x: Doubles, end_y: Doubles) -> Doubles:
    return np.degrees(np.arctan2(end_x - start_x, end_y - start_y)) % 360
