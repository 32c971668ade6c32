"""The amplitudes of gaze shifts, as in sections IV-B and IV-E of Boccignone & Ferraro (2014)."""

import dataclasses
import itertools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base import checks, tables
from .._base.arrays import Doubles, read_only
from .._data.gaze import Gaze
from .._data.trial import Trial
from ..events.classifier import classify
from ..events.labels import FIXATION, PURSUIT, SACCADE, from_labels
from ..events.tracks import MAX_GAP_S, ROUNDING_S, Rows, Tracks, bridging_gap_s, split_tracks

# Samples further apart than this many usual steps have a lost one between them.
_LONGEST_STEP = 1.5
# With this share of steps that are exactly 0, the samples only repeat the places of fixations.
_HELD_SHARE = 0.7
# With these, unlabelled samples are classified.
_LONGEST_CLASSIFIED_S, _FEWEST_SACCADES = 0.0105, 100


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Shifts(tables.Tabular):
    """Gaze shifts, as read-only columns.

    Attributes
    ----------
    observer, amplitude_px
        Whose shift it is, and its length.
    label
        "fixation", "pursuit" or "saccade", or a simulated observer's action; None if unlabelled.
    step_s
        The usual time that a step takes: a frame's, unless the tracker was slower.
    size
        The frame's (width, height), if known.
    method
        How the shifts were measured, in words.
    persistence
        For simulated observers, the mean cosine between consecutive steps of a fixation.
    """

    observer: NDArray[Any]
    amplitude_px: Doubles
    label: NDArray[np.str_] | None
    step_s: float
    size: checks.Size | None
    method: str
    persistence: float | None = None

    def __post_init__(self) -> None:
        arrays = {name: v for name, v in vars(self).items() if isinstance(v, np.ndarray)}
        vars(self).update({name: read_only(values) for name, values in arrays.items()})

    def __len__(self) -> int:
        return len(self.amplitude_px)

    def table(self) -> tables.Columns:
        """Return a row for each shift."""
        return tables.Columns({n: v for n, v in vars(self).items() if isinstance(v, np.ndarray)})


def measure_shifts(
    gaze: Gaze | Trial, fps: float | None = None, *, labelled: bool = True
) -> Shifts:
    """Return the amplitudes of the shifts of all observers.

    Without labels, a shift is the step from one frame's first sample to the next frame's. With a
    ``label`` column, saccades are measured end to end, and such steps are taken only within a
    fixation or a pursuit. With a simulation's ``action`` column, each step has its action.
    Where samples only repeat the places of fixations, the jumps between those are the saccades.
    Unlabelled samples at 100 Hz or more are classified first, if they hold 100 saccades.
    Samples that are lost or off the frame give no shift.

    Parameters
    ----------
    gaze
        Samples, as a `Gaze` or a `Trial`. Each observer's trials are taken alone.
    fps
        The video's frame rate; by default ``gaze.fps``.
    labelled
        False ignores labels and actions, and classifies nothing.

    Returns
    -------
    Shifts
        Their amplitudes, in stimulus pixels.

    Examples
    --------
    >>> gaze = Gaze(np.arange(5) / 20, x=[0, 1, 3, 7, 3], y=[0, 0, 4, 0, 9], fps=10)
    >>> measure_shifts(gaze).amplitude_px.tolist()
    [5.0, 5.0]
    """
    given, tracks = gaze, split_tracks(gaze, None)
    if tracks.are_fixations:
        raise ValueError("shifts need gaze samples, but this is a table of fixations")
    gaze = tracks.gaze
    rate = gaze.known_fps if fps is None else checks.positive("fps", fps)
    origins, targets, step_s = _frame_steps(tracks, rate)
    column = _event_column(gaze) if labelled else None
    steps = Shifts(
        tracks.pick(gaze.observer, origins), tracks.distances(origins, targets),
        None, step_s, gaze.size, f"steps of {step_s * 1000:.3g} ms",
    )  # fmt: skip
    if labelled and column != "action" and _are_held(steps, tracks):
        return _between_held(steps, tracks)
    if column is None:
        return (labelled and _by_classifier(given, rate)) or steps
    if column == "label" or (targets - origins > 1).any():
        return _by_event(steps, tracks, origins, targets, column)

    action = tracks.pick(gaze.columns[column], targets).astype(str)
    vectors = np.column_stack([c[targets] - c[origins] for c in (tracks.x, tracks.y)])
    return dataclasses.replace(
        steps,
        label=action,
        method=f"{steps.method}, by the action column",
        persistence=persistence(vectors, action == FIXATION),
    )


def persistence(vectors: Doubles, counted: NDArray[np.bool_]) -> float:
    """Return the mean cosine between (x, y) vectors that follow each other along the first axis."""
    directions = np.arctan2(vectors[..., 1], vectors[..., 0])
    cosines = np.cos(np.diff(directions, axis=0))[counted[1:] & counted[:-1]]
    return float(cosines.sum() / max(len(cosines), 1))


