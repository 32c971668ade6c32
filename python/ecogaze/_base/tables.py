"""Named columns: as data frames, and written as CSV or Parquet."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _core
from . import checks, parquet
from .arrays import read_only
from .outputs import PathLike, check_suffix, whole_file

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl

Row = dict[str, Any]

_CELLS_AT_ONCE = 100_000
# What a spreadsheet would run as a formula, behind any apostrophes that the text already has.
_FORMULA = re.compile(r"'*(?![-+][0-9.]*\Z)\s*[-+=@\t\r]")
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]|^[\s#%]|\s$')


class Convertible:
    """Whatever has a `table` method, as a data frame."""

    def table(self) -> "Columns":
        """Return the columns by name."""
        raise NotImplementedError

    def to_polars(self) -> "pl.DataFrame":
        """Return the columns as a Polars table."""
        return parquet.to_polars(self.table())

    def to_pandas(self) -> "pd.DataFrame":
        """Return a copy of the columns as a pandas table."""
        import pandas as pd

        return pd.DataFrame(dict(self.table()))


class Tabular(Convertible):
    """A result that is a table. A dataclass needs ``repr=False`` to keep the short repr."""

    def __repr__(self) -> str:
        table = self.table()
        rows = max(map(len, table.values()), default=0)
        return f"<{type(self).__name__}: {rows:,} rows of {checks.listed(list(table))}>"

    def _repr_html_(self) -> str:
        return self.to_polars()._repr_html_()

    def write(self, path: PathLike) -> None:
        """Write the table as .csv or .parquet, whole or not at all."""
        check_table_path(path)
        write_table(path, self.table())


class Columns(Tabular, dict[str, NDArray[Any]]):
    """A dict of arrays of equal length, with `to_pandas`, `to_polars` and `write`.

    Examples
    --------
    >>> Columns.of_rows([{"video": "a", "cc": 0.5}, {"video": "b", "cc": 0.7}])
    <Columns: 2 rows of video, cc>
    """

    @classmethod
    def of_rows(cls, rows: Iterable[Row]) -> "Columns":
        """Return rows with the same keys as read-only columns."""
        listed = list(rows)
        return cls({name: read_only([row[name] for row in listed]) for name in (listed or [{}])[0]})

    @classmethod
    def joined(
        cls, parts: Sequence[Mapping[str, NDArray[Any]]], lengths: Sequence[int]
    ) -> "Columns":
        """Return tables of so many rows one after another, with empty cells for absent columns."""
        whole = cls()
        for name in dict.fromkeys(name for part in parts for name in part):
            is_text = any(part[name].dtype.kind in "OU" for part in parts if name in part)
            empty, kind = ("", object) if is_text else (np.nan, None)
            pairs = zip(parts, lengths, strict=True)
            pieces = [part[name] if name in part else np.full(n, empty) for part, n in pairs]
            whole[name] = np.concatenate(pieces, dtype=kind)
        return whole

    def table(self) -> "Columns":
        """Return the columns themselves."""
        return self


def write_table(path: PathLike, columns: Mapping[str, ArrayLike]) -> None:
    """Write columns of equal length as CSV, or as Parquet if `path` ends in .parquet.

    The file appears whole or not at all. Numbers keep every digit, and NaN and None are empty
    fields. Text that a spreadsheet would take for a formula gets an apostrophe in front.
    """
    with whole_file(path) as draft:
        fill(draft, columns, is_parquet(path))


def check_table_path(path: PathLike) -> None:
    """Refuse, before any work, a name that promises a format which is not written."""
    check_suffix(path, "a table", (".csv", ".parquet"))


def is_parquet(path: PathLike) -> bool:
    """Return whether an output's name asks for Parquet."""
    return Path(path).suffix.lower() == ".parquet"


def fill(draft: Path, columns: Mapping[str, ArrayLike], as_parquet: bool) -> None:
    """Write the table straight to a file that the caller will put in place."""
    arrays = {name: np.asarray(values) for name, values in columns.items()}
    shapes = {values.shape for values in arrays.values()}
    if len(shapes) > 1 or any(len(shape) != 1 for shape in shapes):
        raise ValueError(f"a table needs columns of one length, got shapes {sorted(shapes)}")
    if as_parquet:
        parquet.write(draft, arrays)
    else:
        with draft.open("wb") as file:
            file.writelines(_csv_pieces(arrays))


def encode(values: NDArray[Any]) -> tuple[NDArray[np.int64], list[Any]]:
    """Return a code for each value, and the distinct values in order of first appearance.

    Examples
    --------
    >>> encode(np.array(["b", "b", "a", "b"]))
    (array([0, 0, 1, 0]), ['b', 'a'])
    """
    starts = run_starts(values)
    heads = values[starts].tolist()
    code_of = {word: code for code, word in enumerate(dict.fromkeys(heads))}
    codes = np.fromiter(map(code_of.__getitem__, heads), np.int64, len(heads))
    return np.repeat(codes, np.diff(starts, append=len(values))), list(code_of)


def recode(values: NDArray[Any], change: Callable[[Any], Any], dtype: Any = object) -> NDArray[Any]:
    """Return `change` of each value, calling it once for each distinct one."""
    codes, words = encode(values)
    return np.array([change(word) for word in words], dtype)[codes]


def run_starts(values: NDArray[Any]) -> NDArray[np.intp]:
    """Return the rows at which a run of equal values starts."""
    if values.dtype.kind in "Ubiu" and values.size:
        return _core.readers.run_starts(np.ascontiguousarray(values)[:, None].view(np.uint8))
    return np.flatnonzero(np.concatenate([[len(values) > 0], values[1:] != values[:-1]]))


def unguarded(text: str) -> str:
    """Return a field of our CSV without the apostrophe that kept it from being a formula."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def _csv_pieces(columns: Mapping[str, NDArray[Any]]) -> Iterator[bytes]:
    yield b",".join(map(_field, columns)) + b"\n"
    step = _CELLS_AT_ONCE // max(len(columns), 1) + 1
    for start in range(0, max(map(len, columns.values()), default=0), step):
        pieces = (values[start : start + step] for values in columns.values())
        yield _core.readers.format_rows(tuple(map(_cells, pieces)))


def _cells(values: NDArray[Any]) -> NDArray[Any] | tuple[NDArray[np.int64], list[bytes]]:
    if values.dtype.kind == "f":
        return np.ascontiguousarray(values, np.float32 if values.itemsize <= 4 else np.float64)
    if np.can_cast(values.dtype, np.int64):
        return np.ascontiguousarray(values, np.int64)
    codes, words = encode(values)
    return codes, [_field(word) for word in words]


def _field(value: object) -> bytes:
    text = "" if value is None or value != value else str(value)
    if isinstance(value, str) and _FORMULA.match(text):
        text = f"'{text}"
    if _NEEDS_QUOTES.search(text):
        text = '"' + text.replace('"', '""') + '"'
    return text.encode(errors="backslashreplace")
