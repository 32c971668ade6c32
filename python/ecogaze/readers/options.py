"""What a caller can tell a reader that the file does not."""

import dataclasses
from collections.abc import Mapping, Sequence

from .._base import checks
from .._data.stimulus import FactKeywords, StimulusFacts
from ..eyes import SIDES
from ..geometry import Placement

TIME_UNITS = {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9}  # how many make a second
POSITION_UNITS = ("px", "fraction")
# Where each origin lies, in widths and heights from the top left, and whether y counts down.
ORIGINS = {
    "top-left": (0, 0, 1),
    "bottom-left": (0, 1, -1),
    "centre": (0.5, 0.5, -1),
    "centre-y-down": (0.5, 0.5, 1),
}
DOUBTS = ("loss", "off-frame", "saccades")
# The options that say how to take a file's numbers, which a format may have no use for
OF_NUMBERS = ("columns", "time_unit", "position_unit", "origin", "lost_value", "min_confidence")


class ReadingKeywords(FactKeywords, total=False):
    """The attributes of `Options`, less `eye`, as a type checker needs them."""

    format: str | None
    display: checks.Size | None
    placement: Placement | None
    screen_mm: Sequence[float] | None
    distance_mm: float | None
    start_message: str | None
    end_message: str | None
    trial: int | str | None
    start_s: float | None
    from_first_sample: bool
    observer: int | str | None
    dominant_eye: str | None
    columns: Mapping[str, str | int]
    time_unit: str | None
    position_unit: str | None
    origin: str | None
    lost_value: float | None
    min_confidence: float | None
    sheet: str | None
    allow: Sequence[str]
    hold_fixations: bool


class ReadingKeywordsWithEye(ReadingKeywords, total=False):
    """All attributes of `Options`."""

    eye: str | None


@dataclasses.dataclass(frozen=True, kw_only=True)
class Options(StimulusFacts):
    """The keyword arguments of `read_gaze`, `read_recording` and `open_dataset`.

    Attributes
    ----------
    format
        One of `FORMATS`, in place of the one that the content suggests.
    eye
        The choice of eye that will be made, for which a second file may have to be read.
    size, fps, px_per_degree, pixel_aspect
        Those of the stimulus. They replace what the file says.
    display, placement
        The screen's (width, height) in pixels, and where on it the stimulus was; see
        `geometry.to_stimulus`. With a placement, samples off the stimulus are lost.
    screen_mm, distance_mm
        The screen's (width, height) and the viewing distance, which give `px_per_degree`.
    start_message, end_message
        Cut trials at the messages that contain these words, and number them from 0.
    trial
        Keep the rows with this value in the ``trial`` column, with time 0 at their start.
    start_s, from_first_sample
        The time at which the stimulus began; or that it did at each observer's first sample.
    observer, dominant_eye
        The name and the dominant eye ("left" or "right") of the file's one observer.
    columns
        A table's own names by role, such as ``{"time": "T", "x": "H", "y": "V"}``; or its
        columns' places, from 1, or from 0 if that is among them. An empty name leaves a role out.
    time_unit, position_unit
        "s", "ms", "us" or "ns", and "px" or "fraction", where a table does not say.
    origin
        That of a table's positions: "top-left", "bottom-left", "centre" or "centre-y-down".
    lost_value
        The x or y that marks a lost sample in a table, if it is not a usual one.
    min_confidence
        Samples whose confidence is below it, by default 0.6, are lost.
    sheet
        The name of a workbook's sheet, if several hold gaze.
    allow
        What is not to be refused: "loss" of nearly all of an observer's samples, and gaze that is
        mostly "off-frame", or fixations that look like "saccades".
    hold_fixations
        Whether a file of fixations gives samples, or one row for each with its ``duration_s``.
    """

    format: str | None = None
    eye: str | None = None
    display: checks.Size | None = None
    placement: Placement | None = None
    screen_mm: Sequence[float] | None = None
    distance_mm: float | None = None
    start_message: str | None = None
    end_message: str | None = None
    trial: int | str | None = None
    start_s: float | None = None
    from_first_sample: bool = False
    observer: int | str | None = None
    dominant_eye: str | None = None
    columns: Mapping[str, str | int] = dataclasses.field(default_factory=dict)
    time_unit: str | None = None
    position_unit: str | None = None
    origin: str | None = None
    lost_value: float | None = None
    min_confidence: float | None = None
    sheet: str | None = None
    allow: Sequence[str] = ()
    hold_fixations: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.display is not None:
            vars(self)["display"] = checks.frame_size(self.display, "display")
        if self.distance_mm is not None:
            checks.positive("distance_mm", self.distance_mm)
        if self.origin is not None:
            spelt = self.origin.lower().replace("_", "-").replace("center", "centre")
            vars(self)["origin"] = {"bottom": "bottom-left", "top": "top-left"}.get(spelt, spelt)
        doubts = [self.allow] if isinstance(self.allow, str) else self.allow
        vars(self)["allow"] = tuple(checks.one_of("allow", doubt, DOUBTS) for doubt in doubts)
        vars(self)["columns"] = self.columns or {}
        choices = {"time_unit": TIME_UNITS, "position_unit": POSITION_UNITS, "origin": ORIGINS}
        for name, allowed in (choices | {"dominant_eye": SIDES}).items():
            if (value := getattr(self, name)) is not None:
                checks.one_of(name, value, allowed)
        checks.number("min_confidence", self.min_confidence or 0, 0, 1)
        checks.number("start_s", self.start_s or 0)
        if (self.screen_mm is None) != (self.distance_mm is None):
            raise ValueError("screen_mm (--screen-mm) and distance_mm (--distance-mm) go together")
        if self.screen_mm is not None and self.px_per_degree is not None:
            raise ValueError("give px_per_degree (--px-per-degree) or screen_mm, not both")
        if self.end_message is not None and self.start_message is None:
            raise ValueError("end_message (--end-message) needs start_message (--start-message)")

    @property
    def sets_start(self) -> bool:
        """Whether the caller has said when the stimulus began."""
        return self.start_s is not None or self.from_first_sample

    def given(self, *names: str) -> list[str]:
        """Return those of the named options that the caller has set."""
        return [name for name in names if getattr(self, name) != getattr(UNSET, name)]


UNSET = Options()


def flags(names: Sequence[str]) -> str:
    """Return options as the command spells them."""
    return ", ".join(f"--{name.replace('_', '-').replace('columns', 'column')}" for name in names)
