"""Rows grouped by the values of several columns, such as one observer's in one trial."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._base import tables
from .._data.columns import Coded
from .._data.gaze import Gaze

Key = NDArray[Any] | Coded


class RowGroups(NamedTuple):
    """Group i is ``order[starts[i]:starts[i + 1]]``, and `order` is None if that changes nothing.

    Groups come as they first appear, and rows keep their order within each.
    """

    order: NDArray[np.intp] | None
    starts: NDArray[np.intp]
    length: int

    @property
    def sizes(self) -> NDArray[np.intp]:
        return np.diff(self.starts, append=self.length)

    def rows(self) -> NDArray[np.intp]:
        """Return the rows, group after group."""
        return np.arange(self.length) if self.order is None else self.order

    def pick(self, column: NDArray[Any]) -> NDArray[Any]:
        """Return a column's values, group after group."""
        return column if self.order is None else column[self.order]

    def firsts(self) -> NDArray[np.intp]:
        """Return each group's first row."""
        return self.starts if self.order is None else self.order[self.starts]

    def is_first(self) -> NDArray[np.bool_]:
        """Return, for the rows group after group, whether each starts its group."""
        marks = np.zeros(self.length, bool)
        marks[self.starts] = True
        return marks

    def sorted_by(self, column: NDArray[Any]) -> NDArray[np.intp]:
        """Return the rows, group after group, and within each in the order of a column."""
        return self.rows()[np.lexsort((self.pick(column), np.cumsum(self.is_first())))]

    def total(self, picked: NDArray[np.bool_]) -> NDArray[np.int64]:
        """Count the true values in each group, of values that are already group after group."""
        if len(self.starts) > self.length // 1000:
            return np.add.reduceat(picked, self.starts, dtype=np.int64)
        return np.array([np.count_nonzero(part) for part in np.split(picked, self.starts[1:])])

    def spread(self, by_group: NDArray[Any]) -> NDArray[Any]:
        """Return a column that has each group's value in its rows."""
        column = np.repeat(by_group, self.sizes)
        if self.order is not None:
            column[self.order] = column.copy()
        return column

    def each(self) -> Iterator[slice | NDArray[np.intp]]:
        """Yield each group's rows."""
        for start, size in zip(self.starts.tolist(), self.sizes.tolist(), strict=True):
            span = slice(start, start + size)
            yield span if self.order is None else self.order[span]


def group(keys: Sequence[Key], length: int) -> RowGroups:
    """Return the groups of rows that agree in every key.

    Examples
    --------
    >>> [rows.tolist() for rows in group([np.array(["b", "a", "b"])], 3).each()]
    [[0, 2], [1]]
    """
    plain = {id(codes): codes for codes in (k.codes if isinstance(k, Coded) else k for k in keys)}
    changes = [tables.run_starts(codes) for codes in plain.values()] or [np.arange(min(length, 1))]
    starts = changes[0] if len(changes) == 1 else np.unique(np.concatenate(changes))
    number = np.zeros(len(starts), np.intp)
    for place, key in enumerate(keys if len(starts) > 1 else ()):
        codes = _numbered(key.values[key.codes[starts]] if isinstance(key, Coded) else key[starts])
        number = _numbered(number * (codes.max() + 1) + codes) if place else codes
    if (number[1:] >= number[:-1]).all():
        return RowGroups(None, starts[tables.run_starts(number)], length)
    # Small whole numbers are sorted in one pass.
    by_row = number.astype(np.min_scalar_type(number.max()))
    by_row = by_row if len(starts) == length else np.repeat(by_row, np.diff(starts, append=length))
    sizes = np.bincount(by_row)
    return RowGroups(np.argsort(by_row, kind="stable"), np.cumsum(sizes) - sizes, length)


def _numbered(values: NDArray[Any]) -> NDArray[np.intp]:
    """Return for each value how many others have appeared before it first does."""
    if values.dtype.kind in "OU":
        return tables.encode(values)[0]
    if values.dtype.kind != "i" or not 0 <= values.min() <= values.max() < len(values):
        values = np.unique(values, return_inverse=True)[1]
    firsts = np.full(values.max() + 1, len(values))
    np.minimum.at(firsts, values, np.arange(len(values)))
    return np.asarray(np.argsort(np.argsort(firsts))[values])


def tracks_of(
    gaze: Gaze, *more: Key, columns: Sequence[str] = ("trial", "stimulus", "eye")
) -> RowGroups:
    """Return the groups of rows that are one eye of one observer in one trial."""
    own = [gaze.columns.stored[name] for name in columns if name in gaze.columns]
    return group([gaze.observer, *own, *more], len(gaze))
