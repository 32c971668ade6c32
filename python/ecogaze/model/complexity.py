"""Order, disorder and complexity of a configuration of interest points (Eq. 11)."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .._base import checks
from .._base.arrays import Doubles
from .patches import InterestPoints

EVENTS = ("ordered", "edge", "disordered")


@dataclass(frozen=True)
class ComplexityParameters:
    """Entropy is taken over `cells` by `cells` windows; the edge is within `edge` of 0.25."""

    cells: int = 4
    edge: float = 0.01

    def __post_init__(self) -> None:
        checks.whole_number("cells", self.cells, 2, 32)
        checks.number("edge", self.edge, 0, 0.25)


@dataclass(frozen=True, eq=False)
class Complexity:
    """Each observer's disorder Δ = H / ln(windows), and its event as an index into EVENTS."""

    disorder: Doubles
    event: NDArray[np.intp]

    @property
    def order(self) -> Doubles:
        """Ω = 1 - Δ."""
        return 1 - self.disorder

    @property
    def complexity(self) -> Doubles:
        """C = Δ Ω."""
        return self.disorder * self.order


def measure_complexity(
    points: InterestPoints, size: checks.Size, parameters: ComplexityParameters
) -> Complexity:
    """Return the complexity of each observer's interest points."""
    observers, cells = len(points.patch), parameters.cells
    windows = cells * cells
    column = (points.position[..., 0] * (cells / size[0])).astype(np.intp)
    row = (points.position[..., 1] * (cells / size[1])).astype(np.intp)
    window = row * cells + column + np.arange(0, observers * windows, windows)[:, None]
    counts = np.bincount(window[points.used], minlength=observers * windows).reshape(observers, -1)
    return complexity_of(counts, parameters)


def complexity_of(mass: NDArray[np.number], parameters: ComplexityParameters) -> Complexity:
    """Return the complexity of [configuration, window] counts or weights."""
    share = mass / mass.sum(axis=1, keepdims=True)
    entropy = -(share * np.log(np.maximum(share, 1e-300))).sum(axis=1)
    disorder = entropy / math.log(mass.shape[1])
    # C = 0.25 - (Δ - 0.5)², so the edge is a band of Δ around 0.5.
    band = math.sqrt(parameters.edge)
    return Complexity(disorder, np.array([0.5 - band, 0.5 + band]).searchsorted(disorder))
