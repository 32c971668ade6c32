"""The audit of times: each eye of each observer must have one time line in each trial."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base import suffixes, tables
from .._data.gaze import Gaze
from ..eyes import EYE_COLUMNS, Recording
from . import values
from .grouping import RowGroups, group, tracks_of
from .text import File

_RESTART_S = 0.25  # a smaller fall of the clock is samples out of turn
_MOST_RESTARTS = 0.2  # with a larger share of falls, the rows are in no order at all
_MANY_REPEATS = 0.05
_COARSEST_CLOCK_S = 0.25
_MAX_CANDIDATES, _FEWEST_ROWS = 40, 3
_SHORTEST_VIEWING_S = 1.0  # shorter stretches may be numbered fixations
_NO_CANDIDATES = {
    *EYE_COLUMNS,
    "trial",
    "stimulus",
    "eye",
    "frame",
    "order",
    "duration_s",
    "button",
}
_RECORDING_FILE = re.compile(r".+\.(asc|edf|idf|tsv|csv|txt|mat|hdf5|gazedata|xlsx?)", re.I)
_PERSON = re.compile(r"(o|obs|p|pp|s|sub|subj|subject|participant|user|vp)[-_ ]?\d+", re.I)
_MAY_NAME_PEOPLE = re.compile(r"name|file_?(name)?|id|code|session", re.I)
_NAMES_TRIALS = re.compile(
    r"word|item|page|block|run|sentence|text|scene|task|cond|stim|trial|rep|screen|slide|round",
    re.I,
)
_NAME_IT = (
    "name the column that tells them apart with --column observer=NAME or --column trial=NAME"
)


def settled(file: File, recording: Recording) -> Recording:
    """Return the rows with times that neither start again, repeat nor overlap within a track."""
    return _with_people_in_turn(file, _on_time_lines(file, _with_evident_roles(file, recording)))


def _on_time_lines(file: File, recording: Recording) -> Recording:
    gaze = recording.samples
    are_fixations = "duration_s" in gaze.columns
    if not are_fixations and not len(_stalls(gaze.time_s)):
        return recording
    tracks = tracks_of(gaze)
    if not are_fixations and np.isin(_stalls(tracks.pick(gaze.time_s)), tracks.starts).all():
        return recording
    recording = _without_copies(file, _bridged(file, recording, tracks), are_fixations)
    clashes = _overlaps if are_fixations else _collisions
    if (count := clashes(recording.samples, tracks_of(recording.samples))) > 0:
        recording = _parted(file, recording, clashes, count) or _numbered(file, recording)
    if are_fixations:
        return _with_own_starts(file, recording)
    return _with_own_times(file, _in_order(file, recording))


def _stalls(time_s: NDArray[Any]) -> NDArray[np.intp]:
    """Return the rows whose time is not after that of the row before."""
    return np.flatnonzero(time_s[1:] <= time_s[:-1]) + 1


def _steps(gaze: Gaze, tracks: RowGroups, rows: NDArray[np.intp] | None = None) -> NDArray[Any]:
    """Return, track after track, the time since the row before; infinite for a track's first."""
    time_s = tracks.pick(gaze.time_s) if rows is None else gaze.time_s[rows]
    steps = np.empty(len(time_s))
    np.subtract(time_s[1:], time_s[:-1], out=steps[1:])
    steps[tracks.starts] = np.inf
    return steps


def _rise(steps: NDArray[Any]) -> float:
    return values.usual(steps[np.isfinite(steps) & (steps > 0)]) or 0.0


def _restarts(gaze: Gaze, tracks: RowGroups) -> NDArray[np.bool_]:
    """Return, track after track, the rows at which the clock starts again."""
    steps, time_s = _steps(gaze, tracks), tracks.pick(gaze.time_s)
    if "duration_s" in gaze.columns:
        return np.asarray(steps < 0)
    rise = _rise(steps)
    is_at_start = time_s <= np.repeat(time_s[tracks.starts], tracks.sizes) + rise
    falls = (steps < -_RESTART_S) | ((steps < -3.5 * rise) & is_at_start)
    is_ordered = tracks.total(steps < 0) <= np.maximum(_MOST_RESTARTS * tracks.sizes, 1)
    return np.asarray(falls & np.repeat(is_ordered, tracks.sizes))


