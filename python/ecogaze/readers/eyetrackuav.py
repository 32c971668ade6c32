"""The per-observer files of EyeTrackUAV1 and EyeTrackUAV2, which have no header."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base import tables
from ..eyes import SIDES, Position, Recording
from . import values
from .options import Options
from .table import NUMBER, Cells, FileTable, first_row
from .text import File, is_number

FPS = 30.0
PX_PER_DEGREE = 64.0  # of EyeTrackUAV2
UAV2_NAME = re.compile(
    r"(?P<video>.+)_subj_(?P<observer>\d+)_(?P<condition>FV|TASK)_OrigRes_DomEye"
)
_ROWS_CHECKED = 10
_STREAMS = (*SIDES, "binocular")
_GAZE = [f"{eye} {axis}" for eye in _STREAMS for axis in "xy"]
_UAV1 = ["time", *_GAZE]
_UAV2 = ["frame", "time", "tracker time", *_GAZE, "button", "dominant eye", "x", "y"]


def matches_uav1(file: File) -> bool:
    """Seven columns could be anything: time must step by 1, and binocular x be the eyes' mean."""
    rows = _first_rows(file, _UAV1)
    times = [file.numbers(row, 1, 1)[0] for row in rows]
    xs = [file.numbers(row[1:6:2], 3, 1) for row in rows if all(map(is_number, row[1:6:2]))]
    are_means = all(abs(left + right - 2 * mean) <= 1 for left, right, mean in xs)
    return are_means and values.typical_step(np.array(times)) == 1


def matches_uav2(file: File) -> bool:
    rows, place = _first_rows(file, _UAV2), _UAV2.index("dominant eye")
    return any(row[place][:1] in ("1", "2") for row in rows)


def read_uav1(file: File, options: Options) -> Recording:
    file.agrees(options, time_unit="ms", position_unit="px", origin="top-left")
    table = _table(file, _UAV1)
    columns = table.read(dict.fromkeys(_UAV1, NUMBER))
    time_s, clock = values.from_first(values.times(table, columns["time"]), "ms")
    size = (1280, 720) if file.path.stem.endswith("_720p") else None
    return Recording.of(time_s, _positions(columns), size=size, fps=FPS, metadata=clock)


def read_uav2(file: File, options: Options) -> Recording:
    file.agrees(options, time_unit="ms", position_unit="px", origin="top-left")
    table = _table(file, _UAV2)
    columns = table.read(dict.fromkeys(["frame", "time", *_GAZE, "button", "dominant eye"], NUMBER))
    frame, dominant = columns["frame"], columns["dominant eye"]
    table.require((frame >= 0) & (frame < 2**31), "the row has no frame number")
    stated = dominant[~np.isnan(dominant)][:1]
    if len(stated):
        agrees = np.isnan(dominant) | ((dominant == stated) & (stated[0] in (1, 2)))
        table.require(agrees, "the dominant eye must be 1 or 2 throughout")
    named = UAV2_NAME.fullmatch(file.path.stem)
    observer = int(named["observer"]) if named else 0
    time_s = (values.times(table, columns["time"]) - 1) / 1000
    recording = Recording.of(
        _in_step(time_s, frame - 1, options.fps or FPS),
        _positions(columns),
        observer=observer,
        columns={
            "frame": frame.astype(np.int32) - 1,
            "button": (columns["button"] > 0).astype(np.int8),
        },
        fps=FPS,
        px_per_degree=PX_PER_DEGREE,
    )
    return recording.replace(
        dominant_eye={observer: SIDES[int(stated[0]) - 1]} if len(stated) else {}
    )


def _in_step(time_s: NDArray[Any], frame: NDArray[Any], fps: float) -> NDArray[Any]:
    """Return the player's times, stretched to follow the frame numbers if the two drift apart."""
    firsts = tables.run_starts(frame)[1:]
    lag_s = time_s[firsts] - frame[firsts] / fps
    if (np.abs(lag_s) < 1 / fps).all():
        return time_s
    return np.asarray(time_s - np.interp(np.arange(len(time_s)), firsts, lag_s))


def _positions(columns: Cells) -> dict[str, Position]:
    return {eye: (columns[f"{eye} x"], columns[f"{eye} y"]) for eye in _STREAMS}


def _table(file: File, names: list[str]) -> FileTable:
    """Return the table that starts below any title, which is a line of one or two fields."""
    lines = range(min(len(file.head), _ROWS_CHECKED))
    start = next((line for line in lines if not _is_title(*first_row(file, line))), 0)
    return FileTable(file, names, first_row(file, start)[1], start)


def _is_title(fields: list[str], separator: str) -> bool:
    is_short = separator == " " or sum(map(bool, fields)) < 3
    return is_short and not any(map(is_number, fields[:1]))


def _first_rows(file: File, names: list[str]) -> list[list[str]]:
    """Return those of the first rows that fit the format; none if the file has a header."""
    first_lines = "\n".join(file.head[:20])
    marks = [mark for mark in ",;\t |" if mark in first_lines]
    if not any(line.count(mark) + 1 >= len(names) for mark in marks for line in file.head[:20]):
        return []
    start = _table(file, names).header_line
    if not any(map(is_number, first_row(file, start)[0])):
        return []
    lines = range(start, min(len(file.head), start + _ROWS_CHECKED))
    rows = (first_row(file, line)[0] for line in lines)
    return [row for row in rows if _is_row(row, len(names))]


def _is_row(fields: list[str], count: int) -> bool:
    numeric = all(is_number(field) or field.lower() in ("nan", "") for field in fields)
    return len(fields) >= count and not any(fields[count:]) and is_number(fields[0]) and numeric
