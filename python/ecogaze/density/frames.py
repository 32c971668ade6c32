"""A map for each frame of a video, made when it is asked for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import overload

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._base import checks
from .._base.maps import Map
from .._data.clock import FrameClock
from .._data.gaze import Gaze
from .._data.trial import Trial
from ..events import Fixations
from .points import FramePoints, frame_points
from .single import gaussian, marked, sigma_of


@dataclass(frozen=True, eq=False, repr=False)
class FrameMaps(Sequence[Map]):
    """The `density_map` of each frame. None is kept: indexing or iterating makes them.

    Attributes
    ----------
    points
        What the maps are made of, with the `clock` and frame `size`.
    note
        Sentences that say what the points are and where σ came from.
    """

    points: FramePoints
    sigma_px: float
    rounded: bool
    note: str

    def __len__(self) -> int:
        return len(self.points)

    def __repr__(self) -> str:
        return f"<FrameMaps: {len(self):,} frames of {self.size}. {self.note}>"

    @overload
    def __getitem__(self, frame: int) -> Map: ...
    @overload
    def __getitem__(self, frame: slice) -> list[Map]: ...
    def __getitem__(self, frame: int | slice) -> Map | list[Map]:
        if isinstance(frame, slice):
            return [self[index] for index in range(len(self))[frame]]
        return self.gaussian.density(self.points.pixels_of(frame), None, self.rounded)

    @property
    def size(self) -> checks.Size:
        """The maps' (width, height)."""
        return self.points.size

    @property
    def clock(self) -> FrameClock:
        """When each frame is shown."""
        return self.points.clock

    @property
    def gaussian(self) -> _core.maps.Gaussian:
        """The core's kernel for this size and σ."""
        return gaussian(self.size, self.sigma_px)

    def fixation_maps(self) -> Iterator[NDArray[np.bool_]]:
        """Yield the `fixation_map` of each frame's points."""
        return (marked(self.points.pixels_of(frame), self.size) for frame in range(len(self)))

    def all_fixated(self) -> NDArray[np.bool_]:
        """Return the `fixation_map` of all frames' points."""
        return marked(self.points.pixels, self.size)

    def average(self) -> Map:
        """Return the mean map of the frames that have points; any rounding comes last."""
        # Blurring is linear, so one blur does, with each point's share of its frame as its weight.
        frames = np.repeat(np.arange(len(self)), self.points.counts)
        masses = np.bincount(frames, self.gaussian.masses(self.points.pixels))
        return self.gaussian.density(self.points.pixels, 1 / masses[frames], self.rounded)


def frame_maps(
    gaze: Gaze | Trial | Fixations,
    clock: FrameClock | None = None,
    *,
    size: checks.Size | None = None,
    sigma_px: float | None = None,
    sigma_deg: float | None = None,
    points: str = "samples",
    rounded: bool = False,
) -> FrameMaps:
    """Return the density map of each frame, as a lazy sequence.

    Parameters
    ----------
    gaze
        Samples or fixations.
    clock
        A video's ``.clock()`` or ``FrameClock.regular(fps, frames)``. Samples may do without, and
        then have their `Trial`'s.
    size, points
        As for `frame_points`.
    sigma_px, sigma_deg, rounded
        As for `density_map`.

    Returns
    -------
    FrameMaps
        Each is float32 [row, column] and sums to 1, or is all zeros in a frame without gaze.

    Examples
    --------
    >>> gaze = Gaze(time_s=[0, 0.25], x=[10, 30], y=[20, 40], size=(80, 60))
    >>> maps = frame_maps(gaze, FrameClock.regular(10, 3), sigma_px=2)
    >>> [round(float(each.sum()), 5) for each in maps], maps.average().shape
    ([1.0, 0.0, 1.0], (60, 80))
    """
    found = frame_points(gaze, clock, size=size, points=points)
    sigma = sigma_of(
        gaze.gaze if isinstance(gaze, Trial) else gaze, found.size, sigma_px, sigma_deg
    )
    note = f"Maps are of {found.note}{', and rounded to 0-255' * rounded}. {sigma.note}"
    return FrameMaps(found, sigma.px, rounded, note)


def coarse_maps(gaze: Gaze, clock: FrameClock, sigma_px: float | None, cells: float) -> FrameMaps:
    """Return the maps on a grid that is only so fine that σ is this many cells."""
    width, height = gaze.known_size
    sigma_px = sigma_of(gaze, (width, height), sigma_px).px
    scale = min(1, cells / sigma_px)
    grid = max(1, round(width * scale)), max(1, round(height * scale))
    small = gaze.replace(x=gaze.x * (grid[0] / width), y=gaze.y * (grid[1] / height), size=grid)
    return frame_maps(small, clock, sigma_px=sigma_px * scale)
