"""EyeLink's ASC files: blocks of samples, with events and messages between them."""

import dataclasses
import itertools
import math
import re
import statistics
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._data.columns import Coded
from .._data.gaze import Gaze
from ..eyes import SIDES, Message, Position, Recording
from . import containers, eyelink_messages, values
from .eyelink_messages import Corners
from .grouping import group
from .options import Options
from .text import File, is_number

_TELLTALE = re.compile(
    r"\*\* CONVERTED FROM|\*\* TYPE: EDF|(MSG|START)\s+\d+(\.\d+)?[ \t]|SAMPLES\s+(GAZE|HREF)"
)
_BARE_SAMPLE = re.compile(
    r"\d+(\.\d+)?((\s+(-?\d+\.\d+|\.)){3,})(\s+(?P<flags>[.ICR]{3}|[.ICR]{5}))?\s*"
)
# By their codes. Where two eyes differ, the later one is the label of both.
_LABELS = np.array(["unknown", "fixation", "saccade", "blink"], object)
_EVENT_FIELDS = 12


@dataclasses.dataclass
class Block:
    """What lies between START and END. `asides` are the numbers of those two lines."""

    row: int
    asides: list[float]
    sides: list[str] = dataclasses.field(default_factory=list)
    rate_hz: float = 0.0
    scale: float | None = None
    events_are_gaze: bool = True
    corners: Corners | None = None


def matches(file: File) -> bool:
    if containers.is_edf(file):
        return True
    return any(map(_TELLTALE.match, file.head[:200])) or _bare_sides(file) is not None


def read(file: File, options: Options) -> list[Recording]:
    """Return a recording for each run of blocks that share a screen."""
    text = containers.edf_as_asc(file) if containers.is_edf(file) else file
    bare = _bare_sides(text)
    parser = _core.readers.EyeLinkParser(bare is not None, bool(bare))
    unended = text.feed(parser)
    blocks, buttons = _blocks(file, parser.asides(), bare)
    if blocks and bare is None and blocks[-1].asides[1] == math.inf:
        last_line = parser.line - 1
        is_whole = re.search(r"\s[.ICR]{3,5}$", unended)  # a sample's flags come last
        if unended and not is_whole and (parser.fault is None or parser.fault[0] == last_line):
            reason = "is cut short in the middle of a line; to read the rest, delete that line"
            raise file.error(reason, last_line)
        file.notes.append("The last block has no END line, so the recording may be cut short.")
    if parser.fault:
        raise file.error(parser.fault[2], parser.fault[0])
    if not blocks:
        raise file.error("has no START line, and so no block of samples")
    file.agrees(options, time_unit="ms", position_unit="px")
    places, texts = parser.take_messages()
    said_ms, said_after = np.nan_to_num(places.reshape(-1, 2)).T
    log = eyelink_messages.read_log(said_ms, said_after, texts, [block.asides for block in blocks])
    file.allowed |= {"own frame"} if log.is_own_frame else set()
    for block, corners in zip(blocks, log.corners, strict=True):
        block.corners = corners
    listed = _events(parser.take_events().reshape(-1, _EVENT_FIELDS), blocks)
    if parser.rows:
        recording = _samples(parser, blocks, listed, log, buttons)
    else:
        recording = _fixations(file, listed, blocks, log)
    if bare == []:  # one eye, and nothing says which
        recording = recording.replace(positions={}, eye_columns={})
    origin = recording.samples.metadata["clock_origin"]
    as_gaze = 0 if parser.rows else len(recording.samples)
    file.rows.update({"message": len(texts), "event": len(listed) - as_gaze})
    events = listed.replace(time_s=(listed.time_s - origin) / 1000)
    recording = recording.replace(
        messages=list(map(Message, ((said_ms - origin) / 1000).tolist(), texts)),
        events=events.replace(columns=events.columns.without("block")) if len(events) else None,
        validations=[v._replace(time_s=(v.time_s - origin) / 1000) for v in log.validations],
    )
    return _by_screen(recording, blocks)


def _bare_sides(file: File) -> list[str] | None:
    """Return the eyes of samples that no START line comes before; none for one unnamed eye."""
    lines = (line for line in file.head[:200] if line[:1].isdigit() or line.startswith("START"))
    first = _BARE_SAMPLE.fullmatch(next(lines, "")[:300])
    if not first or any(line.startswith("START") for line in file.head):
        return None
    count, flags = len(first[2].split()), first["flags"]
    if flags is None and not (".asc" in map(str.lower, file.path.suffixes) and count in (3, 6)):
        return None
    return list(SIDES) if (len(flags) == 5 if flags else count == 6) else []


