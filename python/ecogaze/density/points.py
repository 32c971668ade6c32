"""The points of each frame."""

import itertools
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base import checks, tables
from .._base.arrays import read_only
from .._base.maps import Pixels, locate
from .._data.clock import FrameClock
from .._data.gaze import EYE_OF, Gaze
from .._data.trial import Trial
from ..events import Fixations
from ..events.fixations import usual_fixations
from ..events.tracks import merged_rows, samples_between
from ..video.stimuli import as_trial
from .single import frame_size_of

POINTS = ("samples", "fixations")


@dataclass(frozen=True, eq=False, repr=False)
class FramePoints:
    """Points by frame, without those that are lost, off the frame or outside the video's time.

    ``points[i]`` gives frame i's as rows of whole (x, y).

    Attributes
    ----------
    pixels, observer
        Each point's row * width + column, and the place of its observer in `observers`. They are
        in order of frame, then observer.
    starts
        Where each frame's points begin, and lastly their number.
    note
        A sentence that says what the points are.
    """

    clock: FrameClock
    size: checks.Size
    pixels: Pixels
    observer: NDArray[np.int32]
    observers: tuple[Any, ...]
    starts: NDArray[np.intp]
    note: str

    def __len__(self) -> int:
        return len(self.clock)

    def __getitem__(self, frame: int) -> NDArray[np.int32]:
        return np.column_stack(np.divmod(self.pixels_of(frame), self.size[0])[::-1])

    @property
    def counts(self) -> NDArray[np.intp]:
        """The number of points in each frame."""
        return np.diff(self.starts)

    def pixels_of(self, frame: int) -> Pixels:
        """Return one frame's part of `pixels`."""
        return self.pixels[self._rows(frame)]

    def pixels_by_observer(self, frame: int) -> list[Pixels]:
        """Return one frame's pixels for each of `observers`."""
        rows = self._rows(frame)
        pixels = self.pixels[rows]
        edges = np.searchsorted(self.observer[rows], np.arange(len(self.observers) + 1)).tolist()
        return [pixels[first:end] for first, end in itertools.pairwise(edges)]

    def among(self, chosen: NDArray[np.bool_]) -> "FramePoints":
        """Return the points of those of `observers` who are `chosen`."""
        rows = np.flatnonzero(chosen[self.observer])
        pixels, observer = read_only(self.pixels[rows]), read_only(self.observer[rows])
        starts = read_only(np.searchsorted(rows, self.starts))
        return replace(self, pixels=pixels, observer=observer, starts=starts)

    def owned(self, frame: int) -> tuple[Pixels, NDArray[np.int32]]:
        """Return one frame's parts of `pixels` and `observer`."""
        rows = self._rows(frame)
        return self.pixels[rows], self.observer[rows]

    def present(self, frame: int) -> NDArray[np.int32]:
        """Return the places in `observers` of those who have a point in the frame."""
        observers, starts = self._present
        return observers[starts[frame] : starts[frame + 1]]

    @cached_property
    def _present(self) -> tuple[NDArray[np.int32], NDArray[np.intp]]:
        firsts = np.union1d(tables.run_starts(self.observer), self.starts[:-1][self.counts > 0])
        return self.observer[firsts], np.searchsorted(firsts, self.starts)

    def _rows(self, frame: int) -> slice:
        if not -(count := len(self.starts) - 1) <= frame < count:
            raise IndexError(f"there is no frame {frame} among {count:,}")
        return slice(self.starts[frame % count], self.starts[frame % count + 1])


def frame_points(
    gaze: Gaze | Trial | Fixations,
    clock: FrameClock | None = None,
    *,
    size: checks.Size | None = None,
    points: str = "samples",
) -> FramePoints:
    """Sort gaze into frames. A fixation counts once in every frame that it overlaps.

    Parameters
    ----------
    gaze
        Samples or fixations.
    clock
        The frames' times. Samples may do without, and then have their `Trial`'s.
    size
        The frame's (width, height); by default that of the `Gaze`.
    points
        "fixations" stands for a table's own, or else for EyeMMV's with its default thresholds.

    Examples
    --------
    >>> gaze = Gaze(time_s=[0, 0.25], x=[1.5, 3], y=[2, 4], size=(8, 6))
    >>> [xy.tolist() for xy in frame_points(gaze, FrameClock.regular(10, 3))]
    [[[1, 2]], [], [[3, 4]]]
    """
    is_still = False
    if not isinstance(gaze, Fixations):
        trial = as_trial(gaze, clock=clock)
        gaze, clock, is_still = trial.gaze, trial.clock, trial.stimulus.is_still
    clock, frame = checks.instance("clock", clock, FrameClock), frame_size_of(gaze, size)
    source = gaze
    if checks.one_of("points", points, POINTS) == "fixations" and isinstance(gaze, Gaze):
        source = usual_fixations(gaze.replace(size=frame))
    codes, names = tables.encode(gaze.columns.get(EYE_OF, gaze.observer))
    pixels, inside = locate(source.x, source.y, frame)
    seen = slice(None) if len(pixels) == len(inside) else inside
    if isinstance(source, Gaze):
        frames, codes, note = clock.frame_of(source.time_s[seen]), codes[seen], "gaze samples"
    else:
        rows, frames = _overlaps(source.start_s[seen], source.end_s[seen], clock)
        place = {name: number for number, name in enumerate(names)}
        owners = source.columns.get(EYE_OF, source.observer)[seen][rows]
        pixels, codes = pixels[rows], tables.recode(owners, place.get, np.int64)
        note = f"fixations ({source.method.rstrip('.')})"
    # An observer's samples in one frame are mostly a run, and only the runs are sorted.
    edges = merged_rows(tables.run_starts(frames), tables.run_starts(codes), [len(frames)])
    runs = np.flatnonzero(frames[edges[:-1]] >= 0)
    runs = runs[np.argsort(frames[edges[runs]] * len(names) + codes[edges[runs]], kind="stable")]
    first, end = edges[runs], edges[runs + 1]
    counts = np.bincount(frames[first], end - first, len(clock)).astype(np.intp)
    return FramePoints(
        clock=clock,
        size=frame,
        pixels=read_only(pixels[samples_between(first, end)]),
        observer=read_only(codes[first].astype(np.int32).repeat(end - first)),
        observers=tuple(names),
        starts=read_only(np.append(0, counts.cumsum())),
        note=note + ", all as one frame" * is_still,
    )


def _overlaps(
    start_s: NDArray[np.float64], end_s: NDArray[np.float64], clock: FrameClock
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Return a span's row and a frame for each time that the two overlap, ends included."""
    first = clock.frame_of(np.maximum(start_s, clock.edges_s[0]))
    last = clock.frame_of(np.minimum(end_s, clock.start_s[-1]))
    counts = np.where((first >= 0) & (last >= 0), last - first + 1, 0)
    rows = np.repeat(np.arange(len(counts)), counts)
    return rows, np.arange(len(rows)) + (first - counts.cumsum() + counts)[rows]
