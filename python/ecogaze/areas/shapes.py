"""Areas of interest and their shapes, still and moving."""

import dataclasses
import functools
import math
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import PureWindowsPath
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _core
from .._base import checks
from .._base.arrays import Doubles, read_only
from .._base.suffixes import FOOTAGE_SUFFIXES, IMAGE_SUFFIXES
from .._data.clock import FrameClock
from .._data.stimulus import StimulusFacts

Flags = NDArray[np.bool_]

_FARTHEST = 1e9


class Probes(NamedTuple):
    """Places and times to test, the margin in pixels across and down, and the stimulus's clock."""

    time_s: Doubles
    x: Doubles
    y: Doubles
    margin_px: tuple[float, float] = (0.0, 0.0)
    clock: FrameClock | None = None

    def marking(self, inside: Flags) -> tuple[Doubles, Doubles, Flags, float, float]:
        """Return the form that the kernels take."""
        return self.x, self.y, inside, *self.margin_px


class Box:
    """A box, or the ellipse that fills it. The right and bottom edges are outside.

    Parameters
    ----------
    sides
        Left, top, right and bottom in stimulus pixels; with `time_s`, a row for each key frame.
        A row of NaN, or of no width or height, hides the shape until the next key frame.
    time_s
        The key frames' times. They are joined linearly, and the shape exists from the first to the
        last. Without them it holds throughout.
    ellipse
        Whether the shape is the ellipse.

    Examples
    --------
    >>> ball = Area("ball", Box([[0, 0, 10, 10], [90, 0, 100, 10]], time_s=[0, 1]))
    >>> ball.contains(time_s=[0, 0.5, 0.5], x=[5, 5, 50], y=[5, 5, 5]).tolist()
    [True, False, True]
    """

    def __init__(
        self, sides: ArrayLike, time_s: ArrayLike | None = None, *, ellipse: bool = False
    ) -> None:
        rows = np.array(sides, np.float64, ndmin=2)
        times = np.array(0 if time_s is None else time_s, np.float64, ndmin=1)
        if times.ndim != 1 or not len(times) or rows.shape != (len(times), 4):
            raise ValueError(f"a box needs four sides for each time, got shape {rows.shape}")
        if not (np.abs(times) < _FARTHEST).all():
            raise ValueError("a key frame's time must be a finite number of seconds")
        for holds, reason in rules_of_sides(rows):
            if not holds.all():
                raise ValueError(reason)
        rows[(rows[:, :2] == rows[:, 2:]).any(axis=1)] = np.nan
        order = np.argsort(times, kind="stable")
        self.sides, self.ellipse = read_only(rows[order]), ellipse
        self.time_s = None if time_s is None else read_only(times[order])
        if self.time_s is None:
            self._keys = np.column_stack([[-_FARTHEST, _FARTHEST], rows[[0, 0]]])
        elif len(twice := np.flatnonzero(np.diff(self.time_s) == 0)):
            raise ValueError(f"two key frames are at {self.time_s[twice[0]]:g} s")
        else:
            self._keys = np.column_stack([self.time_s, self.sides])

    def mark(self, probes: Probes, inside: Flags) -> None:
        """Set the flags of the probes that lie in the shape."""
        _core.areas.mark_boxes(probes.marking(inside), probes.time_s, self._keys, self.ellipse)


def rules_of_sides(rows: Doubles) -> list[tuple[Any, str]]:
    """Return, for each rule, the boxes that keep it and what to say of one that does not."""
    is_whole = (np.abs(rows) < _FARTHEST).all(axis=1) | np.isnan(rows).all(axis=1)
    is_reversed = (rows[:, 2:] < rows[:, :2]).any(axis=1)
    return [
        (is_whole, "a box needs left, top, right and bottom, or none of them to hide it"),
        (~is_reversed, "right is less than left, or bottom less than top; they are not sizes"),
    ]


class Polygon:
    """A still outline through three or more (x, y) corners.

    Examples
    --------
    >>> roof = Area("roof", Polygon([(0, 10), (10, 0), (20, 10)]))
    >>> roof.contains(time_s=[0, 0], x=[10, 1], y=[5, 5]).tolist()
    [True, False]
    """

    def __init__(self, corners: ArrayLike) -> None:
        self.corners = read_only(np.array(corners, np.float64))
        if self.corners.ndim != 2 or self.corners.shape[1] != 2 or len(self.corners) < 3:
            raise ValueError(f"a polygon needs 3 or more (x, y), got shape {self.corners.shape}")
        if not (np.abs(self.corners) < _FARTHEST).all():
            raise ValueError("a polygon's corners must be finite")

    def mark(self, probes: Probes, inside: Flags) -> None:
        """Set the flags of the probes that lie in the shape."""
        _core.areas.mark_polygon(probes.marking(inside), self.corners)


@dataclasses.dataclass(frozen=True, eq=False)
class Mask:
    """The pixels of one label, in a picture or in each frame of a video.

    Attributes
    ----------
    edges
        Where its runs of pixels start and end, in turn, counting by frame, row and column.
    size, clock
        The mask's own; a picture has no clock. A mask with as many frames as the stimulus follows
        the stimulus's clock.
    """

    edges: NDArray[np.int64] = dataclasses.field(repr=False)
    size: checks.Size
    clock: FrameClock | None = dataclasses.field(default=None, repr=False)

    @classmethod
    def of_picture(cls, pixels: ArrayLike) -> "Mask":
        """Return the still mask of the pixels of a [row, column] array that are not zero.

        Examples
        --------
        >>> spot = Area("spot", Mask.of_picture([[0, 0, 1]]))
        >>> spot.contains(time_s=[0, 0], x=[1.5, 2.5], y=[0.5, 0.5]).tolist()
        [False, True]
        """
        covered = np.asarray(pixels) != 0
        edges = np.flatnonzero(np.diff(covered.ravel(), prepend=False, append=False))
        return cls(edges, checks.frame_size(covered.shape[::-1], "a mask"))

    def mark(self, probes: Probes, inside: Flags) -> None:
        """Set the flags of the probes that lie in the shape."""
        clock = self.clock
        if clock and probes.clock and len(clock) == len(probes.clock):
            clock = probes.clock
        frame = clock.frame_of(probes.time_s) if clock else np.zeros(0, np.int64)
        _core.areas.mark_mask(probes.marking(inside), frame, self.edges, *self.size)


