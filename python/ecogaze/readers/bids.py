"""BIDS eye tracking: a table without a header for each eye, described by inherited JSON."""

import json
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base import checks
from .._base.errors import FormatError
from .._data.gaze import Gaze
from ..eyes import SIDES, Position, Recording
from . import fixations, values
from .options import TIME_UNITS, Options
from .table import NUMBER, FileTable, unit_of
from .text import File

NAME = re.compile(r"(.+)_physio\.tsv(\.gz)?")
_COLUMNS = ("timestamp", "x_coordinate", "y_coordinate")
_ON_SCREEN = "gaze-on-screen"
_LEVELS = 4  # the data type's, session's, subject's and dataset's folders


def matches(file: File) -> bool:
    return NAME.fullmatch(file.path.name) is not None


def read(file: File, options: Options) -> Recording:
    """Read the file's own eye, and the other eyes' files too if the choice of eye needs them."""
    eye, gaze, start_s = _read_eye(file, options)
    streams = {eye: gaze}
    if options.eye not in (None, eye):
        for path in _other_eyes(file.path):
            other_eye, other, other_start_s = _read_eye(File(path), options)
            clock, own = gaze.metadata, other.metadata
            if other_start_s == start_s and own["clock_unit"] == clock["clock_unit"]:
                # One StartTime for both leaves only the stamps to say which eye came later.
                lag_s = (own["clock_origin"] - clock["clock_origin"]) / TIME_UNITS[
                    own["clock_unit"]
                ]
                other = other.replace(time_s=np.round(other.time_s + lag_s, 9))
            streams.setdefault(other_eye, other.replace(metadata=clock))
    if "binocular" in streams and (options.eye == "binocular" or len(streams) == 1):
        return Recording(streams["binocular"])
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


def _read_eye(file: File, options: Options) -> tuple[str, Gaze, float]:
    """Return one file's eye, its gaze and its StartTime."""
    described = _inherited(file.path, "physio")
    screen = _inherited(file.path, "events").get("StimulusPresentation", {})
    try:
        names = [str(name) for name in described["Columns"]]
        units = [str(described[name]["Units"]) for name in _COLUMNS[1:]]
        stated_unit = described.get("timestamp", {}).get("Units")
        rate_hz = float(described.get("SamplingFrequency", 0))
        eye, start_s = str(described["RecordedEye"]).lower(), float(described["StartTime"])
        facts = _geometry(screen)
        origin = "-".join(screen.get("ScreenOrigin", ["top", "left"]))
    except KeyError as error:
        raise file.error(f"its JSON files give no {error.args[0]}") from None
    except (AttributeError, IndexError, TypeError, ValueError) as error:
        raise file.error(f"its JSON files are not as BIDS has them: {error}") from None
    if (system := described.get("SampleCoordinateSystem", _ON_SCREEN)) != _ON_SCREEN:
        raise file.error(
            f"SampleCoordinateSystem is {system}, and only {_ON_SCREEN} is on a stimulus"
        )
    if {*map(unit_of, units)} != {"px"}:
        raise file.error(f"the positions must be in pixels, got {', '.join(units)}")
    if not set(_COLUMNS) <= set(names):
        raise file.error(f"Columns must include {', '.join(_COLUMNS)}")
    table = FileTable(file, names, "\t", 0)
    stamps, x, y, *pupil = table.read(
        {n: NUMBER for n in (*_COLUMNS, "pupil_size") if n in names}
    ).values()
    stamps, unit = _timed(file, values.times(table, stamps), stated_unit, rate_hz, options)
    time_s, clock = values.from_first(stamps, unit)
    x, y = _from_top_left(
        file, x, y, origin, facts.get("size") or options.display or options.size, options
    )
    columns = {"pupil": np.where(pupil[0] > 0, pupil[0], np.nan)} if pupil else {}
    # To a nanosecond, so that two eyes' times pair.
    gaze = Gaze(np.round(time_s + start_s, 9), x, y, columns=columns, metadata=clock, **facts)
    return eye if eye in SIDES else "binocular", gaze, start_s


def _timed(
    file: File, stamps: NDArray[Any], stated: object, rate_hz: float, options: Options
) -> tuple[NDArray[Any], str]:
    """Return stamps with their unit, which the specification leaves to the sampling rate."""
    step = values.typical_step(stamps) or 0
    fitting = (unit for unit, count in TIME_UNITS.items() if 0.5 < step / count * rate_hz < 2)
    unit = unit_of(str(stated))
    if unit not in TIME_UNITS:
        unit = options.time_unit or next(fitting, None)
    file.agrees(options, time_unit=unit or "", position_unit="px")
    if unit is None and not rate_hz > 0:
        raise file.error("its JSON files give neither the timestamp's Units nor SamplingFrequency")
    return (stamps, unit) if unit else (np.arange(len(stamps)) / rate_hz, "s")


def _from_top_left(
    file: File,
    x: NDArray[Any],
    y: NDArray[Any],
    origin: str,
    size: checks.Size | None,
    options: Options,
) -> Position:
    file.used.add("origin")
    vertical, _, horizontal = origin.partition("-")
    if options.origin is None and origin == "top-left":
        return x, y
    size = checks.known(size, "the ScreenResolution that its origin needs", "display (--display)")
    if options.origin is not None:
        return values.from_origin(x, y, options.origin, size)
    (width, height), across = size, {"left": (0, 1), "center": (0.5, 1), "right": (1, -1)}
    down = {"top": (0, 1), "center": (0.5, -1), "bottom": (1, -1)}
    if vertical not in down or horizontal not in across:
        raise file.error(
            f"ScreenOrigin must be top, center or bottom, then left, center or right; got {origin}"
        )
    if vertical == "center":
        file.notes.append(
            "From the centre, y is taken to count up; --origin centre-y-down says otherwise."
        )
    (left, x_sign), (top, y_sign) = across[horizontal], down[vertical]
    return left * width + x_sign * x, top * height + y_sign * y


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