def _blocks(
    file: File, asides: list[tuple[int, int, str]], bare: list[str] | None
) -> tuple[list[Block], list[list[float]]]:
    blocks = [] if bare is None else [Block(0, [-1, math.inf], bare or ["left"])]
    buttons = []
    for number, (row, line, text) in enumerate(asides):
        word, *fields = text.split()
        if word == "BUTTON":
            buttons.append(file.numbers(fields, 3, line))
            continue
        if word == "START" or not blocks:
            blocks.append(Block(row, [number, math.inf]))
        block = blocks[-1]
        if word == "END":
            block.asides[1] = number
            scales = fields[fields.index("RES") + 1 :] if "RES" in fields else []
            if len(scales) == 2 and all(map(is_number, scales)):
                across, down = file.numbers(scales, 2, line)
                block.scale = math.sqrt(across * down) if min(across, down) > 0 else None
            continue
        if word == "EVENTS":
            block.events_are_gaze = "GAZE" in fields
        else:
            block.sides = [side for side in SIDES if side.upper() in fields]
        if word == "SAMPLES" and "GAZE" not in fields:
            raise file.error("the samples are not GAZE pixels; convert with edf2asc -sg", line)
        if "RATE" in fields:
            (block.rate_hz,) = file.numbers(fields[fields.index("RATE") + 1 :], 1, line)
    return blocks, buttons


def _events(table: NDArray[np.float64], blocks: list[Block]) -> Gaze:
    """Return the tracker's events, with times in its ms and positions from the top left."""
    table = table[np.isfinite(table[:, 3] + table[:, 4])]
    table = table[np.argsort(table[:, 3], kind="stable")]
    kind, eye, after, start, end, duration, x, y, end_x, end_y, amplitude, speed = table.T
    number = (np.searchsorted([block.asides[0] for block in blocks], after) - 1).clip(min=0)
    period_ms = np.array([1000 / max(block.rate_hz, 1) * (block.rate_hz > 0) for block in blocks])
    duration = np.where(np.isnan(duration), end - start + period_ms[number], duration)
    frames = np.array([block.corners or Corners(0, 0, 1, 1) for block in blocks])[number]
    left, top, right, bottom = frames.T
    is_gaze = np.array([block.events_are_gaze for block in blocks])[number]

    def placed(x: NDArray[Any], y: NDArray[Any], rows: NDArray[np.bool_]) -> Position:
        is_lost = ~(rows & is_gaze & (np.abs(x) < 32_000))
        return values.unless(
            is_lost, (x - left) * np.sign(right - left), (y - top) * np.sign(bottom - top)
        )

    end_x, end_y = placed(end_x, end_y, kind == 2)
    amplitude, speed = values.unless((kind != 2) | ~is_gaze, amplitude, speed)
    columns = {
        "eye": Coded(eye.astype(np.int8), np.array(SIDES, object)),
        "label": Coded(kind.astype(np.int8), _LABELS),
        "duration_s": duration / 1000,
        "end_x": end_x,
        "end_y": end_y,
        "amplitude_deg": amplitude,
        "peak_speed_deg_s": speed,
        "block": number,
    }
    return Gaze(start, *placed(x, y, kind < 3), columns=columns)


def _samples(
    parser: "_core.readers.EyeLinkParser",
    blocks: list[Block],
    events: Gaze,
    log: eyelink_messages.Log,
    buttons: list[list[float]],
) -> Recording:
    stamps = parser.take(0)
    edges = [*(block.row for block in blocks), len(stamps)]
    spans = [slice(start, end) for start, end in itertools.pairwise(edges)]
    positions: dict[str, Position] = {}
    by_eye: dict[str, dict[str, Any]] = {}
    for side, first in zip(SIDES, (1, 4), strict=True):
        if len(x := parser.take(first)):
            positions[side], by_eye[side] = (
                (x, parser.take(first + 1)),
                {"pupil": parser.take(first + 2)},
            )
    for block, span in zip(blocks, spans, strict=True):
        if block.rate_hz > 1000:  # whole milliseconds come twice
            stamps[span][1:][np.diff(stamps[span]) == 0] += 0.5
        if block.corners:
            for x, y in positions.values():
                block.corners.move(x[span], y[span])
    columns: dict[str, Any] = eyelink_messages.trial_columns(log, stamps, spans)
    if buttons:
        columns["button"] = _button_column(stamps, buttons)
    if len(events):
        codes = {side: _label_codes(stamps, spans, events, side) for side in positions}
        for side, own in codes.items():
            by_eye[side] |= _labelled(own)
        columns |= _labelled(np.maximum.reduce([*codes.values()]))
    time_s, clock = values.from_first(stamps, "ms")
    del stamps  # the eyes' means come next, and are the peak of memory
    recording = Recording.of(time_s, positions, columns=columns, metadata=clock).with_eye_columns(
        by_eye
    )
    for side in SIDES if len(positions) == 2 else ():
        if any(alone := [block.sides == [side] for block in blocks]):
            recording = recording.with_one_eye(side, np.repeat(alone, np.diff(edges)))
    return recording


