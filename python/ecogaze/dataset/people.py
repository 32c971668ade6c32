"""Which of a dataset's tables are recordings of people, and which are copies or simulations."""

import functools
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .._base.provenance import digest_of, origin_of
from .._data.gaze import Gaze
from .._data.gaze_file import find_sidecar, is_simulation
from .places import MAIN_CONDITION, Place, stem_of

_SOURCE = "made_from"
# The commands whose tables may hold gaze.
_GAZE_MAKERS = ("convert", "events", "simulate", "demo")
_SIMULATED_HEAD = re.compile(
    rb"\W*observer\W+time_s\W+x\W+y\W+frame\W+action\b.*\s+.*(fixation|saccade)"
)
_EVENTS_HEAD = re.compile(rb"\W*observer\b.*\bstart_s\W+duration_s\b.*\b(samples|amplitude_px)\b")


def as_copy(gaze: Gaze, source: Path, trial: object = None) -> Gaze:
    """Return gaze that says which recording it is from, so that the two count once in a dataset."""
    record = {"name": source.name, "digest": digest_of(source), "trial": trial}
    return gaze.replace(metadata={_SOURCE: record, **gaze.metadata})


def is_result(path: Path) -> bool:
    """Tell whether a table is scores, saccades or the like, which ecogaze wrote."""
    origin = origin_of(path)
    if origin and not origin.is_edited and origin.maker not in _GAZE_MAKERS:
        return True
    return _is_events(path) and b"amplitude_px" in _head(path) and b",x," not in _head(path)


def is_simulated(path: Path) -> bool:
    """Tell whether a table is of virtual observers, with or without its JSON file."""
    return bool(_SIMULATED_HEAD.match(_head(path))) or is_simulation(path)


def originals(places: Mapping[Path, Place]) -> dict[Path, Place]:
    """Return one clip's recordings, without the copies and events that would repeat them."""
    samples = {
        path: place
        for path, place in places.items()
        if place.condition != "fixations" and not _is_events(path)
    }
    kept = samples or dict(places)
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


def _is_events(path: Path) -> bool:
    if path.suffix.lower() == ".parquet" and not find_sidecar(path):
        return origin_of(path) == ("events", False)
    return bool(_EVENTS_HEAD.match(_head(path))) and not find_sidecar(path)


def _head(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(1024)
    except OSError:  # it is reported when it is read
        return b""