def _by_classifier(gaze: Gaze | Trial, fps: float) -> Shifts | None:
    """Return labelled shifts, if the tracker is fast enough to show plenty of whole saccades."""
    samples = gaze.gaze if isinstance(gaze, Trial) else gaze
    if (samples.interval_s or 1) > _LONGEST_CLASSIFIED_S or not (
        samples.size or samples.px_per_degree
    ):
        return None
    found = measure_shifts(classify(gaze), fps)
    is_plenty = np.count_nonzero(found.label == SACCADE) >= _FEWEST_SACCADES
    return dataclasses.replace(found, method=f"classified {found.method}") if is_plenty else None


def _by_event(steps: Shifts, tracks: Tracks, origins: Rows, targets: Rows, column: str) -> Shifts:
    """Return the steps that lie within one fixation or pursuit, and the whole saccades."""
    labels = tracks.gaze.columns[column]
    runs = tracks.cut(tracks.pick(labels))
    run = np.searchsorted(runs, origins, side="right") - 1
    label = np.strings.lower(tracks.pick(labels, runs[:-1]).astype(str))[run]
    slow = (targets < runs[run + 1]) & np.isin(label, [FIXATION, PURSUIT])

    longest_s = bridging_gap_s(steps.step_s)
    events = from_labels(tracks.gaze, column, max_gap_s=longest_s, keep_outside=True)
    leaps = events.take(np.strings.endswith(events.label, SACCADE) & (events.amplitude_px >= 0))
    return dataclasses.replace(
        steps,
        observer=np.concatenate([steps.observer[slow], leaps.observer]),
        amplitude_px=np.concatenate([steps.amplitude_px[slow], leaps.amplitude_px]),
        label=np.concatenate([label[slow], np.full(len(leaps), SACCADE)]),
        method=f"saccades end to end, and {steps.method} within fixation and pursuit",
    )


def _event_column(gaze: Gaze) -> str | None:
    """Return the column that names eye movements; one of these names may hold anything else."""
    for name in ("label", "action"):
        _, words = tables.encode(gaze.columns.get(name, np.empty(0)))
        if any(str(word).lower().endswith((FIXATION, PURSUIT, SACCADE)) for word in words):
            return name
    return None


def _are_held(steps: Shifts, tracks: Tracks) -> bool:
    if np.count_nonzero(steps.amplitude_px == 0) <= _HELD_SHARE * len(steps):
        return False
    # A coarse tracker also stands still, but has samples along its saccades.
    moves = (np.diff(tracks.x) != 0) | (np.diff(tracks.y) != 0)
    has_saccades = SACCADE in tracks.gaze.columns.get("label", ())
    return not has_saccades and 2 * int((moves[1:] & moves[:-1]).sum()) <= int(moves.sum())


def _between_held(steps: Shifts, tracks: Tracks) -> Shifts:
    """Return the steps that stay in place, and the jumps, during which there are no samples."""
    origins = np.arange(len(tracks) - 1)
    is_brief = np.diff(tracks.time_s) <= MAX_GAP_S + steps.step_s
    is_brief[tracks.edges[1:-1] - 1] = False
    jumps_px = tracks.distances(origins, origins + 1)
    jumps, still = origins[is_brief & (jumps_px > 0)], steps.amplitude_px == 0
    return dataclasses.replace(
        steps,
        observer=np.concatenate([steps.observer[still], tracks.pick(tracks.gaze.observer, jumps)]),
        amplitude_px=np.concatenate([steps.amplitude_px[still], jumps_px[jumps]]),
        label=np.repeat([FIXATION, SACCADE], [still.sum(), len(jumps)]),
        method=f"jumps between held positions as saccades, and {steps.method} on them",
    )


def _frame_steps(tracks: Tracks, fps: float) -> tuple[Rows, Rows, float]:
    """Return the samples at which the steps start and end, and the usual time between them."""
    frames = np.floor((tracks.time_s + ROUNDING_S) * fps)
    for start, end in itertools.pairwise(tracks.edges):
        periods_s = np.diff(tracks.time_s[start:end][:1000])
        if 2 * np.count_nonzero(periods_s * fps > 0.9) > np.count_nonzero(periods_s):
            # One sample a frame at most: jitter must not make a frame lose it to a neighbour.
            frames[start:end] = tracks.time_s[start:end]
    firsts = tracks.cut(frames)[:-1]
    same_track = np.diff(tracks.stretch_of(firsts)) == 0
    origins, targets = firsts[:-1][same_track], firsts[1:][same_track]
    if not len(origins):
        return origins, targets, 1 / fps
    steps_s = tracks.time_s[targets] - tracks.time_s[origins]
    usual = np.abs(steps_s / np.sort(steps_s)[len(steps_s) // 2] - 1) <= _LONGEST_STEP - 1 + 1e-3
    return origins[usual], targets[usual], float(steps_s[usual].mean())