def _labelled(codes: NDArray[np.int8]) -> dict[str, Coded]:
    return {"label": Coded(codes, _LABELS), "blink": Coded(codes, _LABELS == "blink")}


def _label_codes(
    stamps: NDArray[Any], spans: list[slice], events: Gaze, side: str
) -> NDArray[np.int8]:
    """Return the code of the event that each sample of one eye is in; a blink lies in a saccade."""
    own = events.take(events.columns.codes("eye") == SIDES.index(side))
    start_ms, block = own.time_s, own.columns["block"]
    bounds_ms = np.array([start_ms, start_ms + 1000 * own.columns["duration_s"]]) - 1e-4
    rows = np.zeros(bounds_ms.shape, np.intp)
    by_block = group([block], len(own))
    for number, in_block in zip(block[by_block.firsts()], by_block.each(), strict=True):
        span = spans[number]
        rows[:, in_block] = span.start + np.searchsorted(stamps[span], bounds_ms[:, in_block])
    # Between two neighbouring bounds, the same events hold throughout.
    edges = np.unique(np.append(rows, [0, len(stamps)]))
    places, codes = np.searchsorted(edges, rows), np.zeros(len(edges) - 1, np.int8)
    for code in range(1, len(_LABELS)):
        starts, ends = (
            np.bincount(each, minlength=len(edges))
            for each in places[:, own.columns.codes("label") == code]
        )
        codes[np.cumsum(starts - ends)[:-1] > 0] = code
    return np.repeat(codes, np.diff(edges))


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


def _fixations(
    file: File, events: Gaze, blocks: list[Block], log: eyelink_messages.Log
) -> Recording:
    """Return the tracker's own fixations, for a file that was converted without its samples."""
    if not all(block.events_are_gaze for block in blocks):
        raise file.error("the events are not GAZE pixels; convert with edf2asc -eg")
    placed = events.take((events.columns["label"] == "fixation") & ~np.isnan(events.x))
    if not len(placed):
        raise file.error("has neither samples nor fixations")
    placed = placed.take(np.argsort(placed.columns["block"], kind="stable"))
    edges = np.searchsorted(placed.columns["block"], np.arange(len(blocks) + 1)).tolist()
    for block, row in zip(blocks, edges, strict=False):
        block.row = row
    spans = [slice(start, end) for start, end in itertools.pairwise(edges)]
    columns = eyelink_messages.trial_columns(log, placed.time_s, spans)
    columns |= {name: placed.columns[name] for name in ("duration_s", "eye")}
    time_s, clock = values.from_first(placed.time_s, "ms")
    return Recording(Gaze(time_s, placed.x, placed.y, columns=columns, metadata=clock))


def _by_screen(recording: Recording, blocks: list[Block]) -> list[Recording]:
    edges, parts = [*(block.row for block in blocks), len(recording.samples)], []
    filled = [(block, end) for block, end in zip(blocks, edges[1:], strict=True) if end > block.row]
    runs = [
        list(run)
        for _, run in itertools.groupby(
            filled, lambda each: each[0].corners and each[0].corners.size
        )
    ]
    for run in runs:
        first, scales = run[0][0], [block.scale for block, _ in run if block.scale]
        part = recording.take(slice(first.row, run[-1][1])) if len(runs) > 1 else recording
        size, scale = (
            first.corners and first.corners.size,
            statistics.fmean(scales) if scales else None,
        )
        parts.append(part.with_samples(size=size, px_per_degree=scale))
    return parts
