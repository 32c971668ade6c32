"""The per-observer files of EyeTrackUAV1 and EyeTrackUAV2, which have no header."""

import re

import numpy as np

from ..eyes import SIDES, Position, Recording
from . import values
from .options import Options
from .table import NUMBER, Columns, first_row, headerless
from .text import File, is_number

FPS = 30.0
PX_PER_DEGREE = 64.0  # of EyeTrackUAV2
UAV2_NAME = re.compile(
    r"(?P<video>.+)_subj_(?P<observer>\d+)_(?P<condition>FV|TASK)_OrigRes_DomEye"
)
_STREAMS = (*SIDES, "binocular")
_GAZE = [f"{eye} {axis}" for eye in _STREAMS for axis in "xy"]
_UAV1 = ["time", *_GAZE]
_UAV2 = ["frame", "time", "tracker time", *_GAZE, "button", "dominant eye", "x", "y"]


def matches_uav1(file: File) -> bool:
    """Seven columns could be anything, so the first must count milliseconds."""
    rows = [first_row(file, line)[0] for line in range(_blank_lines(file), len(file.head))[:2]]
    if len(rows) < 2 or not all(_is_row(row, len(_UAV1)) for row in rows):
        return False
    first, second = (file.numbers(row, 1, 1)[0] for row in rows)
    return second - first in (0, 1)


def matches_uav2(file: File) -> bool:
    row, _ = first_row(file)
    return _is_row(row, len(_UAV2)) and row[_UAV2.index("dominant eye")][:1] in ("1", "2")


def read_uav1(file: File, options: Options) -> Recording:
    table = headerless(file, _UAV1)
    columns = table.read(dict.fromkeys(_UAV1, NUMBER))
    time_s, clock = values.from_first(values.times(table, columns["time"]), "ms")
    size = (1280, 720) if file.path.stem.endswith("_720p") else None
    return Recording.of(time_s, _positions(columns), size=size, fps=FPS, metadata=clock)


def read_uav2(file: File, options: Options) -> Recording:
    table = headerless(file, _UAV2)
    columns = table.read(dict.fromkeys(["frame", "time", *_GAZE, "button", "dominant eye"], NUMBER))
    frame, dominant = columns["frame"], columns["dominant eye"]
    table.require((frame >= 0) & (frame < 2**31), "the row has no frame number")
    stated = dominant[~np.isnan(dominant)][:1]
    if len(stated):
        agrees = np.isnan(dominant) | ((dominant == stated) & (stated[0] in (1, 2)))
        table.require(agrees, "the dominant eye must be 1 or 2 throughout")
    named = UAV2_NAME.fullmatch(file.path.stem)
    observer = int(named["observer"]) if named else 0
    recording = Recording.of(
        (values.times(table, columns["time"]) - 1) / 1000,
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


def _positions(columns: Columns) -> dict[str, Position]:
    return {eye: (columns[f"{eye} x"], columns[f"{eye} y"]) for eye in _STREAMS}


def _blank_lines(file: File) -> int:
    return next((place for place, line in enumerate(file.head) if re.search(r"\w", line)), 0)


def _is_row(fields: list[str], count: int) -> bool:
    numeric = all(is_number(field) or field.lower() in ("nan", "") for field in fields)
    return len(fields) >= count and not any(fields[count:]) and is_number(fields[0]) and numeric
