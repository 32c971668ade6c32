"""What became of each video of a batch."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ..errors import FormatError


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
    """

    name: str
    status: Literal["done", "kept", "failed"]
    output: Path | None = None
    error: str | None = None


@dataclass(frozen=True)
class Batch:
    """The outcomes, in the order of the videos."""

    outcomes: tuple[Outcome, ...]

    @property
    def failed(self) -> list[Outcome]:
        """The outcomes of the videos that gave no result."""
        return [outcome for outcome in self.outcomes if outcome.status == "failed"]


def failure(name: str, error: BaseException) -> Outcome:
    """Return the outcome of a video that raised `error`."""
    if isinstance(error, FormatError) and Path(error.path) == Path(name).absolute():
        reason = error.reason
    elif isinstance(error, OSError) and error.filename:
        reason = f"{error.filename}: {error.strerror}"
    else:
        reason = str(error) or type(error).__name__
    return Outcome(name, "failed", error=" ".join(reason.split()))
