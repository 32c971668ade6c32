"""Gaze as every analysis of movement needs it: one eye's seen samples at a time, in time order."""

import itertools
import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _core, runtime
from .._base import checks, tables
from .._base.arrays import Doubles
from .._data.columns import Coded
from .._data.gaze import EYE_OF, Gaze
from .._data.trial import Trial
from ..geometry import FIXATION_RADIUS_DEG, FIXATION_RADIUS_SHARE, Length, length

Rows = NDArray[np.int64]

MAX_GAP_S = 0.1
# Slow changes are followed at this pace, whatever the tracker's rate.
TICK_S = 0.02
# Files hold times to a microsecond, so spans that differ by no more than that are equal.
ROUNDING_S = 1.5e-6
# Besides the observer, the columns that tell one eye's recording from the next.
TRACK_COLUMNS = ("trial", "block", "eye", EYE_OF)
# Where a table's fixations are held as samples, this column says which one each belongs to.
FIXATION_NUMBER = "fixation"

# A clock that falls back further than this has started again; less is samples out of order.
_RESTART_S = 0.25
# With a larger share of such falls, the rows are in no order at all.
_MOST_RESTARTS = 0.2
_BETWEEN_TRACKS_S = 10.0


@dataclass(frozen=True, eq=False)
class Tracks:
    """The seen samples of a Gaze, cut into stretches.

    A track is one observer's eye in one trial, and a stretch a part of it without a long gap.
    Stretch i is the samples from ``edges[i]`` up to ``edges[i + 1]``, in track ``track[i]``.
    `rows` gives each sample's row in `gaze`; None if they are the same.
    """

    gaze: Gaze
    rows: Rows | None
    time_s: Doubles
    x: Doubles
    y: Doubles
    edges: Rows
    track: Rows
    max_gap_s: float

    def __len__(self) -> int:
        return len(self.time_s)

    @property
    def stretches(self) -> tuple[Doubles, Doubles, Doubles, Rows]:
        """The form that the kernels take."""
        return self.time_s, self.x, self.y, self.edges

    @property
    def are_fixations(self) -> bool:
        """Whether the rows are whole fixations, as read from a table of them."""
        return "duration_s" in self.gaze.columns

    @cached_property
    def are_held(self) -> bool:
        """Whether the samples only repeat the places of a table's fixations."""
        return lists_fixations(self.gaze)

    @cached_property
    def clock_s(self) -> Doubles:
        """A time for each sample that never falls, and leaps from one track to the next."""
        steps_s = np.diff(self.time_s, prepend=0).clip(0, _BETWEEN_TRACKS_S)
        steps_s[self._track_edges[:-1]] = _BETWEEN_TRACKS_S
        return steps_s.cumsum()

    def as_seen(self) -> "Tracks":
        """Return the tracks in square pixels, of which `px_per_degree` holds along both axes."""
        widening = math.sqrt(self.gaze.pixel_aspect)
        return self if widening == 1 else replace(self, x=self.x * widening, y=self.y / widening)

    def threshold(self, name: str, px: float | None, deg: float | None, default: float) -> Length:
        """Return `px` or `deg` if given, or else `default` degrees, scaled as the radius is."""
        share = float(f"{default * FIXATION_RADIUS_SHARE / FIXATION_RADIUS_DEG:.3g}")
        return length(self.gaze, name, px=px, deg=deg, default_deg=default, default_share=share)

    def stretch_of(self, samples: Rows) -> Rows:
        """Return the stretch that holds each of the rising `samples`."""
        return span_of(self.edges, samples)

    def track_of(self, samples: Rows) -> Rows:
        """Return the place of the track that holds each of the rising `samples`."""
        return span_of(self._track_edges, samples)

    def median_by_track(self, values: Doubles, samples: Rows) -> Doubles:
        """Return for each of the rising `samples` the median of its own track's `values`."""
        parts = np.split(values, np.searchsorted(samples, self._track_edges[1:-1]))
        medians = [np.median(part) if len(part) else 0 for part in parts]
        return np.repeat(medians, list(map(len, parts)))

    def step_s(self, samples: Rows) -> Doubles:
        """Return the usual time between samples in the track of each of the rising `samples`."""
        return self._steps_s[self.track_of(samples)]

    def ticks(self, *values: NDArray[Any]) -> Rows:
        """Return the edges of the samples in each TICK_S, cut also where `values` change."""
        ticks = self.time_s + ROUNDING_S
        ticks /= TICK_S
        return self.cut(np.floor(ticks, out=ticks), *values)

    def pick(self, column: NDArray[Any], samples: Rows | slice = slice(None)) -> NDArray[Any]:
        """Return the values that a column of the Gaze has at `samples`."""
        return column[samples if self.rows is None else self.rows[samples]]

    def values(self, name: str, samples: Rows) -> NDArray[Any]:
        """Return `pick` of a further column, without spelling out all of a coded one."""
        column = self.gaze.columns.stored[name]
        if isinstance(column, Coded):
            return np.asarray(column.values[self.pick(column.codes, samples)])
        return self.pick(column, samples)

    def cut(self, values: NDArray[Any], *more: NDArray[Any]) -> Rows:
        """Return the edges of the runs of equal `values`, one a sample, within the stretches."""
        return merged_rows(self.edges, *map(tables.run_starts, (values, *more)))

    def around(self, edges: Rows) -> tuple[Rows, Rows]:
        """Return the sample before each run and the one after; its own where the stretch ends."""
        stretch = self.stretch_of(edges[:-1])
        first, end = self.edges[stretch], self.edges[stretch + 1]
        return np.maximum(edges[:-1] - 1, first), np.minimum(edges[1:], end - 1)

    def speeds(self, window_s: float, threads: int | None) -> Doubles:
        """Return pixels a second at each sample, measured over a window within its stretch."""
        threads = runtime.thread_count(threads)
        return _core.events.speeds(self.stretches, window_s, ROUNDING_S, threads)

    def velocities(self, window_s: float, threads: int | None) -> NDArray[np.complex128]:
        """Return `speeds` with their directions, as x + iy."""
        threads = runtime.thread_count(threads)
        return _core.events.velocities(self.stretches, window_s, ROUNDING_S, threads)

    def distances(self, origins: Rows, targets: Rows) -> Doubles:
        """Return the pixels from each of the samples `origins` to its one of `targets`."""
        return np.hypot(self.x[targets] - self.x[origins], self.y[targets] - self.y[origins])

    def centres(self, edges: Rows) -> tuple[Doubles, Doubles]:
        """Return the mean x and y of the samples between each two `edges`."""
        counts = np.diff(edges)
        x, y = (np.add.reduceat(values, edges[:-1]) / counts for values in (self.x, self.y))
        return x, y

    @cached_property
    def _track_edges(self) -> Rows:
        return self.edges[np.flatnonzero(np.diff(self.track, prepend=-1, append=-2))]

    @cached_property
    def _steps_s(self) -> Doubles:
        starts = (self.time_s[a:b][:200] for a, b in itertools.pairwise(self._track_edges))
        return np.array([np.median(np.diff(times)) if len(times) > 1 else 0 for times in starts])


