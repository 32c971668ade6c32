"""What became of each video of a batch."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from .._base.tables import Columns, Tabular
from ..video import Gap


@dataclass(frozen=True)
class Outcome:
    """One video's fate.

    Attributes
    ----------
    name
        The video's path, or the clip's name in a dataset.
    status
        "done" now, "kept" from an earlier run, or "failed" for the reason in `error`.
    output
        The video's own gaze file, if it has one.
    gaps
        What `skip_damaged` passed over in making that.
    """

    name: str
    status: Literal["done", "kept", "failed"]
    output: Path | None = None
    error: str | None = None
    gaps: tuple[Gap, ...] = ()


@dataclass(frozen=True, repr=False)
class Batch(Tabular):
    """The outcomes, in the order of the videos."""

    outcomes: tuple[Outcome, ...]

    @property
    def failed(self) -> list[Outcome]:
        """The outcomes of the videos that gave no result."""
        return [outcome for outcome in self.outcomes if outcome.status == "failed"]

    def table(self) -> Columns:
        """Return a row of text for each video."""
        names = ("name", "status", "output", "error")
        return Columns.of_rows({n: str(getattr(o, n) or "") for n in names} for o in self.outcomes)


def failure(name: str, error: BaseException) -> Outcome:
    """Return the outcome of a video that raised `error`."""
    reason = str(error) or type(error).__name__
    if isinstance(error, OSError) and error.filename:
        reason = f"{error.filename}: {error.strerror}"
    reason = reason.removeprefix(f"{os.path.abspath(name)}: ")  # noqa: PTH100
    return Outcome(name, "failed", error=" ".join(reason.split()))
