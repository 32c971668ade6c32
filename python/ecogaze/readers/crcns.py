"""The marked-up traces of CRCNS eye-1 and iLab's later recordings."""

import math
import re

import numpy as np

from .._data.gaze import Gaze
from ..eyes import Recording
from . import values
from .options import TIME_UNITS, Options
from .table import NUMBER, FileTable, unit_of
from .text import File

_SETTING = re.compile(r"\s*(\w+)\s*=\s*(.*?)\s*")
_STATUS = ("fixation", "saccade", "blink", "saccade in blink", "pursuit", "drift", "saccade")
_LOST = (2, 3, 5)
_EVENT_FIELDS = ["target x", "target y", "amplitude", "interval"]
_COLUMNS = {
    2: ["x", "y"],
    3: ["x", "y", "status"],
    4: ["x", "y", "pd", "status"],
    7: ["x", "y", "status", *_EVENT_FIELDS],
    8: ["x", "y", "pd", "status", *_EVENT_FIELDS],
}


def matches(file: File) -> bool:
    return len(_header(file)[0].keys() & {"period", "ppd", "trash"}) > 1


def read(file: File, options: Options) -> Recording:
    file.agrees(options, position_unit="px", origin="top-left")
    settings, end = _header(file)
    if absent := [key for key in ("period", "ppd", "trash") if key not in settings]:
        raise file.error(f"the header lacks {absent[0]}", end + 1)

    def numbers(key: str) -> list[float]:
        line, text = settings[key]
        fields = text.split(",")
        return file.numbers(fields, len(fields), line)

    if "cols" in settings:
        names = [name.lstrip("*") for name in settings["cols"][1].split()]
    else:
        count = len(file.head[end].split()) if end < len(file.head) else 2
        names = _COLUMNS.get(count, [])
    if not {"x", "y"} <= set(names):
        raise file.error("rows must have 2, 3, 4, 7 or 8 fields, or cols with x and y", end + 1)
    table = FileTable(file, names, " ", end)
    columns = table.read({name: NUMBER for name in ("x", "y", "pd", "status") if name in names})
    x, y, further = columns["x"], columns["y"], {}
    if "pd" in columns:
        further["pupil"] = np.where(columns["pd"] > 0, columns["pd"], np.nan)
    if "status" in columns:
        further["blink"] = np.isin(columns["status"], (2, 3))
        further["label"] = values.coded_labels(table, columns["status"], _STATUS)
        x, y = values.unless(np.isin(columns["status"], _LOST), x, y)
    trash, scales = max(int(numbers("trash")[0]), 0), numbers("ppd")
    if min(scales) <= 0:
        raise file.error("ppd must be above 0", settings["ppd"][0])
    samples = Gaze(
        (np.arange(len(x)) - min(trash, len(x))) / _rate_hz(file, *settings["period"]),
        x,
        y,
        columns=further,
        px_per_degree=math.sqrt(scales[0] * scales[-1]),
        pixel_aspect=scales[-1] / scales[0],
    )
    file.rows["trash"] += min(trash, len(x))
    return Recording(samples.take(slice(trash, None)))


def _header(file: File) -> tuple[dict[str, tuple[int, str]], int]:
    """Return each setting's line and value, and the number of lines before the rows."""
    settings = {}
    for place, line in enumerate(file.head):
        if setting := _SETTING.fullmatch(line[:1000]):
            settings[setting[1].lower()] = place + 1, setting[2]
        elif line.strip() and not line.lstrip().startswith("#"):
            return settings, place
    return settings, len(file.head)


def _rate_hz(file: File, line: int, period: str) -> float:
    number, word = re.split(r"(?=[^\d.,]*$)", period, maxsplit=1)
    (value,), unit = file.numbers([number], 1, line), unit_of(word)
    if value > 0 and word.strip().lower() == "hz":
        return value
    if value > 0 and unit in TIME_UNITS:
        return TIME_UNITS[unit] / value
    raise file.error(f"period must be a rate such as 240Hz, or a time; got {period!r}", line)
