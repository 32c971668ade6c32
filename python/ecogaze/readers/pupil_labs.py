"""Pupil Labs' exports: Core's gaze_positions.csv and Cloud's gaze.csv, both in the scene camera."""

import numpy as np

from .._data.gaze import Gaze
from ..eyes import Recording
from . import values
from .options import Options
from .table import ANY, NUMBER, FileTable, find_table, need_table
from .text import File


def matches(file: File) -> bool:
    return find_table(file, _is_export) is not None


def read(file: File, options: Options) -> Recording:
    table = need_table(file, _is_export, "column 'norm_pos_x' or 'gaze x [px]' with its timestamp")
    gaze = _core(table, options) if table.find("normposx") else _cloud(table)
    # Samples from the two eye cameras can arrive out of turn.
    return Recording(gaze.take(np.argsort(gaze.time_s, kind="stable")))


def _is_export(table: FileTable) -> bool:
    is_core = table.find("normposx") and table.find("confidence")
    is_cloud = table.find("gazex") and table.find("worn|blinkid")
    return bool(table.find("(gaze)?timestamp") and (is_core or is_cloud))


def _core(table: FileTable, options: Options) -> Gaze:
    if table.find("diameter"):
        raise table.header_error("these are pupils in the eye camera; read gaze_positions.csv")
    names = [
        table.need("(gaze)?timestamp", "gaze_timestamp"),
        *(table.need(key.replace("_", ""), key) for key in ("norm_pos_x", "norm_pos_y")),
        table.need("confidence", "confidence"),
    ]
    size = options.whole_of_fractions("the scene camera's picture")
    stamps, across, up, confidence = table.read(dict.fromkeys(names, NUMBER)).values()
    time_s, clock = values.from_first(values.times(table, stamps), "s")
    lost = ~(confidence >= options.min_confidence)
    x, y = values.unless(lost, across * size[0], (1 - up) * size[1])
    return Gaze(time_s, x, y, size=size, metadata=clock)


def _cloud(table: FileTable) -> Gaze:
    time = table.need("timestamp", "timestamp [ns]")
    x, y = (table.need(f"gaze{axis}", f"gaze {axis} [px]") for axis in "xy")
    worn, blink = table.find("worn"), table.find("blinkid")
    # Nanoseconds stay whole numbers where they can: a double has too few digits.
    rows = table.read({time: ANY, x: NUMBER, y: NUMBER, worn: ANY, blink: NUMBER})
    if rows[time].dtype == object:
        table.read({time: NUMBER})  # raises at the line that holds no number
    lost = values.is_invalid(rows[worn]) if worn else np.zeros(len(rows[time]), bool)
    if blink:
        lost |= ~np.isnan(rows[blink])
    time_s, clock = values.from_first(values.times(table, rows[time]), "ns")
    if not values.typical_step(time_s) and len(time_s) > 1:
        raise table.header_error("the timestamps are all equal, as after a spreadsheet rounds them")
    return Gaze(time_s, *values.unless(lost, rows[x], rows[y]), metadata=clock)