def _collisions(gaze: Gaze, tracks: RowGroups) -> int:
    """Count the tracks of samples that are more than one: their rows fall on each other in time."""
    steps = _steps(gaze, tracks)
    in_time = _steps(gaze, tracks, tracks.sorted_by(gaze.time_s)) if (steps < 0).any() else steps
    is_crowded = tracks.total(in_time == 0) > _MANY_REPEATS * tracks.sizes
    restarts, near_s = tracks.total(_restarts(gaze, tracks)), 0.501 * _rise(steps)
    added = tracks.total(in_time <= near_s) - tracks.total((steps >= 0) & (steps <= near_s))
    # Rows that were sorted by another column fit into each other's gaps; a new trial does not.
    time_s = tracks.pick(gaze.time_s)
    is_before = time_s < np.repeat(time_s[tracks.starts], tracks.sizes)
    ends_before = is_before[tracks.starts + tracks.sizes - 1]
    return int((is_crowded | ((restarts > 0) & ((added > restarts) | ends_before))).sum())


def _overlaps(gaze: Gaze, tracks: RowGroups) -> int:
    """Count the tracks of fixations in which more than an occasional one cuts another short."""
    rows = tracks.sorted_by(gaze.time_s)
    room_s = np.append(_steps(gaze, tracks, rows)[1:], np.inf)
    cut = tracks.total(room_s < 0.8 * gaze.columns["duration_s"][rows])
    falls = tracks.total(_steps(gaze, tracks) < 0)
    is_often = (cut >= 3) & (cut > tracks.sizes / 3)
    return int(
        (
            is_often
            | (
                (falls > 0)
                & (cut > np.minimum(2, tracks.sizes / 4))
                & (cut > 1)
                & (2 * cut > falls)
            )
        ).sum()
    )


def _with_evident_roles(file: File, recording: Recording) -> Recording:
    """Take for the observer or the stimulus a column whose values can hardly be anything else."""
    gaze, endings = recording.samples, (*suffixes.IMAGE_SUFFIXES, *suffixes.FOOTAGE_SUFFIXES)
    for name in _candidates(file, gaze):
        column = gaze.columns[name]
        if column.dtype != object:
            continue
        words = set(values.some(column))
        are_files = all(map(_RECORDING_FILE.fullmatch, words))
        are_people = _MAY_NAME_PEOPLE.fullmatch(name) and all(map(_PERSON.fullmatch, words))
        if len(words) > 1 and (are_files or are_people) and _is_nameless(recording.samples):
            if not _NAMES_TRIALS.search(name):
                recording = _with_role(file, recording, name, "observer")
        elif "stimulus" not in recording.samples.columns and all(
            w.lower().endswith(endings) for w in words
        ):
            columns = recording.samples.columns | {"stimulus": column}
            recording = recording.with_samples(
                columns=columns | {"trial": columns.get("trial", column)}
            )
    return recording


def _with_people_in_turn(file: File, recording: Recording) -> Recording:
    """Find people who follow each other on one clock, under a vague name such as ID."""
    gaze = recording.samples
    vague = list(filter(_MAY_NAME_PEOPLE.fullmatch, _candidates(file, gaze)))
    for name in vague if vague and _is_nameless(gaze) else ():
        column = gaze.columns[name]
        starts = tables.run_starts(column)
        if not 1 < len(starts) <= len(gaze) / _FEWEST_ROWS:
            continue
        count, trials = len(set(column[starts].tolist())), len(tracks_of(gaze).starts)
        viewings = len(tracks_of(gaze, column).starts)
        if viewings == count and trials > 1:
            continue  # it names the trials, or their parts
        ends_s = gaze.time_s + gaze.columns.get("duration_s", 0)
        spans_s = np.maximum.reduceat(ends_s, starts) - np.minimum.reduceat(gaze.time_s, starts)
        is_long = (values.usual(spans_s) or 0) >= _SHORTEST_VIEWING_S
        shares_trials = "trial" in gaze.columns and viewings >= 1.5 * max(count, trials)
        if count == len(starts) and (shares_trials or (is_long and name.lower() == "id")):
            return _with_role(file, recording, name, "observer")
        if is_long or count == len(starts):
            file.notes.append(
                f"All rows are read as one observer's; if column {name!r} names people, give "
                f"--column observer={name}."
            )
    return recording


def _candidates(file: File, gaze: Gaze) -> list[str]:
    """Return the columns that have no role, and could name observers or trials."""
    if file.format != "table" or not len(gaze):
        return []
    names = (name for name in gaze.columns if name not in _NO_CANDIDATES)
    return [name for name in names if gaze.columns[name].dtype.kind in "OUi"][:_MAX_CANDIDATES]


def _is_nameless(gaze: Gaze) -> bool:
    return gaze.observer.dtype.kind == "i" and not gaze.observer.any()


def _with_role(file: File, recording: Recording, name: str, role: str) -> Recording:
    gaze = recording.samples
    column = gaze.columns[name]
    file.notes.append(f"Column {name!r} is read as the {role}; --column {role}=NAME names another.")
    if role == "observer":
        return recording.with_samples(
            observer=values.observers(column), columns=gaze.columns.without(name)
        )
    if "trial" in gaze.columns:
        pairs = group([gaze.columns["trial"], column], len(gaze))
        names = [f"{gaze.columns['trial'][row]}/{column[row]}" for row in pairs.firsts()]
        column = pairs.spread(np.array(names, object))
    return recording.with_samples(columns=gaze.columns | {"trial": column})


