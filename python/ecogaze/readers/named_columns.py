"""Our own gaze files, and any table of samples or fixations whose columns have names."""

import re
from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base import checks, tables
from .._data import gaze_file
from .._data.gaze import Gaze
from ..eyes import SIDES, Position, Recording
from . import fixations, units, values
from .options import Options
from .table import ANY, INTEGER, NAMES, NUMBER, TEXT, Cells, FileTable, find_table, is_parquet
from .text import File

_FILLER = (
    "(gaze|pos|position|point|eye|coord|coordinate|screen|por|pointofregard|norm"
    "|fix|fixation|current|location|mean|avg|average|cent(er|re)|binocular)*"
)
_EVENT = "(current)?(fix|fixation|event)?"
# For each role, patterns for the keys of its names. An earlier pattern wins over a later one.
_ROLES = {
    "time": ["time", "t|(gaze|recording|sample|trial|video)?time(stamp)?s?"],
    "start": [f"{_EVENT}(t|time)?(start|onset|begin)(time|timestamp)?"],
    "end": [f"{_EVENT}(t|time)?(end|offset|stop)(time|timestamp)?"],
    "duration": [f"{_EVENT}dur(ation)?"],
    "observer": [
        "observer",
        "(observer|obs|subject|subj|sub|participant|viewer|user|person)s?(id|name|n[ro]|number)?",
        "recordingsessionlabel",
    ],
    "trial": ["trial(id|index|n[ro]|number)?"],
    "stimulus": ["(stimulus|video|clip|image|media)(id|name)?"],
    "frame": ["frame(index|idx|id|n[ro]|number)?"],
    "label": ["label", "event(type|label)?"],
    "eye": ["eye"],
    "valid": ["(is|gaze)?valid(ity)?", "confidence"],
    **{axis: [axis, f"{_FILLER}{axis}{_FILLER}"] for axis in "xy"},
    **{
        f"{side}_{axis}": [
            f"{_FILLER}({side}|{side[0]}){_FILLER}{axis}{_FILLER}"
            f"|{_FILLER}{axis}{_FILLER}({side}|{side[0]}){_FILLER}"
        ]
        for side in SIDES
        for axis in "xy"
    },
    **{
        f"{side}_valid": [f"{side}{_FILLER}valid(ity)?|valid(ity)?{side}{_FILLER}"]
        for side in SIDES
    },
}
_PREFIXES = {"binocular": "", "left": "left_", "right": "right_"}
_MAX_FURTHER_COLUMNS = 500
_MAX_CANDIDATES = 8
_IDENTIFIER = re.compile(r"(id|name|code)$", re.I)
_SUMMARIES = ("total", "totals", "grand total", "sum", "mean", "average")
_NUMERIC = re.compile(r"time|start|end|duration|(.*_)?[xy]")


def matches(file: File) -> bool:
    return find_table(file, _has_gaze) is not None


def read(file: File, options: Options) -> Recording:
    types, attributes = gaze_file.read_sidecar(file.path)
    if types is not None and not options.columns and options.lost_value is None:
        return Recording(
            gaze_file.upgraded(Gaze.from_table(_as_written(file, types), **attributes))
        )
    table = _table(file, options)
    names = _roles(table, options)
    counts = Counter(table.names[:_MAX_FURTHER_COLUMNS])
    kinds = {name: ANY for name, count in counts.items() if name and count == 1}
    for role, name in names.items():
        kinds[name] = NUMBER if _NUMERIC.fullmatch(role) else NAMES if role == "observer" else ANY
    columns = table.read(kinds)
    by_role = {role: columns[name] for role, name in names.items()}
    further = {name: column for name, column in columns.items() if name not in names.values()}
    if "stimulus" in by_role:
        by_role.setdefault("trial", by_role["stimulus"])
        further |= dict.fromkeys([names["stimulus"], "stimulus"], by_role["stimulus"])
    further |= {role: by_role[role] for role in ("frame", "label", "trial") if role in by_role}
    if "label" in further and further["label"].dtype == object:
        further["label"] = values.labels(further["label"])
    file.notes += attributes.get("metadata", {}).get("notes", [])
    time_s, duration_s = units.seconds(table, names, by_role, options)
    if duration_s is not None:
        further["duration_s"] = duration_s
    positions, size = _positions(table, names, by_role, options)
    is_one_stream = by_role.keys().isdisjoint(("observer", "trial", "eye"))
    if is_one_stream and (who := _separating_column(time_s, further)):
        file.notes.append(
            f"Column {who!r} is read as the observer, as each has times of their own."
        )
        by_role["observer"] = tables.recode(further.pop(who), str)
    observer = values.observers(by_role["observer"]) if "observer" in by_role else None
    if observer is not None and observer.dtype.kind == "U":
        table.require(observer != "", "the row names no observer")
        _refuse_summary(table, observer)
    recording = Recording.of(
        time_s,
        positions,
        observer=observer,
        columns={name: further[name] for name in further if name not in ("x", "y", "time_s")},
        **{**attributes, "size": size or attributes.get("size")},
    )
    return _by_eye(table, recording, by_role.get("eye"), duration_s is not None, options)


def _as_written(file: File, types: dict[str, str]) -> Cells:
    table = find_table(file, lambda table: len(table.names) == len(types))
    if table is None:
        raise file.error("lacks the columns that its JSON file lists")
    kinds = {"U": TEXT, "f": NUMBER, "b": INTEGER, "i": INTEGER}
    dtypes = dict(zip(table.names, map(np.dtype, types.values()), strict=True))
    columns = table.read({name: kinds.get(dtype.kind, ANY) for name, dtype in dtypes.items()})
    return {
        written: columns[name] if dtype.kind == "U" else columns[name].astype(dtype, copy=False)
        for written, (name, dtype) in zip(types, dtypes.items(), strict=True)
    }


