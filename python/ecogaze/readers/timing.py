"""A table's times: their unit, and whether its rows are samples or fixations.

A unit comes from the column's name or from the caller. Failing both, it is the maker's if the
values bear that out, or else the only one that they allow, and a note says so.
"""

import re
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import values
from .audit import FEWEST_JUDGED
from .grouping import group
from .options import TIME_UNITS, Options
from .roles import Header
from .table import Cells

_SAMPLE_STEPS_S = (1 / 2500, 1 / 8)
_FIXATION_STEPS_S = (0.04, 10.0)
_FASTEST_HZ = 20_000
_ROWS_BELOW_1000 = 2500
CLOCK_TIME = re.compile(r"(\d{4}-\d\d-\d\d[T ])?\d\d?:\d\d:\d\d([.,]\d+)?Z?")


class Times(NamedTuple):
    """The rows' stamps, their unit and, if the rows are fixations, their durations."""

    stamps: NDArray[Any]
    unit: str
    duration_s: NDArray[np.float64] | None = None
    runs_on: bool = False


def read_times(header: Header, cells: Cells, is_gaze: Any, options: Options) -> Times:
    """Return the times of all rows, as those of the rows of gaze among them suggest."""
    if cells.keys().isdisjoint(("time", "start", "duration")):
        return _of_frames(header, cells, options)
    if cells.keys().isdisjoint(("time", "start")):
        duration_s = _durations(header, "duration", cells["duration"], is_gaze, options)
        header.table.file.notes.append("There are no start times, so the fixations lie end to end.")
        return Times(_end_to_end(duration_s, cells), "s", duration_s)
    if "time" in cells and cells["time"].dtype == object:
        return _of_clock(header, cells["time"], options)
    are_fixations = _are_fixations(header, cells, is_gaze)
    role = "start" if are_fixations and "start" in cells else "time"
    stamps = cells[role]
    _refuse_thousands(header, role, stamps[is_gaze][:_ROWS_BELOW_1000])
    step = values.typical_step(stamps[is_gaze])
    runs_on = header.maker.runs_on and header.is_makers(role)
    if not are_fixations and _are_ticks(header, stamps[is_gaze], step, options):
        return Times((stamps - stamps[is_gaze].min()) * 100, "ns", None, True)
    if not are_fixations:
        unit = _unit(header, role, step, _SAMPLE_STEPS_S, options)
        if step and len(stamps) >= FEWEST_JUDGED and TIME_UNITS[unit] / step > _FASTEST_HZ:
            raise header.table.header_error(
                f"in {unit}, column {header.names[role]!r} gives {TIME_UNITS[unit] / step:,.0f} "
                "samples a second, which no tracker does; correct the unit in its name or in "
                "--time-unit"
            )
        return Times(stamps, unit, None, runs_on)
    spans = cells["end"] - stamps if "end" in cells else None
    usual = None if spans is None else values.usual(spans[is_gaze])
    if "duration" in cells:
        duration_s = _durations(header, "duration", cells["duration"], is_gaze, options)
        usual = usual or values.usual(cells["duration"][is_gaze])
    unit = _unit(
        header, role, usual if spans is not None else step or usual, _FIXATION_STEPS_S, options
    )
    if spans is not None and header.unit("end") in TIME_UNITS.keys() - {unit}:
        raise header.table.header_error(f"{_both(header, role)} differ in their units")
    if spans is not None and "duration" not in cells:
        duration_s = _durations(header, role, spans, is_gaze, options, unit)
    elif spans is not None and (span := values.usual(spans[is_gaze])):
        _compare(header, role, span / TIME_UNITS[unit], values.usual(duration_s[is_gaze]))
    return Times(stamps, unit, duration_s, runs_on)


def _are_ticks(header: Header, stamps: NDArray[Any], step: float | None, options: Options) -> bool:
    """Windows and .NET count dates in 100 ns, whose steps would pass for slow microseconds."""
    if not step or options.time_unit or header.unit("time") in TIME_UNITS:
        return False
    if are_ticks := bool(1e17 < stamps[0] < 7e17 and step / 1e9 < _SAMPLE_STEPS_S[0] <= step / 1e7):
        header.table.file.notes.append(
            f"Column {header.names['time']!r} is read as ticks of 100 ns."
        )
    return are_ticks


def _refuse_thousands(header: Header, role: str, stamps: NDArray[Any]) -> None:
    """A spreadsheet's times run 992, 996, 1.000, 1.004."""
    first = int((stamps % 1 > 0).argmax()) if len(stamps) else 0
    if first > 3 and 1 <= stamps[first] < stamps[:first].max() < 1000:
        raise header.table.header_error(
            f"column {header.names[role]!r}: {stamps[first]:.3f} may have decimals or thousands; "
            "save the file with decimal points and no thousands separators"
        )


def _are_fixations(header: Header, cells: Cells, is_gaze: Any) -> bool:
    """Samples may have their fixation's duration too, on each row or growing from row to row."""
    if "time" not in cells:
        if cells.keys().isdisjoint(("duration", "end")):
            raise header.table.header_error(
                "fixations need a duration or an end as well as a start"
            )
        return True
    if "duration" not in cells or not ((durations := cells["duration"][is_gaze]) >= 0).all():
        return False
    if header.maker.format == "pupil-labs":  # it lists a fixation once for each frame
        return True
    step, changes = values.typical_step(cells["time"][is_gaze]), np.diff(durations[:10_000])
    if step is None:
        return True
    time_unit, unit = (
        header.unit(role) if header.unit(role) in TIME_UNITS else next(iter(usual), None)
        for role, usual in [
            ("time", header.maker.time_units),
            ("duration", header.maker.duration_units),
        ]
    )
    if time_unit and step / TIME_UNITS[time_unit] <= _FIXATION_STEPS_S[0]:
        return False
    ratio = TIME_UNITS[time_unit] / TIME_UNITS[unit] if time_unit and unit else 1
    if (time_unit and unit) or not (time_unit or unit):
        return step > 0.6 * ratio * (values.usual(durations) or 0) > 0.01 * step
    return bool(np.count_nonzero(changes < 0) > len(changes) / 4 or len(changes) < 4)


