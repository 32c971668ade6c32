"""BIDS eye tracking: a table without a header for each eye, described by inherited JSON."""

import json
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from .._base.errors import FormatError
from .._data.gaze import Gaze
from ..eyes import SIDES, Recording
from . import fixations, values
from .options import TIME_UNITS, Options
from .table import NUMBER, FileTable, unit_of
from .text import File

NAME = re.compile(r"(.+)_physio\.tsv(\.gz)?")
_COLUMNS = ("timestamp", "x_coordinate", "y_coordinate")
_LEVELS = 4  # the data type's, session's, subject's and dataset's folders


def matches(file: File) -> bool:
    return NAME.fullmatch(file.path.name) is not None


def read(file: File, options: Options) -> Recording:
    """Read the file's own eye, and the other eye's file too if the choice of eye needs it."""
    eye, gaze = _read_eye(file)
    if eye not in SIDES:
        return Recording(gaze)
    streams = {eye: gaze}
    if options.eye not in (None, eye):
        for path in _other_eyes(file.path):
            other_eye, other = _read_eye(File(path), gaze.metadata)
            streams.setdefault(other_eye, other)
    return fixations.of_eyes(streams, options)


def companions(path: Path) -> list[Path]:
    """Return the JSON files that may be read with a table."""
    tables = [path, *_other_eyes(path)]
    return [each for t in tables for kind in ("physio", "events") for each in _sidecars(t, kind)]


def _other_eyes(path: Path) -> list[Path]:
    def any_eye(each: Path) -> str:
        return re.sub(r"_recording-[A-Za-z0-9]+", "", each.name)

    siblings = (each for each in path.parent.iterdir() if each.name != path.name)
    return [each for each in siblings if any_eye(each) == any_eye(path)]


def _read_eye(file: File, other_clock: Any = None) -> tuple[str, Gaze]:
    described = _inherited(file.path, "physio")
    screen = _inherited(file.path, "events").get("StimulusPresentation", {})
    try:
        names = [str(name) for name in described["Columns"]]
        units = [str(described[name]["Units"]) for name in _COLUMNS]
        eye, start_s = str(described["RecordedEye"]).lower(), float(described["StartTime"])
        facts = _geometry(screen)
        origin = list(screen.get("ScreenOrigin", ["top", "left"]))
    except KeyError as error:
        raise file.error(f"its JSON files give no {error.args[0]}") from None
    except (AttributeError, IndexError, TypeError, ValueError) as error:
        raise file.error(f"its JSON files are not as BIDS has them: {error}") from None
    time_unit = unit_of(units[0])
    if time_unit not in TIME_UNITS or {*map(unit_of, units[1:])} != {"px"}:
        raise file.error(f"the units must be a time and pixels, got {', '.join(units)}")
    if not set(_COLUMNS) <= set(names):
        raise file.error(f"Columns must include {', '.join(_COLUMNS)}")
    table = FileTable(file, names, "\t", 0)
    stamps, x, y = table.read(dict.fromkeys(_COLUMNS, NUMBER)).values()
    time_s, clock = values.from_first(values.times(table, stamps), time_unit)
    if other_clock:  # so that the two eyes' equal stamps give equal times
        clock = dict(other_clock)
        time_s = (stamps - clock["clock_origin"]) / TIME_UNITS[time_unit]
    if origin == ["bottom", "left"] and facts:
        y = facts["size"][1] - y
    elif origin != ["top", "left"]:
        raise file.error(
            f"ScreenOrigin must be top or bottom left, with a resolution; got {origin}"
        )
    return eye, Gaze(time_s + start_s, x, y, metadata=clock, **facts)


def _geometry(screen: dict[str, Any]) -> dict[str, Any]:
    stated = (screen.get(f"Screen{key}", "n/a") for key in ("Resolution", "Size", "Distance"))
    size, size_m, distance_m = (np.ravel([] if part == "n/a" else part) for part in stated)
    return values.screen(list(size), [1000 * side for side in (*size_m, math.hypot(*distance_m))])


def _inherited(path: Path, suffix: str) -> dict[str, Any]:
    """Return the JSON files that apply to `path`, merged so that the nearest one wins."""
    merged: dict[str, Any] = {}
    for sidecar in _sidecars(path, suffix):
        try:
            merged = {**json.loads(sidecar.read_bytes()), **merged}
        except (RecursionError, TypeError, ValueError) as error:
            line = getattr(error, "lineno", None)
            raise FormatError(sidecar, "is not a valid JSON object", line) from None
    return merged


def _sidecars(path: Path, suffix: str) -> Iterator[Path]:
    """Yield the JSON files that apply to `path`, the nearest first."""
    entities = set(path.name.split("_")[:-1])
    for folder in path.absolute().parents[:_LEVELS]:
        for sidecar in sorted(folder.glob(f"*{suffix}.json"), key=lambda p: -p.name.count("_")):
            if entities.issuperset(sidecar.name.split("_")[:-1]):
                yield sidecar
        if (folder / "dataset_description.json").exists():
            break
