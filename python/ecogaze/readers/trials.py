"""Cutting a recording into trials, and setting the time at which its stimulus began."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base import checks, tables
from ..eyes import Area, Message, Recording
from . import values
from .options import Options

TIME_OPTIONS = ("start_message", "end_message", "start_s", "from_first_sample")


def cut(parts: list[Recording], options: Options) -> list[Recording]:
    """Return what the options ask for of a file's parts, on the stimulus's clock."""
    starts_s: list[list[float]] = [[] for _ in parts]
    if options.start_message is not None:
        parts, starts_s = _at_messages(parts, options.start_message, options.end_message)
    kept = list(enumerate(parts))
    if options.trial is not None:
        kept = _one_trial(parts, str(options.trial))
    # The parts of one observer, on several screens, share a clock.
    firsts = {_whose(part): part for _, part in reversed(kept)}
    return [_from_start(part, firsts[_whose(part)], starts_s[n], options) for n, part in kept]


def _whose(part: Recording) -> tuple[Any, ...]:
    return tuple(part.samples.observer[:1].tolist())


def _from_start(
    part: Recording, first: Recording, starts_s: list[float], options: Options
) -> Recording:
    samples, start_s = part.samples, None
    if starts_s:
        start_s = starts_s[0 if options.trial is None else samples.columns["trial"][0]]
    # A tracker's clock runs on through the trials; a table's times already fit their stimulus.
    starts_anew = options.trial is not None and "clock_unit" in samples.metadata and not starts_s
    if (options.from_first_sample or starts_anew) and len(samples):
        if len(samples.observers) == 1:
            start_s = float(first.samples.time_s.min())
        else:
            time_s = np.round(values.from_first_of_each(samples.time_s, samples.observer), 9)
            part, start_s = part.with_samples(time_s=time_s), 0.0
    if start_s is None and options.start_s is None:
        return part
    start_s = (start_s or 0.0) + (options.start_s or 0.0)
    part = part.counted_from(start_s) if start_s else part
    return part.with_samples(metadata={**samples.metadata, "start_s": start_s})


def _at_messages(
    parts: list[Recording], start: str, end: str | None
) -> tuple[list[Recording], list[list[float]]]:
    """Number the rows by the last start message, and drop those outside any trial."""
    cut_parts, all_starts_s, reached = [], [], set()
    for part in parts:
        whose = f" of observer {part.samples.observer[0]}" if len(parts) > 1 else ""
        starts_s, samples = _times_of(part, start, whose), part.samples
        trial = np.searchsorted(starts_s, samples.time_s, side="right") - 1
        inside = trial >= 0
        if end is not None:
            ends_s = np.array([*_times_of(part, end, whose), np.inf])
            inside &= (
                samples.time_s < ends_s[np.searchsorted(ends_s, starts_s, side="right")][trial]
            )
        if inside.any():
            numbered = part.with_samples(columns=samples.columns | {"trial": trial})
            cut_parts.append(numbered.replace(areas=_areas_by(trial, inside, part)).take(inside))
            all_starts_s.append(starts_s)
            reached.add(_whose(part))
    if any(_whose(part) not in reached for part in parts):
        raise ValueError(f"no sample follows a message with {start!r}")
    return cut_parts, all_starts_s


def _areas_by(trial: NDArray[Any], inside: NDArray[Any], part: Recording) -> dict[object, Area]:
    """Return the areas by new trials, each with that of the old trial in which it starts."""
    if not part.areas or "trial" not in part.samples.columns:
        return dict(part.areas)
    firsts = np.flatnonzero(inside)[tables.run_starts(trial[inside])]
    pairs = zip(trial[firsts].tolist(), part.samples.columns["trial"][firsts].tolist(), strict=True)
    return {new: part.areas[old] for new, old in pairs if old in part.areas}


def times_with(messages: Sequence[Message], words: str) -> list[float]:
    """Return the times of the messages that contain whole words: "TRIALID 1", not "TRIALID 12"."""
    pattern = re.compile(
        r"(?<![^\W_])" + r"\s+".join(map(re.escape, words.split())) + r"(?![^\W_])"
    )
    return sorted(time for time, text in messages if pattern.search(text))


def _times_of(recording: Recording, words: str, whose: str) -> list[float]:
    if not (times_s := times_with(recording.messages, words)):
        count = len(recording.messages)
        raise ValueError(f"none of the {count:,} messages{whose} contains {words!r}")
    return times_s


def _one_trial(parts: list[Recording], wanted: str) -> list[tuple[int, Recording]]:
    """Return the parts that have the trial, by number. A stimulus's name stands for its trials."""
    if not any("trial" in part.samples.columns for part in parts):
        raise ValueError("there are no trials to choose from; cut them with --start-message")
    known: dict[str, None] = {}
    for column in ("trial", "stimulus"):
        kept = []
        for number, part in enumerate(parts):
            codes, trials = tables.encode(part.samples.columns.get(column, np.empty(0)))
            names = [str(name) for name in trials]
            known |= dict.fromkeys(names * (column == "trial"))
            if wanted in names:
                kept.append((number, part.take(codes == names.index(wanted))))
        if kept:
            return kept
    raise ValueError(f"there is no trial {wanted!r}; the trials are {checks.listed([*known])}")
