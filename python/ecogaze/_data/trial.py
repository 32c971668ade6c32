"""Gaze on a stimulus, and every rule on whether the two belong together."""

import dataclasses
import math
from collections.abc import Iterable
from functools import cached_property
from pathlib import PureWindowsPath
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from .._base import checks, tables
from .._base.errors import naming
from .._base.outputs import PathLike
from .._base.suffixes import FOOTAGE_SUFFIXES, IMAGE_SUFFIXES
from .clock import ROUNDING_S, FrameClock
from .columns import Coded
from .gaze import Gaze
from .stimulus import Stimulus

# Gaze that starts later is on the tracker's own clock, and would give hours of empty frames.
_LATEST_START_S = 600
_MUCH_GAZE = 0.25
_STIMULI = FOOTAGE_SUFFIXES | IMAGE_SUFFIXES
# Containers round a rate, as 29.97 or 30.
SAME_RATE = 0.01
_SAY_START = "say when the video began with --start-s or --from-first-sample"
_WHOLE_VIEWING = 0.9  # of the video's time


class LeftOut(str):
    """A note on data that could not be used, as against one on the method."""


class Whose(str):
    """A note on the condition and number of observers of a trial; `merged` makes one of many."""

    used: tuple[str, int]

    @classmethod
    def of(cls, condition: str, observers: int) -> "Whose":
        """Return the note for one trial."""
        note = cls(_describe_observers([(condition, observers)]))
        note.used = condition, observers
        return note


