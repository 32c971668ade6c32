"""What several formats do with their columns: times, lost samples, labels and names."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import geometry
from .._base import tables
from ..eyes import Position
from .options import ORIGINS, TIME_UNITS
from .table import FileTable, as_names

_ROWS_SURVEYED = 2_000
# Spreadsheets write TRUE in their own language.
_TRUE = {
    *("valid", "true", "yes", "y", "t", "ok", "good", "whole", "1", "1.0", "ja", "oui", "si", "sí"),
    *("wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar", "sant", "sann", "sand", "tosi"),
    *("prawda", "pravda", "igaz", "doğru", "истина"),
}
_LABEL_SPELLINGS = {
    "fixation": ("fix", "fixations", "visualintake"),
    "saccade": ("sac", "sacc", "saccades"),
    "pursuit": ("sp", "smoothpursuit"),
    "unknown": ("", "unclassified"),
    "lost": ("eyesnotfound",),
}


def times(table: FileTable, values: NDArray[Any]) -> NDArray[Any]:
    """Return a column of times, if every row has one."""
    table.require(np.isfinite(values), "the row has no time")
    return values


def from_first(
    stamps: NDArray[Any], unit: str, of_gaze: NDArray[Any] | None = None
) -> tuple[NDArray[np.float64], dict[str, Any]]:
    """Return seconds from the earliest stamp, or that `of_gaze`, and metadata that keeps it."""
    own = stamps if of_gaze is None else of_gaze
    origin = own.min().item() if len(own) else 0
    return (stamps - origin) / TIME_UNITS[unit], {"clock_origin": origin, "clock_unit": unit}


def from_first_of_each(values: NDArray[Any], owners: NDArray[Any]) -> NDArray[Any]:
    """Return times less the earliest of each row's owner."""
    codes, names = tables.encode(owners)
    origins = np.full(len(names), np.inf)
    np.minimum.at(origins, codes, values)
    return np.asarray(values - origins[codes])


def typical_step(stamps: NDArray[Any]) -> float | None:
    """Return the median rise from one stamp to the next, if there is any."""
    steps = np.abs(np.diff(stamps[:10_000]))
    return usual(steps[steps > 0])


def some(column: NDArray[Any]) -> NDArray[Any]:
    """Return evenly spaced values, enough to judge a column by."""
    return column[:: len(column) // _ROWS_SURVEYED | 1]


def usual(column: NDArray[Any]) -> float | None:
    """Return the median of a column's values above 0, if it has any."""
    # np.median would import numpy.ma, which takes longer than reading most files.
    ranked = np.sort((surveyed := some(column))[surveyed > 0])
    half = len(ranked) // 2
    return (float(ranked[half]) + float(ranked[~half])) / 2 if len(ranked) else None


def from_origin(x: NDArray[Any], y: NDArray[Any], origin: str, size: Sequence[int]) -> Position:
    """Return pixels from one of `ORIGINS` as pixels from the top left."""
    across, down, y_sign = ORIGINS[origin]
    return x + across * size[0], y_sign * y + down * size[1]


def unless(lost: NDArray[np.bool_], x: NDArray[Any], y: NDArray[Any]) -> Position:
    """Return positions that are NaN where `lost`."""
    return (np.where(lost, np.nan, x), np.where(lost, np.nan, y)) if lost.any() else (x, y)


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
    return as_names([str(name) for name in names])[codes]


def is_true(words: NDArray[Any]) -> NDArray[np.bool_]:
    """Return where a column of words says yes."""
    return tables.recode(words, lambda word: str(word).casefold() in _TRUE, bool)
