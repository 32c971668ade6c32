"""A recording with all of its eyes, and the six ways to choose among them."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Unpack

import numpy as np
from numpy.typing import NDArray

from ._base import checks, tables
from ._data.columns import SampleColumns
from ._data.gaze import EYE_OF, Gaze, GazeChanges, GazeKeywords, concatenate

SIDES = ("left", "right")
EYES = (*SIDES, "binocular", "dominant", "non-dominant", "both")
# The columns in which each eye may have values of its own.
EYE_COLUMNS = ("pupil", "blink", "label", "fixation", "off_stimulus")

Position = tuple[NDArray[np.float64], NDArray[np.float64]]
Area = tuple[float, float, float | None, float | None]  # left, top and, if known, width and height


class Message(NamedTuple):
    """A line of text that the experiment sent to the tracker, on the samples' clock."""

    time_s: float
    text: str


class ValidationResult(NamedTuple):
    """The tracker's own measure of its error, in degrees; NaN where it gives no figure."""

    time_s: float
    eye: str
    mean_deg: float
    max_deg: float


@dataclasses.dataclass(frozen=True, eq=False)
class Recording:
    """All that one reading of a file, or of several observers' files, gives.

    Attributes
    ----------
    samples
        The rows, with the only stream's positions, or else the binocular ones.
    positions
        The x and y of those rows for "left", "right" and "binocular", as far as recorded.
    dominant_eye
        "left" or "right" by observer, where known.
    messages
        In the order of the file.
    eye_columns
        For "left" and "right", their own ``pupil``, ``blink``, ``label`` and the like.
    events
        The tracker's own, if it lists them: a row at the start of each, with the columns ``eye``,
        ``label``, ``duration_s``, ``end_x``, ``end_y``, ``amplitude_deg`` and ``peak_speed_deg_s``.
    validations
        In the order of the file.
    areas
        By trial, where on the screen the file says that the stimulus was.
    is_averaged
        Whether the binocular positions are the mean of the eyes', and not the file's own.

    Examples
    --------
    >>> one, two = np.array([1.0]), np.array([3.0])
    >>> recording = Recording.of([0.0], {"left": (one, one), "right": (two, two)})
    >>> recording.eyes, recording.gaze().x.tolist()
    (('left', 'right', 'binocular', 'both'), [2.0])
    """

    samples: Gaze
    positions: Mapping[str, Position] = dataclasses.field(default_factory=dict)
    dominant_eye: Mapping[Any, str] = dataclasses.field(default_factory=dict)
    messages: Sequence[Message] = ()
    eye_columns: Mapping[str, SampleColumns] = dataclasses.field(default_factory=dict)
    events: Gaze | None = None
    validations: Sequence[ValidationResult] = ()
    areas: Mapping[Any, Area] = dataclasses.field(default_factory=dict)
    is_averaged: bool = False

    @classmethod
    def of(
        cls, time_s: Any, positions: Mapping[str, Position], **attributes: Unpack[GazeKeywords]
    ) -> "Recording":
        """Return a recording, with the mean of two eyes as binocular unless that is given.

        `attributes` are those of `Gaze`.
        """
        streams = dict(positions)
        if is_averaged := "binocular" not in streams and len(streams) == 2:
            (left_x, left_y), (right_x, right_y) = streams["left"], streams["right"]
            streams["binocular"] = (left_x + right_x) * 0.5, (left_y + right_y) * 0.5
        x, y = next(streams[eye] for eye in ("binocular", *SIDES) if eye in streams)
        return cls(Gaze(time_s, x, y, **attributes), streams, is_averaged=is_averaged)

    @property
    def eyes(self) -> tuple[str, ...]:
        """The choices of `EYES` that this recording allows."""
        choices = set(self.positions)
        if choices.issuperset(SIDES):
            choices.add("both")
            if self.dominant_eye and set(self.samples.observers) <= set(self.dominant_eye):
                choices.update(("dominant", "non-dominant"))
        return tuple(eye for eye in EYES if eye in choices)

    def gaze(self, eye: str | None = None) -> Gaze:
        """Return one choice of eye; for None, the only stream or else the binocular one.

        "both" has each eye as an observer of its own, such as "3:left" and "3:right", so that no
        event is found across the two. The ``eye_of`` column then has the person.
        """
        if eye is None:
            return self.samples
        eye = checks.one_of("eye", str(eye).lower().replace("_", "-"), EYES)
        if not self.positions and eye == self.samples.metadata.get("eye", "binocular"):
            return self.samples
        if eye not in self.eyes:
            raise ValueError(self._why_not(eye))
        if eye == "both":
            chosen = concatenate([_named_for_side(self.gaze(side), side) for side in SIDES])
        elif eye in self.positions:
            x, y = self.positions[eye]
            columns = self.samples.columns | self.eye_columns.get(eye, {})
            chosen = self.samples.replace(x=x, y=y, columns=columns)
        else:
            is_right = tables.recode(
                self.samples.observer,
                lambda name: (self.dominant_eye[name] == "right") == (eye == "dominant"),
                bool,
            )
            chosen = _mixed(self.gaze("left"), self.gaze("right"), is_right)
        return chosen.replace(metadata={**chosen.metadata, "eye": eye})

    def button_presses(self) -> Gaze:
        """Return the samples at which a press starts; none without a ``button`` column."""
        samples = self.samples
        down = np.asarray(samples.columns.get("button", np.zeros(len(samples)))) > 0
        starts = down.copy()
        starts[1:] &= ~down[:-1] | (samples.observer[1:] != samples.observer[:-1])
        return samples.take(starts)

    def replace(self, **changes: Any) -> "Recording":
        """Return a copy with the given attributes changed."""
        return dataclasses.replace(self, **changes)

    def with_samples(self, **changes: Unpack[GazeChanges]) -> "Recording":
        """Return a copy with attributes of `samples` changed, other than positions."""
        return self.replace(samples=self.samples.replace(**changes))

    def with_eye_columns(self, by_eye: Mapping[str, Mapping[str, Any]]) -> "Recording":
        """Return a copy with columns for each side. `samples` gets what it lacks of them.

        That is the mean pupil, a blink in either eye, and otherwise the first eye's values.
        """
        own = {side: SampleColumns(columns) for side, columns in by_eye.items() if columns}
        first, *others = [*own.values()] or [SampleColumns({})]
        shared, lacking = first, first.keys() - self.samples.columns.keys()
        for other in others:
            if "pupil" in lacking & other.keys():
                shared |= {"pupil": (first["pupil"] + other["pupil"]) / 2}
            if "blink" in lacking & other.keys():
                shared |= {"blink": first["blink"] | other["blink"]}
        columns = self.samples.columns | shared.without(*self.samples.columns)
        return self.with_samples(columns=columns).replace(eye_columns=own)

    def with_one_eye(self, side: str, rows: NDArray[np.bool_]) -> "Recording":
        """Return a copy whose `samples` are those of one eye in the given rows."""
        return self.replace(samples=_mixed(self.samples, self.gaze(side), rows))

    def renamed(self, rename: Callable[[Any], Any]) -> "Recording":
        """Return a copy in which each observer has the name that `rename` gives for theirs."""

        def of(gaze: Gaze) -> Gaze:
            columns = gaze.columns
            if EYE_OF in columns:
                columns |= {EYE_OF: tables.recode(columns[EYE_OF], rename, None)}
            return gaze.replace(
                observer=tables.recode(gaze.observer, rename, None), columns=columns
            )

        dominant = {rename(name): side for name, side in self.dominant_eye.items()}
        events = self.events and of(self.events)
        return self.replace(samples=of(self.samples), dominant_eye=dominant, events=events)

    def take(self, rows: slice | NDArray[Any]) -> "Recording":
        """Return the samples that `rows` picks, with the events that overlap their span."""
        samples, events = self.samples.take(rows), self.events
        if events is not None:
            first_s, last_s = (
                samples.time_s.min(initial=np.inf),
                samples.time_s.max(initial=-np.inf),
            )
            end_s = events.time_s + events.columns["duration_s"]
            events = events.take((end_s > first_s) & (events.time_s <= last_s))
        return self.replace(
            samples=samples,
            positions={eye: (x[rows], y[rows]) for eye, (x, y) in self.positions.items()},
            eye_columns={side: own.take(rows) for side, own in self.eye_columns.items()},
            events=events,
        )

    def counted_from(self, start_s: float) -> "Recording":
        """Return a copy in which the time `start_s` is 0."""

        def of(gaze: Gaze) -> Gaze:
            # To a nanosecond, or 12.345 - 12 would be written with seventeen digits.
            return gaze.replace(time_s=np.round(gaze.time_s - start_s, 9))

        return self.replace(
            samples=of(self.samples),
            events=self.events and of(self.events),
            messages=[Message(time_s - start_s, text) for time_s, text in self.messages],
            validations=[v._replace(time_s=v.time_s - start_s) for v in self.validations],
        )

    def transform(self, change: Callable[[Gaze], Gaze]) -> "Recording":
        """Return a copy in which `change` has been applied to each stream."""
        streams = {eye: change(self.gaze(eye)) for eye in self.positions}
        return self.replace(
            samples=change(self.samples),
            positions={eye: (gaze.x, gaze.y) for eye, gaze in streams.items()},
            eye_columns={side: _eye_columns(streams[side]) for side in SIDES if side in streams},
        )

    def _why_not(self, eye: str) -> str:
        if "both" in self.eyes:
            return f"eye {eye!r} needs the dominant eye: give dominant_eye (--dominant-eye)"
        held = ", ".join(self.eyes) or "one stream only"
        return f"eye {eye!r} is not in this recording, which has {held}"