def span_of(edges: Rows, samples: Rows) -> Rows:
    """Return the place of the last edge that is not after each of the rising `samples`."""
    begun = np.bincount(samples.searchsorted(edges), minlength=len(samples) + 1)
    return np.cumsum(begun[:-1], dtype=np.int64) - 1


def samples_between(first: Rows, end: Rows) -> Rows:
    """Return the samples from each of `first` up to its `end`, one span after another."""
    counts = end - first
    samples: Rows = np.arange(counts.sum()) + np.repeat(end - np.cumsum(counts), counts)
    return samples


def split_tracks(
    gaze: Gaze | Trial, max_gap_s: float | None = MAX_GAP_S, keep_outside: bool = False
) -> Tracks:
    """Return the tracks of `gaze`, cut wherever no sample was seen for more than `max_gap_s`."""
    trial = gaze if isinstance(gaze, Trial) else Trial(gaze, apart=True)
    gaze = trial.gaze if keep_outside else trial.on_frame
    no_limit = max_gap_s is None or max_gap_s == math.inf
    longest_s = math.inf if no_limit else checks.positive("max_gap_s", max_gap_s) + ROUNDING_S
    rows, starts = _gather(gaze)
    time_s = gaze.time_s if rows is None else gaze.time_s[rows]
    after_gaps = _core.events.uneven_steps(time_s, longest_s)
    falls = after_gaps[time_s[after_gaps] < time_s[after_gaps - 1]]
    if len(falls) and len(falls := np.setdiff1d(falls, starts, assume_unique=True)):
        rows, starts = _order_in_time(time_s, falls, rows, starts)
    if np.isnan(gaze.x.max(initial=0)):
        seen = np.flatnonzero(~np.isnan(gaze.x if rows is None else gaze.x[rows]))
        rows, starts = seen if rows is None else rows[seen], np.searchsorted(seen, starts)
    time_s, x, y = (c if rows is None else c[rows] for c in (gaze.time_s, gaze.x, gaze.y))

    if rows is not None:
        after_gaps = _core.events.uneven_steps(time_s, longest_s)
    after_gaps = after_gaps[time_s[after_gaps] > time_s[after_gaps - 1]]
    edges = merged_rows(starts, after_gaps, [len(time_s)])
    track = np.searchsorted(starts, edges[:-1], side="right") - 1
    tracks = Tracks(gaze, rows, time_s, x, y, edges, track, longest_s - ROUNDING_S)
    are_sparse = 2 * len(after_gaps) >= len(time_s) - len(starts) and not tracks.are_fixations
    if are_sparse and (gaze.interval_s or 0) > longest_s:
        raise ValueError(
            f"samples are {gaze.interval_s:.3g} s apart, and no event spans a gap of over "
            f"{max_gap_s:g} s; check that times are in seconds, or raise max_gap_s (--max-gap-s)"
        )
    return tracks