class Trial:
    """Gaze placed on a stimulus, checked once: its frame size, time span and trials.

    The analyses make one of a `Gaze`, and take one in its place. `open_trial` makes one from files,
    and `dataset.Clip.trial` from a dataset's.

    Parameters
    ----------
    gaze
        Any number of observers.
    stimulus
        What they saw. Whatever it does not know is taken from the gaze.
    name
        For notes and errors. With a path, an error is a `FormatError`.
    clock
        The frames' times, in place of the stimulus's own.
    apart
        Allow such trials as cannot be one viewing, for work that takes each of them alone.

    Attributes
    ----------
    gaze, stimulus
        Each with the facts that only the other knew. No sample is changed, except that frame
        onsets which a table has rounded, such as 0.033 s, get their frame's own time.

    Raises
    ------
    ValueError
        If the frame sizes or rates differ, most of an observer's gaze is outside the video's time,
        or trials overlap in time or name several stimuli, so that they cannot be one viewing.

    Examples
    --------
    >>> gaze = Gaze(time_s=[0, 0.1, 0.25], x=[5, 900, 7], y=[5, 5, 5])
    >>> trial = Trial(gaze, Stimulus((640, 480), fps=10))
    >>> len(trial.clock), trial.on_frame.x.tolist()
    (3, [5.0, nan, 7.0])
    """

    def __init__(
        self,
        gaze: Gaze,
        stimulus: Stimulus | None = None,
        name: PathLike = "",
        *,
        clock: FrameClock | None = None,
        apart: bool = False,
    ) -> None:
        shown = checks.instance("stimulus", Stimulus() if stimulus is None else stimulus, Stimulus)
        own = checks.instance("gaze", gaze, Gaze).facts()
        checks.same_size({str(name) or "the gaze": gaze.size, "the video": shown.size})
        # Gaze that is already on the frame knows the shape in which its pixels were seen.
        aspect = {"pixel_aspect": gaze.pixel_aspect} if gaze.size else {}
        facts: dict[str, Any] = own | shown.facts() | aspect
        self.stimulus, self.name = dataclasses.replace(shown, **facts), name
        self.gaze = gaze if self.stimulus.facts() == own else gaze.replace(**facts)
        if not apart:
            self._refuse_mixture()
        self._clock = (
            shown.clock() if clock is None else checks.instance("clock", clock, FrameClock)
        )
        if not shown.is_still:
            self._refuse_other_rate(gaze.fps, shown.fps)
            self._restore_onsets()
        if self._clock is not None and not (in_time := self._in_time()).all():
            # A tracker may run on long after the video, if the caller has said which part is meant.
            is_picked = "start_s" in gaze.metadata or (
                not self._clock.is_of_video and (clock or shown.video) is not None
            )
            self._refuse_other_span(self._clock, in_time, is_picked)

    def __repr__(self) -> str:
        return f"<Trial: {self.gaze!r} on {self.stimulus!r}>"

    @cached_property
    def clock(self) -> FrameClock:
        """The stimulus's frames, or else as many as the gaze covers. A picture is one frame."""
        if self._clock is not None:
            return self._clock
        last_s = float(self.gaze.time_s.max(initial=0))
        if self.stimulus.is_still:
            return FrameClock(np.array([0, last_s + max(_last_step_s(self.gaze), 1e-3)]))
        fps, first_s = self.stimulus.known_fps, self.gaze.time_s.min(initial=last_s)
        is_of_span = "from_s" in self.gaze.metadata
        if first_s > max(_LATEST_START_S, last_s - first_s) and not is_of_span:
            self._refuse(
                f"the gaze starts at {first_s:g} s, as if on the tracker's own clock; {_SAY_START}"
            )
        # One frame too many, so that the clock's own rule says which is the last.
        ample = FrameClock.regular(fps, math.floor(min(last_s * fps, 1e18)) + 2)
        return FrameClock(ample.edges_s[: int(ample.frame_of(last_s)) + 2])

    @cached_property
    def on_frame(self) -> Gaze:
        """The gaze with the samples off the frame marked as lost, if its size is known."""
        return drop_outside(self.gaze) if self.gaze.size else self.gaze

    @cached_property
    def seen(self) -> Gaze:
        """`on_frame`, without the rows from before and after the stimulus."""
        return during(self.on_frame, self.clock)

    @property
    def notes(self) -> list[str]:
        """Sentences on what the reader inferred, and on how the gaze is taken; then `left_out`."""
        notes = [*self.gaze.metadata.get("notes", ())]
        counts = (len(tables.encode(own.columns["trial"])[1]) for _, own in self._by_observer())
        if (most := max(counts, default=1)) > 1:
            notes.append(f"all {most} trials are used; --trial picks one.")
        return [*(f"{self.name}: {note}" if self.name else note for note in notes), *self.left_out]

    @property
    def condition(self) -> str:
        """The viewing in a dataset that the gaze is of; "" if it is from none."""
        return str(self.gaze.metadata.get("condition", ""))

    @property
    def observer_count(self) -> int:
        """How many people, or virtual observers, have a valid sample."""
        person = self.gaze.person[~np.isnan(self.gaze.x)]
        return len(set(person[tables.run_starts(person)].tolist()))

    @property
    def whose(self) -> Whose:
        """The note that gives `condition` and `observer_count`."""
        return Whose.of(self.condition, self.observer_count)

    @property
    def left_out(self) -> list[LeftOut]:
        """Sentences, if so much gaze misses the stimulus that the two may not belong together."""
        valid, whose = ~np.isnan(self.gaze.x), f" of {self.name}" if self.name else ""
        missing = {
            "outside the video's time": valid & ~self._in_time(),
            "off the frame; if it is in screen pixels, give --display and --placement": (
                valid & np.isnan(self.on_frame.x)
            ),
        }
        return [
            LeftOut(f"{rows.sum() / valid.sum():.0%} of the gaze{whose} is {where}.")
            for where, rows in missing.items()
            if rows.sum() > _MUCH_GAZE * valid.sum()
        ]

    def still_if_untimed(self) -> "Trial":
        """Return the trial, as one on a picture if it has neither a frame rate nor a clock."""
        if self.stimulus.fps or self._clock is not None:
            return self
        return Trial(self.gaze, dataclasses.replace(self.stimulus, is_still=True), self.name)

    def _in_time(self) -> NDArray[np.bool_]:
        first_s, end_s = (0, np.inf) if self._clock is None else self._clock.edges_s[[0, -1]]
        return (self.gaze.time_s >= first_s) & (self.gaze.time_s < end_s)

    @cached_property
    def _trials(self) -> list[Any]:
        return tables.encode(self.gaze.columns.get("trial", np.zeros(0)))[1]

    def _by_observer(self) -> Iterable[tuple[Any, Gaze]]:
        return self.gaze.by_observer() if self._trials[1:] else ()

    def _names_by_trial(self) -> Iterable[list[Any]]:
        """Yield the values of each column that may name the trials' stimuli."""
        for name, column in self.gaze.columns.stored.items():
            if isinstance(column, Coded) and column.values.dtype == object and name != "label":
                yield column.values[tables.encode(column.codes)[1]].tolist()
            elif name in ("trial", "stimulus"):
                yield tables.encode(self.gaze.columns[name])[1]

    def _refuse_mixture(self) -> None:
        for names in self._names_by_trial() if self._trials[1:] else ():
            files = (PureWindowsPath(str(name)) for name in names)
            shown = list(
                {f.name.lower(): f.name for f in files if f.suffix.lower() in _STIMULI}.values()
            )
            if shown[1:]:
                self._refuse(
                    f"the gaze is on several stimuli, {checks.listed(shown)}; choose one with "
                    "--video or --trial"
                )
        for name, own in self._by_observer():
            codes, trials = tables.encode(own.columns["trial"])
            in_time = codes[np.argsort(own.time_s, kind="stable")]
            if len(tables.run_starts(in_time)) > len(tables.run_starts(codes)):
                self._refuse(
                    f"observer {name} has trials that overlap in time; choose one of "
                    f"{checks.listed(trials)} with --trial"
                )

    def _refuse_other_rate(self, own: float | None, shown: float | None) -> None:
        gaze, clock = self.gaze, self._clock
        if own and shown and abs(own / shown - 1) > SAME_RATE:
            self._refuse(
                f"the gaze is of a video at {own:g} frames a second, but this one has {shown:g}; "
                "if they are the same, say at which rate it was shown with --fps"
            )
        # A simulation says which frame each row is of, even without its JSON file.
        if clock is not None and len(clock) > 1 and {"frame", "action"} <= gaze.columns.keys():
            frames, own_frames = clock.frame_of(gaze.time_s), gaze.columns["frame"]
            if own_frames.dtype.kind not in "iu" or "start_s" in gaze.metadata:
                return
            if (numbers := clock.numbers) is not None:
                # A frame that the next does not follow may be on show in place of lost ones.
                sure = np.where(np.diff(numbers, append=0) == 1, numbers, -1)
                frames = np.where(frames < 0, -1, sure[frames])
            for row in np.flatnonzero(
                (frames >= 0) & (np.abs(own_frames - frames) > 1 + SAME_RATE * frames)
            )[-1:]:
                self._refuse(
                    f"the gaze was simulated at another frame rate: at {gaze.time_s[row]:g} s it "
                    f"is on frame {own_frames[row]:,}, but the video shows frame {frames[row]:,}"
                )

    def _restore_onsets(self) -> None:
        """An onset that was rounded down would leave its frame empty, and join the one before."""
        fps, clock = self.stimulus.fps, self._clock

        def onsets(time_s: NDArray[np.float64]) -> NDArray[np.float64] | None:
            if fps and (clock is None or len(clock) == 1):
                nearest_s, frame_s = np.round(time_s * fps) / fps, 1 / fps
            elif clock is not None:
                frame_s = clock.duration_s / len(clock)
                frames = clock.frame_of(time_s + frame_s / 4)
                nearest_s = np.where(frames < 0, time_s, clock.edges_s[frames])
            else:
                return None
            is_coarse = (time_s.round(2) == time_s).all()
            error_s = min(0.005001 if is_coarse else 0.001, frame_s / 4)
            return nearest_s if (np.abs(nearest_s - time_s) <= error_s).all() else None

        time_s = self.gaze.time_s
        # A few rows rule out a tracker's samples.
        exact_s = None if onsets(time_s[:64]) is None else onsets(time_s)
        if exact_s is not None and (exact_s - time_s > ROUNDING_S).any():
            self.gaze = self.gaze.replace(time_s=exact_s)

    def _refuse_other_span(
        self, clock: FrameClock, in_time: NDArray[np.bool_], is_picked: bool
    ) -> None:
        codes, names = tables.encode(self.gaze.observer)
        shares = np.bincount(codes, in_time) / np.bincount(codes)
        for code in np.flatnonzero(shares < 0.5):
            time_s, seen_s = (self.gaze.time_s[rows & (codes == code)] for rows in (True, in_time))
            if (
                is_picked
                and len(seen_s)
                and np.ptp(seen_s) >= _WHOLE_VIEWING * np.ptp(clock.start_s)
            ):
                continue
            whose = f"the gaze of observer {names[code]}" if names[1:] else "the gaze"
            share = f"only {shares[code]:.0%}" if len(seen_s) else "none"
            self._refuse(
                f"{whose} starts at {time_s.min():g} s and ends at {time_s.max():g} s, and {share} "
                f"of it falls in the video's {clock.duration_s:g} s; check its unit, or "
                + _SAY_START
            )

    def _refuse(self, reason: str) -> NoReturn:
        with naming(self.name):
            raise ValueError(reason)