def join(recordings: Sequence[Recording]) -> Recording:
    """Return several observers' recordings as one, with the eyes that all of them have."""
    if len(recordings) == 1:
        return recordings[0]
    samples = concatenate([recording.samples for recording in recordings])
    shared = [eye for eye in EYES if all(eye in each.positions for each in recordings)]

    def positions(eye: str) -> Position:
        xs, ys = zip(*(recording.positions[eye] for recording in recordings), strict=True)
        return np.concatenate(xs), np.concatenate(ys)

    def columns(side: str) -> SampleColumns:
        parts = [each.samples.columns | each.eye_columns.get(side, {}) for each in recordings]
        names = {name for each in recordings for name in each.eye_columns.get(side, ())}
        kept = (name for name in samples.columns if name in names)
        return SampleColumns({name: np.concatenate([p[name] for p in parts]) for name in kept})

    events = [each.events.replace(size=None) for each in recordings if each.events is not None]
    # Messages and validations do not say whose they are.
    of_one = recordings if len(samples.observers) == 1 else []
    return Recording(
        samples,
        {eye: positions(eye) for eye in shared},
        {name: eye for each in recordings for name, eye in each.dominant_eye.items()},
        [message for each in of_one for message in each.messages],
        {side: columns(side) for side in SIDES if side in shared},
        concatenate(events) if events else None,
        list(dict.fromkeys(result for each in of_one for result in each.validations)),
        is_averaged=all(each.is_averaged for each in recordings),
    )


