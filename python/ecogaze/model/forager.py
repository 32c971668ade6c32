"""What the engine and a model ask of each other."""

from dataclasses import dataclass
from typing import ClassVar, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from .._base.arrays import Doubles
from .._base.checks import Size
from .._data.stimulus import Stimulus
from ..saliency.sources import Source, source_for
from ..video import Frame
from .streams import Streams


@dataclass(frozen=True)
class Setting:
    """What stays the same throughout a run.

    `saliency` is a source, the name of one, or None for the model's own. `centre_weight` is for
    a named source, where the model has no centre prior among its parameters.
    """

    stimulus: Stimulus
    observers: int
    saliency: Source | str | None = None
    centre_weight: float | None = None

    @property
    def size(self) -> Size:
        """The frames' (width, height)."""
        return self.stimulus.known_size

    def source(self, default: str) -> Source:
        """Return the source that was asked for, or else a new one of the name `default`."""
        chosen = default if self.saliency is None else self.saliency
        return (
            source_for(chosen, self.stimulus, self.centre_weight)
            if isinstance(chosen, str)
            else chosen
        )


@dataclass(frozen=True)
class Moment:
    """One frame as a model meets it. `elapsed_s`, the time since the last, is 0 for the first."""

    frame: Frame
    elapsed_s: float
    streams: Streams


class Stages(Protocol):
    """A model's results for one frame. Each model adds those of its own stages."""

    @property
    def position(self) -> Doubles:
        """(observers, 2) gaze in pixels, inside the frame."""

    @property
    def action(self) -> NDArray[np.intp]:
        """Each observer's index into ACTIONS."""


class Forager(Protocol):
    """A crowd of observers with their state. It must pickle, and keep no frame."""

    @property
    def source(self) -> Source | None:
        """Where its maps come from, unless each observer has its own."""

    def step(self, moment: Moment) -> Stages:
        """Move every observer on to this frame's time."""


@runtime_checkable
class ContinuousForager(Forager, Protocol):
    """A forager that also knows where gaze was between frames."""

    def trace(self, times_s: Doubles) -> tuple[Doubles, NDArray[np.intp]]:
        """Return positions (observers, times, 2) and actions (observers, times).

        The times are after the frame before the last one stepped, and up to the last one's.
        """


@runtime_checkable
class Parameters(Protocol):
    """A frozen dataclass of one model's constants."""

    model: ClassVar[str]
