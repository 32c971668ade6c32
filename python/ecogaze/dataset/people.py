"""Which of a dataset's tables are recordings of people, and which are copies or simulations."""

import functools
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from .._base.errors import FormatError
from .._base.provenance import digest_of, origin_of
from .._base.tables import Columns
from .._data.gaze import Gaze, concatenate
from .._data.gaze_file import find_sidecar, is_simulation
from ..readers.table import FileTable, find_table, is_parquet
from ..readers.text import File
from .places import MAIN_CONDITION, Place, stem_of

_SOURCE = "made_from"
# The commands whose tables may hold gaze.
_GAZE_MAKERS = ("convert", "events", "simulate", "demo")
_SIMULATION_COLUMNS = {"time_s", "frame", "action"}
_ACTION = re.compile("fixation|saccade")


def as_copy(gaze: Gaze, source: Path, trial: object = None) -> Gaze:
    """Return gaze that says which recording it is from, so that the two count once in a dataset."""
    record = {"name": source.name, "digest": digest_of(source), "trial": trial}
    return gaze.replace(metadata={_SOURCE: record, **gaze.metadata})


def joined_copies(parts: Sequence[Gaze]) -> Gaze:
    """Return copies as one, with all their columns. In a dataset it counts as the first's copy."""
    if len(parts) == 1:
        return parts[0]
    whole = concatenate(parts)
    columns = Columns.joined([part.columns for part in parts], list(map(len, parts)))
    metadata = {**whole.metadata, _SOURCE: parts[0].metadata[_SOURCE]}
    return whole.replace(columns=columns, metadata=metadata)


def is_result(path: Path) -> bool:
    """Tell whether a table is areas, or scores, saccades or the like, which ecogaze wrote."""
    origin = origin_of(path)
    if origin and not origin.is_edited and origin.maker not in _GAZE_MAKERS:
        return True
    return _is_of_areas(path) or (is_events(path) and "x" not in _columns(path))


def is_simulated(path: Path) -> bool:
    """Tell whether a table is of virtual observers, with or without its JSON file."""
    if _columns(path) >= _SIMULATION_COLUMNS:
        file = File(path)
        return is_parquet(file) or any(map(_ACTION.search, file.head))
    return is_simulation(path)


def originals(places: Mapping[Path, Place]) -> dict[Path, Place]:
    """Return one clip's recordings, without the copies and events that would repeat them."""
    if len(places) == 1:
        return dict(places)
    samples = {
        path: place
        for path, place in places.items()
        if place.condition != "fixations" and not is_events(path)
    }
    return without_copies(samples or places)


def without_copies(kept: Mapping[Path, Place]) -> dict[Path, Place]:
    """Return the recordings that were not converted from another among them."""
    records = {path: found[1] for path in kept if (found := find_sidecar(path))}
    digest, seen = functools.cache(digest_of), set()

    def repeats(path: Path, record: dict[str, Any]) -> bool:
        source = record.get(_SOURCE)
        if not isinstance(source, dict):  # as `write_gaze` alone leaves it
            stems = stem_of(path), stem_of(path).removesuffix(f".{MAIN_CONDITION}")
            return any(
                other.parent == path.parent
                and stem_of(other) in stems[: 2 if place.observer else 1]
                for other, place in kept.items()
                if other not in records
            )
        key = str(source.get("digest")), str(source.get("trial"))
        if key in seen:
            return True
        seen.add(key)
        return any(
            # One trial of a recording may be a condition of its own.
            (source.get("trial") is None or place.condition == kept[path].condition)
            and (other == path.parent / str(source.get("name")) or digest(other) == key[0])
            for other, place in kept.items()
            if _SOURCE not in records.get(other, ())
        )

    copies = {path for path, record in records.items() if repeats(path, record)}
    return {path: place for path, place in kept.items() if path not in copies}


def _is_of_areas(path: Path) -> bool:
    def has_sides(table: FileTable) -> bool:
        return all(map(table.find, ("area|aoi", "left", "top"))) and not table.find(".*x")

    try:
        return find_table(File(path), has_sides) is not None
    except (FormatError, OSError):
        return False


def is_events(path: Path) -> bool:
    """Tell whether a table is one that `events` wrote."""
    names = _columns(path)
    is_ours = names >= {"start_s", "duration_s"} and names & {"samples", "amplitude_px", "method"}
    return bool(is_ours) and "time_s" not in names


def _columns(path: Path) -> set[str]:
    """Return the names in a table that has an observer column, as all of ours do."""
    try:
        table = find_table(File(path), lambda table: "observer" in table.names)
    except (FormatError, OSError):  # it is reported when it is read
        return set()
    return set(table.names if table else ())
