"""The check on what any reader has read: each finding is settled from the file, or refused.

Its part on times is in `audit_times`.
"""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._base import checks
from .._data.gaze import Gaze
from ..eyes import SIDES, Position, Recording
from . import values
from .grouping import RowGroups, group, tracks_of
from .options import Options
from .text import File

NEARLY_ALL = 0.9
# In fewer rows than this, an eye may merely have been lost, or off the frame, for a moment.
FEWEST_JUDGED = 10
_MOST, _MUCH = 0.5, 0.2
_ALLOW_LOSS = "or keep the loss with --allow loss"


def check_validity(
    observer: NDArray[Any] | None,
    stated: Mapping[str, Position],
    kept: Mapping[str, Position],
    cause: str,
    remedy: str,
    options: Options,
) -> None:
    """Refuse if `cause` leaves an observer hardly any of the positions that the file has."""
    before, after = (_is_seen(*(x for x, _ in streams.values())) for streams in (stated, kept))
    people = group([] if observer is None else [observer], len(before))
    if found := _nearly_lost(people, before, after, options):
        first, lost, total = found
        whose = "" if observer is None else f" of observer {observer[first]}"
        raise ValueError(
            f"{cause} loses {lost:,} of the {total:,} positions{whose}; {remedy}keep the loss "
            "with --allow loss"
        )


def with_tracked_eyes(file: File, recording: Recording) -> Recording:
    """Return a recording whose default stream is one eye wherever the other was not tracked."""
    if not recording.positions.keys() >= {*SIDES}:
        return recording
    is_seen = _is_seen(recording.samples.x)
    if is_seen.all():
        return recording
    tracks = tracks_of(recording.samples)
    both = tracks.total(tracks.pick(is_seen))
    if (both >= (1 - NEARLY_ALL) * tracks.sizes).all():
        return recording
    left, right = (tracks.total(tracks.pick(_is_seen(recording.positions[s][0]))) for s in SIDES)
    is_alone = (both < (1 - NEARLY_ALL) * np.maximum(left, right)) & (tracks.sizes >= FEWEST_JUDGED)
    for side, chosen in zip(SIDES, (left >= right, left < right), strict=True):
        if (chosen := chosen & is_alone).any():
            recording = recording.with_one_eye(side, tracks.spread(chosen))
            if not chosen.all():
                names = dict.fromkeys(recording.samples.observer[tracks.firsts()[chosen]].tolist())
                file.notes.append(
                    f"The {side} eye alone is used where the other was not tracked, for observer "
                    f"{checks.listed([*names])}."
                )
    return recording


def check_observers(file: File, parts: list[Recording], options: Options) -> None:
    """Refuse an observer without a valid sample, unless only others have any in the file."""
    counts: Counter[tuple[Any, str]] = Counter()
    for part in parts:
        samples = part.samples
        is_seen = _is_seen(samples.x)
        chosen = part.positions.get(options.eye or "")
        is_chosen = is_seen if chosen is None else _is_seen(chosen[0])
        if len(parts) == 1 and is_chosen.all():
            return
        people = group([samples.observer], len(samples))
        names = samples.observer[people.firsts()].tolist()
        totals = (
            people.sizes,
            people.total(people.pick(is_seen)),
            people.total(people.pick(is_chosen)),
        )
        for kind, total in zip(("rows", "seen", "chosen"), totals, strict=True):
            counts.update(
                {(name, kind): int(count) for name, count in zip(names, total, strict=False)}
            )
    everyone = list(dict.fromkeys(name for name, _ in counts))
    empty = [n for n in everyone if counts[n, "rows"] >= FEWEST_JUDGED and not counts[n, "chosen"]]
    if "loss" not in options.allow and (others := [n for n in empty if counts[n, "seen"]]):
        raise ValueError(
            f"observer {checks.listed(others)} has no valid sample with --eye {options.eye}; leave "
            f"that out to take the eye that was tracked, {_ALLOW_LOSS}"
        )
    if "loss" not in options.allow and empty and empty == everyone:
        raise ValueError(
            "no sample is valid; if other columns hold the gaze, name them with --column x=NAME "
            f"--column y=NAME, {_ALLOW_LOSS}"
        )
    if empty:
        file.notes.append(f"The file has no position for observer {checks.listed(empty)}.")


def check_frame(file: File, recording: Recording, options: Options) -> None:
    """Refuse gaze that lies mostly off its frame, or much of it where another origin has none."""
    samples, is_moved = recording.samples, options.placement is not None or recording.areas
    frame = options.display or samples.size or (None if is_moved else options.size)
    x, y = values.some(samples.x), values.some(samples.y)
    x, y = x[_is_seen(x)], y[_is_seen(x)]
    if len(x) < FEWEST_JUDGED or "off-frame" in {*options.allow, *file.allowed}:
        return
    width, height = frame or (np.inf, np.inf)
    is_before = (x < 0) | (y < 0)
    off = float((is_before | (x >= width) | (y >= height)).mean())
    fits_centre = ((np.abs(x) <= width / 2) & (np.abs(y) <= height / 2)).mean() > 0.98
    if "own frame" in file.allowed and options.display is None and off <= NEARLY_ALL:
        return  # the tracker measured in that very frame, and so people did look beside it
    if off > _MOST or (frame and fits_centre and off > _MUCH and options.origin is None):
        where = "the frame of {}x{}".format(*frame) if frame else "any frame, above or left of it"
        remedy = (
            "if it counts from the centre, give --origin centre"
            if is_before.mean() > off / 2
            else "if it is in screen pixels, give --display and --placement"
        )
        raise ValueError(
            f"{off:.0%} of the gaze is off {where}; {remedy}, or keep it with --allow off-frame"
        )


def check_placement(placed: Gaze, options: Options) -> None:
    """Refuse a placement that leaves an observer hardly any gaze on the stimulus."""
    if "off_stimulus" not in placed.columns or "off-frame" in options.allow:
        return
    people, is_seen = group([placed.observer], len(placed)), _is_seen(placed.x)
    if found := _nearly_lost(people, is_seen | placed.columns["off_stimulus"], is_seen, options):
        first, lost, total = found
        raise ValueError(
            f"{lost:,} of the {total:,} positions of observer {placed.observer[first]} are off the "
            "stimulus; check --display and --placement, or go on with --allow off-frame"
        )


def _nearly_lost(
    people: RowGroups, before: NDArray[np.bool_], after: NDArray[np.bool_], options: Options
) -> tuple[int, int, int] | None:
    """Return the first row, the loss and the total of an observer who loses nearly everything."""
    if "loss" in options.allow or not len(before):
        return None
    total, kept = people.total(people.pick(before)), people.total(people.pick(after))
    hit = np.flatnonzero((total >= FEWEST_JUDGED) & (total - kept > NEARLY_ALL * total))
    return next(((people.firsts()[n], total[n] - kept[n], total[n]) for n in hit), None)


def _is_seen(first: NDArray[Any], *others: NDArray[Any]) -> NDArray[np.bool_]:
    is_seen: NDArray[np.bool_] = first == first
    return is_seen | _is_seen(*others) if others else is_seen
