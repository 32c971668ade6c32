"""Parquet files, through Polars."""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from numpy.typing import NDArray

from .errors import FormatError

if TYPE_CHECKING:
    import polars as pl

Result = TypeVar("Result")
_SERVE = (
    "import pickle, sys; sys.path[:] = pickle.load(sys.stdin.buffer); "
    f"import {__name__} as parquet; parquet._serve()"
)
_polars_is_inherited = False


def to_polars(columns: Mapping[str, NDArray[Any]]) -> "pl.DataFrame":
    """Return the columns as a Polars table."""
    import polars as pl

    def series(values: NDArray[Any]) -> pl.Series:
        if values.dtype.kind not in "OUT":
            return pl.Series(values)
        return pl.Series(values.tolist(), dtype=None if len(values) else pl.String, strict=False)

    return pl.DataFrame({name: series(values) for name, values in columns.items()})


def write(path: Path, columns: Mapping[str, NDArray[Any]]) -> None:
    """Write columns of equal length."""
    _call(_write, path, columns)


def column_names(path: Path) -> list[str]:
    """Return the names of the columns that hold single values, not lists."""
    return _call(_column_names, path)


def read(path: Path, types: Mapping[str, type | None]) -> dict[str, NDArray[Any]]:
    """Return the named columns, each as `float`, as `str` or, for None, as it is stored."""
    return _call(_read, path, types)


def _write(path: Path, columns: Mapping[str, NDArray[Any]]) -> None:
    with path.open("wb") as file:
        to_polars(columns).write_parquet(file)


def _column_names(path: Path) -> list[str]:
    import polars as pl

    with path.open("rb") as file:
        return [name for name, kind in pl.read_parquet_schema(file).items() if not kind.is_nested()]


def _read(path: Path, types: Mapping[str, type | None]) -> dict[str, NDArray[Any]]:
    import polars as pl

    def converted(series: pl.Series) -> pl.Series:
        wanted, stored = types[series.name], series.dtype
        if wanted is float and stored.is_temporal():
            raise FormatError(path, f"column {series.name!r} must hold plain numbers, not {stored}")
        if wanted is float:
            return series.cast(pl.Float64)
        is_kept = wanted is None and (stored.is_numeric() or stored == pl.Boolean)
        return series if is_kept else series.cast(pl.String).fill_null("")

    with path.open("rb") as file:
        table = pl.read_parquet(file, columns=list(types))
    return {name: converted(table[name]).to_numpy() for name in types}


def _call(work: Callable[..., Result], path: Path, *arguments: Any) -> Result:
    """Run `work`; after a fork in a fresh process, since Polars would wait for lost threads."""
    if _polars_is_inherited:
        request = pickle.dumps(sys.path) + pickle.dumps((work, path, *arguments))
        command = [sys.executable, "-c", _SERVE]
        served = subprocess.run(command, input=request, stdout=subprocess.PIPE, check=True)
        reply: Result | Exception = pickle.loads(served.stdout)
        if isinstance(reply, Exception):
            raise reply
        return reply
    import polars as pl

    try:
        return work(path, *arguments)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise FormatError(path, f"is not usable Parquet: {str(error).splitlines()[0]}") from None


def _serve() -> None:
    try:
        reply = _call(*pickle.load(sys.stdin.buffer))
    except (OSError, ValueError) as error:
        reply = error
    pickle.dump(reply, sys.stdout.buffer)


def _note_fork() -> None:
    global _polars_is_inherited
    _polars_is_inherited = "polars" in sys.modules


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_note_fork)
