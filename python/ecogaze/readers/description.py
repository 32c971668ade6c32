"""The file <clip>.json, in which a dataset describes the stimulus of the tables beside it."""

import dataclasses
import json
from pathlib import Path

from .._base import checks
from .._base.errors import FormatError
from .._data.gaze_file import find_sidecar
from .._data.stimulus import Stimulus
from .options import Options

_MAX_BYTES = 1 << 20


Description = tuple[Path, Stimulus]  # a JSON file, and the stimulus that it describes


def read_description(path: Path) -> Description | None:
    """Return what a JSON file says of a stimulus, if anything. A gaze file's own is passed over."""
    if not path.is_file() or path.stat().st_size > _MAX_BYTES:
        return None
    try:
        record = json.loads(path.read_bytes())
        if not isinstance(record, dict) or "table" in record:
            return None
        size = (record["width"], record["height"]) if {"width", "height"} <= record.keys() else None
        scale = record.get("px_per_degree") or record.get("pixels_per_degree")
        if (frames := record.get("frames")) is not None:
            checks.whole_number("frames", frames, 1)
        stimulus = Stimulus(size, record.get("fps"), scale, frames=frames)
    except (RecursionError, TypeError, ValueError) as error:
        raise FormatError(path, str(error), getattr(error, "lineno", None)) from None
    return None if stimulus == Stimulus() else (path, stimulus)


def find_description(table: Path, notes: list[str]) -> Description | None:
    """Return the description for <clip>.csv or <clip>.<condition>.csv, unless it has our JSON."""
    if find_sidecar(table):
        return None
    stem = Path(table.name.removesuffix(".gz")).stem
    for clip in dict.fromkeys([stem, Path(stem).stem]):
        try:
            if found := read_description(table.with_name(f"{clip}.json")):
                return found
        except FormatError as error:
            # It may well be about something else, and must not keep the table from being read.
            notes.append(f"{clip}.json is not used: {error.reason}.")
    return None


def completed(options: Options, table: Path, notes: list[str]) -> Options:
    """Return `options` with what the caller left open taken from the table's description."""
    path, stimulus = find_description(table, notes) or (table, Stimulus())
    stated = stimulus.facts()
    if options.size and options.size != stated.get("size", options.size):
        # The gaze is on other pixels than the caller's stimulus, so a placement has to say how.
        stated["display"] = stated["size"]
    if "display" in stated or options.screen_mm is not None:
        stated.pop("px_per_degree", None)
    taken = {key: value for key, value in stated.items() if getattr(options, key) is None}
    if taken:
        notes.append(f"{path.name} gives {', '.join(taken)}.")
    return dataclasses.replace(options, **taken)