def _parted(
    file: File, recording: Recording, clashes: Callable[[Gaze, RowGroups], int], count: int
) -> Recording | None:
    """Return the rows parted by the column that settles the clashes with the fewest tracks."""
    gaze, tracks = recording.samples, tracks_of(recording.samples)
    steps = _steps(gaze, tracks)
    is_side_by_side = (
        np.count_nonzero(steps == 0) > _MANY_REPEATS * len(gaze) or not (steps < 0).any()
    )
    most = len(gaze) // _FEWEST_ROWS
    if not is_side_by_side:
        most = min(most, len(tracks.starts) + 2 * int(np.count_nonzero(steps < 0)) + 1)
    parts = {name: tracks_of(gaze, gaze.columns[name]) for name in _candidates(file, gaze)}
    for name in sorted(parts, key=lambda name: len(parts[name].starts)):
        if len(tracks.starts) + count <= len(parts[name].starts) <= most and not clashes(
            gaze, parts[name]
        ):
            is_person = _is_nameless(gaze) and not _NAMES_TRIALS.search(name)
            return _with_role(file, recording, name, "observer" if is_person else "trial")
    return None


def _numbered(file: File, recording: Recording) -> Recording:
    """Start a new trial wherever the clock starts again."""
    gaze, tracks = recording.samples, tracks_of(recording.samples)
    restarts = _restarts(gaze, tracks)
    if not 0 < restarts.sum() <= len(gaze) / _FEWEST_ROWS:
        return recording
    count = np.cumsum(restarts)
    turn = np.empty(len(gaze), np.int64)
    turn[tracks.rows()] = count - np.repeat(count[tracks.starts], tracks.sizes)
    if "trial" in gaze.columns:
        pairs = group([gaze.columns["trial"], turn], len(gaze))
        firsts = zip(gaze.columns["trial"][pairs.firsts()], turn[pairs.firsts()], strict=True)
        turn = pairs.spread(np.array([f"{t}#{n + 1}" if n else str(t) for t, n in firsts], object))
    file.notes.append(
        f"The times start again {restarts.sum():,} time{'s' * (int(restarts.sum()) > 1)}, each of "
        "which begins a trial; if observers change there, name them with --column observer=NAME."
    )
    return recording.with_samples(columns=gaze.columns | {"trial": turn})


def _bridged(file: File, recording: Recording, tracks: RowGroups) -> Recording:
    """Let a tracker's clock run on where it was set back to before all that it had recorded."""
    gaze = recording.samples
    if "clock_unit" not in gaze.metadata or len(tracks.starts) != 1 or recording.messages:
        return recording
    steps = _steps(gaze, tracks)
    falls = np.flatnonzero(steps < -_RESTART_S)
    if not 0 < len(falls) <= max(_MOST_RESTARTS * len(gaze), 1):
        return recording
    edges = np.append(0, falls)
    firsts_s, lasts_s = gaze.time_s[edges], np.maximum.reduceat(gaze.time_s, edges)
    if (stray := falls[np.append(steps, 0)[falls + 1] > -steps[falls]]).size and gaze.time_s[
        stray
    ].min() < firsts_s[0] - _RESTART_S:
        raise ValueError(
            f"sample {stray[0] + 1:,} has a time far before the others; delete its row"
        )
    if (lasts_s[1:] >= firsts_s[:-1]).any():
        return recording
    durations_s = gaze.columns.get("duration_s", np.zeros(len(gaze)))
    steps[falls], steps[0] = np.maximum(_rise(steps), durations_s[falls - 1]), 0
    file.notes.append(
        f"The clock falls back at row {falls[0] + 1:,}; time runs on, in the rows' order."
    )
    time_s = np.cumsum(steps)
    metadata = {key: value for key, value in gaze.metadata.items() if key != "clock_origin"}
    return recording.with_samples(time_s=np.round(time_s - time_s.min(), 9), metadata=metadata)


