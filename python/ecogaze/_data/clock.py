"""When each frame is shown, and so which frame a sample belongs to."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _core
from .._base import checks
from .._base.arrays import read_only

MAX_FRAMES = 50_000_000

# Files hold times to a microsecond, so a frame's own rounded start must still fall in that frame.
ROUNDING_S = 1e-6


@dataclass(frozen=True, eq=False)
class FrameClock:
    """The times of a video's frames: frame i is shown from ``edges_s[i]`` until ``edges_s[i + 1]``.

    A clock that is not `is_of_video` is the caller's own, and may pick a part of longer gaze.
    `numbers` are the frames' own in the video, if it is of a span or some were lost.

    Examples
    --------
    >>> FrameClock.regular(fps=10, frames=3).frame_of([0.0, 0.25, 0.3, -1]).tolist()
    [0, 2, -1, -1]
    """

    edges_s: NDArray[np.float64]
    is_of_video: bool = field(default=False, repr=False)
    numbers: NDArray[np.int64] | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        edges = read_only(self.edges_s, np.float64)
        if edges.ndim != 1 or len(edges) < 2 or not (np.diff(edges) >= 0).all():
            raise ValueError("edges_s must be two or more times in rising order")
        object.__setattr__(self, "edges_s", edges)

    @classmethod
    def regular(cls, fps: float, frames: int) -> "FrameClock":
        """Return the clock of `frames` frames at a constant rate."""
        count = checks.whole_number("frames", frames, 1, MAX_FRAMES)
        return cls(np.arange(count + 1) / checks.positive("fps", fps))

    def __len__(self) -> int:
        return len(self.edges_s) - 1

    @property
    def start_s(self) -> NDArray[np.float64]:
        """When each frame appears."""
        return self.edges_s[:-1]

    @property
    def frame_numbers(self) -> NDArray[np.int64]:
        """Each frame's number in the video."""
        return np.arange(len(self)) if self.numbers is None else self.numbers

    @property
    def duration_s(self) -> float:
        """When the last frame ends."""
        return float(self.edges_s[-1])

    def frame_of(self, time_s: ArrayLike) -> NDArray[np.intp]:
        """Return the frame on show at each time; -1 before the first and after the last."""
        times = np.asarray(time_s, np.float64)
        frames = _core.events.spans_holding(self.edges_s - ROUNDING_S, times.ravel())
        return frames.reshape(times.shape)
