"""What a report holds. All text is plain: it is escaped when the page is written."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Table:
    """Columns of equal length by name; `name` goes into the name of their CSV file.

    A table that is not `shown` is only a link to that file.
    """

    name: str
    caption: str
    columns: Mapping[str, Any]
    shown: bool = True

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[a-z0-9_-]+", self.name):
            raise ValueError(f"a table's name may hold a-z, 0-9, _ and -; got {self.name!r}")
        if len({len(values) for values in self.columns.values()}) != 1:
            raise ValueError(f"table {self.name} needs one or more columns of equal length")


@dataclass(frozen=True)
class Plot:
    """A Matplotlib figure and the sentence that explains it."""

    caption: str
    figure: "Figure"


# A plot may be the function that draws it, so that a result costs no figure until it is shown.
Part = str | Table | Plot | Callable[[], Plot]


@dataclass(frozen=True)
class Section:
    """A title, a sentence on what it shows, and paragraphs, tables and plots in order.

    A section that had too little data has a `reason`, which is shown in place of what is missing.
    """

    title: str
    summary: str
    parts: Sequence[Part] = ()
    reason: str | None = None

    def drawn(self) -> "Section":
        """Return the section with all of its plots drawn."""
        return replace(self, parts=[part() if callable(part) else part for part in self.parts])
