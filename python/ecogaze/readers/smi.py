"""BeGaze's export of events, in which each kind of row has a header of its own."""

import re

import numpy as np

from .._data.gaze import Gaze
from ..eyes import Message, Recording
from . import named_columns, values
from .options import Options
from .text import MAX_ROW_BYTES, File, is_number

_MESSAGE = "# Message:"
_EVENT = re.compile(r'"?(Fixation|Saccade|Blink) ([LR])"?([,\t;])')
# The trial, number, start, end and duration; then x and y, the end's, the amplitude and peak speed
_NUMBERS = {"Fixation": 7, "Saccade": 11, "Blink": 5}


def matches(file: File) -> bool:
    return any(line.lstrip('"').startswith("Table Header for ") for line in file.head[:100])


def read(file: File, options: Options) -> list[Recording]:
    if not matches(file):
        return named_columns.read(file, options)
    labels, sides, rows, messages = [], [], [], []
    with file.open() as stream:
        for line, text in enumerate(iter(lambda: stream.readline(MAX_ROW_BYTES), ""), 1):
            if event := _EVENT.match(text):
                fields, count = text.replace('"', "").split(event[3])[1:], _NUMBERS[event[1]]
                if event[1] != "Fixation":  # which may lack some of its figures
                    count = next(
                        (n for n in range(5, count) if not is_number("".join(fields[n : n + 1]))),
                        count,
                    )
                labels.append(event[1].lower())
                sides.append("left" if event[2] == "L" else "right")
                rows.append(file.numbers(fields, count, line) + [np.nan] * (11 - count))
            elif text.startswith("UserEvent") and _MESSAGE in text:
                (stamp,) = file.numbers(re.split("[,\t;]", text)[3:], 1, line)
                messages.append((stamp, text.partition(_MESSAGE)[2].strip().rstrip(',;"')))
    label, eye = np.array(labels, object), np.array(sides, object)
    if not (is_fixation := label == "fixation").any():
        raise file.error("lists no fixations")
    trial, _, start, _, duration, x, y, *of_saccades = np.array(rows).T
    time_s, clock = values.from_first(start, "us", start[is_fixation])
    columns = {"eye": eye, "label": label, "duration_s": duration / 1e6}
    names = ("end_x", "end_y", "amplitude_deg", "peak_speed_deg_s")
    x, y = values.unless((x == 0) & (y == 0), x, y)
    events = Gaze(time_s, x, y, columns=columns | dict(zip(names, of_saccades, strict=True)))
    listed = events.replace(columns=columns | {"trial": trial.astype(np.int64)}, metadata=clock)
    file.rows.update({"event": int((~is_fixation).sum()), "message": len(messages)})
    timed = [Message((stamp - clock["clock_origin"]) / 1e6, text) for stamp, text in messages]
    return [Recording(listed.take(is_fixation), messages=timed, events=events)]
