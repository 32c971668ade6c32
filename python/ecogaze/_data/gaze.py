"""The one table of gaze samples, for people and simulated observers alike."""

import dataclasses
import statistics
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._base import checks, tables
from .._base.arrays import read_only
from .columns import Coded, SampleColumns
from .stimulus import FactKeywords, StimulusFacts

MAIN_COLUMNS = ("observer", "time_s", "x", "y")
# Where each eye is an observer of its own, this column has the person whose eye it is.
EYE_OF = "eye_of"


class GazeKeywords(FactKeywords, total=False):
    """The optional arguments of `Gaze`."""

    observer: ArrayLike | None
    columns: Mapping[str, ArrayLike | Coded] | None
    metadata: Mapping[str, Any] | None


class GazeChanges(GazeKeywords, total=False):
    """All arguments of `Gaze`."""

    time_s: ArrayLike
    x: ArrayLike
    y: ArrayLike


@dataclasses.dataclass(frozen=True, eq=False, init=False, repr=False, kw_only=True)
class Gaze(StimulusFacts, tables.Convertible):
    """Gaze samples of one or more observers, as read-only columns of equal length.

    Attributes
    ----------
    time_s
        Seconds from the first frame.
    x, y
        Stimulus pixels from the top left. Both are NaN where either was lost.
    observer
        Whole numbers or text; all 0 if not given.
    columns
        Further columns by name, such as ``frame``, ``action``, ``label``, ``trial`` or ``pupil``.
        Where each eye is an observer, ``eye_of`` has the person.
    size, fps, px_per_degree, pixel_aspect
        Those of the `Stimulus`; the first three are None where unknown.
    metadata
        Anything else that JSON can hold, such as a simulation's seed and parameters.

    Examples
    --------
    >>> gaze = Gaze(time_s=[0, 0.1, 0], x=[5, 6, 9], y=[2, 2, 3], observer=["a", "a", "b"])
    >>> [(name, len(rows)) for name, rows in gaze.by_observer()]
    [('a', 2), ('b', 1)]
    """

    time_s: NDArray[np.float64]
    x: NDArray[np.float64]
    y: NDArray[np.float64]
    observer: NDArray[Any]
    columns: SampleColumns
    metadata: Mapping[str, Any]

    def __init__(
        self,
        time_s: ArrayLike,
        x: ArrayLike,
        y: ArrayLike,
        observer: ArrayLike | None = None,
        *,
        columns: Mapping[str, ArrayLike | Coded] | None = None,
        size: checks.Size | None = None,
        fps: float | None = None,
        px_per_degree: float | None = None,
        pixel_aspect: float = 1.0,
        metadata: Mapping[str, Any] | None = None,
    ) -> None:
        times, xs, ys = map(_numbers, (time_s, x, y))
        if times.ndim != 1:
            raise ValueError(f"time_s must have one dimension, got shape {times.shape}")
        if not np.isfinite(times).all():
            raise ValueError("time_s must be finite; mark lost gaze with NaN in x and y")
        for name, values in [("x", xs), ("y", ys)]:
            _check_shape(name, values, times)
        seen = np.isfinite(xs) & np.isfinite(ys)
        if not seen.all() and not (seen | (np.isnan(xs) & np.isnan(ys))).all():
            xs, ys = (read_only(np.where(seen, values, np.nan)) for values in (xs, ys))
        facts = {"size": size, "fps": fps, "px_per_degree": px_per_degree}
        self._fill(times, xs, ys, observer, columns, metadata, pixel_aspect=pixel_aspect, **facts)

    def _fill(
        self, time_s: Any, x: Any, y: Any, observer: Any, columns: Any, metadata: Any, **facts: Any
    ) -> None:
        names, further = _observer_column(observer, len(time_s)), SampleColumns(columns or {})
        if taken := further.keys() & MAIN_COLUMNS:
            raise ValueError(f"columns may not hold a second {taken.pop()}")
        _check_shape("observer", names, time_s)
        for name in further:
            _check_shape(name, further.codes(name), time_s)
        super().__init__(**facts)
        vars(self).update(time_s=time_s, x=x, y=y, observer=names, columns=further)
        vars(self).update(metadata=dict(metadata or {}))

    def __len__(self) -> int:
        return len(self.time_s)

    def __repr__(self) -> str:
        return f"<Gaze: {len(self):,} samples, {len(self.observers):,} observers, size {self.size}>"

    @property
    def points(self) -> NDArray[np.float64]:
        """The positions as a (samples, 2) array of x, y."""
        return np.column_stack([self.x, self.y])

    @property
    def observers(self) -> list[Any]:
        """The observers' names, in order of first appearance."""
        return list(dict.fromkeys(self.observer[tables.run_starts(self.observer)].tolist()))

    @property
    def person(self) -> NDArray[Any]:
        """Whose each sample is: the observer, unless that is one of a person's two eyes."""
        return self.columns.get(EYE_OF, self.observer)

    @property
    def interval_s(self) -> float | None:
        """The usual time between samples, gaps aside, of the first observer who has two."""
        for _, rows in self.by_observer():
            if len(steps_s := np.diff(np.unique(rows.time_s))):
                return float(steps_s[steps_s < 1.5 * np.median(steps_s)].mean())
        return None

    def replace(self, **changes: Unpack[GazeChanges]) -> "Gaze":
        """Return a copy with the given attributes changed."""
        if changes.keys() & {"time_s", "x", "y"}:
            return Gaze(**{**vars(self), **changes})
        return self._with_sound_samples(changes)

    def take(self, rows: slice | NDArray[Any]) -> "Gaze":
        """Return the rows that a slice, a mask or an array of indices picks."""
        picked = {name: read_only(getattr(self, name)[rows]) for name in MAIN_COLUMNS}
        if picked["x"].ndim != 1:
            raise ValueError(f"rows must pick along one dimension, got shape {picked['x'].shape}")
        return self._with_sound_samples(picked | {"columns": self.columns.take(rows)})

    def _with_sound_samples(self, changes: Mapping[str, Any]) -> "Gaze":
        """Checking the samples again would take a pass over each column."""
        copy = object.__new__(Gaze)
        copy._fill(**{**vars(self), **changes})
        return copy

    def by_observer(self) -> Iterator[tuple[Any, "Gaze"]]:
        """Return each observer's name and rows, keeping the order of both."""
        names, starts = self.observers, tables.run_starts(self.observer)
        if len(names) < len(starts):
            codes, _ = tables.encode(self.observer)
            return self.take(np.argsort(codes, kind="stable")).by_observer()
        return zip(names, map(self.take, map(slice, starts, [*starts[1:], len(self)])), strict=True)

    def table(self) -> tables.Columns:
        """Return all columns by name, in the order of a gaze file; lost samples are NaN."""
        return tables.Columns({name: getattr(self, name) for name in MAIN_COLUMNS}, **self.columns)

    to_dict = table

    @classmethod
    def from_table(cls, table: Any, **attributes: Unpack[GazeKeywords]) -> "Gaze":
        """Return the gaze in a pandas or Polars table, or in a dict of columns.

        It needs ``time_s``, ``x`` and ``y``. `attributes` are `size`, `fps` and the like.

        Examples
        --------
        >>> Gaze.from_table({"time_s": [0], "x": [4], "y": [2]}, size=(8, 6)).to_polars().columns
        ['observer', 'time_s', 'x', 'y']
        """
        columns = {str(name): np.asarray(table[name]) for name in getattr(table, "columns", table)}
        if absent := [name for name in MAIN_COLUMNS[1:] if name not in columns]:
            raise ValueError(f"the table lacks {', '.join(absent)}; it has {', '.join(columns)}")
        main: dict[str, Any] = {name: columns.pop(name, None) for name in MAIN_COLUMNS}
        return cls(**{**main, "columns": columns, **attributes})

    from_pandas = from_polars = from_table


