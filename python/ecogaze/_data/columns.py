"""The further columns of gaze, of which those that repeat a few values are spelt out on use."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from numpy.typing import NDArray

from .._base.arrays import read_only


class Coded(NamedTuple):
    """A column as places in a short array. Many columns may share one array of codes."""

    codes: NDArray[Any]
    values: NDArray[Any]


class SampleColumns(Mapping[str, NDArray[Any]]):
    """Read-only arrays by name. A `Coded` one costs no memory until it is asked for.

    Examples
    --------
    >>> columns = SampleColumns({"page": Coded(np.array([0, 0, 1]), np.array(["a", "b"]))})
    >>> columns.take(slice(1, 3))["page"].tolist()
    ['a', 'b']
    """

    def __init__(self, columns: Mapping[str, Any]) -> None:
        self.stored: dict[str, NDArray[Any] | Coded] = {
            name: column if isinstance(column, Coded) else read_only(column)
            for name, column in getattr(columns, "stored", columns).items()
        }
        self._spelt: dict[str, NDArray[Any]] = {}

    def __getitem__(self, name: str) -> NDArray[Any]:
        column = self.stored[name]
        if isinstance(column, Coded) and name not in self._spelt:
            self._spelt[name] = read_only(column.values[column.codes])
        return self._spelt[name] if isinstance(column, Coded) else column

    def __contains__(self, name: object) -> bool:
        return name in self.stored

    def __iter__(self) -> Iterator[str]:
        return iter(self.stored)

    def __len__(self) -> int:
        return len(self.stored)

    def __repr__(self) -> str:
        return f"<columns {', '.join(self)}>"

    def __or__(self, others: Mapping[str, Any]) -> "SampleColumns":
        return SampleColumns(self.stored | dict(getattr(others, "stored", others)))

    def codes(self, name: str) -> NDArray[Any]:
        """Return an array that changes at least where the column does, at no cost."""
        column = self.stored[name]
        return column.codes if isinstance(column, Coded) else column

    def without(self, *names: str) -> "SampleColumns":
        """Return the other columns."""
        return SampleColumns({k: column for k, column in self.stored.items() if k not in names})

    def take(self, rows: slice | NDArray[Any]) -> "SampleColumns":
        """Return the rows that a slice, a mask or an array of indices picks."""
        shared = {id(c.codes): c.codes for c in self.stored.values() if isinstance(c, Coded)}
        taken = {key: codes[rows] for key, codes in shared.items()}
        return SampleColumns(
            {
                name: Coded(taken[id(c.codes)], c.values) if isinstance(c, Coded) else c[rows]
                for name, c in self.stored.items()
            }
        )
