"""GazeCom's .coord and ARFF files. Their times count from the video's start."""

import re

import numpy as np

from .._data.gaze import Gaze
from ..eyes import Recording
from . import audit, values
from .options import Options
from .table import ANY, NUMBER, FileTable, first_row
from .text import File

_LABELS = ("unknown", "fixation", "saccade", "pursuit", "noise")
_LABEL_COLUMNS = ("handlabeller_final", "eye_movement_type", "label")
_MAIN = ["time", "x", "y", "confidence"]
_GEOMETRY = ("width_px", "height_px", "width_mm", "height_mm", "distance_mm")
_TELLTALE = re.compile(r"\s*(@relation\s|gaze\s+\d+\s+\d+\s*$)", re.IGNORECASE)


def matches(file: File) -> bool:
    return any(map(_TELLTALE.match, file.head[:200]))


def read(file: File, options: Options) -> Recording:
    file.agrees(options, time_unit="us", position_unit="px", origin="top-left")
    table, setup = _header(file)
    if absent := [name for name in _MAIN[:3] if name not in table.names]:
        raise table.header_error(f"there is no attribute {absent[0]!r}")
    label = next((name for name in _LABEL_COLUMNS if name in table.names), None)
    rows = table.read({name: NUMBER for name in _MAIN if name in table.names} | {label: ANY})
    x, y = rows["x"], rows["y"]
    lost = ~(rows["confidence"] > 0) if "confidence" in rows else (x == 0) & (y == 0)
    stated, kept = (
        {"binocular": values.unless((x == 0) & (y == 0), x, y)},
        values.unless(lost, x, y),
    )
    audit.check_validity(None, stated, {"binocular": kept}, "the confidence", "", options)
    columns = {}
    if label:
        codes = rows[label]
        is_text = codes.dtype == np.dtype(object)
        columns["label"] = (
            values.labels(codes) if is_text else values.coded_labels(table, codes, _LABELS)
        )
    time_s = values.times(table, rows["time"]) / 1e6
    sides = [setup.get(key, 0) for key in _GEOMETRY]
    screen = values.screen(sides[:2], sides[2:])
    return Recording(Gaze(time_s, *kept, columns=columns, **screen))


def _header(file: File) -> tuple[FileTable, dict[str, float]]:
    """Return the table of samples, and the geometry under the names that ARFF gives it."""
    setup: dict[str, float] = {}
    attributes = []
    for line, text in enumerate(file.head, 1):
        word, *fields = text.lower().split() or [""]
        if word == "%@metadata" and fields and fields[0] in _GEOMETRY:
            (setup[fields[0]],) = file.numbers(fields[1:], 1, line)
        elif word == "@attribute" and fields:
            attributes.append(fields[0].strip("'\""))
        elif word == "@data":
            return FileTable(file, attributes, first_row(file, line)[1], line), setup
        elif word == "gaze":
            setup["width_px"], setup["height_px"] = file.numbers(fields, 2, line)
        elif word == "geometry":
            metres = file.numbers(fields[1::2], len(fields) // 2, line)
            setup |= {f"{name}_mm": 1000 * m for name, m in zip(fields[::2], metres, strict=False)}
        elif word[:1].isdigit():
            if attributes:
                raise file.error("the rows start before @DATA", line)
            further = [f"field {place + 1}" for place in range(len(_MAIN), len(fields) + 1)]
            return FileTable(file, _MAIN + further, " ", line - 1), setup
    raise file.error("has no samples")
