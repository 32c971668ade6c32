"""What several formats do with their columns: times, lost samples, labels and names."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import geometry
from .._base import tables
from ..eyes import Position
from .options import TIME_UNITS
from .table import FileTable, as_names

_LABEL_SPELLINGS = {
    "fixation": ("fix", "fixations"),
    "saccade": ("sac", "sacc", "saccades"),
    "pursuit": ("sp", "smoothpursuit"),
    "unknown": ("", "unclassified"),
    "lost": ("eyesnotfound",),
}


def times(table: FileTable, values: NDArray[Any]) -> NDArray[Any]:
    """Return a column of times, if every row has one."""
    table.require(np.isfinite(values), "the row has no time")
    return values


def from_first(stamps: NDArray[Any], unit: str) -> tuple[NDArray[np.float64], dict[str, Any]]:
    """Return seconds from the earliest stamp, and metadata that keeps that stamp."""
    origin = stamps.min().item() if len(stamps) else 0
    return (stamps - origin) / TIME_UNITS[unit], {"clock_origin": origin, "clock_unit": unit}


def from_first_of_each(values: NDArray[Any], owners: NDArray[Any]) -> NDArray[Any]:
    """Return times less the earliest of each row's owner."""
    codes, names = tables.encode(owners)
    origins = np.full(len(names), np.inf)
    np.minimum.at(origins, codes, values)
    return np.asarray(values - origins[codes])


def typical_step(stamps: NDArray[Any]) -> float | None:
    """Return the median rise from one stamp to the next, if there is any."""
    steps = np.diff(stamps[:10_000])
    steps = np.abs(steps[steps != 0])
    return float(np.median(steps)) if len(steps) else None


def unless(lost: NDArray[np.bool_], x: NDArray[Any], y: NDArray[Any]) -> Position:
    """Return positions that are NaN where `lost`."""
    return np.where(lost, np.nan, x), np.where(lost, np.nan, y)


def screen(size: Sequence[float], setup_mm: Sequence[float]) -> dict[str, Any]:
    """Return a screen's size and scale, as far as known, from its width, height and distance."""
    if len(size) != 2 or min(size) < 1:
        return {}
    pixels, is_known = (int(size[0]), int(size[1])), len(setup_mm) == 3 and min(setup_mm) > 0
    scale = geometry.px_per_degree(pixels, setup_mm[:2], setup_mm[2]) if is_known else None
    return {"size": pixels, "px_per_degree": scale}


def labels(words: NDArray[Any]) -> NDArray[Any]:
    """Return event names in lower case, with the usual ones spelt one way."""

    def spelt(word: object) -> str:
        key = re.sub(r"[\W_]", "", str(word).lower())
        usual = (label for label, others in _LABEL_SPELLINGS.items() if key in others)
        return next(usual, str(word).lower())

    return tables.recode(words, spelt)


def coded_labels(table: FileTable, codes: NDArray[Any], names: tuple[str, ...]) -> NDArray[Any]:
    """Return the names for event codes that count from 0."""
    known = np.isin(codes, range(len(names)))
    table.require(known, f"the event code must be from 0 to {len(names) - 1}")
    return np.array(names, object)[codes.astype(np.intp)]


def observers(words: NDArray[Any]) -> NDArray[Any]:
    """Return a column of text as observers' names, unless it was read as such."""
    if words.dtype != object:
        return words
    codes, names = tables.encode(words)
    return as_names(names)[codes]


def is_invalid(flags: NDArray[Any]) -> NDArray[np.bool_]:
    """Return where a column of validity flags, as words or as 1 and 0, says that gaze is lost."""
    if flags.dtype.kind != "O":
        return ~(flags > 0)
    good = ("valid", "true", "yes", "y", "t", "ok", "1", "whole")
    return tables.recode(flags, lambda word: str(word).lower() not in good, bool)
