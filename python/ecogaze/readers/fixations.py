"""Files of fixations, and of rows that each belong to one eye."""

from collections.abc import Mapping

import numpy as np

from .. import eyes
from .._base import tables
from .._data.gaze import Gaze
from ..eyes import Recording
from .options import Options

HOLD_RATE_HZ = 500
MAX_HELD_SAMPLES = 100_000_000


def held(fixations: Gaze, options: Options) -> Gaze:
    """Return samples that stay on each fixation for its ``duration_s``, or until the next starts.

    They lie on one grid, so that two eyes' samples pair. The ``fixation`` column has their row.
    """
    if not options.hold_fixations:
        return fixations
    observer, _ = tables.encode(fixations.observer)
    trial, _ = tables.encode(fixations.columns.get("trial", observer))
    order = np.lexsort((fixations.time_s, trial, observer))
    start_s = fixations.time_s[order]
    end_s = start_s + fixations.columns["duration_s"][order]
    followed = (np.diff(observer[order]) == 0) & (np.diff(trial[order]) == 0)
    end_s[:-1] = np.where(followed, np.minimum(end_s[:-1], start_s[1:]), end_s[:-1])
    first, last = (np.ceil(np.round(time_s * HOLD_RATE_HZ, 6)) for time_s in (start_s, end_s))
    if not (last - first).sum() <= MAX_HELD_SAMPLES:
        raise ValueError(
            f"the fixations last over {MAX_HELD_SAMPLES / HOLD_RATE_HZ / 3600:.0f} hours in all, "
            "which is the limit; check their time unit (--time-unit)"
        )
    counts = (last - first).astype(np.intp)
    rows = np.repeat(order, counts)
    ticks = np.arange(len(rows)) + np.repeat(first - (np.cumsum(counts) - counts), counts)
    samples = fixations.take(rows)
    columns = {"label": np.repeat(np.array(["fixation"], object), len(rows)), **samples.columns}
    del columns["duration_s"]
    return samples.replace(time_s=ticks / HOLD_RATE_HZ, columns={**columns, "fixation": rows})


def of_eyes(streams: Mapping[str, Gaze], options: Options) -> Recording:
    """Return the recording of one or two eyes that have rows of their own."""
    present = [side for side in eyes.SIDES if side in streams and len(streams[side])]
    if len(present) == 2 and options.eye not in present:
        return eyes.pair(streams["left"], streams["right"])
    side = options.eye if options.eye in present else next(iter(present or streams))
    return Recording(streams[side], {side: (streams[side].x, streams[side].y)})


def of_lettered_eyes(rows: Gaze, letters: list[str], options: Options) -> Recording:
    """Return the recording of fixations that are each marked L or R."""
    marks = np.array(letters, str)
    streams = {side: held(rows.take(marks == side[0].upper()), options) for side in eyes.SIDES}
    return of_eyes(streams, options)
