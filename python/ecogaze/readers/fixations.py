"""Rows that are fixations, and rows that each belong to one eye."""

from collections.abc import Mapping

import numpy as np

from .. import eyes
from .._data.columns import Coded, SampleColumns
from .._data.gaze import Gaze
from ..eyes import Recording
from .grouping import tracks_of
from .options import Options
from .text import File

HOLD_RATE_HZ = 500
MAX_HELD_SAMPLES = 100_000_000


def as_samples(file: File, recording: Recording, options: Options) -> Recording:
    """Return rows with their fixations held, and with those of two eyes side by side."""
    rows = recording.samples
    are_fixations = "duration_s" in rows.columns
    change = held if are_fixations and options.hold_fixations else lambda gaze: gaze
    if "eye" not in rows.columns:
        return recording.transform(change) if are_fixations else recording
    unmarked = rows.replace(columns=rows.columns.without("eye"))
    streams = {side: change(unmarked.take(rows.columns["eye"] == side)) for side in eyes.SIDES}
    paired = of_eyes(streams, options)
    is_listed = are_fixations and not options.hold_fixations and options.eye is None
    if is_listed and len(paired.samples) > min(map(len, streams.values())) > 0:
        # Two eyes' fixations seldom start together, and so have no mean.
        tracks = tracks_of(unmarked)
        is_left = rows.columns["eye"] == "left"
        takes_left = 2 * tracks.total(tracks.pick(is_left)) >= tracks.sizes
        if not (kept := is_left == tracks.spread(takes_left)).all():
            file.notes.append("Each trial has the eye with more fixations; --eye chooses one.")
        paired = Recording(rows.take(kept))
    return paired.replace(
        messages=recording.messages,
        events=recording.events,
        validations=recording.validations,
        areas=recording.areas,
    )


def held(fixations: Gaze) -> Gaze:
    """Return samples that stay on each fixation for its ``duration_s``, or until the next starts.

    They lie on one grid, so that two eyes' samples pair. The ``fixation`` column has their row.
    """
    tracks = tracks_of(fixations)
    order = tracks.sorted_by(fixations.time_s)
    start_s = fixations.time_s[order]
    end_s = start_s + fixations.columns["duration_s"][order]
    end_s[:-1] = np.where(tracks.is_first()[1:], end_s[:-1], np.minimum(end_s[:-1], start_s[1:]))
    first, last = (np.ceil(np.round(time_s * HOLD_RATE_HZ, 6)) for time_s in (start_s, end_s))
    if not (last - first).sum() <= MAX_HELD_SAMPLES:
        raise ValueError(
            f"the fixations last over {MAX_HELD_SAMPLES / HOLD_RATE_HZ / 3600:.0f} hours in all, "
            "which is the limit; check their time unit (--time-unit)"
        )
    counts = (last - first).astype(np.intp)
    rows = np.repeat(order, counts)
    ticks = np.arange(len(rows)) + np.repeat(first - (np.cumsum(counts) - counts), counts)
    listed = {
        "label": np.full(len(order), "fixation", object),
        **fixations.columns.without("duration_s"),
    }
    columns = SampleColumns({name: Coded(rows, column) for name, column in listed.items()})
    return fixations.replace(
        time_s=ticks / HOLD_RATE_HZ,
        x=fixations.x[rows],
        y=fixations.y[rows],
        observer=np.repeat(fixations.observer[order], counts),
        columns=columns | {"fixation": rows},
    )


def of_eyes(streams: Mapping[str, Gaze], options: Options) -> Recording:
    """Return the recording of one or two eyes that have rows of their own."""
    present = [side for side in eyes.SIDES if side in streams and len(streams[side])]
    # An observer who lacks the chosen eye must stay, for the audit to find.
    if (
        options.eye in present
        and len({frozenset(streams[side].observers) for side in present}) == 1
    ):
        present = [options.eye]
    if len(present) == 2:
        return eyes.pair(streams["left"], streams["right"])
    side = next(iter(present or streams))
    return Recording(streams[side], {side: (streams[side].x, streams[side].y)})
