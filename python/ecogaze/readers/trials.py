"""Cutting a recording into trials, and setting the time at which its stimulus began."""

import re

import numpy as np

from .._base import checks, tables
from ..eyes import Message, Recording
from . import values
from .options import Options


def cut(recording: Recording, options: Options) -> Recording:
    """Return the part of a recording that the options ask for, on the stimulus's clock."""
    start_s = 0.0
    if options.start_message is not None:
        recording, starts_s = _at_messages(recording, options.start_message, options.end_message)
        start_s = starts_s[0]
    if options.trial is not None:
        recording = _one_trial(recording, str(options.trial))
        if options.start_message is not None:
            start_s = starts_s[recording.samples.columns["trial"][0]]
    samples = recording.samples
    # A tracker's clock runs on through the trials; a table's times already fit their stimulus.
    starts_anew = options.trial is not None and "clock_unit" in samples.metadata
    if options.from_first_sample or (starts_anew and options.start_message is None):
        if len(samples.observers) == 1:
            start_s = float(samples.time_s.min())
        else:
            time_s = np.round(values.from_first_of_each(samples.time_s, samples.observer), 9)
            recording = recording.with_samples(time_s=time_s)
    start_s += options.start_s or 0.0
    if not start_s and options.start_s is None and options.start_message is None:
        return recording
    # To a nanosecond, or 12.345 - 12 would be written with seventeen digits.
    time_s = np.round(recording.samples.time_s - start_s, 9)
    metadata = {**samples.metadata, "start_s": start_s}
    messages = [Message(time - start_s, text) for time, text in recording.messages]
    return recording.with_samples(time_s=time_s, metadata=metadata).replace(messages=messages)


def _at_messages(
    recording: Recording, start: str, end: str | None
) -> tuple[Recording, list[float]]:
    """Number the rows by the last start message, and drop those outside any trial."""
    starts_s, samples = _times_of(recording, start), recording.samples
    trial = np.searchsorted(starts_s, samples.time_s, side="right") - 1
    inside = trial >= 0
    if end is not None:
        ends_s = np.array([*_times_of(recording, end), np.inf])
        inside &= samples.time_s < ends_s[np.searchsorted(ends_s, starts_s, side="right")][trial]
    if not inside.any():
        raise ValueError(f"no sample follows a message with {start!r}")
    numbered = recording.with_samples(columns={**samples.columns, "trial": trial})
    return numbered.transform(lambda gaze: gaze.take(inside)), starts_s


def _times_of(recording: Recording, words: str) -> list[float]:
    # Whole words, so that "TRIALID 1" is not found in "TRIALID 12".
    pattern = re.compile(
        r"(?<![^\W_])" + r"\s+".join(map(re.escape, words.split())) + r"(?![^\W_])"
    )
    times_s = sorted(time for time, text in recording.messages if pattern.search(text))
    if not times_s:
        raise ValueError(f"none of its {len(recording.messages):,} messages contains {words!r}")
    return times_s


def _one_trial(recording: Recording, wanted: str) -> Recording:
    if "trial" not in recording.samples.columns:
        raise ValueError("there are no trials to choose from; cut them with --start-message")
    codes, trials = tables.encode(recording.samples.columns["trial"])
    names = [str(name) for name in trials]
    if wanted not in names:
        raise ValueError(f"there is no trial {wanted!r}; the trials are {checks.listed(names)}")
    rows = codes == names.index(wanted)
    return recording.transform(lambda gaze: gaze.take(rows))
