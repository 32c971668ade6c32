"""Random draws that depend only on seed, observer, frame and stage."""

import zlib
from dataclasses import dataclass

from .. import _core
from .._base.arrays import Doubles


@dataclass(frozen=True)
class Streams:
    """One frame's draws, a row for each observer. A stage's name picks its own stream."""

    seed: int
    observers: int
    frame: int

    def key(self, stage: str) -> tuple[int, int, int]:
        """Return what the core needs to draw for this stage."""
        return self.seed, self.frame, zlib.crc32(stage.encode())

    def uniform(self, stage: str, count: int = 1) -> Doubles:
        """Return (observers, count) values strictly between 0 and 1."""
        return _core.model.draw_uniform(self.key(stage), self.observers, count)

    def normal(self, stage: str, count: int = 1) -> Doubles:
        """Return (observers, count) standard normal values."""
        return _core.model.draw_normal(self.key(stage), self.observers, count)

    def gamma(self, stage: str, shapes: Doubles) -> Doubles:
        """Return a gamma value of scale 1 for each of the (observers, count) shapes."""
        return _core.model.draw_gamma(self.key(stage), shapes)

    def stable(self, stage: str, alphas: Doubles, count: int = 1) -> Doubles:
        """Return (observers, count) symmetric stable values of scale 1, by each observer's α."""
        return _core.model.draw_stable(self.key(stage), alphas, count)