def _matching(table: FileTable, role: str) -> list[str]:
    return next(filter(None, map(table.find_all, _ROLES[role])), [])


def _has_gaze(table: FileTable) -> bool:
    return any(
        _matching(table, f"{prefix}x") and _matching(table, f"{prefix}y")
        for prefix in _PREFIXES.values()
    )


def _table(file: File, options: Options) -> FileTable:
    given = {name.casefold() for name in options.columns.values()}

    def accepts(table: FileTable) -> bool:
        return given <= {name.casefold() for name in table.names} if given else _has_gaze(table)

    if table := find_table(file, accepts):
        return table
    if given:
        raise file.error(f"no line has the column names {', '.join(options.columns.values())}")
    if not is_parquet(file) and not any(map(str.strip, file.head)):
        raise file.error("is empty")
    raise file.error(
        "is in no known format, and has no columns named like time_s, x and y; add such a "
        "first line, or name them with --column time=NAME --column x=NAME --column y=NAME"
    )


def _roles(table: FileTable, options: Options) -> dict[str, str]:
    """Return the column that plays each role that the table has."""
    spelt = {name.casefold(): name for name in table.names}
    names = {
        checks.one_of("a column's role", role, _ROLES): (
            name if name in table.names else spelt[name.casefold()]
        )
        for role, name in options.columns.items()
    }
    for role in (role for role in _ROLES if role not in options.columns):
        found = [name for name in _matching(table, role) if name not in names.values()]
        preferred = [name for name in found if table.parsed[name].unit in ("px", "s")]
        found = preferred or found
        if len(found) > 1 and (_NUMERIC.fullmatch(role) or role == "observer"):
            raise table.header_error(
                f"{' and '.join(map(repr, found))} could each be {role}; "
                f"choose with --column {role}=NAME"
            )
        if found:
            names[role] = found[0]
    return names


def _separating_column(time_s: NDArray[np.float64], further: Cells) -> str | None:
    """Return a column of names that parts the rows into streams which run side by side in time."""
    named = [name for name, v in further.items() if v.dtype == object or _IDENTIFIER.search(name)]
    if not named or (time_s[1:] > time_s[:-1]).all():
        return None
    in_time = np.argsort(time_s, kind="stable")
    for name in named[:_MAX_CANDIDATES]:
        codes, words = tables.encode(further[name])
        rows = np.argsort(codes, kind="stable")
        each_rises = ((np.diff(time_s[rows]) > 0) | (np.diff(codes[rows]) > 0)).all()
        take_turns = np.count_nonzero(np.diff(codes[in_time])) > len(codes) / 3
        if each_rises and take_turns and len(words) <= len(codes) / 5:
            return name
    return None


def _refuse_summary(table: FileTable, observer: NDArray[Any]) -> None:
    last = observer[-2:].tolist()
    if len(set(last)) == 2 and last[1].lower().rstrip(":") in _SUMMARIES:
        table.require(observer != last[1], "the last row is a summary, not gaze; delete it")


def _positions(
    table: FileTable, names: dict[str, str], by_role: Cells, options: Options
) -> tuple[dict[str, Position], checks.Size | None]:
    # Under our own names, pixel (0, 0) is a place like any other.
    is_ours = [names.get(role, "").lower() for role in ("time", "x", "y")] == ["time_s", "x", "y"]
    positions, size = {}, None
    for eye, prefix in _PREFIXES.items():
        x_role, y_role = f"{prefix}x", f"{prefix}y"
        if x_role not in names:
            continue
        if y_role not in names:
            raise table.header_error(f"there is no y to go with {names[x_role]!r}")
        x, y = by_role[x_role], by_role[y_role]
        lost = units.is_marker(x, y, is_ours, table.file.notes)
        if options.lost_value is not None:
            lost |= (x == options.lost_value) | (y == options.lost_value)
        for role in {"valid", f"{prefix}valid"} & by_role.keys():
            lost |= _is_invalid(table, names[role], by_role[role])
        if lost.any():
            x, y = values.unless(lost, x, y)
        size = units.whole_if_fractions(table, names[x_role], x, y, is_ours, options)
        positions[eye] = (x, y) if size is None else (x * size[0], y * size[1])
    if not positions:
        raise table.header_error("there are no columns for x and y; name them with --column")
    return positions, size


def _is_invalid(table: FileTable, name: str, flags: NDArray[Any]) -> NDArray[np.bool_]:
    is_graded = "validity" in table.parsed[name].key and flags.dtype.kind in "if"
    # Tobii's older codes run from 0, for certain, to 4.
    if is_graded and ((flags > 1).any() or not (flags == 1).any()):
        return ~(flags <= 1)
    return values.is_invalid(flags)


def _by_eye(
    table: FileTable, recording: Recording, eye: NDArray[Any] | None, hold: bool, options: Options
) -> Recording:
    """Split rows by an ``eye`` column, and hold fixations over their durations."""

    def finished(gaze: Gaze) -> Gaze:
        return fixations.held(gaze, options) if hold else gaze

    if list(recording.positions) != ["binocular"]:
        return recording.transform(finished)
    samples = recording.samples
    if eye is not None:
        sides = {"l": "left", "left": "left", "r": "right", "right": "right"}
        side = tables.recode(eye, lambda word: sides.get(str(word).lower(), ""))
        if (side != "").any():
            table.require(side != "", "the eye must be left or right")
            streams = {name: finished(samples.take(side == name)) for name in SIDES}
            return fixations.of_eyes(streams, options)
        # Codes such as 0 and 1 do not tell which eye is which.
        table.require(eye == eye[:1], "the eye column must say left or right")
    return Recording(finished(samples))