def bridging_gap_s(step_s: float | None) -> float:
    """Return the usual `max_gap_s`, or one that spans a slower tracker's steps."""
    return max(MAX_GAP_S, 1.5 * (step_s or 0))


def lists_fixations(gaze: Gaze) -> bool:
    """Return whether the samples are a table's fixations, each held for its duration."""
    is_numbered = FIXATION_NUMBER in gaze.columns
    return is_numbered and 2 * np.sum(np.abs(np.diff(gaze.x)) > 0).item() < len(gaze)


def track_columns(gaze: Gaze) -> dict[str, NDArray[Any]]:
    """Return those of TRACK_COLUMNS that `gaze` has."""
    return {name: gaze.columns[name] for name in TRACK_COLUMNS if name in gaze.columns}


def _gather(gaze: Gaze) -> tuple[Rows | None, Rows]:
    """Return the order that brings each track's rows together, if needed, and where each starts."""
    keys = [gaze.observer, *track_columns(gaze).values()]
    starts = merged_rows(*map(_run_starts, keys))
    if len(starts) == 1:
        return None, starts

    track = np.zeros(len(starts), np.int64)
    for key in keys:
        heads = key[starts]
        # Objects such as None cannot be sorted among text.
        names, codes = np.unique(
            heads.astype(str) if heads.dtype == object else heads, return_inverse=True
        )
        _, first_runs, track = np.unique(
            track * len(names) + codes, return_index=True, return_inverse=True
        )
    if len(first_runs) == len(starts):
        return None, starts
    by_appearance = np.repeat(first_runs[track], np.diff(starts, append=len(gaze)))
    rows = np.argsort(by_appearance, kind="stable")
    return rows, np.flatnonzero(np.diff(by_appearance[rows], prepend=-1))


def merged_rows(*rows: ArrayLike) -> Rows:
    """Return the distinct ones of several rising lists of rows."""
    every: Rows = np.sort(np.concatenate(rows), kind="stable")
    is_new = np.ones(len(every), bool)
    is_new[1:] = every[1:] != every[:-1]
    return every[is_new]


def _run_starts(values: NDArray[Any]) -> Rows:
    """As `tables.run_starts`, but NaN makes a run too."""
    starts = tables.run_starts(values)
    if values.dtype.kind != "f":
        return starts
    return np.delete(starts, (starts > 0) & np.isnan(values[starts]) & np.isnan(values[starts - 1]))


def _order_in_time(
    times: Doubles, falls: Rows, rows: Rows | None, starts: Rows
) -> tuple[Rows | None, Rows]:
    restarts = falls[times[falls - 1] - times[falls] > _RESTART_S]
    if len(restarts) <= _MOST_RESTARTS * len(times):
        starts, falls = np.union1d(starts, restarts), np.setdiff1d(falls, restarts)
    if len(falls):
        rows = np.arange(len(times)) if rows is None else rows
        ends = np.append(starts[1:], len(times))
        for track in np.unique(np.searchsorted(starts, falls, side="right") - 1):
            part = slice(starts[track], ends[track])
            rows[part] = rows[part][np.argsort(times[part], kind="stable")]
    return rows, starts
