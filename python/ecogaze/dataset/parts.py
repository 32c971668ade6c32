"""Files that hold the gaze on several stimuli, read once and divided among them."""

import dataclasses
import re
from collections.abc import Callable, Mapping
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base import tables
from .._base.errors import FormatError, naming
from .._base.suffixes import FOOTAGE_SUFFIXES, IMAGE_SUFFIXES
from .._data.gaze import Gaze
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
    """One stimulus's rows of a file, and what the file's description says."""

    rows: Recording
    described: Mapping[str, Any]
    runs_on: bool  # whether the file's clock does, from one stimulus to the next

    def read(self, path: Path, options: Mapping[str, Any], is_still: bool) -> Recording:
        """Return what `read_recording` would, if the file held these rows alone."""
        left_open = {key: value for key, value in options.items() if value is not None}
        settings = Options(**{**self.described, **left_open, **dict.fromkeys(_CUTS)})
        rows = self.rows
        with naming(path):
            if rows.samples.size == _UNIT:
                size = width, height = settings.known_size
                rows = rows.transform(lambda g: g.replace(x=g.x * width, y=g.y * height, size=size))
            # A tracker's trial starts with its stimulus, but a table's first row may come later.
            if "clock_unit" in rows.samples.metadata or (self.runs_on and is_still):
                settings = dataclasses.replace(settings, from_first_sample=True)
            if "duration_s" in rows.samples.columns and "fixation" not in rows.samples.columns:
                rows = rows.transform(lambda gaze: fixations.held(gaze, settings))
            return reading.place(rows, settings, options.get("pixel_aspect"))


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
    whole, described = _parsed(path, options, is_table)
    columns = whole.samples.columns
    named = [name for name in columns if _STIMULUS_COLUMN.fullmatch(name)]
    for name in (*named, *{"trial"} & columns.keys()):
        codes, values = tables.encode(columns[name])
        # A trial's number is no picture's name, unless the table calls it one.
        is_count = name == "trial" and (named or not has_column)
        if any(is_stimulus(str(v)) for v in values if not (is_count and str(v).isdigit())):
            runs_on = _runs_on(whole.samples, codes)
            by_value = np.split(np.argsort(codes, kind="stable"), np.bincount(codes).cumsum()[:-1])
            return {
                str(value): Part(_taken(whole, rows), described, runs_on)
                for value, rows in zip(values, by_value, strict=True)
                if value == value and str(value).strip()
            }
    return {}


def _parsed(
    path: Path, options: Mapping[str, Any], is_table: bool
) -> tuple[Recording, dict[str, Any]]:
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
    if "duration_s" in whole.samples.columns and len(whole.positions) > 1:
        # Two eyes' fixations are paired sample by sample.
        whole, _ = reading.parse(path, dataclasses.replace(settings, hold_fixations=True))
    if cuts := {name: options[name] for name in _CUTS if options.get(name) is not None}:
        with naming(path):
            whole = trials.cut(whole, Options(**cuts))
    added = completed.facts().keys() - settings.facts().keys()
    return whole.replace(messages=()), {name: getattr(completed, name) for name in added}


def _runs_on(samples: Gaze, stimulus: NDArray[np.int64]) -> bool:
    """Tell whether a stimulus begins where the last one ended, and not at time 0."""
    is_same_observer = samples.observer[1:] == samples.observer[:-1]
    steps_s = np.diff(samples.time_s)[is_same_observer]
    changes = np.diff(stimulus)[is_same_observer] != 0
    return bool(changes.any() and (steps_s[changes] > 0).all())


def _taken(whole: Recording, rows: NDArray[np.intp]) -> Recording:
    positions = {eye: (x[rows], y[rows]) for eye, (x, y) in whole.positions.items()}
    samples: Gaze = whole.samples.take(rows)
    return whole.replace(samples=samples, positions=positions)
