"""A recording with all of its eyes, and the six ways to choose among them."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Unpack

import numpy as np
from numpy.typing import NDArray

from ._base import checks, tables
from ._data.gaze import EYE_OF, Gaze, GazeChanges, GazeKeywords, concatenate

SIDES = ("left", "right")
EYES = (*SIDES, "binocular", "dominant", "non-dominant", "both")
# In fewer samples than this, an eye may merely have been lost for a moment.
_FEWEST_TO_MISS_AN_EYE = 10

Position = tuple[NDArray[np.float64], NDArray[np.float64]]


class Message(NamedTuple):
    """A line of text that the experiment sent to the tracker, on the samples' clock."""

    time_s: float
    text: str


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

    @classmethod
    def of(
        cls, time_s: Any, positions: Mapping[str, Position], **attributes: Unpack[GazeKeywords]
    ) -> "Recording":
        """Return a recording, with the mean of two eyes as binocular unless that is given.

        `attributes` are those of `Gaze`.
        """
        streams = dict(positions)
        if "binocular" not in streams and len(streams) == 2:
            (left_x, left_y), (right_x, right_y) = streams["left"], streams["right"]
            streams["binocular"] = (left_x + right_x) / 2, (left_y + right_y) / 2
        x, y = _default_stream(streams)
        return cls(Gaze(time_s, x, y, **attributes), streams)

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
        else:
            x, y = self.positions.get(eye) or self._by_dominance(eye == "dominant")
            chosen = self.samples.replace(x=x, y=y)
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

    def renamed(self, rename: Callable[[Any], Any]) -> "Recording":
        """Return a copy in which each observer has the name that `rename` gives for theirs."""
        columns = dict(self.samples.columns)
        if EYE_OF in columns:
            columns[EYE_OF] = tables.recode(columns[EYE_OF], rename, None)
        observer = tables.recode(self.samples.observer, rename, None)
        renamed = self.with_samples(observer=observer, columns=columns)
        return renamed.replace(dominant_eye={rename(k): v for k, v in self.dominant_eye.items()})

    def transform(self, change: Callable[[Gaze], Gaze]) -> "Recording":
        """Return a copy in which `change` has been applied to each stream."""
        streams = ((eye, change(self.gaze(eye))) for eye in self.positions)
        positions = {eye: (gaze.x, gaze.y) for eye, gaze in streams}
        return self.replace(samples=change(self.samples), positions=positions)

    def _by_dominance(self, dominant: bool) -> Position:
        is_left = tables.recode(
            self.samples.observer,
            lambda name: (self.dominant_eye[name] == "left") == dominant,
            bool,
        )
        left, right = self.positions["left"], self.positions["right"]
        x, y = (np.where(is_left, *pair) for pair in zip(left, right, strict=True))
        return x, y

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

    def joined(eye: str) -> Position:
        xs, ys = zip(*(recording.positions[eye] for recording in recordings), strict=True)
        return np.concatenate(xs), np.concatenate(ys)

    shared = [eye for eye in EYES if all(eye in each.positions for each in recordings)]
    dominant = {name: eye for each in recordings for name, eye in each.dominant_eye.items()}
    return Recording(samples, {eye: joined(eye) for eye in shared}, dominant)


def pair(left: Gaze, right: Gaze) -> Recording:
    """Return two eyes' separate rows as one recording, matched by observer and time."""
    both = concatenate([left, right])
    codes, _ = tables.encode(both.observer)
    is_right = np.arange(len(both)) >= len(left)
    order = np.lexsort((both.time_s, codes))
    # Repeated times are matched in turn, so that no sample is lost.
    changes = (np.diff(codes[order]) != 0) | (np.diff(both.time_s[order]) != 0)
    moment = np.concatenate([[0], np.cumsum(changes)])[: len(both)]
    side_of_moment = 2 * moment + is_right[order]
    turn = np.arange(len(both)) - np.searchsorted(side_of_moment, side_of_moment)
    _, firsts, rows = np.unique(moment * len(both) + turn, return_index=True, return_inverse=True)
    points = np.full((2, 2, len(firsts)), np.nan)
    points[is_right[order].astype(np.intp), :, rows] = both.points[order]
    shared = both.take(order[firsts])
    positions = {side: (x, y) for side, (x, y) in zip(SIDES, points, strict=True)}
    paired = Recording.of(shared.time_s, positions)
    return paired.replace(samples=shared.replace(x=paired.samples.x, y=paired.samples.y))


def _named_for_side(gaze: Gaze, side: str) -> Gaze:
    observer = tables.recode(gaze.observer, lambda name: f"{name}:{side}", str)
    return gaze.replace(observer=observer, columns={**gaze.columns, EYE_OF: gaze.observer})


def _default_stream(streams: Mapping[str, Position]) -> Position:
    """Exports have the columns of both eyes even if one was never tracked; take the other then."""
    choices = [streams[eye] for eye in ("binocular", *SIDES) if eye in streams]
    if len(choices) == 1 or len(choices[0][0]) < _FEWEST_TO_MISS_AN_EYE:
        return choices[0]
    return next(((x, y) for x, y in choices if (np.isfinite(x) & np.isfinite(y)).any()), choices[0])