def _last_step_s(gaze: Gaze) -> float:
    """Return for how long the last sample is taken to last: as the one before it."""
    steps_s = np.diff(gaze.time_s[-64:])
    return float(np.median(steps_s[steps_s > 0])) if (steps_s > 0).any() else 0


def _describe_observers(used: Iterable[tuple[str, int]]) -> str:
    """Return whose gaze a result is of, given each trial's `condition` and `observer_count`."""
    conditions, counts = zip(*used, strict=True)
    named = checks.listed([name for name in dict.fromkeys(conditions) if name])
    fewest, most = min(counts), max(counts)
    observers = f"observers: {fewest:,}" + f" to {most:,}" * (most > fewest)
    return f"condition: {named}; {observers}" if named else observers


def merged(notes: Iterable[str]) -> list[str]:
    """Return each note once, led by one on the conditions and observers of all trials."""
    distinct = dict.fromkeys(notes)
    used = [note.used for note in distinct if isinstance(note, Whose)]
    others = [note for note in distinct if not isinstance(note, Whose)]
    return [_describe_observers(used), *others] if used else others


def drop_outside(gaze: Gaze) -> Gaze:
    """Return `gaze` with the samples that lie off its frame marked as lost."""
    (width, height), x, y = gaze.known_size, gaze.x, gaze.y
    # Read as unsigned integers, doubles keep their order, and negative ones and NaN come last.
    most_x, most_y = (each.view(np.uint64).max(initial=0).view(np.float64) for each in (x, y))
    if 0 < most_x < width and 0 < most_y < height:
        return gaze
    if not (off := is_off_frame(x, y, (width, height))).any():
        return gaze
    return gaze.replace(x=np.where(off, np.nan, x), y=np.where(off, np.nan, y))


def is_off_frame(x: NDArray[Any], y: NDArray[Any], size: checks.Size) -> NDArray[np.bool_]:
    """Return which points were seen outside a frame of (width, height)."""
    return (x < 0) | (x >= size[0]) | (y < 0) | (y >= size[1])


def during(gaze: Gaze, clock: FrameClock) -> Gaze:
    """Return the rows that fall in a frame of `clock`."""
    if not len(gaze) or clock.frame_of([gaze.time_s.min(), gaze.time_s.max()]).min() >= 0:
        return gaze
    return gaze.take(clock.frame_of(gaze.time_s) >= 0)
