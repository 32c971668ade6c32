"""Files that hold the gaze on several stimuli, read once and divided among them."""

import dataclasses
import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base import tables
from .._base.errors import FormatError, naming
from .._base.suffixes import FOOTAGE_SUFFIXES, IMAGE_SUFFIXES
from .._data.gaze import Gaze
from .._data.stimulus import FACTS
from ..eyes import Recording
from ..readers import Options, detect_format, fixations, reading, trials
from ..readers.table import find_table
from ..readers.text import File

_STIMULUS_COLUMN = re.compile(
    r"(presented)?[\W_]*(stim(ulus|uli)?|ima?ge?|pic(ture)?|photo(graph)?|scene|video|movie|clip|media)"
    r"[\W_]*(file)?[\W_]*(id|name|path)?|file[\W_]*name",
    re.I,
)
_CUTS = ("trial", "start_message", "end_message")
# Positions that are fractions of each picture are pixels of a frame of this size.
_UNIT = (1, 1)


@dataclasses.dataclass(frozen=True, eq=False)
class Part:
    """One stimulus's rows of a file, and the options that the file itself has changed."""

    rows: list[Recording]
    described: Mapping[str, Any]
    runs_on: bool  # whether the file's clock does, from one stimulus to the next

    def read(self, path: Path, options: Mapping[str, Any], is_still: bool) -> Recording:
        """Return what `read_recording` would, if the file held these rows alone."""
        left_open = {key: value for key, value in options.items() if value is not None}
        facts = {name: left_open[name] for name in FACTS if name in left_open}
        settings = Options(**{**left_open, **self.described, **facts, **dict.fromkeys(_CUTS)})
        # A tracker's trial starts with its stimulus, but a table's first row may come later.
        if "clock_unit" in self.rows[0].samples.metadata or (self.runs_on and is_still):
            settings = dataclasses.replace(settings, from_first_sample=True)
        with naming(path):
            parts = [_as_samples(rows, settings) for rows in self.rows]
            return reading.place(parts, settings, options.get("pixel_aspect"))


def _as_samples(rows: Recording, settings: Options) -> Recording:
    if rows.samples.size == _UNIT:
        size = width, height = settings.known_size
        rows = rows.transform(lambda g: g.replace(x=g.x * width, y=g.y * height, size=size))
    is_listed = "duration_s" in rows.samples.columns and "fixation" not in rows.samples.columns
    return rows.transform(fixations.held) if is_listed and settings.hold_fixations else rows


def stimulus_name(value: object) -> str:
    """Return the name in a cell, without any folders or the suffix of a video or picture."""
    path = PureWindowsPath(str(value).strip())
    return path.stem if path.suffix.lower() in IMAGE_SUFFIXES | FOOTAGE_SUFFIXES else path.name


def name_key(name: str) -> str:
    """Return what two spellings of a stimulus's name share. A table's 001 is read as 1."""
    return name.lstrip("0") if name.isdigit() else name.casefold()


def divide(
    path: Path,
    options: Mapping[str, Any],
    is_stimulus: Callable[[str], bool],
    trackers: bool = True,
) -> dict[str, Part]:
    """Return a file's parts by the stimulus that its rows name; none if they name no known one."""
    try:
        is_table = (options.get("format") or detect_format(path) or "table") == "table"
        table = find_table(File(path), lambda t: any(map(_STIMULUS_COLUMN.fullmatch, t.names)))
    except FormatError:
        return {}
    has_column = table is not None or "trial" in options.get("columns", ())
    if not (
        has_column and (options.get("columns") or detect_format(path)) if is_table else trackers
    ):
        return {}
    wholes, described = _parsed(path, options, is_table)
    columns = wholes[0].samples.columns if wholes else {}
    named = [name for name in columns if _STIMULUS_COLUMN.fullmatch(name)]
    for name in (*named, *{"trial"} & columns.keys()):
        coded = [tables.encode(whole.samples.columns[name]) for whole in wholes]
        # A trial's number is no picture's name, unless the table calls it one.
        is_count = name == "trial" and (named or not has_column)
        words = {str(value) for _, values in coded for value in values}
        if any(is_stimulus(word) for word in words if not (is_count and word.isdigit())):
            runs_on, parts = _runs_on(wholes[0].samples, coded[0][0]), defaultdict(list)
            for whole, (codes, values) in zip(wholes, coded, strict=True):
                ends = np.bincount(codes).cumsum()[:-1]
                for value, rows in zip(
                    values, np.split(np.argsort(codes, kind="stable"), ends), strict=False
                ):
                    if value == value and str(value).strip():
                        parts[str(value)].append(whole.take(rows))
            return {value: Part(rows, described, runs_on) for value, rows in parts.items()}
    return {}


def _parsed(
    path: Path, options: Mapping[str, Any], is_table: bool
) -> tuple[list[Recording], dict[str, Any]]:
    """Fixations are held only when their stimulus is read, as all at once would fill the memory."""
    settings = dataclasses.replace(Options(**options), eye=None, hold_fixations=not is_table)
    try:
        whole, completed = reading.parse(path, settings)
    except FormatError as error:
        if "fractions" not in error.reason or settings.size:
            raise
        whole, completed = reading.parse(
            path, settings := dataclasses.replace(settings, size=_UNIT)
        )
    if any("duration_s" in each.samples.columns and _has_eyes(each) for each in whole):
        # Two eyes' fixations are paired sample by sample.
        whole, _ = reading.parse(path, dataclasses.replace(settings, hold_fixations=True))
    if cuts := {name: getattr(completed, name) for name in completed.given(*_CUTS)}:
        with naming(path):
            whole = trials.cut(whole, Options(**cuts))
    changed = {k: v for k, v in vars(completed).items() if v != getattr(settings, k)}
    return [each.replace(messages=()) for each in whole], changed


def _has_eyes(rows: Recording) -> bool:
    return len(rows.positions) > 1 or "eye" in rows.samples.columns


def _runs_on(samples: Gaze, stimulus: NDArray[np.int64]) -> bool:
    """Tell whether a stimulus begins where the last one ended, and not at time 0."""
    is_same_observer = samples.observer[1:] == samples.observer[:-1]
    steps_s = np.diff(samples.time_s)[is_same_observer]
    changes = np.diff(stimulus)[is_same_observer] != 0
    return bool(changes.any() and (steps_s[changes] > 0).all())
