"""Any table of samples or fixations, a tracker's export among them, by the roles of its columns."""

import re
from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base import tables
from .._data.gaze import MAIN_COLUMNS
from ..eyes import SIDES, Recording
from . import rows, values, viewings
from .grouping import group
from .options import TIME_UNITS, Options
from .positions import read_positions
from .roles import STREAMS, Header, find_header
from .table import ANY, INTEGER, NAMES, NUMBER, PAIR, TEXT, WORDS, Cells, first_row
from .text import File
from .timing import CLOCK_TIME, Times, read_times

_MAX_FURTHER_COLUMNS = 500
# How the column of each role is parsed, if not as `ANY`. Upper case: a line without it is no row.
_KINDS = {
    r"time|start|end|duration|(.*_)?[xy]": NUMBER.upper(),
    r"(.*_)?point": PAIR.upper(),
    r"(.*_)?pupil|blink_id|validation|screen_.*|area_.*": NUMBER,
    r"observer": NAMES,
    r"stimulus|recording": WORDS,
    r"message.*|screen": TEXT,
}
# Roles whose columns are also kept under their own names, in a table that is no tracker's export
_ALSO_KEPT = re.compile(
    r"stimulus|recording|order|row_type|message|lost|status|(.*_)?(pupil|blink)|fixation_."
)
_SIDE = re.compile(r"(eye ?type ?)?(l|left|os|r|right|od)( ?eye)?")


def read(file: File, options: Options) -> list[Recording]:
    """Return the table's viewings. Those that need nothing of their own stay together."""
    header = find_header(file, options)
    file.format = header.maker.format
    file.used |= {"columns"}
    cells, further = _cells(header)
    is_gaze, remarks = rows.sift(header, cells, further)
    picked = slice(None) if is_gaze.all() else is_gaze
    times = read_times(header, cells, picked, options)
    header.table.require(np.isfinite(times.stamps) | ~is_gaze, "the row has no time")
    _choose_positions(header, cells, times.duration_s is not None)
    if "saccades" not in options.allow:
        rows.refuse_saccades(header, cells, further, times, is_gaze)
    if "on_frame" in cells:
        file.allowed.add("off-frame")
    if (observer := _observers(header, cells, is_gaze)) is not None:
        cells["observer"] = observer
    facts = viewings.in_titles(header) | file.stated
    screen = viewings.screen_of(cells, picked) or facts.get("size")
    positions, frame = read_positions(header, cells, screen, options)
    time_s, clock = _seconds(times, picked)
    metadata = facts.get("metadata", {}) | clock | frame.get("metadata", {})
    facts |= frame | {"metadata": metadata, "observer": observer}
    known_s = time_s if is_gaze.all() else np.nan_to_num(time_s)
    whole = Recording.of(
        known_s, positions, columns=_columns(header, cells, further, times), **facts
    )
    whole = whole.with_eye_columns({s: _of_eye(cells, f"{s}_") for s in SIDES if s in positions})
    if list(positions) == ["binocular"]:
        whole = whole.replace(positions={})
    origin, per_second = clock.get("clock_origin", 0), TIME_UNITS[times.unit]
    timed = [(row, (stamp - origin) / per_second, text) for row, stamp, text in remarks]
    return viewings.split(whole, cells, is_gaze, timed, times.runs_on)


def _cells(header: Header) -> tuple[Cells, Cells]:
    """Return the columns by role, and the others by name."""
    table, names = header.table, header.names
    is_export = header.maker.format != "table"
    counts = Counter([] if is_export else table.names[:_MAX_FURTHER_COLUMNS])
    kinds = {name: ANY for name, count in counts.items() if name and count == 1}
    fields = first_row(table.file, table.header_line)[0] if table.separator else []
    first = dict(zip(table.names, fields, strict=False))
    for role, name in reversed(names.items()):
        kind = next((kind for rule, kind in _KINDS.items() if re.fullmatch(rule, role)), ANY)
        if role == "time" and CLOCK_TIME.fullmatch(first.get(name, "")):
            kind = TEXT
        elif role in ("time", "start", "end") and re.fullmatch(r"\d{16,19}", first.get(name, "")):
            kind = INTEGER.upper()  # a double has too few digits
        elif is_export and role in ("trial", "stimulus"):
            kind = TEXT
        elif not is_export and "pupil" in role:
            kind = ANY
        kinds[name] = kind
    columns = table.read(kinds)
    cells = {role: columns[name] for role, name in names.items()}
    for prefix in STREAMS.values():
        if (pairs := cells.pop(f"{prefix}point", None)) is not None:
            for axis, column in zip("xy", pairs.reshape(-1, 2).T, strict=True):
                cells[prefix + axis], names[prefix + axis] = column, names[f"{prefix}point"]
    spent = {n for role, n in names.items() if is_export or not _ALSO_KEPT.fullmatch(role)}
    return cells, {name: columns[name] for name in columns if name not in spent}


