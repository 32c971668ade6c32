"""The choice of a motor behaviour from the landscape's recent complexity (Eqs. 12 to 14)."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .._base import checks
from .._base.arrays import Doubles
from .streams import Streams

ACTIONS = ("fixation", "short_saccade", "long_saccade")
FIXATION, SHORT_SACCADE, LONG_SACCADE = range(3)

_ONE_FOR_EVENT = np.eye(len(ACTIONS))


@dataclass(frozen=True)
class ActionParameters:
    """The Dirichlet counts start at `prior`, and fall back to it with time constant `memory_s`."""

    prior: tuple[float, float, float] = (1.0, 1.0, 1.0)
    memory_s: float = 0.83

    def __post_init__(self) -> None:
        for count in self.prior:
            checks.number("a prior count", count, 0.01, 1e6)
        checks.positive("memory_s", self.memory_s)


def update_counts(
    counts: Doubles, event: NDArray[np.intp], elapsed_s: float, parameters: ActionParameters
) -> Doubles:
    """Return the (observers, 3) Dirichlet counts, decayed and with one more for each event."""
    kept = math.exp(-elapsed_s / parameters.memory_s)
    restored = [(1 - kept) * count for count in parameters.prior]
    updated: Doubles = kept * counts + (_ONE_FOR_EVENT + restored).take(event, axis=0)
    return updated


def choose_action(counts: Doubles, streams: Streams) -> tuple[Doubles, NDArray[np.intp]]:
    """Draw probabilities π from Dirichlet(counts), then an action from π. Returns both."""
    weights = streams.gamma("probabilities", counts)
    cumulative = weights.cumsum(axis=1)
    total = cumulative[:, -1:]
    return weights / total, (cumulative >= streams.uniform("action") * total).argmax(axis=1)
