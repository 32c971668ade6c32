"""EyeLink's ASC files."""

import dataclasses
import itertools
import math
import re
import statistics
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._base import checks
from .._data.gaze import Gaze
from ..eyes import SIDES, Message, Position, Recording
from . import fixations, values
from .options import Options
from .text import File, is_number

_TELLTALE = re.compile(r"\*\* CONVERTED FROM|\*\* TYPE: EDF|(MSG|START)\s+\d|SAMPLES\s+(GAZE|HREF)")
_OFFSET = re.compile(r"([-+]?\d{1,9})\s+(?=\S)")
_FAR_MARKERS = (-32768.0, 1e8)  # what the converter can be told to write in place of "."


@dataclasses.dataclass
class _Block:
    row: int
    sides: list[str]
    rate_hz: float = 0.0


@dataclasses.dataclass
class _Asides:
    """What the lines between the samples say, with times in the tracker's ms."""

    blocks: list[_Block] = dataclasses.field(default_factory=list)
    messages: list[tuple[float, str]] = dataclasses.field(default_factory=list)
    buttons: list[list[float]] = dataclasses.field(default_factory=list)
    fixations: list[tuple[int, int, list[str]]] = dataclasses.field(default_factory=list)
    scales: list[float] = dataclasses.field(default_factory=list)
    corners: dict[str, list[float]] = dataclasses.field(default_factory=dict)


def matches(file: File) -> bool:
    return any(map(_TELLTALE.match, file.head[:200]))


def read(file: File, options: Options) -> Recording:
    parser = _core.readers.EyeLinkParser()
    file.feed(parser)
    if parser.fault:
        raise file.error(parser.fault[2], parser.fault[0])
    events = _events(file, parser.asides())
    if not events.blocks:
        raise file.error("has no START line, and so no block of samples")
    corner, size = _screen(events)
    if parser.rows:
        recording = _samples(parser, events, corner)
    else:
        recording = _fixations(file, events, options)
    origin = recording.samples.metadata["clock_origin"]
    scale = statistics.fmean(events.scales) if events.scales else None
    messages = [Message((time - origin) / 1000, text) for time, text in events.messages]
    return recording.with_samples(size=size, px_per_degree=scale).replace(messages=messages)


def _events(file: File, asides: list[tuple[int, int, str]]) -> _Asides:
    events = _Asides()
    for row, line, text in asides:
        word, *fields = text.split()
        if word == "MSG":
            _add_message(file, events, line, text)
        elif word == "EFIX":
            events.fixations.append((line, max(len(events.blocks) - 1, 0), fields))
        elif word == "BUTTON":
            events.buttons.append(file.numbers(fields, 3, line))
        elif word == "END":
            scales = fields[fields.index("RES") + 1 :] if "RES" in fields else []
            if len(scales) == 2 and all(map(is_number, scales)):
                across, down = file.numbers(scales, 2, line)
                events.scales += [math.sqrt(across * down)] if min(across, down) > 0 else []
        else:
            if word == "START" or not events.blocks:
                events.blocks.append(_Block(row, []))
            events.blocks[-1].sides = [side for side in SIDES if side.upper() in fields]
            if word == "SAMPLES" and "GAZE" not in fields:
                raise file.error("the samples are not GAZE pixels; convert with edf2asc -sg", line)
            if "RATE" in fields:
                rate = fields[fields.index("RATE") + 1 :]
                (events.blocks[-1].rate_hz,) = file.numbers(rate, 1, line)
    return events


def _add_message(file: File, events: _Asides, line: int, whole: str) -> None:
    fields = whole.split(None, 2)
    (time,), text = file.numbers(fields[1:], 1, line), "".join(fields[2:]).strip()
    if offset := _OFFSET.match(text):
        time, text = time - int(offset[1]), text[offset.end() :]
    events.messages.append((time, text))
    if text.startswith(("GAZE_COORDS", "DISPLAY_COORDS")):
        name, *corners = text.replace("=", " ").split()
        if len(corners) == 4 and all(map(is_number, corners)):
            events.corners[name] = file.numbers(corners, 4, line)


def _screen(events: _Asides) -> tuple[tuple[float, float], checks.Size | None]:
    """Return the top left corner and the size of the area that gaze is measured in."""
    corners = events.corners.get("GAZE_COORDS") or events.corners.get("DISPLAY_COORDS")
    if not corners:
        return (0, 0), None
    left, top, right, bottom = corners
    width, height = round(right - left), round(bottom - top)
    # The corners are meant to be inclusive, but many experiments send the size itself.
    if width % 2 or height % 2:
        width, height = width + 1, height + 1
    return (left, top), (width, height) if min(width, height) > 0 else None


def _samples(
    parser: "_core.readers.EyeLinkParser", events: _Asides, corner: tuple[float, float]
) -> Recording:
    stamps, blocks = parser.take(0), events.blocks
    edges = [*(block.row for block in blocks), len(stamps)]
    spans = [slice(start, end) for start, end in itertools.pairwise(edges)]
    for block, span in zip(blocks, spans, strict=True):
        if block.rate_hz > 1000:  # whole milliseconds come twice
            times = stamps[span]
            times[1:][times[1:] == times[:-1]] += 0.5
    positions: dict[str, Position] = {}
    for side, first in zip(SIDES, (1, 4), strict=True):
        x, y = parser.take(first), parser.take(first + 1)
        if len(x):
            x[np.isin(x, _FAR_MARKERS) | ((x == 0) & (parser.take(first + 2) == 0))] = np.nan
            positions[side] = (x - corner[0], y - corner[1]) if any(corner) else (x, y)
    columns: dict[str, NDArray[Any]] = {
        "trial": np.repeat(np.arange(len(blocks), dtype=np.int32), np.diff(edges))
    }
    if events.buttons:
        columns["button"] = _button_column(stamps, events.buttons)
    time_s, clock = values.from_first(stamps, "ms")
    recording = Recording.of(time_s, positions, columns=columns, metadata=clock)
    if len(positions) == 2 and any(len(block.sides) == 1 for block in blocks):
        x, y = (np.array(axis) for axis in recording.positions["binocular"])
        for block, span in zip(blocks, spans, strict=True):
            if len(block.sides) == 1:
                x[span], y[span] = (axis[span] for axis in positions[block.sides[0]])
        return recording.with_samples(x=x, y=y)
    return recording


def _button_column(stamps: NDArray[Any], buttons: list[list[float]]) -> NDArray[np.int8]:
    """Return 1 while any button is down, and at the one sample of a press that is never ended."""
    column = np.zeros(len(stamps), np.int8)
    pressed_at: dict[float, int] = {}
    for time, button, is_down in buttons:
        row = int(np.searchsorted(stamps, time))
        if not is_down:
            column[pressed_at.pop(button, row) : row] = 1
        elif row < len(stamps):
            pressed_at[button] = row
            column[row] = 1
    return column


def _fixations(file: File, events: _Asides, options: Options) -> Recording:
    """Return the tracker's own fixations, for a file that was converted without its samples."""
    placed = [each for each in events.fixations if "." not in each[2]]
    if not placed:
        raise file.error("has neither samples nor fixations")
    start, _, duration, x, y = np.array(
        [file.numbers(fields[1:], 5, line) for line, _, fields in placed]
    ).T
    time_s, clock = values.from_first(start, "ms")
    columns = {"duration_s": duration / 1000, "trial": np.array([each[1] for each in placed])}
    rows = Gaze(time_s, x, y, columns=columns, metadata=clock)
    return fixations.of_lettered_eyes(rows, [each[2][0] for each in placed], options)