def _durations(
    header: Header,
    role: str,
    spans: NDArray[Any],
    is_gaze: Any,
    options: Options,
    unit: str | None = None,
) -> NDArray[np.float64]:
    holds = np.ones(len(spans), bool)
    holds[is_gaze] = spans[is_gaze] >= 0
    header.table.require(holds, "the fixation has no duration, or ends before it starts")
    unit = unit or _unit(header, role, values.usual(spans[is_gaze]), _FIXATION_STEPS_S, options)
    return np.asarray(spans / TIME_UNITS[unit])


def _compare(header: Header, role: str, span_s: float, duration_s: float | None) -> None:
    if duration_s and not 0.75 < span_s / duration_s < 1.25:
        raise header.table.header_error(
            f"{_both(header, role)} lie {span_s:.3g} s apart where {header.names['duration']!r} "
            f"says {duration_s:.3g} s, as if they counted samples or frames; name the times with "
            "--column start=NAME --column end=NAME"
        )


def _both(header: Header, role: str) -> str:
    return f"{header.names[role]!r} and {header.names['end']!r}"


def _unit(
    header: Header, role: str, step: float | None, steps_s: tuple[float, float], options: Options
) -> str:
    table, name, stated = header.table, header.names[role], header.unit(role)
    makers = header.maker.duration_units if role == "duration" else header.maker.time_units
    low, high = steps_s
    fitting = [unit for unit, count in TIME_UNITS.items() if step and low <= step / count <= high]
    if stated in TIME_UNITS:
        if stated == options.time_unit:
            table.file.used.add("time_unit")
        return stated
    # Durations are often in ms beside times in seconds, and the option is for the times.
    is_other = role == "duration" and fitting and header.names.keys() & {"time", "start"}
    if options.time_unit and (options.time_unit in fitting or not is_other):
        table.file.used.add("time_unit")
        return options.time_unit
    if known := [unit for unit in makers if unit in fitting]:
        return known[0]
    # Steps of up to 1 may as well be slow seconds, or count frames or samples.
    if len(fitting) == 1 and (makers or not stated) and (fitting != ["ms"] or (step or 0) > 1):
        table.file.notes.append(f"Column {name!r} is read as {fitting[0]}, going by {step:.4g}.")
        return fitting[0]
    if possible := [unit for unit in makers if not step or 1e-4 <= step / TIME_UNITS[unit] <= 10]:
        return possible[0]
    raise table.header_error(
        f"the unit of column {name!r} is unclear; give --time-unit s, ms, us or ns, "
        f"or name it like {table.parsed[name].key}_ms"
    )


def _end_to_end(duration_s: NDArray[np.float64], cells: Cells) -> NDArray[np.float64]:
    """Return starts that count from 0 in each trial, and again wherever the numbers start again."""
    keys = [
        cells[role]
        for role in ("observer", "recording", "trial", "stimulus", "eye")
        if role in cells
    ]
    tracks = group(keys, len(duration_s))
    rows, is_first = tracks.rows(), tracks.is_first()
    if "order" in cells and cells["order"].dtype != object:
        by_number = tracks.sorted_by(cells["order"])
        if (is_first[1:] | (np.diff(cells["order"][by_number]) > 0)).all():
            rows = by_number
        else:
            is_first[1:] |= np.diff(cells["order"][rows]) < 0
    lengths_s = np.nan_to_num(duration_s[rows])
    total_s = np.cumsum(lengths_s) - lengths_s
    start_s = np.empty(len(rows))
    start_s[rows] = total_s - np.maximum.accumulate(np.where(is_first, total_s, 0))
    return np.round(start_s, 9)


def _of_clock(header: Header, words: NDArray[Any], options: Options) -> Times:
    """Return times of day, with or without a date, in nanoseconds."""
    is_time = np.fromiter(map(CLOCK_TIME.fullmatch, words), bool, len(words))
    header.table.require(is_time, "expected a time of day such as 14:05:09.250")
    dated = (w if "-" in w else f"2000-01-01T{'0' * (w[1] == ':')}{w}" for w in words)
    stamps = np.array([w.replace(",", ".").rstrip("Z") for w in dated], "M8[ns]").view(np.int64)
    day = 86_400 * 10**9
    stamps[1:] += day * np.cumsum(np.diff(stamps) < -0.9 * day)  # past midnight
    return Times(stamps, "ns", None, True)


def _of_frames(header: Header, cells: Cells, options: Options) -> Times:
    table = header.table
    if "frame" not in cells or cells["frame"].dtype.kind not in "if":
        raise table.header_error("there is no column of times; name it with --column time=NAME")
    if options.fps is None:
        raise table.header_error("the table has frames and no times, so it needs fps (--fps)")
    frames = values.times(table, cells["frame"])
    if len(frames) and frames.min() == 1 and not options.sets_start:
        raise table.header_error(
            "the first frame is 1: give --from-first-sample if they count from 1, "
            "or --start-s 0 if from 0"
        )
    table.file.notes.append(f"Times are the frames' numbers at {options.fps:g} frames a second.")
    return Times(np.asarray(frames / options.fps), "s")
