"""Any table of samples or fixations, a tracker's export among them, by the roles of its columns."""

import re
from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base import checks, tables
from .._data.gaze import MAIN_COLUMNS
from ..eyes import SIDES, Area, Message, Recording, ValidationResult
from . import rows, values
from .grouping import group
from .options import TIME_UNITS, Options
from .positions import read_positions
from .roles import STREAMS, Header, find_header
from .table import ANY, INTEGER, NAMES, NUMBER, PAIR, TEXT, WORDS, Cells, first_row
from .text import File, is_number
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
_ALSO_KEPT = re.compile(r"stimulus|recording|order|row_type|message|(.*_)?(pupil|blink)|fixation_.")
_SIDE = re.compile(r"(eye ?type ?)?(l|left|os|r|right|od)( ?eye)?")
_SCREEN_TITLE = re.compile(
    r"(calibration area|(display|screen|recording) ?(resolution|size)|resolution)\W*"
    r"(?P<width>\d{3,5})[\sx×*,;\"|]+(?P<height>\d{3,5})\b(?!\W*[mc]m)",
    re.I,
)
_SETUP_TITLES = {"Stimulus Dimension": 2, "Head Distance": 1}  # in mm, with their counts of numbers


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
    if "on_frame" in cells:
        file.allowed.add("off-frame")
    if (observer := _observers(header, cells, is_gaze)) is not None:
        cells["observer"] = observer
    facts = _titles(header) | file.stated
    screen = _screen(cells, picked) or facts.get("size")
    positions, frame = read_positions(header, cells, screen, options)
    time_s, clock = _seconds(times, picked)
    whole = Recording.of(
        time_s if is_gaze.all() else np.nan_to_num(time_s),
        positions,
        observer=observer,
        columns=_columns(header, cells, further, times),
        **facts
        | frame
        | {"metadata": facts.get("metadata", {}) | clock | frame.get("metadata", {})},
    )
    whole = whole.with_eye_columns({s: _of_eye(cells, f"{s}_") for s in SIDES if s in positions})
    if list(positions) == ["binocular"]:
        whole = whole.replace(positions={})
    stamps = np.array([remark.stamp for remark in remarks], float)
    said_s = (stamps - clock.get("clock_origin", 0)) / TIME_UNITS[times.unit]
    is_apart = times.runs_on or remarks or cells.keys() & {"area_left", "medium_x", "screen_width"}
    viewings = group([observer] if is_apart and observer is not None else [], len(is_gaze))
    owners = viewings.spread(np.arange(len(viewings.starts))) if remarks else is_gaze
    messages: dict[int, list[Message]] = {}
    for (row, _, text), at_s in zip(remarks, said_s.tolist(), strict=True):
        if len(is_gaze):
            row = min(row, len(is_gaze) - 1)
            message = Message(float(time_s[row]) if np.isnan(at_s) else at_s, text)
            messages.setdefault(owners[row], []).append(message)
    if len(viewings.starts) <= 1:
        return [_viewing(whole, cells, picked, messages.get(0, []))]
    parts = [
        _viewing(whole, cells, np.arange(len(is_gaze))[own][is_gaze[own]], messages.get(n, []))
        for n, own in enumerate(viewings.each())
        if is_gaze[own].any()
    ]
    return [_from_own_start(part) for part in parts] if times.runs_on else parts


def _cells(header: Header) -> tuple[Cells, Cells]:
    """Return the columns by role, and the others by name."""
    table, names = header.table, header.names
    is_export = header.maker.format != "table"
    counts = Counter([] if is_export else table.names[:_MAX_FURTHER_COLUMNS])
    kinds = {name: ANY for name, count in counts.items() if name and count == 1}
    first = (
        dict(zip(table.names, first_row(table.file, table.header_line)[0], strict=False))
        if table.separator
        else {}
    )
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
        for axis in "xy":
            cells[axis], header.names[axis] = (
                cells[f"fixation_{axis}"],
                header.names[f"fixation_{axis}"],
            )
            for side in SIDES:
                cells.pop(f"{side}_{axis}", None)
        if "fixation_valid" in cells:
            cells["valid"], header.names["valid"] = (
                cells["fixation_valid"],
                header.names["fixation_valid"],
            )