def pair(left: Gaze, right: Gaze) -> Recording:
    """Return two eyes' separate rows as one recording, matched by observer and time."""
    both = concatenate([left, right])
    codes, _ = tables.encode(both.observer)
    # Complex numbers sort by their real part first, and each eye's rows are mostly in order.
    keys = codes + 1j * both.time_s
    order = np.argsort(keys, kind="stable")
    is_right, moments = order >= len(left), tables.run_starts(keys[order])
    # Repeated times are matched in turn, so that no sample is lost. The left's come first.
    counts = np.diff(moments, append=len(both))
    of_left = counts - np.diff(np.append(0, is_right.cumsum())[moments], append=len(right))
    turns = np.maximum(of_left, counts - of_left)
    row_of = np.repeat(turns.cumsum() - turns - moments, counts) + np.arange(len(both))
    row_of -= np.repeat(of_left, counts) * is_right
    own_rows = np.full((2, turns.sum()), -1)
    own_rows[is_right.view(np.int8), row_of] = order
    either = np.where(own_rows[0] < 0, own_rows[1], own_rows[0])
    shared, positions, columns = both.take(either), {}, {}
    for side, rows in zip(SIDES, own_rows, strict=True):
        # Where an eye has no row, it takes the other's, and is lost.
        sources = np.where(has_row := rows >= 0, rows, either)
        own = _eye_columns(both).take(sources)
        if "pupil" in own:
            own |= {"pupil": np.where(has_row, own["pupil"], np.nan)}
        x, y = (np.where(has_row, axis[sources], np.nan) for axis in (both.x, both.y))
        positions[side], columns[side] = (x, y), own
    paired = Recording.of(shared.time_s, positions)
    x, y = paired.positions["binocular"]
    samples = shared.replace(x=x, y=y, columns=shared.columns.without(*EYE_COLUMNS))
    return paired.replace(samples=samples).with_eye_columns(columns)


def _eye_columns(gaze: Gaze) -> SampleColumns:
    return gaze.columns.without(*gaze.columns.keys() - EYE_COLUMNS)


def _mixed(gaze: Gaze, other: Gaze, rows: NDArray[np.bool_]) -> Gaze:
    """Return one eye's gaze with another's in the given rows."""
    names = _eye_columns(gaze).keys() & other.columns.keys()
    columns = {name: np.where(rows, other.columns[name], gaze.columns[name]) for name in names}
    x, y = np.where(rows, other.x, gaze.x), np.where(rows, other.y, gaze.y)
    return gaze.replace(x=x, y=y, columns=gaze.columns | columns)


def _named_for_side(gaze: Gaze, side: str) -> Gaze:
    observer = tables.recode(gaze.observer, lambda name: f"{name}:{side}", str)
    return gaze.replace(observer=observer, columns=gaze.columns | {EYE_OF: gaze.observer})
