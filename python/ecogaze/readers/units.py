"""The units and markers of a table that follows no known format.

A unit comes from the column's name or from the caller. Failing both, it is taken from the values
only if they allow no other reading, and a note says so.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base import checks, tables
from . import values
from .options import POSITION_UNITS, TIME_UNITS, Options
from .table import Cells, FileTable

_SAMPLE_STEPS_S = (1 / 2500, 1 / 8)
_FIXATION_STEPS_S = (0.04, 10.0)
_FAR_MARKERS = (-32768.0, 32767.0, -9999.0, 9999.0, -99999.0, 99999.0, 1e8)
_LEAST_FAR = min(map(abs, _FAR_MARKERS))
_NEAR_MARKERS = (0.0, -1.0)
_ROWS_SURVEYED = 20_000
_ENOUGH_TO_DOUBT_OURS = 10  # rows; our own column names promise pixels


def seconds(
    table: FileTable, names: dict[str, str], by_role: Cells, options: Options
) -> tuple[NDArray[np.float64], NDArray[np.float64] | None]:
    """Return the rows' times and, if they are fixations, their durations."""

    def per_second(role: str, step: float | None, steps_s: tuple[float, float]) -> float:
        return TIME_UNITS[_time_unit(table, names[role], step, steps_s, options)]

    start = "time" if "time" in names else "start"
    if start not in names and "duration" in names:
        spans = by_role["duration"]
        table.require(spans >= 0, "the fixation has no duration")
        usual = float(np.median(spans)) if len(spans) else None
        duration_s = spans / per_second("duration", usual, _FIXATION_STEPS_S)
        table.file.notes.append("There are no start times, so the fixations lie end to end.")
        return _end_to_end(duration_s, by_role), duration_s
    if start not in names:
        return _frame_times(table, by_role, options), None
    stamps = values.times(table, by_role[start])
    step = values.typical_step(stamps)
    if not _are_fixations(table, names, by_role, step):
        return stamps / per_second(start, step, _SAMPLE_STEPS_S), None
    length = "duration" if "duration" in names else "end"
    spans = by_role[length] - (stamps if length == "end" else 0)
    table.require(spans >= 0, "the fixation has no duration, or ends before it starts")
    usual = float(np.median(spans)) if len(spans) else None
    start_unit = per_second(start, step or usual, _FIXATION_STEPS_S)
    length_unit = per_second(length, usual, _FIXATION_STEPS_S)
    if length == "end" and length_unit != start_unit:
        raise table.header_error(f"{names[start]!r} and {names[length]!r} differ in their units")
    return stamps / start_unit, spans / length_unit


def _end_to_end(duration_s: NDArray[Any], by_role: Cells) -> NDArray[np.float64]:
    keys = [by_role[role] for role in ("observer", "trial", "stimulus", "eye") if role in by_role]
    codes = np.array([tables.encode(key)[0] for key in keys or [np.zeros(len(duration_s))]])
    track = np.unique(codes, axis=1, return_inverse=True)[1].ravel()
    order = np.argsort(track, kind="stable")
    start_s = np.empty(len(order))
    start_s[order] = np.cumsum(duration_s[order]) - duration_s[order]
    return np.round(values.from_first_of_each(start_s, track), 9)


def is_marker(
    x: NDArray[Any], y: NDArray[Any], zero_is_a_place: bool, notes: list[str]
) -> NDArray[np.bool_]:
    """Return where positions are what trackers write for a lost sample."""
    lost: NDArray[np.bool_] = (x == -999) & (y == -999)
    for axis in (x, y):
        far = np.flatnonzero((axis <= -_LEAST_FAR) | (axis >= _LEAST_FAR))
        lost[far[np.isin(axis[far], _FAR_MARKERS)]] = True
    if not zero_is_a_place:
        lost |= (x == y) & np.isin(x, _NEAR_MARKERS)
    if lost.any():
        first = lost.argmax()
        notes.append(f"{lost.sum():,} samples such as ({x[first]:g}, {y[first]:g}) count as lost.")
    return lost


def whole_if_fractions(
    table: FileTable, name: str, x: NDArray[Any], y: NDArray[Any], is_ours: bool, options: Options
) -> checks.Size | None:
    """Return the size in pixels of which the positions are fractions, or None for pixels."""
    key, stated = table.parsed[name]
    unit = options.position_unit or stated or ("fraction" if "norm" in key else None)
    if unit is None:
        some = slice(None, None, len(x) // _ROWS_SURVEYED | 1)
        sizes = np.maximum(np.abs(x[some]), np.abs(y[some]))
        seen = sizes[sizes > 0]
        is_small = np.count_nonzero(seen <= 1.5) > 0.9 * len(seen)
        if is_small and len(seen) >= (_ENOUGH_TO_DOUBT_OURS if is_ours else 1) and (seen % 1).any():
            raise table.header_error(
                "the positions look like fractions of the screen; "
                "give --position-unit fraction with --size, or --position-unit px"
            )
    elif unit not in POSITION_UNITS:
        raise table.header_error(
            f"column {name!r} is in {unit}; positions must be in pixels or fractions of the "
            "screen (--position-unit)"
        )
    return options.whole_of_fractions("the screen") if unit == "fraction" else None


def _are_fixations(
    table: FileTable, names: dict[str, str], by_role: Cells, step: float | None
) -> bool:
    if "time" not in names:
        if "duration" in names or "end" in names:
            return True
        raise table.header_error("fixations need a duration or an end as well as a start")
    if "duration" not in names or not (by_role["duration"] >= 0).all():
        return False
    unit = table.parsed[names["time"]].unit
    if step is not None and unit in TIME_UNITS:
        return step / TIME_UNITS[unit] > _FIXATION_STEPS_S[0]
    # In a table of samples, an event's duration is repeated on each of its rows.
    durations = by_role["duration"]
    return step is None or int(np.count_nonzero(np.diff(durations))) > len(durations) / 3


def _time_unit(
    table: FileTable, name: str, step: float | None, steps_s: tuple[float, float], options: Options
) -> str:
    stated = table.parsed[name].unit
    if stated in TIME_UNITS:
        return stated
    if options.time_unit:
        return options.time_unit
    low, high = steps_s
    fitting = [unit for unit, count in TIME_UNITS.items() if step and low <= step / count <= high]
    # Steps of up to 1 may as well be slow seconds, or count frames or samples.
    if stated or len(fitting) != 1 or (fitting == ["ms"] and step and step <= 1):
        raise table.header_error(
            f"the unit of column {name!r} is unclear; give --time-unit s, ms, us or ns, "
            f"or name it like {table.parsed[name].key}_ms"
        )
    (unit,) = fitting
    table.file.notes.append(f"Column {name!r} is read as {unit}, going by its steps of {step:.4g}.")
    return unit


def _frame_times(table: FileTable, by_role: Cells, options: Options) -> NDArray[np.float64]:
    if "frame" not in by_role or by_role["frame"].dtype.kind not in "if":
        raise table.header_error("there is no column of times; name it with --column time=NAME")
    if options.fps is None:
        raise table.header_error("the table has frames and no times, so it needs fps (--fps)")
    frames = values.times(table, by_role["frame"])
    if len(frames) and frames.min() == 1 and not options.sets_start:
        raise table.header_error(
            "the first frame is 1: give --from-first-sample if they count from 1, "
            "or --start-s 0 if from 0"
        )
    table.file.notes.append(f"Times are the frames' numbers at {options.fps:g} frames a second.")
    return np.asarray(frames / options.fps)