def _choose_positions(header: Header, cells: Cells, are_fixations: bool) -> None:
    """Make the fixations' x and y the table's, if its rows are fixations or it has no other."""
    has_others = any(f"{prefix}x" in cells for prefix in STREAMS.values())
    if cells.keys() >= {"fixation_x", "fixation_y"} and (are_fixations or not has_others):
        for role in ("x", "y", "valid"):
            if (own := f"fixation_{role}") in cells:
                cells[role], header.names[role] = cells[own], header.names[own]
            for side in SIDES:
                cells.pop(f"{side}_{role}", None)


def _observers(header: Header, cells: Cells, is_gaze: NDArray[np.bool_]) -> NDArray[Any] | None:
    """Name each viewing after its person, or after its recording where that does not tell."""
    people, recordings = cells.get("observer"), cells.get("recording")
    if people is not None:
        people = values.observers(people)
        if people.dtype.kind == "U" and (people[tables.run_starts(people)] == "").any():
            header.table.require((people != "") | ~is_gaze, "the row names no observer")
    if recordings is None:
        return people
    pairs = group([recordings] if people is None else [people, recordings], len(is_gaze))
    firsts = pairs.firsts()
    if len(firsts) <= (1 if people is None else len(set(people[firsts].tolist()))):
        return people
    if people is None or len(set(recordings[firsts].tolist())) == len(firsts):
        return values.observers(recordings)
    return pairs.spread(np.array([f"{people[row]}/{recordings[row]}" for row in firsts]))


def _seconds(times: Times, picked: Any) -> tuple[NDArray[Any], dict[str, Any]]:
    stamps = times.stamps
    if not times.runs_on:
        return stamps if times.unit == "s" else stamps / TIME_UNITS[times.unit], {}
    return values.from_first(stamps, times.unit, stamps[picked])


def _columns(header: Header, cells: Cells, further: Cells, times: Times) -> Cells:
    taken = (*MAIN_COLUMNS, "eye", "duration_s")
    columns = {name: column for name, column in further.items() if name not in taken}
    columns |= {role: cells[role] for role in ("frame", "stimulus") if role in cells}
    columns |= _of_eye(cells, "")
    if "blink_id" in cells:
        columns["blink"] = ~np.isnan(cells["blink_id"])
    if (trial := cells.get("trial", cells.get("stimulus"))) is not None:
        columns["trial"] = trial
    if times.duration_s is not None:
        columns["duration_s"] = times.duration_s
        columns |= {"order": cells["order"]} if "order" in cells and not further else {}
    if "eye" in cells and "x" in cells and cells.keys().isdisjoint(("left_x", "right_x")):
        sides = tables.recode(cells["eye"], _side)
        if (sides != "").any():
            header.table.require(
                (sides != "") | np.isnan(cells["x"]), "the eye must be left or right"
            )
            columns["eye"] = sides
        else:  # Codes such as 0 and 1 do not tell which eye is which.
            people = group([cells["observer"]] if "observer" in cells else [], len(sides))
            is_same = cells["eye"] == people.spread(cells["eye"][people.firsts()])
            header.table.require(
                is_same | (cells["eye"] != cells["eye"]), "the eye column must say left or right"
            )
    return columns


def _side(word: object) -> str:
    named = _SIDE.fullmatch(str(word).lower().replace("_", " "))
    return "" if not named else "left" if named[2] in ("l", "left", "os") else "right"


def _of_eye(cells: Cells, prefix: str) -> Cells:
    """Return the label, blink and pupil of one stream, as far as the table has them."""
    columns = {}
    if (labels := cells.get(f"{prefix}label")) is not None:
        columns["label"] = values.labels(labels) if labels.dtype == object else labels
        if labels.dtype == object and prefix:
            columns["blink"] = columns["label"] == "blink"
    if (flags := cells.get(f"{prefix}blink")) is not None:
        columns["blink"] = values.is_true(flags) if flags.dtype == object else flags > 0
    if (pupil := cells.get(f"{prefix}pupil")) is not None and pupil.dtype != object:
        columns["pupil"] = np.where(pupil > 0, pupil, np.nan)
    return columns
