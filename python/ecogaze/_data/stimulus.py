"""What was shown: a video or a picture, or only the facts about one."""

import dataclasses
from typing import Any, Self, TypedDict

from .._base import checks
from .clock import FrameClock


class FactKeywords(TypedDict, total=False):
    """`StimulusFacts` as keyword arguments."""

    size: checks.Size | None
    fps: float | None
    px_per_degree: float | None
    pixel_aspect: float


FACTS = tuple(FactKeywords.__annotations__)


@dataclasses.dataclass(frozen=True, eq=False)
class StimulusFacts:
    """The four facts that a stimulus has, that gaze carries and that a caller may state."""

    size: checks.Size | None = None
    fps: float | None = None
    px_per_degree: float | None = None
    pixel_aspect: float = 1.0

    def __post_init__(self) -> None:
        if self.size is not None:
            vars(self)["size"] = checks.frame_size(self.size)
        for name in FACTS[1:]:
            if (value := getattr(self, name)) is not None:
                vars(self)[name] = checks.positive(name, value)
        vars(self)["pixel_aspect"] = self.pixel_aspect or 1.0

    @property
    def known_size(self) -> checks.Size:
        """`size`, for work that cannot do without it."""
        return checks.known(self.size, "the frame size", "size (--size or --video)")

    @property
    def known_fps(self) -> float:
        """`fps`, for work that cannot do without it."""
        return checks.known(self.fps, "the frame rate", "fps (--fps or --video)")

    def facts(self) -> dict[str, Any]:
        """Return the facts that are known, by name. Square pixels are only the default."""
        stated = {name: getattr(self, name) for name in FACTS}
        return {k: v for k, v in stated.items() if v != getattr(StimulusFacts, k)}

    def completed(self, other: "StimulusFacts") -> Self:
        """Return a copy that takes from `other` the facts that it lacks."""
        return dataclasses.replace(self, **other.facts() | self.facts())


@dataclasses.dataclass(frozen=True, kw_only=True)
class Stimulus(StimulusFacts):
    """A video or picture with its size, clock, pixel aspect and scale in degrees.

    It needs no file, and it pickles. `open_stimulus` makes one from a video or a picture.

    Attributes
    ----------
    size, fps, px_per_degree
        The (width, height) in pixels, the frames a second and the pixels in one degree of visual
        angle; None where unknown.
    pixel_aspect
        A pixel's width over its height, as seen. Unless it is 1, `px_per_degree` is the geometric
        mean of the two axes.
    frames
        How many there were, where no video tells.
    is_still
        Whether it is a picture, which has one frame for as long as anyone looks.
    video
        The opened `video.Video`, if there is one. That of a picture has one frame.

    Examples
    --------
    >>> stimulus = Stimulus((1280, 720), fps=25, px_per_degree=40, frames=100)
    >>> stimulus.clock().duration_s
    4.0
    """

    frames: int | None = None
    is_still: bool = False
    video: Any = dataclasses.field(default=None, repr=False)

    def clock(self) -> FrameClock | None:
        """Return the frames' times; None if only the gaze can tell how long it was shown."""
        if self.video is not None and not self.is_still:
            return self.video.clock() if self.video.has_clock else None
        return FrameClock.regular(self.fps, self.frames) if self.fps and self.frames else None
