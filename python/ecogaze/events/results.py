"""Events as tables of read-only columns, with one row an event."""

import dataclasses
from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from .._base.arrays import Doubles, read_only
from .._base.checks import Size
from .._base.tables import Columns, Tabular
from .._data.gaze import Gaze
from .tracks import Rows, Tracks, track_columns


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class _Spans(Tabular):
    observer: NDArray[Any]
    columns: Mapping[str, NDArray[Any]]
    method: str
    start_s: Doubles
    duration_s: Doubles

    def __post_init__(self) -> None:
        vars(self).update({name: read_only(values) for name, values in self._arrays().items()})
        vars(self)["columns"] = {name: read_only(values) for name, values in self.columns.items()}

    def __len__(self) -> int:
        return len(self.start_s)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {len(self):,}; {self.method.partition(';')[0]}>"

    @property
    def end_s(self) -> Doubles:
        """When each event ends."""
        return self.start_s + self.duration_s

    def take(self, rows: slice | NDArray[Any]) -> Self:
        """Return the events that a slice, a mask or an array of indices picks."""
        arrays: dict[str, Any] = {name: values[rows] for name, values in self._arrays().items()}
        columns = {name: values[rows] for name, values in self.columns.items()}
        return dataclasses.replace(self, columns=columns, **arrays)

    def table(self) -> Columns:
        """Return the columns by name, and lastly `method`, which records the thresholds."""
        own = {name: c for name, c in self._arrays().items() if name not in ("track", "stretch")}
        method = np.full(len(self), self.method, object)
        return Columns({"observer": self.observer, **self.columns, **own}, method=method)

    def _arrays(self) -> dict[str, NDArray[Any]]:
        return {name: value for name, value in vars(self).items() if isinstance(value, np.ndarray)}


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Fixations(_Spans):
    """Fixations, by observer and trial and then in order of time.

    Attributes
    ----------
    start_s, duration_s
        The time of the first sample, and from there to the last.
    x, y, samples
        The mean position of the fixation's samples, and their number.
    observer, columns
        Whose fixation it is, and its ``trial``, ``eye`` and the like where the gaze has them.
    track, stretch
        Numbers that change with the observer, trial or eye; `stretch` also at each long gap.
    method
        The detector and its thresholds, in words.
    size, px_per_degree
        Those of the gaze, so that the fixations are not scored on a frame of another size.
    x_deg, y_deg
        The position in degrees from the top left; None without a scale.
    """

    x: Doubles
    y: Doubles
    samples: Rows
    track: Rows
    stretch: Rows
    size: Size | None = None
    px_per_degree: float | None = None
    x_deg: Doubles | None = None
    y_deg: Doubles | None = None

    @property
    def points(self) -> Doubles:
        """The positions as a (fixations, 2) array of x, y."""
        return np.column_stack([self.x, self.y])


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Saccades(_Spans):
    """Saccades, or the `moves` between consecutive fixations.

    Attributes
    ----------
    start_s, duration_s
        From onset to end. For a move, from the end of one fixation to the start of the next.
    start_x, start_y, end_x, end_y, amplitude_px
        The samples before and after it, or the two fixations' centres, and their distance.
    angle_deg
        The direction as in EyeMMV: 0 is down the screen (+y), 90 right (+x), 180 up, 270 left.
    across_gap
        Whether gaze was lost for long during a move, which may then be several saccades or none.
    peak_speed_px_per_s, amplitude_deg, peak_speed_deg_per_s
        As for `Events`. A move has no peak speed.
    """

    start_x: Doubles
    start_y: Doubles
    end_x: Doubles
    end_y: Doubles
    amplitude_px: Doubles
    angle_deg: Doubles
    across_gap: NDArray[np.bool_]
    peak_speed_px_per_s: Doubles | None = None
    amplitude_deg: Doubles | None = None
    peak_speed_deg_per_s: Doubles | None = None


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Events(_Spans):
    """Runs of samples with one label.

    Attributes
    ----------
    start_s, duration_s
        From the run's first sample to the next run's; to its own last before a long gap.
    label, x, y
        The label, and the mean position of the samples.
    amplitude_px
        The distance from the first sample to the last. A saccade is measured from the sample
        before it to the one after, and is NaN if either is missing.
    peak_speed_px_per_s
        The highest speed, measured over 8 ms or one step, whichever is longer.
    amplitude_deg, peak_speed_deg_per_s
        The same in degrees; None without a scale.
    """

    label: NDArray[np.str_]
    x: Doubles
    y: Doubles
    amplitude_px: Doubles
    peak_speed_px_per_s: Doubles | None = None
    amplitude_deg: Doubles | None = None
    peak_speed_deg_per_s: Doubles | None = None


def degrees(px: Doubles, gaze: Gaze) -> Doubles | None:
    """Return square pixels as degrees, if the scale is known."""
    return px / gaze.px_per_degree if gaze.px_per_degree else None


def with_gap(tracks: Tracks, method: str) -> str:
    """Return the sentences on a method, with the longest gap that it passes over."""
    return method + f" Gaps over {tracks.max_gap_s:g} s end an event." * (tracks.max_gap_s < np.inf)


def owners(tracks: Tracks, samples: Rows) -> tuple[NDArray[Any], dict[str, NDArray[Any]]]:
    """Return the `observer` and `columns` of events that start at `samples`."""
    columns = {name: tracks.pick(c, samples) for name, c in track_columns(tracks.gaze).items()}
    return tracks.pick(tracks.gaze.observer, samples), columns
