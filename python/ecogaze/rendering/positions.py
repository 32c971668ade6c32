"""Where each observer is looking while each frame is shown."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from .._data.clock import FrameClock
from .._data.gaze import Gaze

# A sample stays on show for this many of its observer's usual intervals, so that gaze sampled more
# slowly than the video does not flicker, while a gap in it shows as one.
_HELD_INTERVALS = 1.5


def positions_by_frame(gaze: Gaze, clock: FrameClock) -> Iterator[NDArray[np.float64]]:
    """Yield (observers, 2) positions for each frame: the last sample seen in it, or else NaN.

    Observers are in the order of ``gaze.observers``.
    """
    tracks = [rows for _, rows in gaze.by_observer()]
    held_s = np.array([_HELD_INTERVALS * (rows.interval_s or 0) for rows in tracks])
    kept = [_last_in_each_frame(rows, clock) for rows in tracks]
    observer = np.repeat(np.arange(len(kept)), [len(frames) for frames, _ in kept])
    frames, samples = (np.concatenate(part) for part in zip(*kept, strict=True))
    order = np.argsort(frames, kind="stable")
    starts = np.searchsorted(frames[order], np.arange(len(clock) + 1))

    latest = np.full((len(tracks), 3), np.nan)
    for index, start_s in enumerate(clock.start_s):
        latest[latest[:, 0] + held_s <= start_s] = np.nan
        rows = order[starts[index] : starts[index + 1]]
        latest[observer[rows]] = samples[rows]
        yield latest[:, 1:].copy()


def _last_in_each_frame(
    track: Gaze, clock: FrameClock
) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """Return the frames that have samples, and for each a row of time, x and y."""
    frames = clock.frame_of(track.time_s)
    # A lost sample counts only in a frame that has no other.
    order = np.lexsort([track.time_s, np.isfinite(track.x), frames])
    order = order[frames[order] >= 0]
    last = order[np.diff(frames[order], append=-1) != 0]
    return frames[last], np.column_stack([track.time_s[last], track.x[last], track.y[last]])
