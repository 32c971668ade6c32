"""How much each measure of the picture counts in the landscape."""

import functools
import json
from dataclasses import dataclass, field
from pathlib import Path

from ..._base import checks
from .cues import CUES

_MOST_WEIGHT = 1000.0


@dataclass(frozen=True)
class Weights:
    """The landscape's logarithm is a weighted sum of the named `cues` and a network's features.

    The features' sum is drawn halfway, on a log scale, to the standard deviation `contrast`:
    people favour the best thing in view, whether it is a face or only a bush.
    """

    cues: dict[str, float] = field(default_factory=dict)
    features: tuple[float, ...] = ()
    contrast: float = 0.7

    def __post_init__(self) -> None:
        checks.number("contrast", self.contrast, 0, 100)
        for name in self.cues:
            checks.one_of("a cue", name, CUES)
        for weight in (*self.cues.values(), *self.features):
            checks.number("a weight", weight, -_MOST_WEIGHT, _MOST_WEIGHT)


@functools.cache
def shipped_weights(source: str) -> Weights:
    """Return the weights of the source "attention" or "deep"."""
    record = json.loads(Path(__file__).with_name("weights.json").read_bytes())[source]
    return Weights(**record | {"features": tuple(record["features"])})
