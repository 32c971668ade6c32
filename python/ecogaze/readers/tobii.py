"""Tobii Pro Lab's data export."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base import tables
from ..eyes import SIDES, Message, Position, Recording
from . import values
from .options import TIME_UNITS, Options
from .table import NUMBER, TEXT, Cells, FileTable, find_table, need_table, parse_name
from .text import File

_GAZE = {"binocular": "gazepoint", **{side: f"gazepoint{side}" for side in SIDES}}
_MEDIUM = "mcs norm"
_TEXTS = {
    "sensor": "sensor",
    "event": "event",
    "value": "eventvalue",
    "participant": "participantname",
    "recording": "recordingname",
    "trial": "presentedstimulusname",
    "label": "eyemovementtype",
    **{side: f"validity{side}" for side in SIDES},
}
_RESOLUTION = ("recordingresolutionwidth", "recordingresolutionheight")
_AREA = tuple(f"presentedmedia{part}" for part in ("positionx", "positiony", "width", "height"))
_LONGEST_STEP_MS = 100


def matches(file: File) -> bool:
    return find_table(file, _is_export) is not None


def read(file: File, options: Options) -> Recording:
    table = need_table(file, _is_export, "columns 'Recording timestamp' and 'Gaze point X'")
    time = table.need("recordingtimestamp", "Recording timestamp")
    gaze_names, in_medium = _gaze_names(table)
    names = {role: table.find(key) for role, key in _TEXTS.items()}
    numbers = {key: table.find(key) for key in (*_RESOLUTION, *_AREA)}
    every_row = table.read(
        dict.fromkeys(names.values(), TEXT)
        | dict.fromkeys([time, *numbers.values()], NUMBER)
        | {name: NUMBER for pair in gaze_names.values() for name in pair}
    )
    stamps = values.times(table, every_row[time])
    every_row |= {role: every_row[name] for role, name in (names | numbers).items() if name}
    is_event = every_row.get("event", np.full(len(stamps), "")) != ""
    is_sample = ~is_event
    if "sensor" in every_row:
        is_sample &= tables.recode(every_row["sensor"], _is_eye_tracker, bool)
    for x, _ in gaze_names.values():
        is_sample |= ~is_event & ~np.isnan(every_row[x])
    rows = {name: column[is_sample] for name, column in every_row.items()}

    unit = table.parsed[time].unit
    if unit not in TIME_UNITS:
        step = values.typical_step(rows[time]) or 0
        unit = options.time_unit or ("us" if step > _LONGEST_STEP_MS else "ms")
    time_s, metadata = values.from_first(rows[time], unit)
    observer = _observers(rows)
    messages = []
    if observer is not None and (observer != observer[:1]).any():
        time_s = values.from_first_of_each(rows[time], observer) / TIME_UNITS[unit]
        del metadata["clock_origin"]
    else:
        for row in np.flatnonzero(is_event):
            text = " ".join(every_row[role][row] for role in ("event", "value") if role in rows)
            time_of_row = (stamps[row] - metadata["clock_origin"]) / TIME_UNITS[unit]
            messages.append(Message(float(time_of_row), text.strip()))

    positions = {eye: _position(rows, eye, pair) for eye, pair in gaze_names.items()}
    if in_medium:
        size = options.size or options.whole_of_fractions("the medium")
        positions = {eye: (x * size[0], y * size[1]) for eye, (x, y) in positions.items()}
    else:
        metadata |= _shown_areas(rows)
    columns = {"label": values.labels(rows["label"])} if "label" in rows else {}
    return Recording.of(
        time_s,
        positions,
        observer=observer,
        columns=columns | ({"trial": rows["trial"]} if "trial" in rows else {}),
        size=size if in_medium else _resolution(rows),
        metadata=metadata,
    ).replace(messages=messages)


def _is_export(table: FileTable) -> bool:
    return bool(table.find("recordingtimestamp") and table.find("gazepoint(left|right)?x"))


def _is_eye_tracker(sensor: str) -> bool:
    return parse_name(sensor).key in ("eyetracker", "")


def _gaze_names(table: FileTable) -> tuple[dict[str, list[str]], bool]:
    """Return the x and y columns by eye, and whether they are fractions of the medium."""
    for units in ((None, "px"), (_MEDIUM,)):
        found = {
            eye: [n for a in "xy" for n in table.find_all(key + a) if table.parsed[n].unit in units]
            for eye, key in _GAZE.items()
        }
        if pairs := {eye: names for eye, names in found.items() if len(names) == 2}:
            return pairs, units == (_MEDIUM,)
    raise table.header_error("no pair of gaze point columns is in pixels or in MCS norm")


def _position(rows: Cells, eye: str, names: list[str]) -> Position:
    x, y = (rows[name] for name in names)
    if eye not in rows:
        return x, y
    # Tobii Studio grades validity from 0, for certain, to 4.
    lost = tables.recode(rows[eye], lambda word: word.lower() not in ("valid", "0", "1"), bool)
    return values.unless(lost, x, y)


def _observers(rows: Cells) -> NDArray[Any] | None:
    """Name observers by participant, unless one of them has several recordings."""
    present = [rows[role] for role in ("participant", "recording") if role in rows]
    named = max(present, key=lambda column: len(tables.encode(column)[1]), default=None)
    return None if named is None else values.observers(named)


def _resolution(rows: Cells) -> tuple[int, int] | None:
    sides = [rows[key][0] for key in _RESOLUTION if len(rows.get(key, ())) and rows[key][0] > 0]
    return (int(sides[0]), int(sides[1])) if len(sides) == 2 else None


def _shown_areas(rows: Cells) -> dict[str, Any]:
    """Return metadata with the (left, top, width, height) of each stimulus's medium."""
    if not rows.keys() >= {*_AREA, "trial"}:
        return {}
    placed = np.flatnonzero(rows[_AREA[2]] > 0)
    firsts = placed[tables.run_starts(rows["trial"][placed])]
    areas = {rows["trial"][row]: [float(rows[key][row]) for key in _AREA] for row in firsts}
    return {"shown_areas": areas}