def _observers(header: Header, cells: Cells, is_gaze: NDArray[np.bool_]) -> NDArray[Any] | None:
    """Name each viewing after its person, or after its recording where that does not tell."""
    people, recordings = cells.get("observer"), cells.get("recording")
    if people is not None:
        people = values.observers(people)
        if people.dtype.kind == "U" and (people[tables.run_starts(people)] == "").any():
            header.table.require((people != "") | ~is_gaze, "the row names no observer")
    if recordings is None:
        return people
    viewings = group([recordings] if people is None else [people, recordings], len(is_gaze))
    firsts = viewings.firsts()
    if len(firsts) <= (1 if people is None else len(set(people[firsts].tolist()))):
        return people
    if people is None or len(set(recordings[firsts].tolist())) == len(firsts):
        return values.observers(recordings)
    return viewings.spread(np.array([f"{people[row]}/{recordings[row]}" for row in firsts]))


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


def _titles(header: Header) -> dict[str, Any]:
    """Return the screen's size and scale, as far as the lines above the header give them."""
    table, size, setup_mm = header.table, [], []
    for line, text in enumerate(
        table.file.head[: table.header_line - 1] if table.header_line else [], 1
    ):
        if found := _SCREEN_TITLE.search(text[:200]):
            size = [int(found["width"]), int(found["height"])]
        name, _, rest = text.partition(":")
        fields = rest.replace('"', "").replace(table.separator, " ").split()
        for title, count in _SETUP_TITLES.items():
            if title in name and len(fields) == count and all(map(is_number, fields)):
                setup_mm.append(table.file.numbers(fields, count, line))
    return values.screen(
        size, [mm for each in sorted(setup_mm, key=len, reverse=True) for mm in each]
    )


def _screen(cells: Cells, own: Any) -> checks.Size | None:
    """Return the resolution that the first of some rows states."""
    if cells.keys() >= {"screen_width", "screen_height"}:
        sides = [side for role in ("width", "height") for side in cells[f"screen_{role}"][own][:1]]
    else:
        sides = (
            re.findall(r"\d{1,5}", "".join(cells["screen"][own][:1])) if "screen" in cells else []
        )
    return values.screen([float(side) for side in sides], ()).get("size")


def _viewing(whole: Recording, cells: Cells, own: Any, messages: list[Message]) -> Recording:
    """Return some rows, with what they say of their screen, stimuli and validation."""
    part = whole if isinstance(own, slice) else whole.take(own)
    samples = part.samples
    validations = []
    if "validation" in cells and (errors_deg := cells["validation"][own][:1]) >= 0:
        first_s = float(samples.time_s[0])
        validations.append(ValidationResult(first_s, "binocular", float(errors_deg[0]), np.nan))
    part = part.replace(messages=messages, validations=validations)
    if "placement" in samples.metadata:
        return part
    return part.with_samples(size=_screen(cells, own) or samples.size).replace(
        areas=_areas(part, cells, own)
    )


def _areas(part: Recording, cells: Cells, own: Any) -> dict[Any, Area]:
    """Return where each trial's medium was: as stated, or by the gaze both on it and on screen."""
    samples = part.samples
    if cells.keys() >= {"area_left", "area_top"}:
        left, top = cells["area_left"][own], cells["area_top"][own]
    elif cells.keys() >= {"medium_x", "medium_y", "x"}:
        left, top = (np.round(cells[axis][own] - cells[f"medium_{axis}"][own]) for axis in "xy")
    else:
        return {}
    sides = [cells[role][own] for role in ("area_width", "area_height") if role in cells]
    placed = np.flatnonzero(np.isfinite(left + top) & np.all([side > 0 for side in sides], axis=0))
    trial = (
        samples.columns["trial"][placed]
        if "trial" in samples.columns
        else np.full(len(placed), None)
    )
    firsts = tables.run_starts(trial)
    areas: dict[Any, Area] = {}
    for name, row in zip(trial[firsts].tolist(), placed[firsts], strict=True):
        width, height = (float(side[row]) for side in sides) if len(sides) == 2 else (None, None)
        areas[name] = (float(left[row]), float(top[row]), width, height)
    return areas


def _from_own_start(part: Recording) -> Recording:
    metadata = {key: value for key, value in part.samples.metadata.items() if key != "clock_origin"}
    return part.counted_from(float(part.samples.time_s.min())).with_samples(metadata=metadata)