def concatenate(parts: Sequence[Gaze]) -> Gaze:
    """Return the rows of all parts, with the columns and metadata that they share.

    The frame size must agree. The scale is the mean of those that are known.
    """
    if not parts:
        raise ValueError("there is no gaze to concatenate")
    size = checks.same_size({f"part {n}": part.size for n, part in enumerate(parts, 1)})
    first, all_columns = parts[0], [part.to_dict() for part in parts]
    names = [name for name in all_columns[0] if all(name in each for each in all_columns)]
    scales = [part.px_per_degree for part in parts if part.px_per_degree]
    return Gaze.from_table(
        {name: np.concatenate([each[name] for each in all_columns]) for name in names},
        size=size,
        fps=next((part.fps for part in parts if part.fps), None),
        px_per_degree=statistics.mean(scales) if scales else None,
        pixel_aspect=first.pixel_aspect,
        metadata={
            key: value
            for key, value in first.metadata.items()
            if all(part.metadata.get(key) == value for part in parts)
        },
    )


def _check_shape(name: str, values: NDArray[Any], time_s: NDArray[Any]) -> None:
    if values.shape != time_s.shape:
        raise ValueError(f"{name} has shape {values.shape}, but time_s has {time_s.shape}")


def _numbers(values: ArrayLike) -> NDArray[np.float64]:
    """Return floats, with durations in seconds and masked values as NaN."""
    array = np.asanyarray(values)
    if array.dtype.kind == "M":
        raise TypeError("time_s must count from the first frame, got dates; subtract the first")
    if array.dtype.kind == "m":
        array = array / np.timedelta64(1, "s")
    if hasattr(array, "mask"):
        array = np.ma.filled(array.astype(np.float64), np.nan)
    return read_only(array, np.float64)


def _observer_column(observer: ArrayLike | None, count: int) -> NDArray[Any]:
    if observer is None:
        return read_only(np.zeros(count, np.int64))
    names = np.asarray(observer)
    names = names.astype(np.int64 if names.dtype.kind in "iu" else str, copy=False)
    return read_only(np.full(count, names) if names.ndim == 0 else names)
