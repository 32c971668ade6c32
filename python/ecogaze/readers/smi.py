"""SMI's text exports: samples from the IDF Converter or BeGaze, and BeGaze's events."""

import re
from typing import Any

import numpy as np

from .._data.gaze import Gaze
from ..eyes import Message, Recording
from . import fixations, values
from .options import Options
from .table import NUMBER, TEXT, FileTable, find_table, need_table
from .text import MAX_ROW_BYTES, File, is_number

_EYE_KEYS = {"left": "l", "right": "r", "binocular": "b"}
_MESSAGE = "# Message:"
_FIXATION = re.compile(r'"?Fixation ([LR])"?([,\t;])')


def matches(file: File) -> bool:
    return _lists_events(file) or find_table(file, _is_samples) is not None


def read(file: File, options: Options) -> Recording:
    if _lists_events(file):
        return _read_events(file, options)
    table = need_table(file, _is_samples, "columns 'Time', 'Type' and 'L POR X [px]' or the like")
    time, stimulus = table.need("time", "Time"), table.find("stimulus")
    trial = stimulus or table.find("trial")
    label = table.find("[lrb]eventinfo")
    gaze_names = {
        eye: (x, table.need(f"{key}pory", x.replace("X", "Y")))
        for eye, key in _EYE_KEYS.items()
        if (x := table.find(f"{key}porx"))
    }
    kinds = {name: NUMBER for pair in gaze_names.values() for name in pair}
    rows = table.read(kinds | {time: NUMBER} | {trial: TEXT, label: TEXT}, _MESSAGE)
    time_s, clock = values.from_first(values.times(table, rows[time]), "us")
    positions = {
        eye: values.unless((rows[x] == 0) & (rows[y] == 0), rows[x], rows[y])
        for eye, (x, y) in gaze_names.items()
    }
    columns = {"trial": rows[trial]} if trial else {}
    if label:
        columns["label"] = values.labels(rows[label])
    messages = []
    for _, line, text in table.asides():
        (stamp,) = file.numbers(text.replace('"', "").split(table.separator), 1, line)
        words = text.partition(_MESSAGE)[2].strip(f' "{table.separator}')
        messages.append(Message((stamp - clock["clock_origin"]) / 1e6, words))
    recording = Recording.of(time_s, positions, columns=columns, metadata=clock, **_screen(table))
    return recording.replace(messages=messages)


def _is_samples(table: FileTable) -> bool:
    return bool(table.find("time") and table.find("type") and table.find("[lrb]porx"))


def _lists_events(file: File) -> bool:
    return any(line.lstrip('"').startswith("Table Header for ") for line in file.head[:100])


def _screen(table: FileTable) -> dict[str, Any]:
    """Return the size and scale that the header gives."""

    def setting(name: str, count: int) -> list[float]:
        for line, text in enumerate(table.file.head[: table.header_line], 1):
            fields = text.replace('"', "").partition(":")[2].replace(table.separator, " ").split()
            if name in text and len(fields) == count and all(map(is_number, fields)):
                return table.file.numbers(fields, count, line)
        return []

    setup_mm = setting("Stimulus Dimension", 2) + setting("Head Distance", 1)
    return values.screen(setting("Calibration Area", 2), setup_mm)


def _read_events(file: File, options: Options) -> Recording:
    letters, rows, messages = [], [], []
    with file.open() as stream:
        for line, text in enumerate(iter(lambda: stream.readline(MAX_ROW_BYTES), ""), 1):
            if fixation := _FIXATION.match(text):
                letters.append(fixation[1])
                rows.append(file.numbers(text.replace('"', "").split(fixation[2])[1:], 7, line))
            elif text.startswith("UserEvent") and _MESSAGE in text:
                (stamp,) = file.numbers(re.split("[,\t;]", text)[3:], 1, line)
                messages.append((stamp, text.partition(_MESSAGE)[2].strip()))
    if not rows:
        raise file.error("lists no fixations")
    trial, _, start, _, duration, x, y = np.array(rows).T
    time_s, clock = values.from_first(start, "us")
    columns = {"duration_s": duration / 1e6, "trial": trial.astype(np.int64)}
    listed = Gaze(
        time_s, *values.unless((x == 0) & (y == 0), x, y), columns=columns, metadata=clock
    )
    timed = [Message((stamp - clock["clock_origin"]) / 1e6, text) for stamp, text in messages]
    return fixations.of_lettered_eyes(listed, letters, options).replace(messages=timed)
