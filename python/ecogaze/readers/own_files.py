"""Our own gaze files, which open just as they were written, and the options that they outlast."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from .._data import gaze_file
from .._data.gaze import Gaze
from ..eyes import Recording
from .options import OF_NUMBERS, UNSET, Options, flags
from .placing import PLACE_OPTIONS, on_stimulus
from .table import ANY, INTEGER, NUMBER, TEXT, Cells, find_table
from .text import File
from .trials import TIME_OPTIONS

# With any of these, the file is read as a table like any other.
_REREADING = ("columns", "lost_value", "origin", "min_confidence")


def read(file: File, options: Options) -> tuple[list[Recording], Options] | None:
    """Return a gaze file that has its JSON, and the options that are still to be applied to it.

    One command line may serve a simulation and a tracker's file alike. Where the gaze file is
    already on its stimulus, the options that would move it are for the other, and a note says so.
    """
    types, attributes = gaze_file.read_sidecar(file.path)
    if types is None:
        file.notes += attributes.get("metadata", {}).get("notes", [])
        return None
    gaze = gaze_file.upgraded(Gaze.from_table(_as_written(file, types), **attributes))
    if gaze.size or not options.size:
        file.allowed.add("off-frame")  # it opens as it was written
    metadata, is_simulated = gaze.metadata, "seed" in gaze.metadata
    was_placed = is_simulated or "placement" in metadata
    is_for_screen = options.size is not None and options.display not in (None, gaze.size)
    idle: list[str] = ["eye", "dominant_eye"] if is_simulated else []
    if gaze.size and options.size in (None, gaze.size) and (was_placed or is_for_screen):
        idle += PLACE_OPTIONS
    if is_simulated or "start_s" in metadata or (was_placed and "clock_unit" not in metadata):
        idle += TIME_OPTIONS
    if idle:
        idle += (*OF_NUMBERS, "sheet", *{"trial"} - gaze.columns.keys())
        idle += ["format"] if options.format != "table" else []
    options = without(file, options, idle)
    if options.given(*_REREADING) or options.format not in (None, "table"):
        file.stated = attributes
        return None
    file.agrees(options, time_unit="s", position_unit="px")
    return [Recording(gaze)], options


def without(file: File, options: Options, names: Sequence[str]) -> Options:
    """Return options without those that would move a file which is already on its stimulus."""
    if not (unused := options.given(*names)):
        return options
    file.notes.append(f"It is already on its stimulus, and is left alone by {flags(unused)}.")
    changes = {name: getattr(UNSET, name) for name in unused}
    if options.screen_mm is not None and options.size and "placement" in unused:
        # The screen and the place on it still give the stimulus its scale.
        empty = on_stimulus(Recording(Gaze([], [], [])), options, None).samples
        changes |= {"px_per_degree": empty.px_per_degree, "screen_mm": None, "distance_mm": None}
    return dataclasses.replace(options, **changes)


def _as_written(file: File, types: dict[str, str]) -> Cells:
    table = find_table(file, lambda table: len(table.names) == len(types))
    if table is None:
        raise file.error("lacks the columns that its JSON file lists")
    kinds = {"U": TEXT, "f": NUMBER, "b": INTEGER, "i": INTEGER}
    dtypes = dict(zip(table.names, map(np.dtype, types.values()), strict=True))
    columns = table.read({name: kinds.get(dtype.kind, ANY) for name, dtype in dtypes.items()})
    return {
        written: columns[name] if dtype.kind == "U" else columns[name].astype(dtype, copy=False)
        for written, (name, dtype) in zip(types, dtypes.items(), strict=True)
    }