def _without_copies(file: File, recording: Recording, are_fixations: bool) -> Recording:
    """Drop rows that only say the one before again, as exports do for each area or each frame."""
    gaze, tracks = recording.samples, tracks_of(recording.samples)
    rows, later = tracks.rows(), np.flatnonzero(_steps(gaze, tracks) == 0)
    own, before = rows[later], rows[later - 1]
    is_copy = (gaze.points[own] == gaze.points[before]).all(axis=1)
    is_copy |= np.isnan(gaze.x[own]) & np.isnan(gaze.x[before])
    if are_fixations:
        if "order" in gaze.columns and file.format != "table":
            is_copy |= gaze.columns["order"][own] == gaze.columns["order"][before]
        is_copy &= gaze.columns["duration_s"][own] == gaze.columns["duration_s"][before]
    elif not is_copy.all() or not np.nansum(np.abs(np.diff(gaze.x))) > 0:
        return recording  # a coarse clock, or several people
    if not is_copy.any():
        return recording
    file.rows["copy"] += int(is_copy.sum())
    file.notes.append(f"{is_copy.sum():,} rows only repeat the one before, and are passed over.")
    return recording.take(np.delete(np.arange(len(gaze)), own[is_copy]))


def _in_order(file: File, recording: Recording) -> Recording:
    gaze, tracks = recording.samples, tracks_of(recording.samples)
    if not ((steps := _steps(gaze, tracks)) < 0).any():
        return recording
    # Samples from two eye cameras always arrive a little out of turn.
    if file.format == "table" or steps.min() < -_RESTART_S:
        file.notes.append("The rows are not in the order of their times, and are sorted.")
    rows = np.empty(len(gaze), np.intp)
    rows[tracks.rows()] = tracks.sorted_by(gaze.time_s)
    return recording.take(rows)


def _with_own_times(file: File, recording: Recording) -> Recording:
    """Spread the samples that share a time, if that is only because the clock is coarse."""
    gaze, tracks = recording.samples, tracks_of(recording.samples)
    steps = _steps(gaze, tracks)
    is_repeat = steps == 0
    if not is_repeat.any():
        return recording
    tick_s = _rise(steps)
    if (tracks.total(is_repeat) > np.maximum(_MANY_REPEATS * tracks.sizes, 1)).any():
        if not 0 < tick_s <= _COARSEST_CLOCK_S:
            raise ValueError(
                f"{is_repeat.sum():,} samples have the time of the one before, as after a "
                "spreadsheet rounds the times; export them again, or give --column time=NAME"
            )
        if _are_apart(tracks.pick(gaze.points), is_repeat):
            raise ValueError(
                f"samples at one time lie far apart, as if of several people; {_NAME_IT}"
            )
        file.notes.append(f"Samples that share a time are spread evenly over {tick_s:.3g} s.")
    time_s = _spread(gaze, tracks.rows(), steps, np.full(len(gaze), tick_s))
    return recording.with_samples(time_s=time_s)


def _are_apart(points: NDArray[Any], is_repeat: NDArray[np.bool_]) -> bool:
    """One eye moves less between samples that share a time than from one time to the next."""
    within = np.hypot(*np.diff(points, axis=0)[is_repeat[1:]].T)
    onward = np.hypot(*np.diff(points[~is_repeat], axis=0).T)
    if np.isnan(within).all() or np.isnan(onward).all():
        return False
    return bool(np.nanmedian(within) > 2 * np.nanmedian(onward) + 2)


def _with_own_starts(file: File, recording: Recording) -> Recording:
    """Refuse fixations that go on cutting each other short; let the few with one start share it."""
    gaze, tracks = recording.samples, tracks_of(recording.samples)
    rows = tracks.sorted_by(gaze.time_s)
    steps, duration_s = _steps(gaze, tracks, rows), gaze.columns["duration_s"]
    repeats = tracks.total(steps == 0)
    if repeats.sum() > max(len(gaze) / 3, 1) and np.mean(steps[1:] == 0) > 0.7:
        raise ValueError(
            f"{repeats.sum():,} fixations start when another does, as after a spreadsheet rounds "
            "the times; export them again, or lay the durations end to end with --column start="
        )
    if _overlaps(gaze, tracks):
        raise ValueError(
            f"many fixations start before the one before has ended, as if of several observers, "
            f"trials or eyes; {_NAME_IT}"
        )
    if count := np.count_nonzero(duration_s == 0):
        file.notes.append(f"{count:,} fixations have a duration of 0, and so no samples.")
    if not repeats.any():
        return recording
    return recording.with_samples(time_s=_spread(gaze, rows, steps, duration_s[rows]))


def _spread(
    gaze: Gaze, rows: NDArray[np.intp], steps: NDArray[Any], most_s: NDArray[Any]
) -> NDArray[Any]:
    """Return times in which the rows of one time part evenly what is left until the next."""
    firsts = np.flatnonzero(steps != 0)
    counts = np.diff(firsts, append=len(rows))
    room_s = np.minimum(np.append(steps[firsts[1:]], np.inf), most_s[firsts])
    turn = np.arange(len(rows)) - np.repeat(firsts, counts)
    time_s = gaze.time_s.copy()
    time_s[rows] += turn * np.repeat(room_s / counts, counts)
    return time_s
