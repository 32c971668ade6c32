"""Gazepoint's all_gaze.csv and fixations.csv."""

from .._data.gaze import Gaze
from ..eyes import SIDES, Position, Recording
from . import fixations, values
from .options import Options
from .table import NUMBER, TEXT, FileTable, find_table, need_table
from .text import File

_EYE_KEYS = {"binocular": "BPOG", **{side: f"{side[0].upper()}POG" for side in SIDES}}
_SHORTEST_FIXATION_STEP_S = 0.05


def matches(file: File) -> bool:
    return find_table(file, _is_export) is not None


def read(file: File, options: Options) -> Recording:
    table = need_table(file, _is_export, "columns TIME and BPOGX")
    size = options.whole_of_fractions("the screen")

    def named(key: str, parts: str) -> list[str]:
        return [table.need(f"{key}{part}".lower(), f"{key}{part}") for part in parts]

    streams = {
        eye: named(key, "XYV") for eye, key in _EYE_KEYS.items() if table.find(f"{key.lower()}x")
    }
    filtered = named("FPOG", "XYVSD") if table.find("fpogs") else []
    time, medium = table.need("time", "TIME"), table.find("mediaid")
    numbers = [time, *filtered, *(name for names in streams.values() for name in names)]
    rows = table.read(dict.fromkeys(numbers, NUMBER) | {medium: TEXT})
    time_s = values.times(table, rows[time])  # it starts anew with each medium
    columns = {"trial": rows[medium]} if medium else {}

    def position(x: str, y: str, valid: str) -> Position:
        table.require(~(rows[valid] > 1), f"{valid} must be 0 or 1")
        return values.unless(rows[valid] != 1, rows[x] * size[0], rows[y] * size[1])

    # The two exports have the same columns, but one has a row for each fixation.
    if filtered and (values.typical_step(time_s) or 0) > _SHORTEST_FIXATION_STEP_S:
        start_s, duration_s = values.times(table, rows[filtered[3]]), rows[filtered[4]]
        table.require(duration_s >= 0, "the fixation has no duration")
        columns["duration_s"] = duration_s
        listed = Gaze(start_s, *position(*filtered[:3]), columns=columns, size=size)
        return Recording(fixations.held(listed, options))
    positions = {eye: position(*names) for eye, names in streams.items()}
    return Recording.of(time_s, positions, columns=columns, size=size)


def _is_export(table: FileTable) -> bool:
    return bool(table.find("time") and table.find("[blr]pogx"))
