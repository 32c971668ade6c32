"""A table's viewings, each with its own messages, screen, place of the stimulus and validation."""

import math
import re
from collections import defaultdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base import checks, tables
from ..eyes import Area, Message, Recording, ValidationResult
from . import values
from .grouping import group
from .roles import Header
from .table import Cells
from .text import is_number

_SCREEN_TITLE = re.compile(
    r"(calibration area|(display|screen|recording) ?(resolution|size)|^\W*resolution)\W*"
    r"(?P<width>\d{3,5})[\sx×*,;\"|]+(?P<height>\d{3,5})\b(?!\W*[mc]m)",
    re.I,
)
_SETUP_TITLES = {"Stimulus Dimension": 2, "Head Distance": 1}  # in mm, with their counts of numbers


def split(
    whole: Recording,
    cells: Cells,
    is_gaze: NDArray[np.bool_],
    messages: list[tuple[int, float, str]],
    runs_on: bool,
) -> list[Recording]:
    """Return the rows of gaze, in a part for each observer if any needs something of their own.

    A message has its row, and a time that is NaN if it is that row's.
    """
    samples, length = whole.samples, len(is_gaze)
    is_apart = runs_on or messages or cells.keys() & {"area_left", "medium_x", "screen_width"}
    people = group([samples.observer] if is_apart else [], length)
    said: dict[int, list[Message]] = defaultdict(list)
    if messages and length:
        owners = people.spread(np.arange(len(people.starts)))
        for row, time_s, text in messages:
            row = min(row, length - 1)
            own_s = samples.time_s[row] if math.isnan(time_s) else time_s
            said[owners[row]].append(Message(float(own_s), text))
    if len(people.starts) <= 1:
        return [_viewing(whole, cells, slice(None) if is_gaze.all() else is_gaze, said[0])]
    rows = np.arange(length)
    parts = [
        _viewing(whole, cells, rows[own][is_gaze[own]], said[number])
        for number, own in enumerate(people.each())
        if is_gaze[own].any()
    ]
    return [_from_own_start(part) for part in parts] if runs_on else parts


def in_titles(header: Header) -> dict[str, Any]:
    """Return the screen's size and scale, as far as the lines above the header give them."""
    table, size, setup_mm = header.table, [], []
    titles = table.file.head[: table.header_line - 1] if table.header_line else []
    for line, text in enumerate(titles, 1):
        if found := _SCREEN_TITLE.search(text[:200]):
            size = [int(found["width"]), int(found["height"])]
        name, _, rest = text.partition(":")
        fields = rest.replace('"', "").replace(table.separator, " ").split()
        for title, count in _SETUP_TITLES.items():
            if title in name and len(fields) == count and all(map(is_number, fields)):
                setup_mm.append(table.file.numbers(fields, count, line))
    return values.screen(
        size, [mm for each in sorted(setup_mm, key=len, reverse=True) for mm in each]
    )


def screen_of(cells: Cells, own: Any) -> checks.Size | None:
    """Return the resolution that the first of some rows states."""
    if cells.keys() >= {"screen_width", "screen_height"}:
        sides = [side for role in ("width", "height") for side in cells[f"screen_{role}"][own][:1]]
    else:
        sides = (
            re.findall(r"\d{1,5}", "".join(cells["screen"][own][:1])) if "screen" in cells else []
        )
    return values.screen([float(side) for side in sides], ()).get("size")


def _viewing(whole: Recording, cells: Cells, own: Any, messages: list[Message]) -> Recording:
    """Return some rows, with what they say of their screen, stimuli and validation."""
    part = whole if isinstance(own, slice) else whole.take(own)
    samples = part.samples
    validations = []
    if "validation" in cells and ((errors_deg := cells["validation"][own][:1]) >= 0).any():
        first_s = float(samples.time_s[0])
        validations.append(ValidationResult(first_s, "binocular", float(errors_deg[0]), np.nan))
    part = part.replace(messages=messages, validations=validations)
    if "placement" in samples.metadata:
        return part
    return part.with_samples(size=screen_of(cells, own) or samples.size).replace(
        areas=_areas(part, cells, own)
    )


def _areas(part: Recording, cells: Cells, own: Any) -> dict[Any, Area]:
    """Return where each trial's medium was: as stated, or by the gaze both on it and on screen."""
    samples = part.samples
    if cells.keys() >= {"area_left", "area_top"}:
        left, top = cells["area_left"][own], cells["area_top"][own]
    elif cells.keys() >= {"medium_x", "medium_y", "x"}:
        left, top = (np.round(cells[axis][own] - cells[f"medium_{axis}"][own]) for axis in "xy")
    else:
        return {}
    sides = [cells[role][own] for role in ("area_width", "area_height") if role in cells]
    placed = np.flatnonzero(np.isfinite(left + top) & np.all([side > 0 for side in sides], axis=0))
    trial = (
        samples.columns["trial"][placed]
        if "trial" in samples.columns
        else np.full(len(placed), None)
    )
    firsts = tables.run_starts(trial)
    areas: dict[Any, Area] = {}
    for name, row in zip(trial[firsts].tolist(), placed[firsts], strict=True):
        width, height = (float(side[row]) for side in sides) if len(sides) == 2 else (None, None)
        areas[name] = (float(left[row]), float(top[row]), width, height)
    return areas


def _from_own_start(part: Recording) -> Recording:
    metadata = {key: value for key, value in part.samples.metadata.items() if key != "clock_origin"}
    return part.counted_from(float(part.samples.time_s.min())).with_samples(metadata=metadata)