Shape = Box | Polygon | Mask


class Area:
    """A named part of a stimulus: all that any of its shapes covers.

    Parameters
    ----------
    name
        Areas of one name on one stimulus count as one.
    shapes
        One or more of `Box`, `Polygon` and `Mask`.
    stimulus
        The file's name, with or without its suffix. Empty means all.
    size
        The frame on which it was drawn, if known. On another it is refused.

    Examples
    --------
    >>> Area("logo", Box([10, 10, 50, 30]), stimulus="advert.mp4")
    <Area logo on advert.mp4>
    """

    def __init__(
        self, name: str, *shapes: Shape, stimulus: str = "", size: checks.Size | None = None
    ) -> None:
        if not shapes or not all(isinstance(shape, Shape) for shape in shapes):
            raise TypeError("an area needs one or more of Box, Polygon and Mask")
        self.name, self.shapes, self.stimulus = str(name), shapes, str(stimulus)
        self.size = size or next((each.size for each in shapes if isinstance(each, Mask)), None)

    def __repr__(self) -> str:
        return f"<Area {self.name} on {self.stimulus or 'every stimulus'}>"

    def contains(self, time_s: ArrayLike, x: ArrayLike, y: ArrayLike) -> Flags:
        """Return whether each point is inside at its time. Lost gaze is in no area."""
        times, xs, ys = (np.ascontiguousarray(each, np.float64) for each in (time_s, x, y))
        return self.holds(Probes(times, xs, ys))

    def holds(self, probes: Probes) -> Flags:
        """Return whether each probe is inside, or within its margin."""
        inside = np.zeros(len(probes.x), bool)
        for shape in self.shapes:
            shape.mark(probes, inside)
        return inside

    def is_on(self, stimulus: str) -> bool:
        """Return whether the area belongs to the stimulus of that name."""
        (own, own_suffix), (other, suffix) = _name_parts(self.stimulus), _name_parts(stimulus)
        same_kind = own_suffix == suffix or not (own_suffix and suffix)
        shared = min(len(own), len(other))
        return not own or (bool(other) and own[-shared:] == other[-shared:] and same_kind)


def spelt_plainly(name: str) -> str:
    """Return a name without what differs between two typings of it."""
    return unicodedata.normalize("NFKC", name).casefold()


@functools.lru_cache(maxsize=1024)
def _name_parts(name: str) -> tuple[tuple[str, ...], str]:
    """Return the folders and the stem, and the suffix. Windows's rules take either slash."""
    path = PureWindowsPath(spelt_plainly(name))
    if path.suffix in FOOTAGE_SUFFIXES | IMAGE_SUFFIXES:
        return path.with_suffix("").parts, path.suffix
    return path.parts, ""


class AreasByStimulus:
    """Many stimuli's areas, in which each stimulus finds its own."""

    def __init__(self, areas: Iterable[Area]) -> None:
        self._by_stem: dict[tuple[str, ...], list[tuple[int, Area]]] = defaultdict(list)
        for number, area in enumerate(areas):
            self._by_stem[_stem(checks.instance("each area", area, Area).stimulus)].append(
                (number, area)
            )
        self.on = functools.cache(self._on)

    def _on(self, stimulus: str, size: checks.Size | None) -> Sequence[Area]:
        """Return the areas of one stimulus in their order, with those of one name joined."""
        near = sorted(
            each for stem in {(), _stem(stimulus)} for each in self._by_stem.get(stem, ())
        )
        shapes: dict[str, list[Shape]] = defaultdict(list)
        for area in (area for _, area in near if area.is_on(stimulus)):
            checks.same_size({f"area {area.name}": area.size, stimulus or "the stimulus": size})
            shapes[area.name] += area.shapes
        return [Area(name, *own, stimulus=stimulus) for name, own in shapes.items()]

    def check(self, shown: Sequence[str], others: Iterable[str]) -> None:
        """Refuse an area for a stimulus that is neither among those shown nor the others."""
        known = defaultdict(list)
        for name in (*shown, *others):
            known[_stem(name)].append(name)
        for stem, own in self._by_stem.items():
            for area in (area for _, area in own if stem and not any(map(area.is_on, known[stem]))):
                names = checks.listed([name for name in shown if name]) or "none with a name"
                raise ValueError(
                    f"area {area.name} is for the stimulus {area.stimulus}, which is not among "
                    f"those shown: {names}"
                )


def _stem(name: str) -> tuple[str, ...]:
    return _name_parts(name)[0][-1:]


def margin_px(margin_deg: float, stimulus: StimulusFacts) -> tuple[float, float]:
    """Return an angle as pixels across and down."""
    if not checks.number("margin_deg", margin_deg, 0, 90):
        return 0.0, 0.0
    scale = checks.known(
        stimulus.px_per_degree, "the scale for a margin", "px_per_degree (--px-per-degree)"
    )
    widening = math.sqrt(stimulus.pixel_aspect)
    return margin_deg * scale / widening, margin_deg * scale * widening
